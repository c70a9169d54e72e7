package setup

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/text"
)

// Fact is one row of the opening screen.
type Fact struct {
	Name   string
	Values []string // Each value gets a line.
	None   string   // None is shown if there are no values.
}

// Facts returns what was found, apart from doctor's findings.
func (s *Survey) Facts() []Fact {
	var ours, permissions, hooks []string
	for _, state := range s.states {
		ours = append(ours, inScope(state.Scope, names(installedInstances(state)))...)
		permissions = append(permissions, inScope(state.Scope, permissionCounts(state))...)
		hooks = append(hooks, inScope(state.Scope, s.hookCounts(state.Scope))...)
	}

	return []Fact{
		{"Built with", oneLine(s.Stack), "nothing that sentinela knows"},
		{"Default branch", strings.Fields(s.DefaultBranch), "none found"},
		{"Secret files", oneLine(s.SecretFiles), "none found"},
		{"Your hooks", hooks, "none"},
		{"Permissions", permissions, "no rules"},
		{"sentinela", ours, "nothing is on yet"},
	}
}

// oneLine joins values with commas into a single line, or returns no lines if there are no values.
func oneLine(values []string) []string {
	if len(values) == 0 {
		return nil
	}
	return []string{strings.Join(values, ", ")}
}

// inScope is [oneLine] followed by the scope's name, unless that is the project scope.
func inScope(scope settings.Scope, values []string) []string {
	line := oneLine(values)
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

// permissionCounts counts the rules of each list, as in "2 deny".
func permissionCounts(state *generator.State) (counts []string) {
	for _, list := range permissionLists() {
		if n := len(state.Root.Member("permissions").Member(list).Elements()); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, list))
		}
	}
	return counts
}

// hookCounts counts the user's own hooks in a scope by event, as in "2 on PreToolUse".
func (s *Survey) hookCounts(scope settings.Scope) (counts []string) {
	var events []hook.EventName
	byEvent := map[hook.EventName]int{}
	for _, h := range s.Hooks {
		if h.scope == scope {
			events = append(events, h.Event)
			byEvent[h.Event]++
		}
	}

	for _, event := range slices.Compact(events) {
		counts = append(counts, fmt.Sprintf("%d on %s", byEvent[event], event))
	}
	return counts
}

// Diagnosis sums up doctor's findings, as in "1 error and 2 warnings".
func (s *Survey) Diagnosis() string {
	bySeverity := map[string]int{}
	for _, f := range s.Findings {
		bySeverity[f.Severity]++
	}

	var counts []string
	for _, severity := range []string{doctor.Error, doctor.Warning} {
		if n := bySeverity[severity]; n > 0 {
			counts = append(counts, text.Count(n, severity))
		}
	}
	if counts == nil {
		return "no faults found"
	}
	return strings.Join(counts, " and ")
}
