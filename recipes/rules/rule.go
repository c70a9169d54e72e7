package rules

import (
	"cmp"
	"errors"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/toolchain"
)

// Recipe is the recipe of which every table under [rules] is an instance. Its Example sets every option, for the
// reference, and so is not a valid rule.
var Recipe = &engine.Recipe{
	Name:    engine.RuleRecipe,
	Summary: "One of the team's own rules",
	Details: "It is a table under [rules] in the manifest, with one action and any conditions.",
	Default: &Rule{Timeout: 60},
	Example: &Rule{
		Description:         "Packages come from pnpm",
		Event:               string(hook.PostToolUse),
		Matcher:             "WebFetch",
		Commands:            engine.CommandList{"npm install"},
		Unless:              engine.CommandList{"npm --dry-run"},
		Operand:             true,
		CommitMessage:       "(?i)^wip",
		UnlessCommitMessage: "^(feat|fix): ",
		Paths:               engine.NameList{"migrations/"},
		Except:              engine.NameList{"*.md"},
		Tracked:             true,
		New:                 true,
		UnlessExists:        engine.NameList{"{dir}/{name}_test.go"},
		UnlessContent:       "SPDX-License-Identifier",
		Content:             `\bdebugger\b`,
		Credentials:         true,
		Input:               engine.TextTable{"url=^http:"},
		Prompt:              "(?i)deploy",
		UnlessPrompt:        "[A-Z]+-[0-9]+",
		Branches:            engine.NameList{"main", "release/*"},
		Changed:             engine.NameList{"src/"},
		Unchanged:           engine.NameList{"CHANGELOG.md"},
		Deny:                "Use pnpm.",
		Ask:                 "This touches production.",
		Context:             "Migrations must be reversible.",
		Message:             "Remember the changelog.",
		Allow:               true,
		Rewrite:             "pnpm install",
		Script:              `scripts/check.sh "$FILE_PATH"`,
		Retries:             1,
		Timeout:             300,
		Watchable:           engine.Watchable{Mode: "watch"},
		Catches:             engine.CommandList{"npm -g install x"},
		Passes:              engine.CommandList{"npm test"},
	},
}

// Rule is one of the team's rules. All of its conditions must hold for its one action to be taken.
type Rule struct {
	Description string `help:"What the rule is for, for those who read the manifest"`
	Event       string `help:"The client's event; PreToolUse, unless a condition calls for another"`
	Matcher     string `help:"As in the client; follows from the condition if not given"`

	// These are the conditions on commands.
	Commands engine.CommandList `help:"Commands anywhere in the line, never in quoted text"`
	Unless   engine.CommandList `help:"Commands that are excused, with whatever they start"`
	Operand  bool               `help:"The command has an operand beyond the words in commands"`

	CommitMessage       string `key:"commit_message" help:"A regular expression (RE2) over a commit's message"`
	UnlessCommitMessage string `key:"unless_commit_message" help:"The commit's message does not match this"`

	// These are the conditions on files.
	Paths         engine.NameList `help:"The file that the tool touches, as in .gitignore"`
	Except        engine.NameList `help:"Files that do not count"`
	Tracked       bool            `help:"The file is in a repository, and git does not ignore it"`
	New           bool            `help:"The file is new"`
	UnlessExists  engine.NameList `key:"unless_exists" help:"The file has none of these partners, such as a test"`
	Content       string          `help:"A regular expression (RE2) over each line that an edit adds"`
	UnlessContent string          `key:"unless_content" help:"The file, or the line that content finds, lacks this"`
	Credentials   bool            `help:"The added lines, or the prompt, hold a credential"`

	// These are the other conditions.
	Input        engine.TextTable `help:"Fields of the tool's input, each with a regular expression (RE2)"`
	Prompt       string           `help:"A regular expression (RE2) over the prompt"`
	UnlessPrompt string           `key:"unless_prompt" help:"The prompt does not match this"`
	Branches     engine.NameList  `help:"The branch on which the call would act; * stands for any text"`
	Changed      engine.NameList  `help:"The turn or the commit changes one of these files"`
	Unchanged    engine.NameList  `help:"The turn or the commit changes none of these files"`

	// These are the actions, of which a valid rule has exactly one.
	Deny    string `help:"Action: block, with this reason"`
	Ask     string `help:"Action: ask the user, with this text"`
	Context string `help:"Action: tell the model"`
	Message string `help:"Action: tell the user"`
	Allow   bool   `help:"Action: skip the permission prompt, if every command in the line matches"`
	Rewrite string `help:"Action: replace the matched prefix"`
	Script  string `key:"run" help:"Action: start this shell command at the project's root; it may take {files}"`

	Retries int `min:"1" help:"How many times in a row the rule may send the agent back; 3 for run, 1 for changed"`
	Timeout int `min:"1" help:"Seconds to wait for run"`
	engine.Watchable

	Catches engine.CommandList `help:"Examples that the rule must match, or apply refuses it"`
	Passes  engine.CommandList `help:"Examples that it must not match"`
}

// eventName returns the event that the rule names, or else the one that its conditions call for.
func (r *Rule) eventName() hook.EventName {
	switch {
	case r.Event != "":
		return hook.EventName(r.Event)
	case r.isAboutPrompt():
		return hook.UserPromptSubmit
	case r.isAboutChanges() && len(r.commands()) == 0:
		return hook.Stop
	}
	return hook.PreToolUse
}

// event describes the rule's event. It returns the zero Event if the rule names one that does not exist.
func (r *Rule) event() hook.Event {
	event, _ := hook.FindEvent(r.eventName())
	return event
}

// isOnPrompt reports whether the rule's event carries a prompt, as UserPromptSubmit does.
func (r *Rule) isOnPrompt() bool { return strings.HasPrefix(string(r.eventName()), "UserPrompt") }

// isAboutPrompt reports whether the rule has an expression for the prompt.
func (r *Rule) isAboutPrompt() bool { return r.Prompt != "" || r.UnlessPrompt != "" }

// deniesOrAsks reports whether the rule's whole job is to stop a call.
func (r *Rule) deniesOrAsks() bool { return r.Deny != "" || r.Ask != "" }

// effectiveMatcher returns the matcher that the rule gives, or else a matcher for the tools whose calls can meet the
// conditions.
func (r *Rule) effectiveMatcher() string {
	// A rule that protects a file has to see `echo x > file` as well as an edit, and so does one that excuses commands.
	needsShell := r.deniesOrAsks() || len(r.Unless) > 0

	switch {
	case r.Matcher != "" || r.Event != "" && !r.event().OnTools():
		return r.Matcher
	case len(r.commands()) > 0:
		return engine.ShellTools
	case r.isAboutAddedLines(), r.isAboutFiles() && needsShell:
		return engine.FileTools + "|" + engine.ShellTools
	case r.isAboutFiles(), r.takesFiles() && r.Event != "":
		return engine.FileTools
	}
	return ""
}

// Hooks returns the hook on the rule's own event. A rule that keeps state for the session has a second hook, on which
// [Rule.resetState] runs.
func (r *Rule) Hooks() []engine.Hook {
	h := engine.Hook{Event: r.eventName(), Matcher: r.effectiveMatcher()}
	h.Guard = h.Event == hook.PreToolUse && (r.deniesOrAsks() || r.Script != "")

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
	case r.isAboutChanges() && h.Event == hook.Stop:
		return []engine.Hook{h, {Event: hook.UserPromptSubmit, Stage: engine.Verify}}
	}
	return []engine.Hook{h}
}

// Run takes the rule's action if its conditions hold.
func (r *Rule) Run(pass *engine.Pass) (hook.Reply, error) {
	if pass.Event != r.eventName() {
		return hook.Reply{}, r.resetState(pass)
	}

	e := evaluator{Rule: r, call: pass.Call}
	found, holds := e.match()
	if holds {
		var err error
		found.files, holds, err = e.matchChanges(pass)
		if err != nil {
			return hook.Reply{}, err
		}
	}

	isGuard := r.deniesOrAsks() && pass.Event == hook.PreToolUse
	hasGaps := found.gaps.TooDeep || found.gaps.Exhausted || found.gaps.Unparsed != nil
	switch {
	case holds && (!r.Allow || e.isSafeToAllow()):
		return r.act(pass, e.withFiles(found))
	case isGuard && hasGaps:
		// The part of the line that could not be followed may be just what the rule forbids.
		return pass.AskIfUnparsed(found.gaps, e.keywords()...), nil
	case r.retryLimit() > 0 && r.event().SendsBack():
		// The agent has satisfied the rule, so the run of retries is over.
		return hook.Reply{}, pass.ResetRetries()
	}
	return hook.Reply{}, nil
}

// resetState handles the rule's second hook. After a compaction the model has lost the context that it was given, and a
// prompt from the user starts a new turn, with its own changed files and retries.
func (r *Rule) resetState(pass *engine.Pass) error {
	switch {
	case pass.Probe:
	case pass.Event == hook.SessionStart:
		r.informedAgents(pass).Delete()
	case pass.Event == hook.UserPromptSubmit && pass.FromUser():
		return errors.Join(pass.ResetRetries(), turn.Begin(pass))
	}
	return nil
}

// Missing names a program that the rule's script needs and the machine lacks.
func (r *Rule) Missing(name, dir string) string {
	return toolchain.MissingProgram("rule "+name, []string{r.Script}, dir)
}

// Canary returns a call that the rule must deny or ask about, with which doctor tests the installed hook. It reports
// false if the conditions are too involved to make such a call up.
func (r *Rule) Canary() (hook.ToolCall, bool) {
	needsRepository := r.Tracked || len(r.Branches) > 0 || r.isAboutChanges() || r.narrowsFiles()
	hasOnePlainPath := len(r.Paths) == 1 && !strings.ContainsAny(r.Paths[0], "!~")

	var call hook.ToolCall
	switch {
	case !r.deniesOrAsks() || r.Matcher != "" || needsRepository:
		return call, false
	case len(r.commands()) > 0 && !r.isAboutFiles():
		call = hook.ToolCall{Name: "Bash", Command: strings.ReplaceAll(r.commands()[0], "*", "x")}
	case len(r.commands()) == 0 && hasOnePlainPath && !r.isAboutAddedLines():
		call = engine.WriteTo(r.Paths[0])
	default:
		return call, false
	}

	// Another condition, such as unless or except, may excuse that very call.
	return call, r.matchesExample(cmp.Or(call.Command, shellwords.Quote(call.Path))) && len(r.Input) == 0
}

// LimitIn says what the rule cannot do in a client other than Claude Code.
func (r *Rule) LimitIn(client hook.Client) string {
	switch {
	case client.SourceEvent(r.eventName()) == "":
		return "it does not run, for want of " + string(r.eventName())
	case r.Message != "":
		return engine.MessageNotShown
	}
	return ""
}

// CanReplay reports false for a rule about changed or new files, which transcripts do not record.
func (r *Rule) CanReplay() bool { return !r.isAboutChanges() && !r.narrowsFiles() }
