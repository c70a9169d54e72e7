package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/pattern"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
)

// match is what in a call meets a rule's conditions.
type match struct {
	commands []*effects.Command // These are the commands that the rule selects.
	file     string             // This is the tool's file, or else the file that matched.
	files    []string           // These are the files that meet changed, or that a script gets for {files}.
	detail   string             // This line follows the reason, where the call does not show what was found.
	gaps     shell.Gaps         // This is what the analysis could not follow.
}

// evaluator tests one rule's conditions against one call.
type evaluator struct {
	*Rule
	call *engine.Call
	// isExample is set for a call that is made up from one of the rule's examples. A condition that only a real
	// repository could decide is then taken to hold.
	isExample bool
	// checksBranches is set once the other conditions hold. Until then, branches are not looked up, which saves reading
	// the repository on most calls.
	checksBranches bool
}

// match tests every condition but changed and unchanged, the cheapest first.
func (e *evaluator) match() (found match, holds bool) {
	if !e.matchPrompt() || !e.matchInput() {
		return found, false
	}

	found, holds = e.matchEffects()
	if !holds || len(e.Branches) == 0 {
		return found, holds
	}

	// The branch must be that of the very command or file that matched, so those are matched a second time.
	e.checksBranches = true
	if len(e.commands()) > 0 || e.isAboutFiles() {
		return e.matchEffects()
	}
	return found, e.callIsOnBranch()
}

// matchPrompt tests the conditions on the prompt, which include credentials on a prompt's event. None holds of a prompt
// that the client has sent by itself.
func (e *evaluator) matchPrompt() bool {
	if e.isAboutPrompt() && (!e.call.FromUser() || !matchUnless(e.call.Prompt, e.Prompt, e.UnlessPrompt)) {
		return false
	}
	if e.Credentials && e.isOnPrompt() {
		return e.call.FromUser() && newCredential([]string{e.call.Prompt}, nil) != ""
	}
	return true
}

// matchUnless reports whether text matches the expression wanted, and does not match unless. Either may be "", and
// then does not count.
func matchUnless(text, wanted, unless string) bool {
	return (wanted == "" || regexpFor(wanted).match(text)) && (unless == "" || !regexpFor(unless).match(text))
}

// matchInput reports whether every field that the condition input names matches its expression.
func (e *evaluator) matchInput() bool {
	for field, source := range e.Input.All() {
		if !matchField(gjson.Parse(e.call.Tool.Input), field, source) {
			return false
		}
	}
	return true
}

// matchField reports whether the regular expression in source matches a field of value. Dots in the field's name lead
// into objects, and any element of a list will do: "edits.new_string" is tried on each of the edits.
func matchField(value gjson.Result, field, source string) bool {
	switch {
	case value.IsArray():
		holds := func(element gjson.Result) bool { return matchField(element, field, source) }
		return slices.ContainsFunc(value.Array(), holds)
	case field == "":
		return value.Type != gjson.Null && regexpFor(source).match(value.String())
	case !value.IsObject():
		return false
	}

	// A key may itself hold a dot.
	if whole := value.Get(gjson.Escape(field)); whole.Exists() {
		return matchField(whole, "", source)
	}
	outer, inner, isNested := strings.Cut(field, ".")
	return isNested && matchField(value.Get(gjson.Escape(outer)), inner, source)
}

// effects returns the effects of the tool call. An event about a file, such as FileChanged, counts as a call that
// touches that file.
func (e *evaluator) effects() *effects.Effects {
	call := e.call.Effects()
	if e.call.FilePath != "" {
		call = effects.Analyze(hook.ToolCall{Path: e.call.FilePath}, e.call.Cwd)
	}

	if e.checksBranches {
		return call.WithBranches()
	}
	return call
}

// matchEffects tests the conditions on commands and on files.
func (e *evaluator) matchEffects() (found match, holds bool) {
	found.file = cmp.Or(e.call.Tool.Path, e.call.FilePath)

	if len(e.commands()) > 0 {
		call := e.effects()
		found.gaps = call.Gaps
		for _, command := range call.Commands {
			if e.selects(command) && e.isOnBranch(command.Branch) {
				found.commands = append(found.commands, command)
			}
		}
		if len(found.commands) == 0 {
			return found, false
		}
	}

	if e.isAboutFiles() {
		return e.matchFiles(found)
	}
	return found, true
}

// isOnBranch reports whether a branch meets the condition branches. The last pattern that matches decides, and one that
// starts with "!" excludes. An unknown branch never matches, because a rule objects only to what the call would really
// do.
func (e *evaluator) isOnBranch(branch string) bool {
	switch {
	case !e.checksBranches:
		return true
	case branch == shell.Unknown:
		return e.isExample
	}

	matched := false
	for _, wanted := range e.Branches {
		wanted, negated := strings.CutPrefix(wanted, "!")
		if branch != "" && shell.Known(branch) && engine.MayBeBranch(wanted, branch) {
			matched = !negated
		}
	}
	return matched
}

// callIsOnBranch tests branches for a rule that names neither commands nor files. It goes by the call's commands, or
// else by its files, or else by the working folder.
func (e *evaluator) callIsOnBranch() bool {
	call := e.effects()
	if len(call.Commands) > 0 {
		return slices.ContainsFunc(call.Commands, func(command *effects.Command) bool {
			return e.isOnBranch(command.Branch)
		})
	}
	if uses := call.ReadsAndWrites().Accesses; len(uses) > 0 {
		return slices.ContainsFunc(uses, func(use effects.File) bool { return e.isOnBranch(use.Branch) })
	}
	return e.isOnBranch(effects.BranchAt(e.call.Cwd))
}

// keywords returns pieces of text, one of which a line that meets the conditions is likely to hold. They are looked for
// in the parts of a line that the analysis could not follow.
func (e *evaluator) keywords() []string {
	words := engine.Keywords(e.Paths)
	for _, text := range e.commands() {
		if parsed, err := pattern.Parse(text); err == nil && parsed.Keyword() != "" {
			words = append(words, parsed.Keyword())
		}
	}
	return words
}
