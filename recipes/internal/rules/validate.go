package rules

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/engine"
)

// Validate refuses a rule that cannot work, and says how to make it.
func (r *Rule) Validate(format engine.Format) error {
	event := r.event()
	actions := r.actions()
	switch {
	case event.Name == "":
		return engine.Unknown("event", r.eventName(), hook.EventNames())
	case len(actions) == 0:
		return errors.New("it needs an action: one of deny, ask, context, message, allow, rewrite and run")
	case len(actions) > 1:
		return fmt.Errorf("it has %s and %s, but a rule takes one action; split it in two", actions[0], actions[1])
	case event.Name == "WorktreeCreate":
		return errors.New("a hook on WorktreeCreate replaces git's own creation, so a rule there would break " +
			"--worktree; use SessionStart")
	}

	return cmp.Or(
		r.validateConditions(event),
		r.validateAction(actions[0], event),
		engine.ValidateMatcher(event.Name, r.matcher(), format),
		r.validateTools(event),
	)
}

func (r *Rule) validateConditions(event hook.Event) error {
	if _, err := regexp.Compile(r.Prompt); err != nil {
		return fmt.Errorf("prompt: %w", err)
	}

	hasFile := event.OnTools() || slices.Contains([]string{"FileChanged", "ConfigChange", "InstructionsLoaded"}, event.Name)
	switch {
	case r.Prompt != "" && !strings.HasPrefix(event.Name, "UserPrompt"):
		return fmt.Errorf("%s has no prompt to match; use UserPromptSubmit", event.Name)
	case len(r.Commands) > 0 && !event.OnTools():
		return fmt.Errorf("%s has no command to match; use PreToolUse or PostToolUse", event.Name)
	case len(r.Paths) > 0 && !hasFile:
		return fmt.Errorf("%s has no file to match; use PreToolUse or PostToolUse", event.Name)
	case len(r.prefixes()) < len(r.Commands):
		return errors.New(`each of commands must be plain words, such as "npm install", ` +
			"without pipes, variables or redirections")
	case strings.Contains(strings.Join(r.Commands, " "), "*"):
		return errors.New(`commands are word prefixes, not globs: "npm" matches every npm command; take the * out`)
	case r.Matcher != "" && event.MatchesOn == "":
		return fmt.Errorf("the client ignores a matcher on %s; take it out", event.Name)
	case event.Name == "FileChanged" && r.Matcher == "":
		return errors.New("FileChanged watches only the files that its matcher names; " +
			`add one such as matcher = ".env|.envrc"`)
	}
	return nil
}

// validateTools refuses a matcher that leaves out every tool for which the conditions could hold.
func (r *Rule) validateTools(event hook.Event) error {
	matcher := r.matcher()
	matchesAny := func(tools string) bool {
		return slices.ContainsFunc(strings.Split(tools, "|"), func(tool string) bool { return event.Matches(matcher, tool) })
	}

	if len(r.Commands) > 0 && !matchesAny(engine.ShellTools) {
		return fmt.Errorf("commands come from shell tools, which the matcher %q leaves out; take it out", matcher)
	}
	if len(r.Paths) > 0 && event.OnTools() && !strings.Contains(matcher, "mcp__") &&
		!matchesAny(engine.FileTools+"|Read|Grep|Glob|"+engine.ShellTools) {
		return fmt.Errorf("paths come from file and shell tools, which the matcher %q leaves out; take it out", matcher)
	}
	return nil
}

func (r *Rule) validateAction(a action, event hook.Event) error {
	beforeTool := event.Name == "PreToolUse" || a == allow && event.Name == "PermissionRequest"
	conditional := len(r.Commands)+len(r.Paths) > 0 || r.Prompt != "" || r.Matcher != "" && r.Matcher != "*"

	switch {
	case a == deny && !event.Blocks:
		return fmt.Errorf("%s cannot block, so deny would do nothing; `sentinela events` shows the events that can", event.Name)
	case a == context && !event.Context:
		return fmt.Errorf("the model never sees context from %s; `sentinela events` shows where it does", event.Name)
	case a == message && !event.Message:
		return fmt.Errorf("the client shows no message from %s; `sentinela events` shows where it does", event.Name)
	case (a == ask || a == rewrite || a == allow) && !beforeTool:
		return fmt.Errorf("%s works only before a tool runs, not on %s; use PreToolUse", a, event.Name)
	case a == rewrite && len(r.Commands) == 0:
		return errors.New("rewrite replaces a matched prefix, so it needs commands")
	case a == allow && len(r.Commands) > 0 && len(r.Paths) > 0:
		return errors.New("allow takes commands or paths, not both")
	case !conditional && (a == allow || a == deny && (event.Name == "PreToolUse" || event.Name == "UserPromptSubmit")):
		return fmt.Errorf("it would %s everything; add commands, paths, prompt or a matcher", a)
	case event.SendsBack() && (a == deny || a == context) && r.Retries == 0:
		return fmt.Errorf("%s on %s has no bound, so the agent would loop and never stop; add retries = 1", a, event.Name)
	case r.Retries > 0 && !event.SendsBack():
		return fmt.Errorf("retries has no effect on %s; take it out", event.Name)
	}
	return nil
}
