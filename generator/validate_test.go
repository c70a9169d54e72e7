package generator

import (
	"slices"
	"testing"

	"sentinela/generator/edit/tree"
	"sentinela/internal/client/settings"
)

func TestEachCopyOfAFaultyRuleHasItsOwnPlace(t *testing.T) {
	const file = `{"permissions": {"deny": ["Bash(rm", "Read", "Bash(rm", "Bash(rm"]}}`
	values := tree.ParseJSON(`{"permissions": {"deny": ["Bash(rm", "Bash(rm"]}}`)

	var got []*tree.Value
	for _, fault := range FaultsOf(settings.Root(file), values, settings.Context{Scope: settings.Project}) {
		got = append(got, fault.Value)
	}
	if want := values.At("permissions", "deny").Items(); !slices.Equal(got, want) {
		t.Errorf("got %d faults, want one at each of the manifest's %d rules", len(got), len(want))
	}
}
