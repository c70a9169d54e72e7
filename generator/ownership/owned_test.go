package ownership

import (
	"encoding/json"
	"testing"

	"sentinela/generator/edit/tree"
	"sentinela/internal/client/settings"
)

func isObject(text string) bool {
	root, faults := settings.Parse(text)
	return json.Valid([]byte(text)) && len(faults) == 0 && root.IsObject() && len(settings.Duplicates(root)) == 0
}

// FuzzReconcile checks that the wanted values arrive, that a second run changes nothing, and that leaving undoes it.
func FuzzReconcile(f *testing.F) {
	f.Add(`{"a": 1, "b": {"c": ["x"]}}`, `{"a": 2, "b": {"c": ["y", "x"], "d.e": {}}}`)
	f.Add("{\r\n\t\"a\": [ ],\r\n\t\"b\": null\r\n}", `{"a": [1, 1], "b": {"": true}}`)
	f.Add(`{"hooks": {"Stop": [{"hooks": [1, 2]}]}}`, `{"hooks": {"Stop": [{"hooks": [1]}]}}`)

	f.Fuzz(func(t *testing.T, before, manifest string) {
		if !isObject(before) || !isObject(manifest) {
			return
		}
		wanted := tree.ParseJSON(manifest)

		after, ledger := Reconcile(before, wanted, Ledger{})
		if !isObject(after) {
			t.Fatalf("not a settings file: %q", after)
		}
		present := tree.ParseJSON(after).ByID()
		for _, leaf := range wanted.Leaves() {
			if !leaf.Value.IsEmpty() && !tree.Equal(present[leaf.ID], leaf.Value) {
				t.Fatalf("%s is not in %q", leaf.Key, after)
			}
		}

		if again, _ := Reconcile(after, wanted, ledger); again != after {
			t.Fatalf("%q then became %q", after, again)
		}
		if left := Leave(after, ledger); !tree.Equal(tree.ParseJSON(left), tree.ParseJSON(before)) {
			t.Fatalf("leaving %q gave %q", after, left)
		}
	})
}
