package recipes

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/shell"
)

const ruleName = "rule"

var rule = Recipe{
	Name:    ruleName,
	Summary: "One of the team's own rules",
	Details: "It is a table under [rules] in the manifest, with one action and any conditions.",
	Options: []Option{
		{Name: "event", Kind: Text, Example: []string{"PostToolUse"},
			Help: "The client's event; PreToolUse, or UserPromptSubmit for a `prompt`"},
		{Name: "matcher", Kind: Text, Example: []string{"WebFetch"}, Help: "As in the client; follows from the condition if not given"},
		{Name: "commands", Kind: Commands, Example: []string{"npm install"},
			Help: "Word prefixes of a command anywhere in the line, never in quoted text"},
		{Name: "paths", Kind: Names, Example: []string{"migrations/"}, Help: "The file that the tool touches, as in .gitignore"},
		{Name: "prompt", Kind: Text, Example: []string{"(?i)deploy"}, Help: "A regular expression (RE2) over the prompt"},
		{Name: "deny", Kind: Text, Example: []string{"Use pnpm."}, Help: "Action: block, with this reason"},
		{Name: "ask", Kind: Text, Example: []string{"This touches production."}, Help: "Action: ask the user, with this text"},
		{Name: "context", Kind: Text, Example: []string{"Migrations must be reversible."}, Help: "Action: tell the model"},
		{Name: "message", Kind: Text, Example: []string{"Remember the changelog."}, Help: "Action: tell the user"},
		{Name: "allow", Kind: Switch, Default: []string{"false"}, Example: []string{"true"},
			Help: "Action: skip the permission prompt, if every command in the line matches"},
		{Name: "rewrite", Kind: Text, Example: []string{"pnpm install"}, Help: "Action: replace the matched prefix"},
		{Name: "run", Kind: Text, Example: []string{`scripts/check.sh "$FILE_PATH"`},
			Help: "Action: start this shell command at the project's root"},
		{Name: "retries", Kind: Number, Min: 1, Example: []string{"1"},
			Help: "How many times in a row the rule may send the agent back; 3 for `run`"},
		{Name: "timeout", Kind: Number, Min: 1, Default: []string{"60"}, Example: []string{"300"}, Help: "Seconds to wait for `run`"},
	},
	hooks:   ruleHooks,
	check:   checkRule,
	run:     runRule,
	canary:  ruleCanary,
	missing: func(u Use, dir string) string { return missingProgram("rule "+u.Name, u.Value("run"), dir) },
}

func (u Use) actions() []string {
	return slices.DeleteFunc([]string{"deny", "ask", "context", "message", "allow", "rewrite", "run"}, func(name string) bool {
		return u.text(name) == "" || name == "allow" && !u.isOn(name)
	})
}

func (u Use) action() string { return strings.Join(u.actions(), " and ") }

func (u Use) event() string {
	if u.text("prompt") != "" {
		return cmp.Or(u.text("event"), "UserPromptSubmit")
	}
	return cmp.Or(u.text("event"), "PreToolUse")
}

func (u Use) has(name string) bool { return len(u.Value(name)) > 0 }

// objects reports whether the rule's whole job is to stop a call.
func (u Use) objects() bool { return u.action() == "deny" || u.action() == "ask" }

// sendsBack reports whether blocking at the event makes the agent go on, and so can loop.
func sendsBack(event string) bool {
	return event == "Stop" || event == "SubagentStop" || event == "TeammateIdle"
}

func (u Use) matcher() string {
	switch event, _ := hook.FindEvent(u.event()); {
	case u.has("matcher") || !event.OnTools():
		return u.text("matcher")
	case u.has("commands"):
		return shellTools
	case u.has("paths") && u.objects():
		return fileTools + "|" + shellTools
	case u.has("paths"):
		return fileTools
	}
	return ""
}

func ruleHooks(u Use) []Hook {
	switch {
	case u.event() == "PreToolUse" && u.objects():
		mentions := pathMentions(u.Value("paths"))
		if u.has("commands") {
			mentions = nil
		}
		for _, words := range u.prefixes() {
			mentions = append(mentions, `(\b|\\n)`+strings.Join(asRegexps(wordKeywords(words)), `\b[^;&|]*\b`)+`\b`)
		}
		h := guarding(u.matcher(), mentions...)
		h.Mentions = cmp.Or(h.Mentions, ".") // without a condition, it objects to every call that the matcher lets in
		return []Hook{h}
	case u.event() == "PreToolUse" && u.has("run"):
		h := guarding(u.matcher())
		h.Timeout += u.number("timeout")
		return []Hook{h}
	case u.has("run"):
		return []Hook{allowing(u.number("timeout"), u.event(), u.matcher())}
	}
	return on(u.event(), u.matcher())
}

func wordKeywords(words []string) (found []string) {
	for _, word := range words {
		found = append(found, strings.Trim(strings.Join(keywords([]string{strings.Trim(word, "!{")}), ""), "-."))
	}
	return slices.DeleteFunc(found, func(word string) bool { return word == "" })
}

func (u Use) prefixes() (prefixes [][]string) {
	for _, command := range u.Value("commands") {
		if words, ok := shell.Split(strings.ReplaceAll(command, "\u00a0", " ")); ok && len(words) > 0 {
			prefixes = append(prefixes, words)
		}
	}
	return prefixes
}

func ruleCanary(u Use) (hook.ToolCall, bool) {
	switch {
	case !u.objects() || u.has("commands") == u.has("paths"):
		return hook.ToolCall{}, false
	case u.has("commands"):
		return hook.ToolCall{Name: "Bash", Command: u.Value("commands")[0]}, true
	}
	pattern := u.Value("paths")[0]
	return writeTo(pattern), len(u.Value("paths")) == 1 && !strings.ContainsAny(pattern, "!~")
}

func checkMatcher(eventName, matcher string) error {
	event, _ := hook.FindEvent(eventName)
	if fault, _ := event.CheckMatcher(matcher); fault != "" {
		return fmt.Errorf("%q would never match: %s", matcher, fault)
	}
	return nil
}

func checkRule(u Use) error {
	event, known := hook.FindEvent(u.event())
	switch {
	case !known:
		return Unknown("event", u.event(), hook.EventNames())
	case len(u.actions()) == 0:
		return errors.New("it needs an action: one of deny, ask, context, message, allow, rewrite and run")
	case len(u.actions()) > 1:
		return fmt.Errorf("it has %s, but a rule takes one action; split it in two", u.action())
	case event.Name == "WorktreeCreate":
		return errors.New("a hook on WorktreeCreate replaces git's own creation, so a rule there would break --worktree; use SessionStart")
	}
	return cmp.Or(checkCondition(u, event), checkAction(u, event), checkMatcher(event.Name, u.matcher()))
}

func checkCondition(u Use, event hook.Event) error {
	matchesAny := func(tools string) bool {
		return slices.ContainsFunc(strings.Split(tools, "|"), func(tool string) bool { return event.Matches(u.matcher(), tool) })
	}
	switch _, badRegexp := regexp.Compile(u.text("prompt")); {
	case badRegexp != nil:
		return fmt.Errorf("prompt: %w", badRegexp)
	case u.has("prompt") && !strings.HasPrefix(event.Name, "UserPrompt"):
		return fmt.Errorf("%s has no prompt to match; use UserPromptSubmit", event.Name)
	case u.has("commands") && !event.OnTools():
		return fmt.Errorf("%s has no command to match; use PreToolUse or PostToolUse", event.Name)
	case u.has("paths") && !event.OnTools() && !slices.Contains([]string{"FileChanged", "ConfigChange", "InstructionsLoaded"}, event.Name):
		return fmt.Errorf("%s has no file to match; use PreToolUse or PostToolUse", event.Name)
	case len(u.prefixes()) < len(u.Value("commands")):
		return errors.New(`each of commands must be plain words, such as "npm install", without pipes, variables or redirections`)
	case strings.Contains(strings.Join(u.Value("commands"), " "), "*"):
		return errors.New(`commands are word prefixes, not globs: "npm" matches every npm command; take the * out`)
	case u.has("matcher") && event.MatchesOn == "":
		return fmt.Errorf("the client ignores a matcher on %s; take it out", event.Name)
	case event.Name == "FileChanged" && !u.has("matcher"):
		return errors.New(`FileChanged watches only the files that its matcher names; add one such as matcher = ".env|.envrc"`)
	case u.has("commands") && checkMatcher(event.Name, u.matcher()) == nil && !matchesAny(shellTools):
		return fmt.Errorf("commands come from shell tools, which the matcher %q leaves out; take it out", u.matcher())
	case u.has("paths") && checkMatcher(event.Name, u.matcher()) == nil && !strings.Contains(u.matcher(), "mcp__") && event.OnTools() &&
		!matchesAny(fileTools+"|Read|Grep|Glob|"+shellTools):
		return fmt.Errorf("paths come from file and shell tools, which the matcher %q leaves out; take it out", u.matcher())
	}
	return nil
}

func checkAction(u Use, event hook.Event) error {
	action, conditional := u.action(), u.has("commands") || u.has("paths") || u.has("prompt") || u.has("matcher") && u.matcher() != "*"
	switch {
	case action == "deny" && !event.Blocks:
		return fmt.Errorf("%s cannot block, so deny would do nothing; `sentinela events` shows the events that can", event.Name)
	case action == "context" && !event.Context:
		return fmt.Errorf("the model never sees context from %s; `sentinela events` shows where it does", event.Name)
	case action == "message" && !event.Message:
		return fmt.Errorf("the client shows no message from %s; `sentinela events` shows where it does", event.Name)
	case (action == "ask" || action == "rewrite") && event.Name != "PreToolUse",
		action == "allow" && event.Name != "PreToolUse" && event.Name != "PermissionRequest":
		return fmt.Errorf("%s works only before a tool runs, not on %s; use PreToolUse", action, event.Name)
	case action == "rewrite" && !u.has("commands"):
		return errors.New("rewrite replaces a matched prefix, so it needs commands")
	case action == "allow" && u.has("commands") && u.has("paths"):
		return errors.New("allow takes commands or paths, not both")
	case !conditional && (action == "allow" || action == "deny" && (event.Name == "PreToolUse" || event.Name == "UserPromptSubmit")):
		return fmt.Errorf("it would %s everything; add commands, paths, prompt or a matcher", action)
	case sendsBack(event.Name) && (action == "deny" || action == "context") && !u.has("retries"):
		return fmt.Errorf("%s on %s has no bound, so the agent would loop and never stop; add retries = 1", action, event.Name)
	case u.has("retries") && !sendsBack(event.Name):
		return fmt.Errorf("retries has no effect on %s; take it out", event.Name)
	}
	return nil
}
