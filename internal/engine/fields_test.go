package engine

import (
	"reflect"
	"testing"

	"sentinela/internal/client/hook"
)

type sample struct {
	When    string `choices:"edit stop" help:"When"`
	Script  string `key:"run"`
	Retries int    `min:"1"`
	Sound   bool
	Paths   NameList `required:"true"`
}

func (*sample) Hooks() []Hook                 { return nil }
func (*sample) Run(*Pass) (hook.Reply, error) { return hook.Reply{}, nil }

var sampleRecipe = &Recipe{
	Default: &sample{When: "edit", Sound: true, Paths: NameList{"a"}},
	Example: &sample{When: "stop", Script: "make", Retries: 2, Paths: NameList{"b", "c"}},
}

func TestOptionsDeriveFromTheStruct(t *testing.T) {
	want := []Option{
		{Name: "when", Kind: Text, Help: "When", Default: []string{"edit"}, Example: []string{"stop"}, Choices: []string{"edit", "stop"}},
		{Name: "run", Kind: Text, Example: []string{"make"}},
		{Name: "retries", Kind: Number, Example: []string{"2"}, Min: 1},
		{Name: "sound", Kind: Switch, Default: []string{"true"}, Example: []string{"false"}},
		{Name: "paths", Kind: Names, Default: []string{"a"}, Example: []string{"b", "c"}, Required: true},
	}
	for i := range want {
		want[i].index = []int{i}
	}
	if got := sampleRecipe.Options(); !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%+v\nwant\n%+v", got, want)
	}
}

func TestSet(t *testing.T) {
	check := sampleRecipe.New("sample")
	for option, values := range (Values{"future": {"1"}, "when": {"never"}, "retries": {"x"}, "sound": {"no"}, "run": {"a", "b"}}) {
		if check.Set(option, values) {
			t.Errorf("%s = %q was taken", option, values)
		}
	}
	if !reflect.DeepEqual(check.Runner, sampleRecipe.Default) {
		t.Errorf("a refused value changed the options: %+v", check.Runner)
	}

	for _, option := range sampleRecipe.Options() {
		check.Set(option.Name, option.Example)
	}
	if !reflect.DeepEqual(check.Runner, sampleRecipe.Example) || reflect.DeepEqual(check.Runner, sampleRecipe.Default) {
		t.Errorf("got %+v, with the defaults now %+v", check.Runner, sampleRecipe.Default)
	}
}
