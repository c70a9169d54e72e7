package manifest

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/engine"
	"sentinela/recipes"
)

var guard = recipes.Catalogue.Find("push-guard")

var spellings = map[string]string{
	"# ours\nversion = 1 # one":                                  "# ours\nversion = 1 # one\n\n[recipes.push-guard]\nbranches = [\"x\"]\n",
	"\uFEFF[recipes.push-guard] # why\r\n\r\n[recipes.todo]\r\n": "\uFEFF[recipes.push-guard] # why\r\nbranches = [\"x\"]\r\n\r\n[recipes.todo]\r\n",
	"[recipes.'push-guard']\n\tbranches\t=\t'a'  # why\n":        "[recipes.'push-guard']\n\tbranches\t=\t[\"x\"]  # why\n",
	"[recipes.push-guard]\nbranches = [\n  'a', # why\n]\n":      "[recipes.push-guard]\n# why\nbranches = [\"x\"]\n",
	"[recipes]\npush-guard = {}\n":                               "[recipes]\npush-guard = { branches = [\"x\"] }\n",
	"recipes.push-guard.branches = [ 'x' ]\n":                    "recipes.push-guard.branches = [ 'x' ]\n",
}

func TestSetKeepsCommentsAndSpelling(t *testing.T) {
	for before, want := range spellings {
		if got, err := Set(before, guard.With(engine.Values{"branches": {"x"}})); got != want {
			t.Errorf("%q became %q (%v), want %q", before, got, err, want)
		}
	}
}

// FuzzEdit checks that an edit changes what it should and nothing else, or is refused.
func FuzzEdit(f *testing.F) {
	for text := range spellings {
		f.Add(text, "it's \"x\"\n\\ \x7f é")
	}
	f.Add("recipes = { notify = { sound = false } }\n[rules.a]\ncommands = 'x'\ndeny = '''\nno'''", "x")
	f.Add("recipes.notify.sound = false\nrecipes.todo.limit = 0x10", "x")
	f.Fuzz(func(t *testing.T, text, message string) {
		notify := recipes.Catalogue.Find("notify")
		before, err := Parse("", text)
		if fault, placed := errors.AsType[*Error](err); err != nil && (!placed || fault.Offset > len(text)) {
			t.Fatalf("an error without a place: %v", err)
		}
		if err != nil || notify.Options()[0].Check(message) != nil {
			return
		}
		isNotify := func(instance engine.Instance) bool { return instance.Recipe == notify }
		others := slices.DeleteFunc(before.Instances, isNotify)
		for i, edit := range []func(string, engine.Instance) (string, error){Set, remove} {
			if text, err = edit(text, notify.With(engine.Values{"message": {message}})); err != nil && strings.Contains(err.Error(), "inline table") {
				return
			}
			after, err := Parse("", text)
			at := slices.IndexFunc(after.Instances, isNotify)
			if err != nil || (at >= 0) != (i == 0) || at >= 0 && after.Instances[at].Values["message"][0] != message {
				t.Fatalf("edit %d gave %q: %v", i, text, err)
			}
			if rest := slices.DeleteFunc(after.Instances, isNotify); len(rest)+len(others) > 0 && !reflect.DeepEqual(rest, others) {
				t.Fatalf("edit %d changed another table: %q", i, text)
			}
		}
	})
}

func remove(text string, instance engine.Instance) (string, error) {
	e := Edit(text)
	e.RemoveInstance(instance)
	return e.Text, e.Err
}
