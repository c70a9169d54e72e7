package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
	"sentinela/recipes/guards"
)

// Fact is one row of the opening screen.
type Fact struct {
	Name  string
	Value string // It may have several lines.
	None  string // None is shown if the value is empty.
}

// factsOf returns the facts of a project whose settings the survey has read.
func (s *Survey) factsOf(project string) []Fact {
	ours := func(state *generator.State) []string { return names(state.Running()) }
	return []Fact{
		{"Built with", strings.Join(toolchain.Open(project).Stack(), ", "), "nothing that sentinela knows"},
		{"Default branch", guards.DefaultBranch(project), "none found"},
		{"Secret files", strings.Join(guards.SecretFiles(project), ", "), "none found"},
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

func names(instances []engine.Instance) []string {
	return lists.Map(instances, func(instance engine.Instance) string { return instance.Name })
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
func (s *Survey) hookCounts(state *generator.State) (counts []string) {
	inScope := slices.DeleteFunc(slices.Clone(s.Hooks), func(h ForeignHook) bool { return h.scope != state.Scope })
	events, hooks := lists.Group(inScope, func(h ForeignHook) hook.EventName { return h.Event })
	for _, event := range events {
		counts = append(counts, fmt.Sprintf("%d on %s", len(hooks[event]), event))
	}
	return counts
}

// Diagnosis sums up doctor's findings, as in "1 error and 2 warnings".
func (s *Survey) Diagnosis() string {
	var counts []string
	severities, findings := lists.Group(s.Findings, func(f doctor.Finding) string { return f.Severity })
	for _, severity := range severities {
		counts = append(counts, text.Count(len(findings[severity]), severity))
	}
	return cmp.Or(strings.Join(counts, " and "), "no faults found")
}
