package setup

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
)

// Fact is one row of the opening screen.
type Fact struct {
	Name   string
	Values []string // a line for each
	None   string   // what to say if there are none
}

// Facts returns what was found, apart from doctor's findings.
func (s *Survey) Facts() []Fact {
	var ours, permissions, hooks []string
	for _, state := range s.states {
		ours = append(ours, inScope(state.Scope, names(running(state)))...)
		permissions = append(permissions, inScope(state.Scope, permissionCounts(state))...)
		hooks = append(hooks, inScope(state.Scope, s.hookCounts(state.Scope))...)
	}

	return []Fact{
		{"Stack", joined(s.Stack), "none that sentinela knows"},
		{"Default branch", strings.Fields(s.DefaultBranch), "none found"},
		{"Secret files", joined(s.SecretFiles), "none found"},
		{"Your hooks", hooks, "none"},
		{"Permissions", permissions, "no rules"},
		{"sentinela", ours, "nothing is on yet"},
	}
}

func joined(values []string) []string {
	if len(values) == 0 {
		return nil
	}
	return []string{strings.Join(values, ", ")}
}

func inScope(scope settings.Scope, values []string) []string {
	line := joined(values)
	if line != nil && scope != settings.Project {
		line[0] += fmt.Sprintf(" (%s scope)", scope)
	}
	return line
}

func names(instances []engine.Instance) (names []string) {
	for _, instance := range instances {
		names = append(names, instance.Name)
	}
	return names
}

func permissionCounts(state *generator.State) (counts []string) {
	for _, list := range permissionLists() {
		if n := len(state.Root.Member("permissions").Member(list).Elements()); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, list))
		}
	}
	return counts
}

func (s *Survey) hookCounts(scope settings.Scope) (counts []string) {
	var events []string
	byEvent := map[string]int{}
	for _, h := range s.hooks {
		if h.scope == scope {
			events = append(events, h.event)
			byEvent[h.event]++
		}
	}

	for _, event := range slices.Compact(events) {
		counts = append(counts, fmt.Sprintf("%d on %s", byEvent[event], event))
	}
	return counts
}

// Hook is one of the user's own hooks.
type Hook struct {
	Event, Command string
	Faulty         bool
}

// Hooks lists the hooks that are not ours, in every scope.
func (s *Survey) Hooks() (hooks []Hook) {
	for _, h := range s.hooks {
		hooks = append(hooks, Hook{Event: h.event, Command: shortCommand(h.command), Faulty: len(h.errors) > 0})
	}
	return hooks
}

// Diagnosis sums up doctor's findings.
func (s *Survey) Diagnosis() string {
	bySeverity := map[string]int{}
	for _, f := range s.Findings {
		bySeverity[f.Severity]++
	}

	var counts []string
	for _, severity := range []string{doctor.Error, doctor.Warning} {
		if n := bySeverity[severity]; n > 0 {
			counts = append(counts, Count(n, severity))
		}
	}
	if counts == nil {
		return "no faults found"
	}
	return strings.Join(counts, " and ")
}

// Count returns a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
