package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/recipes/rules/pattern"
)

// match is how a call meets a rule's conditions.
type match struct {
	commands []*effects.Command // those that match the rule's
	file     string
	detail   string     // what was found, where the call does not show it at a glance
	gaps     shell.Gaps // what the analysis could not follow
}

// matcher holds one call against one rule.
type matcher struct {
	*Rule
	call   *engine.Call
	strict bool
	// imagined is set for one of the rule's examples. What only a real repository could tell is then taken to hold.
	imagined bool
	// onBranches is set once the other conditions hold: only then are branches looked up.
	onBranches bool
}

func (r *Rule) matcherFor(pass *engine.Pass) matcher {
	return matcher{Rule: r, call: pass.Call, strict: r.isStrict()}
}

// match tries the conditions that the call alone decides, the cheapest first.
func (m *matcher) match() (found match, holds bool) {
	if !m.promptHolds() || !m.inputHolds() {
		return found, false
	}

	found, holds = m.matchEffects()
	if !holds || len(m.Branches) == 0 {
		return found, holds
	}

	m.onBranches = true
	if len(m.Commands) > 0 || m.isAboutFiles() {
		return m.matchEffects()
	}
	return found, m.callIsOnBranch()
}

func (m *matcher) promptHolds() bool {
	if m.Prompt != "" && (!m.call.FromUser() || !expressionOf(m.Prompt).match(m.call.Prompt)) {
		return false
	}
	if m.Credentials && m.isOnPrompt() {
		return m.call.FromUser() && newCredential([]string{m.call.Prompt}, nil) != ""
	}
	return true
}

func (m *matcher) inputHolds() bool {
	for field, source := range m.Input.All() {
		if !anyValue(gjson.Parse(m.call.Tool.Input), field, source) {
			return false
		}
	}
	return true
}

// anyValue reports whether an expression matches a field. Dots lead into tables, and any element of a list will do.
func anyValue(value gjson.Result, field, source string) bool {
	switch {
	case value.IsArray():
		holds := func(element gjson.Result) bool { return anyValue(element, field, source) }
		return slices.ContainsFunc(value.Array(), holds)
	case field == "":
		return value.Type != gjson.Null && expressionOf(source).match(value.String())
	case !value.IsObject():
		return false
	}

	if whole := value.Get(gjson.Escape(field)); whole.Exists() {
		return anyValue(whole, "", source)
	}
	outer, inner, isNested := strings.Cut(field, ".")
	return isNested && anyValue(value.Get(gjson.Escape(outer)), inner, source)
}

// effects returns those of the tool call or, for an event about a file, a use of that file.
func (m *matcher) effects() *effects.Effects {
	call := m.call.Effects()
	if m.call.FilePath != "" {
		call = effects.Analyze(hook.ToolCall{Path: m.call.FilePath}, m.call.Cwd)
	}

	if m.onBranches {
		return call.WithBranches()
	}
	return call
}

func (m *matcher) matchEffects() (found match, holds bool) {
	found.file = cmp.Or(m.call.Tool.Path, m.call.FilePath)

	if len(m.Commands) > 0 {
		call := m.effects()
		found.gaps = call.Gaps
		for _, command := range call.Commands {
			if m.wants(command) && m.isOnBranch(command.Branch) {
				found.commands = append(found.commands, command)
			}
		}
		if len(found.commands) == 0 {
			return found, false
		}
	}

	if m.isAboutFiles() {
		return m.matchFiles(found)
	}
	return found, true
}

// isOnBranch holds for no branch that is unknown: a rule objects only to what the call would really do.
func (m *matcher) isOnBranch(branch string) bool {
	switch {
	case !m.onBranches:
		return true
	case branch == shell.Unknown:
		return m.imagined
	}

	matched := false
	for _, wanted := range m.Branches {
		wanted, negated := strings.CutPrefix(wanted, "!")
		if branch != "" && shell.Known(branch) && engine.MayBeBranch(wanted, branch) {
			matched = !negated
		}
	}
	return matched
}

// callIsOnBranch is for a rule that names neither commands nor files.
func (m *matcher) callIsOnBranch() bool {
	call := m.effects()
	if len(call.Commands) > 0 {
		return slices.ContainsFunc(call.Commands, func(command *effects.Command) bool {
			return m.isOnBranch(command.Branch)
		})
	}
	if uses := call.ReadsAndWrites().Uses; len(uses) > 0 {
		return slices.ContainsFunc(uses, func(use effects.File) bool { return m.isOnBranch(use.Branch) })
	}
	return m.isOnBranch(effects.BranchAt(m.call.Cwd))
}

// keywords returns text that a command which meets the conditions would hold.
func (m *matcher) keywords() []string {
	words := engine.Keywords(m.Paths)
	for _, text := range m.Commands {
		if prefix, ok := pattern.Words(text); ok && m.strict {
			words = append(words, strings.Join(prefix, " "))
		} else if parsed, err := pattern.Parse(text); err == nil && parsed.Keyword() != "" {
			words = append(words, parsed.Keyword())
		}
	}
	return words
}
