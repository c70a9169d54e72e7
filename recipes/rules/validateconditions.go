package rules

import (
	"cmp"
	"regexp"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/pattern"
	"sentinela/internal/engine"
)

// hasMainCondition reports whether a condition says which calls the rule is about. The others, such as unless and
// branches, only narrow that down.
func (r *Rule) hasMainCondition() bool {
	isAboutText := len(r.commands())+len(r.Input) > 0 || r.isAboutPrompt() || r.Credentials
	return isAboutText || r.isAboutFiles() || r.isAboutChanges()
}

// hasFineCondition reports whether the rule has a condition that takes more than the text of a call to judge, and
// without which the rule would be about many harmless calls.
func (r *Rule) hasFineCondition() bool {
	return r.Operand || r.isAboutMessage() || r.narrowsFiles() || r.UnlessContent != "" && r.Content == ""
}

// validateExpressions checks the rule's regular expressions.
func (r *Rule) validateExpressions() error {
	err := cmp.Or(
		validateExpression("prompt", r.Prompt),
		validateExpression("unless_prompt", r.UnlessPrompt),
		validateExpression("content", r.Content),
		validateExpression("unless_content", r.UnlessContent),
		validateExpression("commit_message", r.CommitMessage),
		validateExpression("unless_commit_message", r.UnlessCommitMessage),
	)
	for field, source := range r.Input.All() {
		err = cmp.Or(err, validateExpression("input."+field, source))
	}
	return err
}

// validateExpression refuses a source that does not compile, or in which TOML has turned "\b" into a backspace.
func validateExpression(key, source string) error {
	if source == "" {
		return nil
	}
	if _, err := regexp.Compile(source); err != nil {
		return engine.Faultf(key, "%s: %w", key, err)
	}
	if strings.Contains(source, "\b") {
		return engine.Faultf(key, `%s holds a backspace, which is what \b means in double quotes; use single quotes`,
			key)
	}
	return nil
}

// validateEvent refuses a condition for which the event has nothing to look at.
func (r *Rule) validateEvent(event hook.Event) error {
	const onTools = "PreToolUse or PostToolUse"
	const onFiles = onTools + ", or changed on Stop"
	const onChanges = `Stop, or PreToolUse with commands = ["git commit"]`

	hasFile := event.OnTools() || event.Name.IsOneOf(hook.FileChanged, hook.ConfigChange, hook.InstructionsLoaded)
	hasEdit := event.Name.IsOneOf(hook.PreToolUse, hook.PermissionRequest, hook.PostToolUse)
	hasChanges := event.Name == hook.Stop || event.Name == hook.PreToolUse && len(r.commands()) > 0

	for _, c := range []struct {
		key              string
		isGiven, canHold bool
		lacks, use       string
	}{
		{"prompt", r.Prompt != "", r.isOnPrompt(), "prompt", string(hook.UserPromptSubmit)},
		{"unless_prompt", r.UnlessPrompt != "", r.isOnPrompt(), "prompt", string(hook.UserPromptSubmit)},
		{"commit_message", r.CommitMessage != "", event.OnTools(), "command", onTools},
		{"unless_commit_message", r.UnlessCommitMessage != "", event.OnTools(), "command", onTools},
		{"new", r.New, hasEdit || r.namesChanges(), "edit", onFiles},
		{"unless_exists", len(r.UnlessExists) > 0, hasEdit || r.namesChanges(), "edit", onFiles},
		{"unless_content", r.UnlessContent != "", hasEdit, "edit", onTools},
		{"commands", len(r.commands()) > 0, event.OnTools(), "command", onTools},
		{"unless", len(r.Unless) > 0, event.OnTools(), "command", onTools},
		{"paths", len(r.Paths) > 0, hasFile, "file", onFiles},
		{"tracked", r.Tracked, hasFile, "file", onTools},
		{"content", r.Content != "", hasEdit, "edit", onTools},
		{"credentials", r.Credentials, hasEdit || r.isOnPrompt(), "edit or prompt", "PreToolUse or UserPromptSubmit"},
		{"input", len(r.Input) > 0, event.OnTools(), "tool input", onTools},
		{"changed", len(r.Changed) > 0, hasChanges, "set of changed files", onChanges},
		{"unchanged", len(r.Unchanged) > 0, hasChanges, "set of changed files", onChanges},
	} {
		if c.isGiven && !c.canHold {
			return engine.Faultf(c.key, "%s has no %s to match; use %s", event.Name, c.lacks, c.use)
		}
	}
	return nil
}

// validateCommands checks commands, which are literal words for an allow or rewrite rule and otherwise patterns.
func (r *Rule) validateCommands() error {
	switch {
	case !r.matchesByPrefix():
		return validatePatterns("commands", r.Commands)
	case len(r.prefixes()) < len(r.commands()):
		return engine.Faultf("commands", `each of commands must be plain words, such as "npm install", `+
			"without pipes, variables or redirections")
	case strings.Contains(strings.Join(r.Commands, " "), "*"):
		return engine.Faultf("commands", `for allow and rewrite, commands are word prefixes, not globs: `+
			`"npm" matches every npm command; take the * out`)
	}
	return nil
}

// validatePatterns checks the command patterns under a key. Only unless may have a pattern without a program, such as
// "--dry-run".
func validatePatterns(key string, texts []string) error {
	for _, text := range texts {
		parsed, err := pattern.Parse(text)
		if err != nil {
			return engine.Faultf(key, "%q in %s %w", text, key, err)
		}
		if key == "commands" && !parsed.HasProgram() {
			return engine.Faultf(key, "%q in commands names no program; put one first, or * for any", text)
		}
	}
	return nil
}

// validateCombination refuses a key that would have no effect beside the others.
func (r *Rule) validateCombination() error {
	switch {
	case r.Operand && len(r.Commands) == 0:
		return engine.Faultf("operand", "operand is about the rule's commands, and it has none; add commands")
	case r.isAboutMessage() && !r.namesOnlyCommits():
		return engine.Faultf("commands", `only a commit has a message, so commands must be "git commit"`)
	case len(r.Unless) > 0 && len(r.commands()) == 0 && !r.isAboutFiles():
		return engine.Faultf("unless", "unless excuses some of the rule's commands, and it has none; add commands")
	case len(r.Except) > 0 && !r.isAboutFiles() && !r.isAboutChanges():
		return engine.Faultf("except", "except leaves out some of the rule's files, and it has none; add paths")
	case r.isAboutChanges() && !r.namesOnlyCommits():
		return engine.Faultf("commands", `changed and unchanged are about a commit, so commands must be "git commit"`)
	case r.isAboutChanges() && r.isAboutFiles():
		return engine.Faultf("changed", "changed and unchanged know only the names of files; "+
			"they take no paths, content, credentials or tracked")
	case r.Retries > 0 && !r.event().SendsBack():
		return engine.Faultf("retries", "retries has no effect on %s; take it out", r.eventName())
	case len(r.Catches) > 0 && !r.hasMainCondition():
		return engine.Faultf("catches", "the rule has no condition to try its examples on; take catches out")
	case len(r.Passes) > 0 && !r.hasMainCondition():
		return engine.Faultf("passes", "the rule has no condition to try its examples on; take passes out")
	}
	return nil
}
