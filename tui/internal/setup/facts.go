package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator"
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
func (s *Survey) hookCounts(scope settings.Scope) []string {
	var events []string
	for _, h := range s.Hooks {
		if h.scope == scope {
			events = append(events, string(h.Event))
		}
	}
	return tally(events, func(n int, event string) string { return fmt.Sprintf("%d on %s", n, event) })
}

// Diagnosis sums up doctor's findings, as in "1 error and 2 warnings".
func (s *Survey) Diagnosis() string {
	var severities []string
	for _, f := range s.Findings {
		severities = append(severities, f.Severity)
	}
	return cmp.Or(strings.Join(tally(severities, text.Count), " and "), "no faults found")
}

// tally returns a phrase for each run of one word, with the number of times that the word occurs.
func tally(words []string, phrase func(n int, word string) string) (phrases []string) {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	for _, word := range slices.Compact(words) {
		phrases = append(phrases, phrase(counts[word], word))
	}
	return phrases
}
