// Package tidy finds the allow entries that a settings file is better without, and plans their removal.
//
// The client adds an entry each time the user chooses not to be asked again, and never takes one out. [Inspect] sorts a
// scope's entries into a [Report]. [Remove] plans to delete some of them, and [Share] to move one into the team's
// manifest. Deny and ask rules are only read, and a removal can never allow a call that was not allowed before.
package tidy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/generator"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission"
	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
	"sentinela/internal/secrets"
)

// Kind is the ground on which an entry can be removed.
type Kind string

// The kinds.
const (
	Credential Kind = "credential"
	Dead       Kind = "dead"
	OneOff     Kind = "one-off"
	Duplicate  Kind = "duplicate"
	Covered    Kind = "covered"
)

// Entry is one item of the allow list. Its rule may hold a credential, so it must be redacted for display.
type Entry struct {
	Rule   string `json:"rule"`
	Kind   Kind   `json:"kind"` // It is "" for an entry that stays, as Reason is.
	Reason string `json:"reason"`

	index  int // It is the position in the list, which tells duplicates apart.
	parsed rule.Rule
	// ordered is set if the list has an exception for the same tool. The order of that tool's rules then matters, so
	// none of them is taken to cover another.
	ordered bool
}

// Report is what [Inspect] makes of a scope's allow list. Its lists are in the order of the file.
type Report struct {
	Removable []Entry `json:"removed"`
	// AnyCode holds the remaining rules under which the agent can run whatever code it likes.
	AnyCode []string `json:"any_code"`
	Groups  []Group  `json:"groups"`
	// Kept holds the remaining entries that are the scope's own, which are those that could be shared.
	Kept []Entry `json:"-"`
}

// Inspect sorts the allow entries of a scope. An entry from a layer that the manifest extends is never removable, since
// the next apply would put it back.
func Inspect(s *generator.State) (Report, error) {
	inherited, err := s.InheritedRules()
	if err != nil {
		return Report{}, err
	}
	others, err := widerScopes(s)
	if err != nil {
		return Report{}, err
	}

	entries := judgeEach(s, others, inherited)
	markCovered(s, others, entries, inherited)

	report := Report{Removable: []Entry{}, AnyCode: []string{}}
	for _, e := range entries {
		if e.Kind != "" {
			report.Removable = append(report.Removable, e)
			continue
		}
		if e.parsed.CoversAnyCode() {
			report.AnyCode = append(report.AnyCode, e.Rule)
		}
		if !inherited[e.Rule] {
			report.Kept = append(report.Kept, e)
		}
	}
	report.Groups = groupsOf(report.Kept)
	return report, nil
}

func allowList(root settings.Node) settings.Node { return root.Member("permissions").Member("allow") }

// widerScopes returns the scopes whose rules hold wherever those of s do. Only the local scope has any: teammates lack
// the user's personal rules, and other projects lack this project's.
func widerScopes(s *generator.State) (others []*generator.State, err error) {
	if s.Scope != settings.Local {
		return nil, nil
	}
	targets, err := generator.Targets(s.Project)
	for _, target := range targets {
		// A file that cannot be read gives no ground for a removal.
		if other, err := generator.Read(target); err == nil && other.Scope != s.Scope && !other.Discarded() {
			others = append(others, other)
		}
	}
	return others, err
}

// judgeEach reads the list, and marks the entries that can go whichever other allow entries stay. It leaves out
// comments, and exceptions such as Read(!.env), whose removal would allow more.
func judgeEach(s *generator.State, others []*generator.State, inherited map[string]bool) (entries []Entry) {
	context := s.SettingsContext()
	for _, other := range others {
		context.OtherFiles = append(context.OtherFiles, other.Root)
	}
	stricter := settings.StricterRules(s.Root, context)

	excepted := map[string]bool{}
	for i, node := range allowList(s.Root).Elements() {
		if r, _ := rule.Parse(node.Str, rule.Allow); r.IsException() {
			excepted[r.Tool] = true
		} else if node.Type == gjson.String && !r.IsComment() {
			entries = append(entries, Entry{Rule: node.Str, index: i, parsed: r})
		}
	}

	seen := map[string]bool{}
	for i := range entries {
		e := &entries[i]
		e.ordered = excepted[e.parsed.Tool]
		if !inherited[e.Rule] {
			e.Kind, e.Reason = judge(e.parsed, context.RuleFile(), stricter)
		}
		// After an exception, a repeated rule takes the exception back.
		if e.Kind == "" && seen[e.Rule] && !e.ordered {
			e.Kind, e.Reason = Duplicate, "the list has it already"
		}
		seen[e.Rule] = true
	}
	return entries
}

// judge returns the ground for removing a rule that lies in the rule itself, or in a deny or ask rule.
func judge(r rule.Rule, file rule.File, stricter *rule.Set) (kind Kind, reason string) {
	found, holds := secrets.InValue("", r.Text)
	isOwnPassword := found.Kind == secrets.Password && !secrets.IsSample(r.Text[found.Start:found.End])
	if holds && (found.Confidence >= secrets.Likely || isOwnPassword) {
		return Credential, fmt.Sprintf("it holds %s, which you should rotate", found.Kind)
	}
	if what := oneOffPart(r); what != "" {
		return OneOff, "it holds " + what
	}

	if flaw := rule.Check(r.Text, rule.Allow, file); flaw != nil && flaw.Effect != rule.Suspect {
		reason = flaw.Reason
		if flaw.Fix != nil {
			reason += "; what would work is " + strings.Join(flaw.Fix, " and ")
		}
		return Dead, reason
	}
	if winner, shadowed := stricter.Covering(r); shadowed {
		return Dead, fmt.Sprintf("the %s rule %s comes first", winner.List, winner.Text)
	}
	return "", ""
}

// markCovered marks the entries that add nothing to the others. An entry is compared only with those that were passed
// before it and stay, first from the top and then from the bottom, so of two that mean the same, one always stays.
func markCovered(s *generator.State, others []*generator.State, entries []Entry, inherited map[string]bool) {
	mark := func(e *Entry, wider *rule.Set, where string) {
		if e.Kind != "" || inherited[e.Rule] {
			return
		}
		if cover, found := wider.Covering(e.parsed); found && standsIn(s, cover, e.parsed) {
			e.Kind, e.Reason = Covered, cover.Text+where+" allows it too"
		}
	}

	for _, other := range others {
		wider := allowedBy(other)
		for i := range entries {
			mark(&entries[i], wider, " in "+s.Name(other.Settings))
		}
	}

	for range 2 {
		var passed rule.Set
		for i := range entries {
			e := &entries[i]
			if !e.ordered {
				mark(e, &passed, "")
			}
			if e.Kind == "" {
				passed.Add(e.parsed)
			}
		}
		slices.Reverse(entries)
	}
}

// allowedBy returns the allow rules of a wider scope that mean the same in the local scope, and that a tidy of their
// own scope would leave.
func allowedBy(other *generator.State) *rule.Set {
	var set rule.Set
	for _, e := range judgeEach(other, nil, nil) {
		if e.Kind == "" && !e.ordered && meansTheSameInProject(e.parsed, other.Scope) {
			set.Add(e.parsed)
		}
	}
	return &set
}

// meansTheSameInProject is false for a user's rule such as Read(/x), which starts from the client's own folder.
func meansTheSameInProject(r rule.Rule, scope settings.Scope) bool {
	return scope != settings.User || !r.IsPath() || r.Path().Anchor != rule.Source
}

// standsIn reports whether cover, whose pattern matches all that r's does, also allows all of it. The client wants some
// lines spelt out, so Bash(find *) does not stand in for Bash(find . -delete), nor Bash(make *) for Bash(make && ./x).
func standsIn(s *generator.State, cover, r rule.Rule) bool {
	if r.Tool != "Bash" {
		// Write(*) stops at the working folders, and Write does not.
		return cover.IsBare() || !r.IsBare()
	}
	if r.Pattern == "" || !r.IsExact() {
		return true
	}

	runsUnder := func(only rule.Rule) bool {
		call := hook.ToolCall{Name: "Bash", Command: r.Pattern}
		return permission.Only(s.Project, s.Scope, []rule.Rule{only}).Decide(call, "", "").Outcome == permission.Runs
	}
	return runsUnder(cover) || !runsUnder(r)
}
