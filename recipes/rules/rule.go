// Package rules is the team's own rules: conditions on an event, and one action.
package rules

import (
	"cmp"
	"errors"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/toolchain/script"
)

// Recipe is behind every table under [rules].
var Recipe = &engine.Recipe{
	Name:    engine.RuleRecipe,
	Summary: "One of the team's own rules",
	Details: "It is a table under [rules] in the manifest, with one action and any conditions.",
	Default: &Rule{Timeout: 60},
	Example: &Rule{
		Event:       string(hook.PostToolUse),
		Matcher:     "WebFetch",
		Commands:    engine.CommandList{"npm install"},
		Unless:      engine.CommandList{"npm --dry-run"},
		Paths:       engine.NameList{"migrations/"},
		Except:      engine.NameList{"*.md"},
		Tracked:     true,
		Content:     `\bdebugger\b`,
		Credentials: true,
		Input:       engine.TextTable{"url=^http:"},
		Prompt:      "(?i)deploy",
		Branches:    engine.NameList{"main", "release/*"},
		Changed:     engine.NameList{"src/"},
		Unchanged:   engine.NameList{"CHANGELOG.md"},
		Deny:        "Use pnpm.",
		Ask:         "This touches production.",
		Context:     "Migrations must be reversible.",
		Message:     "Remember the changelog.",
		Allow:       true,
		Rewrite:     "pnpm install",
		Script:      `scripts/check.sh "$FILE_PATH"`,
		Retries:     1,
		Timeout:     300,
		Watchable:   engine.Watchable{Mode: "watch"},
		Catches:     engine.CommandList{"npm -g install x"},
		Passes:      engine.CommandList{"npm test"},
	},
}

// Rule is one of the team's rules. All of its conditions must hold for its one action to be taken.
type Rule struct {
	Event   string `help:"The client's event; PreToolUse, unless a condition calls for another"`
	Matcher string `help:"As in the client; follows from the condition if not given"`

	Commands    engine.CommandList `help:"Commands anywhere in the line, never in quoted text"`
	Unless      engine.CommandList `help:"Commands that are excused, with whatever they start"`
	Paths       engine.NameList    `help:"The file that the tool touches, as in .gitignore"`
	Except      engine.NameList    `help:"Files that do not count"`
	Tracked     bool               `help:"The file is in a repository, and git does not ignore it"`
	Content     string             `help:"A regular expression (RE2) over each line that an edit adds"`
	Credentials bool               `help:"The added lines, or the prompt, hold a credential"`
	Input       engine.TextTable   `help:"Fields of the tool's input, each with a regular expression (RE2)"`
	Prompt      string             `help:"A regular expression (RE2) over the prompt"`
	Branches    engine.NameList    `help:"The branch on which the call would act; * stands for any text"`
	Changed     engine.NameList    `help:"The turn or the commit changes one of these files"`
	Unchanged   engine.NameList    `help:"The turn or the commit changes none of these files"`

	Deny    string `help:"Action: block, with this reason"`
	Ask     string `help:"Action: ask the user, with this text"`
	Context string `help:"Action: tell the model"`
	Message string `help:"Action: tell the user"`
	Allow   bool   `help:"Action: skip the permission prompt, if every command in the line matches"`
	Rewrite string `help:"Action: replace the matched prefix"`
	Script  string `key:"run" help:"Action: start this shell command at the project's root"`

	Retries int `min:"1" help:"How many times in a row the rule may send the agent back; 3 for run, 1 for changed"`
	Timeout int `min:"1" help:"Seconds to wait for run"`
	engine.Watchable

	Catches engine.CommandList `help:"Examples that the rule must match, or apply refuses it"`
	Passes  engine.CommandList `help:"Examples that it must not match"`
}

func (r *Rule) eventName() hook.EventName {
	switch {
	case r.Event != "":
		return hook.EventName(r.Event)
	case r.Prompt != "":
		return hook.UserPromptSubmit
	case r.ComparesFiles() && len(r.Commands) == 0:
		return hook.Stop
	}
	return hook.PreToolUse
}

// event is zero if the rule names one that does not exist.
func (r *Rule) event() hook.Event {
	event, _ := hook.FindEvent(r.eventName())
	return event
}

func (r *Rule) isOnPrompt() bool { return strings.HasPrefix(string(r.eventName()), "UserPrompt") }

// objects reports whether the rule's whole job is to stop a call.
func (r *Rule) objects() bool { return r.Deny != "" || r.Ask != "" }

// tools returns the matcher: the one that is given, or else the tools for which the conditions can hold.
func (r *Rule) tools() string {
	switch {
	case r.Matcher != "" || r.Event != "" && !r.event().OnTools():
		return r.Matcher
	case len(r.Commands) > 0:
		return engine.ShellTools
	case r.readsEdits(), r.isAboutFiles() && (r.objects() || len(r.Unless) > 0):
		return engine.FileTools + "|" + engine.ShellTools
	case r.isAboutFiles():
		return engine.FileTools
	}
	return ""
}

// Hooks returns the rule's own hook, and then any that it needs to keep track of the session.
func (r *Rule) Hooks() []engine.Hook {
	h := engine.Hook{Event: r.eventName(), Matcher: r.tools()}
	h.Guard = h.Event == hook.PreToolUse && (r.objects() || r.Script != "")

	switch {
	case r.Rewrite != "":
		h.Stage = engine.Rewrite
	case r.Script != "":
		h.Stage = engine.Verify
		h.Timeout = engine.Seconds(r.Timeout)
	}

	switch {
	case r.tellsOnce():
		return []engine.Hook{h, {Event: hook.SessionStart, Matcher: "compact"}}
	case r.ComparesFiles() && h.Event == hook.Stop:
		return []engine.Hook{h, {Event: hook.UserPromptSubmit, Stage: engine.Verify}}
	}
	return []engine.Hook{h}
}

// Run takes the rule's action if its conditions hold.
func (r *Rule) Run(pass *engine.Pass) (hook.Reply, error) {
	if pass.Event != r.eventName() {
		return hook.Reply{}, r.keepTrack(pass)
	}

	m := r.matcherFor(pass)
	found, holds := m.match()
	if holds {
		var err error
		holds, err = m.changesHold(pass)
		if err != nil {
			return hook.Reply{}, err
		}
	}

	switch gaps := found.gaps; {
	case holds && (!r.Allow || m.allows()):
		return r.act(pass, found)
	case r.objects() && pass.Event == hook.PreToolUse && (gaps.TooDeep || gaps.Exhausted || gaps.Unread != nil):
		return pass.AskIfUnparsed(gaps, m.keywords()...), nil
	case r.retries() > 0 && r.event().SendsBack():
		return hook.Reply{}, pass.ResetRetries()
	}
	return hook.Reply{}, nil
}

// keepTrack answers the second of the rule's hooks.
func (r *Rule) keepTrack(pass *engine.Pass) error {
	switch {
	case pass.Probe:
	case pass.Event == hook.SessionStart:
		return r.forgetTold(pass)
	case pass.Event == hook.UserPromptSubmit && pass.FromUser():
		return errors.Join(pass.ResetRetries(), turn.Begin(pass))
	}
	return nil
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
	var call hook.ToolCall
	switch {
	case !r.objects() || r.Matcher != "" || r.Tracked || len(r.Branches) > 0 || r.ComparesFiles():
		return call, false
	case len(r.Commands) > 0 && !r.isAboutFiles():
		call = hook.ToolCall{Name: "Bash", Command: strings.ReplaceAll(r.Commands[0], "*", "x")}
	case len(r.Commands) == 0 && len(r.Paths) == 1 && !strings.ContainsAny(r.Paths[0], "!~") && !r.readsEdits():
		call = engine.WriteTo(r.Paths[0])
	default:
		return call, false
	}

	// Another condition may excuse that very call.
	return call, r.catches(cmp.Or(call.Command, shellwords.Quote(call.Path))) && len(r.Input) == 0
}

// LimitIn says what the rule cannot do in a client other than Claude Code.
func (r *Rule) LimitIn(client hook.Client) string {
	switch {
	case client.Source(r.eventName()) == "":
		return "it does not run, for want of " + string(r.eventName())
	case r.Message != "":
		return engine.MessageNotShown
	}
	return ""
}

// CanReplay reports false for a rule about what a turn or a commit changed, which transcripts do not record.
func (r *Rule) CanReplay() bool { return !r.ComparesFiles() }
