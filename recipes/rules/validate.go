package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
)

// Validate returns an error for a rule that cannot work. The error says how to correct the rule and, where one key is
// at fault, names that key.
func (r *Rule) Validate() error {
	event := r.event()
	actions := r.actions()
	switch {
	case event.Name == "":
		return blameKey("event", engine.Unknown("event", string(r.eventName()), hook.EventNames()))
	case len(actions) == 0:
		return errors.New("it needs an action: one of deny, ask, context, message, allow, rewrite and run")
	case len(actions) > 1:
		return engine.Faultf(actions[1], "it has %s and %s, but a rule takes one action; split it in two",
			actions[0], actions[1])
	case event.Name == hook.WorktreeCreate:
		return engine.Faultf("event", "a hook on WorktreeCreate replaces git's own creation, so a rule there would "+
			"break --worktree; use SessionStart")
	}

	return cmp.Or(
		r.validateExpressions(),
		r.validateEvent(event),
		r.validateCommands(),
		validatePatterns("unless", r.Unless),
		r.validateCombination(),
		blameKey("branches", engine.ValidateBranches(r.Branches)),
		blameKey(actions[0], r.validateAction(actions[0], event)),
		blameKey("matcher", engine.ValidateMatcher(event.Name, r.effectiveMatcher())),
		blameKey("matcher", r.validateTools(event)),
	)
}

// blameKey wraps err so that apply can point at the key's line in the manifest. It returns nil if err is nil.
func blameKey(key string, err error) error {
	if err == nil {
		return nil
	}
	return &engine.OptionError{Key: key, Err: err}
}

// runsForAnyOf reports whether the rule's matcher accepts one of the tools, which are given as in "Write|Edit".
func (r *Rule) runsForAnyOf(tools string) bool {
	return slices.ContainsFunc(strings.Split(tools, "|"), func(tool string) bool {
		return r.event().Matches(r.effectiveMatcher(), tool)
	})
}

// validateTools refuses a matcher that leaves out every tool for which the conditions could hold.
func (r *Rule) validateTools(event hook.Event) error {
	matcher := r.effectiveMatcher()
	// Any MCP tool may take a path, so a matcher that names one is given the benefit of the doubt.
	needsPathTool := r.isAboutFiles() && event.OnTools() && !strings.Contains(matcher, "mcp__")

	switch {
	case r.Matcher != "" && event.MatchesOn == "":
		return fmt.Errorf("the client ignores a matcher on %s; take it out", event.Name)
	case event.Name == hook.FileChanged && r.Matcher == "":
		return errors.New("FileChanged watches only the files that its matcher names; " +
			`add one such as matcher = ".env|.envrc"`)
	case len(r.commands())+len(r.Unless) > 0 && !r.runsForAnyOf(engine.ShellTools):
		return fmt.Errorf("commands come from shell tools, which the matcher %q leaves out; take it out", matcher)
	case r.isAboutAddedLines() && !r.runsForAnyOf(engine.FileTools+"|"+engine.ShellTools):
		return fmt.Errorf("added lines come from file and shell tools, which the matcher %q leaves out; "+
			"take it out, or use input", matcher)
	case needsPathTool && !r.runsForAnyOf(engine.FileTools+"|Read|Grep|Glob|"+engine.ShellTools):
		return fmt.Errorf("paths come from file and shell tools, which the matcher %q leaves out; take it out", matcher)
	}
	return nil
}

// validateAction refuses an action that the event does not support, that does not fit the conditions, or that would
// apply to everything or without end.
func (r *Rule) validateAction(action string, event hook.Event) error {
	const seeEvents = "`sentinela events` shows"

	beforeTool := event.Name == hook.PreToolUse || r.Allow && event.Name == hook.PermissionRequest
	needsBeforeTool := r.Ask != "" || r.Rewrite != "" || r.Allow
	conditional := r.hasMainCondition() || r.Matcher != "" && r.Matcher != "*"
	needsCondition := r.Allow || r.Deny != "" && event.Name.IsOneOf(hook.PreToolUse, hook.UserPromptSubmit)
	looksBeyondCall := r.isAboutAddedLines() || r.Tracked || r.isAboutChanges() || r.hasFineCondition()
	sendsBack := event.SendsBack() && (r.Deny != "" || r.Context != "")

	switch {
	case r.Deny != "" && !event.Blocks:
		return fmt.Errorf("%s cannot block, so deny would do nothing; %s the events that can", event.Name, seeEvents)
	case r.Context != "" && !event.Context:
		return fmt.Errorf("the model never sees context from %s; %s where it does", event.Name, seeEvents)
	case r.Message != "" && !event.Message:
		return fmt.Errorf("the client shows no message from %s; %s where it does", event.Name, seeEvents)
	case needsBeforeTool && !beforeTool:
		return fmt.Errorf("%s works only before a tool runs, not on %s; use PreToolUse", action, event.Name)
	case r.Rewrite != "" && len(r.commands()) == 0:
		return errors.New("rewrite replaces a matched prefix, so it needs commands")
	case r.Allow && len(r.commands()) > 0 && len(r.Paths) > 0:
		return errors.New("allow takes commands or paths, not both")
	case r.Allow && looksBeyondCall:
		return errors.New("allow must be sure of the whole call, " +
			"so it takes no content or other condition beyond commands, paths, input and branches")
	case needsCondition && !conditional:
		return fmt.Errorf("it would %s everything; add commands, paths, prompt or a matcher", action)
	case sendsBack && r.retryLimit() == 0:
		return fmt.Errorf("%s on %s has no bound, so the agent would loop and never stop; add retries = 1",
			action, event.Name)
	}
	return nil
}

// validateAtApply refuses forms that cannot work, but that earlier releases wrote to locks. The hook does not call it,
// so that such a lock stays valid.
func (r *Rule) validateAtApply() error {
	hasVariable := func(prefix []string) bool { return strings.Contains(prefix[0], "=") }
	hasFiles := r.event().OnTools() || r.isAboutChanges() || r.eventName() == hook.FileChanged

	switch {
	case r.matchesByPrefix() && slices.ContainsFunc(r.prefixes(), hasVariable):
		return engine.Faultf("commands", "allow and rewrite match from the program on; take the variable out")
	case r.takesFiles() && !hasFiles:
		return engine.Faultf("run", "%s has no files for {files}; use PostToolUse or Stop", r.eventName())
	}
	return nil
}
