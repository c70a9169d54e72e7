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

// Validate refuses a rule that cannot work, and says how to make it.
func (r *Rule) Validate() error {
	event := r.event()
	actions := r.actions()
	switch {
	case event.Name == "":
		return at("event", engine.Unknown("event", string(r.eventName()), hook.EventNames()))
	case len(actions) == 0:
		return errors.New("it needs an action: one of deny, ask, context, message, allow, rewrite and run")
	case len(actions) > 1:
		return engine.Faultf(string(actions[1]), "it has %s and %s, but a rule takes one action; split it in two",
			actions[0], actions[1])
	case event.Name == hook.WorktreeCreate:
		return engine.Faultf("event", "a hook on WorktreeCreate replaces git's own creation, so a rule there would "+
			"break --worktree; use SessionStart")
	}

	return cmp.Or(
		r.validateExpressions(),
		r.validateEvent(event),
		r.validateCommands(),
		r.validateCombination(),
		at("branches", engine.ValidateBranches(r.Branches)),
		at(string(actions[0]), r.validateAction(actions[0], event)),
		r.validateRetries(event),
		at("matcher", engine.ValidateMatcher(event.Name, r.tools())),
		at("matcher", r.validateTools(event)),
	)
}

// at blames a key for an error, if there is one.
func at(key string, err error) error {
	if err == nil {
		return nil
	}
	return &engine.OptionError{Key: key, Err: err}
}

// reaches reports whether the rule's matcher lets in one of the tools, which have | between them.
func (r *Rule) reaches(tools string) bool {
	return slices.ContainsFunc(strings.Split(tools, "|"), func(tool string) bool {
		return r.event().Matches(r.tools(), tool)
	})
}

// validateTools refuses a matcher that leaves out every tool for which the conditions could hold.
func (r *Rule) validateTools(event hook.Event) error {
	matcher := r.tools()
	switch {
	case r.Matcher != "" && event.MatchesOn == "":
		return fmt.Errorf("the client ignores a matcher on %s; take it out", event.Name)
	case event.Name == hook.FileChanged && r.Matcher == "":
		return errors.New("FileChanged watches only the files that its matcher names; " +
			`add one such as matcher = ".env|.envrc"`)
	case len(r.Commands)+len(r.Unless) > 0 && !r.reaches(engine.ShellTools):
		return fmt.Errorf("commands come from shell tools, which the matcher %q leaves out; take it out", matcher)
	case r.readsEdits() && !r.reaches(engine.FileTools+"|"+engine.ShellTools):
		return fmt.Errorf("added lines come from file and shell tools, which the matcher %q leaves out; "+
			"take it out, or use input", matcher)
	case r.isAboutFiles() && event.OnTools() && !strings.Contains(matcher, "mcp__") &&
		!r.reaches(engine.FileTools+"|Read|Grep|Glob|"+engine.ShellTools):
		return fmt.Errorf("paths come from file and shell tools, which the matcher %q leaves out; take it out", matcher)
	}
	return nil
}

func (r *Rule) validateAction(a action, event hook.Event) error {
	const seeEvents = "`sentinela events` shows"

	beforeTool := event.Name == hook.PreToolUse || a == allow && event.Name == hook.PermissionRequest
	conditional := r.hasSubject() || r.Matcher != "" && r.Matcher != "*"

	switch {
	case a == deny && !event.Blocks:
		return fmt.Errorf("%s cannot block, so deny would do nothing; %s the events that can", event.Name, seeEvents)
	case a == context && !event.Context:
		return fmt.Errorf("the model never sees context from %s; %s where it does", event.Name, seeEvents)
	case a == message && !event.Message:
		return fmt.Errorf("the client shows no message from %s; %s where it does", event.Name, seeEvents)
	case (a == ask || a == rewrite || a == allow) && !beforeTool:
		return fmt.Errorf("%s works only before a tool runs, not on %s; use PreToolUse", a, event.Name)
	case a == rewrite && len(r.Commands) == 0:
		return errors.New("rewrite replaces a matched prefix, so it needs commands")
	case a == allow && len(r.Commands) > 0 && len(r.Paths) > 0:
		return errors.New("allow takes commands or paths, not both")
	case a == allow && (r.readsEdits() || r.Tracked || r.ComparesFiles()):
		return errors.New("allow must be sure of the whole call, " +
			"so it takes no content, credentials, tracked or changed")
	case !conditional && (a == allow || a == deny && (event.Name == hook.PreToolUse || event.Name == hook.UserPromptSubmit)):
		return fmt.Errorf("it would %s everything; add commands, paths, prompt or a matcher", a)
	case event.SendsBack() && (a == deny || a == context) && r.retries() == 0:
		return fmt.Errorf("%s on %s has no bound, so the agent would loop and never stop; add retries = 1",
			a, event.Name)
	}
	return nil
}

func (r *Rule) validateRetries(event hook.Event) error {
	if r.Retries > 0 && !event.SendsBack() {
		return engine.Faultf("retries", "retries has no effect on %s; take it out", event.Name)
	}
	return nil
}
