// Package rules is the team's own rules: conditions on an event, and one action.
package rules

import (
	"cmp"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/script"
)

// Recipe is behind every table under [rules].
var Recipe = &engine.Recipe{
	Name:    engine.RuleRecipe,
	Summary: "One of the team's own rules",
	Details: "It is a table under [rules] in the manifest, with one action and any conditions.",
	Default: &Rule{Timeout: 60},
	Example: &Rule{
		Event:    "PostToolUse",
		Matcher:  "WebFetch",
		Commands: engine.CommandList{"npm install"},
		Paths:    engine.NameList{"migrations/"},
		Prompt:   "(?i)deploy",
		Deny:     "Use pnpm.",
		Ask:      "This touches production.",
		Context:  "Migrations must be reversible.",
		Message:  "Remember the changelog.",
		Allow:    true,
		Rewrite:  "pnpm install",
		Script:   `scripts/check.sh "$FILE_PATH"`,
		Retries:  1,
		Timeout:  300,
	},
}

// Rule is one of the team's rules. All of its conditions must hold for its one action to be taken.
type Rule struct {
	Event   string `help:"The client's event; PreToolUse, or UserPromptSubmit for a prompt"`
	Matcher string `help:"As in the client; follows from the condition if not given"`

	Commands engine.CommandList `help:"Word prefixes of a command anywhere in the line, never in quoted text"`
	Paths    engine.NameList    `help:"The file that the tool touches, as in .gitignore"`
	Prompt   string             `help:"A regular expression (RE2) over the prompt"`

	Deny    string `help:"Action: block, with this reason"`
	Ask     string `help:"Action: ask the user, with this text"`
	Context string `help:"Action: tell the model"`
	Message string `help:"Action: tell the user"`
	Allow   bool   `help:"Action: skip the permission prompt, if every command in the line matches"`
	Rewrite string `help:"Action: replace the matched prefix"`
	Script  string `key:"run" help:"Action: start this shell command at the project's root"`

	Retries int `min:"1" help:"How many times in a row the rule may send the agent back; 3 for run"`
	Timeout int `min:"1" help:"Seconds to wait for run"`

	engine.Watchable
}

func (r *Rule) eventName() string {
	if r.Prompt != "" {
		return cmp.Or(r.Event, "UserPromptSubmit")
	}
	return cmp.Or(r.Event, "PreToolUse")
}

// event is zero if the rule names one that does not exist.
func (r *Rule) event() hook.Event {
	event, _ := hook.FindEvent(r.eventName())
	return event
}

// objects reports whether the rule's whole job is to stop a call.
func (r *Rule) objects() bool { return r.Deny != "" || r.Ask != "" }

func (r *Rule) matcher() string {
	switch {
	case r.Matcher != "" || !r.event().OnTools():
		return r.Matcher
	case len(r.Commands) > 0:
		return engine.ShellTools
	case len(r.Paths) > 0 && r.objects():
		return engine.FileTools + "|" + engine.ShellTools
	case len(r.Paths) > 0:
		return engine.FileTools
	}
	return ""
}

// Hooks returns the rule's one hook.
func (r *Rule) Hooks(engine.Format) []engine.Hook {
	h := engine.Hook{Event: r.eventName(), Matcher: r.matcher()}
	h.Guard = h.Event == "PreToolUse" && (r.objects() || r.Script != "")

	switch {
	case r.Rewrite != "":
		h.Stage = engine.Rewrite
	case r.Script != "":
		h.Stage = engine.Verify
		h.Timeout = engine.Seconds(r.Timeout)
	}
	return []engine.Hook{h}
}

// Run takes the rule's action if its conditions hold.
func (r *Rule) Run(pass *engine.Pass) (hook.Reply, error) {
	if r.Allow {
		return r.allow(pass), nil
	}

	m, holds := r.match(pass)
	switch {
	case holds:
		return r.act(pass, m)
	case r.objects() && pass.Event == "PreToolUse" && (m.gaps.TooDeep || m.gaps.Unread != nil):
		return pass.AskIfUnparsed(m.gaps, r.keywords()...), nil
	}
	return hook.Reply{}, nil
}

// Missing names a program that the rule's script needs and the machine lacks.
func (r *Rule) Missing(name, dir string) string {
	if r.Script == "" {
		return ""
	}
	return script.MissingProgram("rule "+name, []string{r.Script}, dir)
}

// Canary makes a call that the rule must object to, where its conditions are plain enough to tell.
func (r *Rule) Canary() (hook.ToolCall, bool) {
	switch {
	case !r.objects() || r.Matcher != "":
	case len(r.Commands) > 0 && len(r.Paths) == 0:
		return hook.ToolCall{Name: "Bash", Command: r.Commands[0]}, true
	case len(r.Commands) == 0 && len(r.Paths) == 1 && !strings.ContainsAny(r.Paths[0], "!~"):
		return engine.WriteTo(r.Paths[0]), true
	}
	return hook.ToolCall{}, false
}
