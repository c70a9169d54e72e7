// Package engine runs checks over one call from the client and merges what they say into one reply.
//
// A [Recipe] declares a kind of check, a [Check] is one with its options, and [Run] owns their order and their
// failures.
package engine

import (
	"fmt"
	"regexp"
	"sync"
	"time"

	"sentinela/internal/client/hook"
)

// Recipe declares one kind of check.
//
// Its options are the exported fields of the struct that Default points to. A field's name, in lower case, is the key
// in the manifest. Its type is string, int, bool, [FilePath], [NameList], [CommandList] or [TextTable]. Its tags are:
//
//	help:"..."      what it means
//	key:"run"       a key other than the field's name
//	choices:"a b"   the values that a string may have
//	unset:"a"       the choice that the empty string stands for
//	min:"1"         the least number; a default below it stands for "not given"
//	required:"true" a list may not be empty
type Recipe struct {
	Name    string
	Summary string
	Details string // for the reference

	// Job is the heading under which the wizard lists the recipe.
	Job Job
	// Story is one example of its effect, in a sentence or two, with commands and files between backticks.
	Story string
	// DetectPattern, if set, is RE2 over someone's own hook that shows it to do the same job. It is matched, ignoring case,
	// against the event, a space, the command and, in the wizard, the code of the script that it names.
	DetectPattern string

	Default Runner
	Example Runner // with a value for every option; nil if there are none

	// Suggest, if set, sees in a project a reason to offer the recipe, and the options that would suit it.
	Suggest func(dir string) (why string, values Values)

	// Background, if set, does a job that the recipe started with [Pass.StartInBackground], in a process of its own.
	Background func(job string)

	reflected, described sync.Once
	fields               []field
	options              []Option
}

// Job is what a recipe is for.
type Job string

// The jobs.
const (
	Guards  Job = "Guard"
	Formats Job = "Format"
	Checks  Job = "Check"
	Informs Job = "Inform"
	Records Job = "Record"
)

// RuleRecipe is the name of the recipe behind the team's own rules.
const RuleRecipe = "rule"

// Runner is a pointer to a recipe's options, which knows what to do with them.
// It may also be a [Validator], [SelfTester], [Detector], [Dependent], [Adviser], [Limited], [Guard], [LockGuard]
// or [Testable].
type Runner interface {
	// Hooks says when to run. It is asked on every call, so it must be cheap.
	Hooks() []Hook
	// Run answers one call. The zero reply is no objection. An error denies the call if the hook is a guard,
	// and is otherwise told to the user.
	Run(*Pass) (hook.Reply, error)
}

// Validator refuses options that cannot work together. An [OptionError] tells apply which line to name.
type Validator interface{ Validate() error }

// SelfTester tries valid options on the user's own examples. Only apply asks it, and not the hook.
type SelfTester interface{ SelfTest() error }

// Detector finds options in a project, which apply writes into the manifest where they were not given.
type Detector interface{ Detect(dir string) Values }

// Dependent names a program that the check called name needs and cannot find, or returns "".
type Dependent interface{ Missing(name, dir string) string }

// Adviser says what a check leaves open in the project at dir that the user may think covered, or returns "".
type Adviser interface {
	Advice(dir string) string
}

// Guard says which calls are refused where sentinela is not installed, as [PayloadPattern] does.
type Guard interface{ FallbackPattern() string }

// LockGuard keeps a running session on its earlier checks when a changed lock would protect less.
type LockGuard interface {
	// Losses names the protection that is lost between two sets of checks. If there is none, the new set takes effect.
	Losses(call *Call, before, after []*Check) []string
	// Hold notifies the user that the session keeps its checks although the lock at path has changed.
	Hold(call *Call, path string, losses []string) hook.Reply
}

// Limited says what a check cannot do in a client other than Claude Code, or returns "".
type Limited interface{ LimitIn(hook.Client) string }

// MessageNotShown is the limit of a [Limited] check whose job is to show the user a message.
const MessageNotShown = "a message for the user was not seen to be shown"

// Replayable says whether a transcript records enough to tell what a check would have said. Without it, it does.
type Replayable interface{ CanReplay() bool }

// Testable makes a call that the check must object to, with which doctor tests it as installed.
type Testable interface {
	Canary() (call hook.ToolCall, made bool)
}

// Hook is one event on which a check runs.
type Hook struct {
	Event   hook.EventName
	Matcher string
	Stage   Stage
	// Guard is set if a failure must block the call.
	Guard bool
	// Timeout is the user's limit on a check of a slow stage. Without one it has a minute.
	Timeout time.Duration

	watchingGuard bool // it would be a guard, but only watches
}

// Stage orders the checks of one event.
type Stage int

// The stages, in the order in which they run. The first two are quick: they start no program of the user's.
const (
	Rewrite  Stage = iota - 1 // one after another, each on the result of the last
	Judge                     // all of them, on the call and on its rewritten form; a denial ends the pass
	Reformat                  // one after another
	Verify                    // side by side, until one denies
	Announce                  // only if nothing sent the agent back
)

// The matchers for the client's tools.
const (
	ShellTools = "Bash|Monitor|PowerShell"
	FileTools  = "Write|Edit|NotebookEdit"
	MCPTools   = "mcp__.*"
	// OtherClientsEdits adds or deletes a file where no transcript tells of it. It matches no tool of Claude Code's.
	OtherClientsEdits = hook.PatchTool + "|create"
)

// On declares a quick check that observes one event.
func On(event hook.EventName, matcher string) []Hook { return []Hook{{Event: event, Matcher: matcher}} }

// Guarding declares a quick check that can stop a tool call.
func Guarding(matcher string) Hook {
	return Hook{Event: hook.PreToolUse, Matcher: matcher, Guard: true}
}

// Seconds turns an option into a duration.
func Seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// ValidateMatcher refuses a matcher that would never match.
func ValidateMatcher(eventName hook.EventName, matcher string) error {
	event, _ := hook.FindEvent(eventName)
	if fault, _ := event.CheckMatcher(matcher); fault != "" {
		return fmt.Errorf("%q would never match: %s", matcher, fault)
	}

	// The engine applies each check's matcher, and not the client.
	_, err := regexp.Compile(matcher)
	if err != nil && matcher != "*" && eventName != hook.FileChanged {
		return fmt.Errorf("the matcher %q must be RE2, without lookaround; name the tools instead: %w", matcher, err)
	}
	return nil
}
