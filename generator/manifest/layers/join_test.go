package layers

import (
	"slices"
	"testing"

	"sentinela/generator/manifest"
)

// joinTexts joins a base layer and an own manifest.
func joinTexts(t *testing.T, base, own string) Joined {
	t.Helper()
	stack := Stack{Layers: []*Layer{{Name: "base", Document: Document{Text: base}}, {Name: Own, Document: Document{Text: own}}}}
	for _, layer := range stack.Layers {
		var err error
		if layer.Manifest, err = manifest.Parse(layer.Name, layer.Text); err != nil {
			t.Fatal(err)
		}
	}
	return Join(stack, nil)
}

func TestTheHighestRequiresWins(t *testing.T) {
	const low, high = `requires = "0.1.0"`, `requires = "0.2.0"`
	for _, texts := range [][2]string{{low, high}, {high, low}, {high, ""}, {"", high}} {
		if got := joinTexts(t, texts[0], texts[1]).Requires; got != "0.2.0" {
			t.Errorf("%q require %q", texts, got)
		}
	}
}

func TestAListReplacesOrExtendsTheInheritedOne(t *testing.T) {
	const table = "[recipes.push-guard]\n"
	for own, want := range map[string][]string{
		``:                             {"a", "b"},
		`branches = ["c"]`:             {"c"},
		`branches = ["...", "c", "a"]`: {"b", "c", "a"},
	} {
		joined := joinTexts(t, table+`branches = ["a", "b"]`, table+own)
		if got := joined.Instances[0].Values["branches"]; !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", own, got, want)
		}
	}
}

func TestOffRemovesWhatIsInherited(t *testing.T) {
	joined := joinTexts(t,
		"[recipes.notify]\n[settings]\nenv.CI = \"1\"\npermissions.deny = [\"Read\", \"Edit\"]",
		`off = ["notify", "todo", "settings.env", "settings.permissions.deny=Read"]`)

	if got := joined.Settings.JSON(); got != `{"permissions": {"deny": ["Edit"]}}` || len(joined.Instances) > 0 {
		t.Errorf("got the settings %s and %d instances", got, len(joined.Instances))
	}
	if unmatched := joined.UnmatchedOff; len(unmatched) != 1 || unmatched[0].Name != "todo" {
		t.Errorf("got the unmatched names %v", unmatched)
	}
}
