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
	Name  string
	Value string // It may have several lines.
	None  string // None is shown if the value is empty.
}

// Facts returns what was found, apart from doctor's findings.
func (s *Survey) Facts() []Fact {
	ours := func(state *generator.State) []string { return names(state.Running()) }
	return []Fact{
		{"Built with", strings.Join(s.Stack, ", "), "nothing that sentinela knows"},
		{"Default branch", s.DefaultBranch, "none found"},
		{"Secret files", strings.Join(s.SecretFiles, ", "), "none found"},
		{"Your hooks", s.byScope(s.hookCounts), "none"},
		{"Permissions", s.byScope(permissionCounts), "no rules"},
		{"sentinela", s.byScope(ours), "nothing is on yet"},
	}
}

// byScope returns a line for each scope that has values. It names the scope, unless that is the project scope.
func (s *Survey) byScope(valuesIn func(*generator.State) []string) string {
	var lines []string
	for _, state := range s.states {
		switch line := strings.Join(valuesIn(state), ", "); {
		case line == "":
		case state.Scope == settings.Project:
			lines = append(lines, line)
		default:
			lines = append(lines, fmt.Sprintf("%s (%s scope)", line, state.Scope))
		}
	}
	return strings.Join(lines, "\n")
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
func (s *Survey) hookCounts(state *generator.State) []string {
	var events []string
	for _, h := range s.Hooks {
		if h.scope == state.Scope {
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
