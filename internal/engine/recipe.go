package engine

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/lists"
)

// Recipe declares one kind of check.
//
// Its options are the exported fields of the struct that Default points to. A field's name, in lower case, is the key
// in the manifest. A field's type is string, int, bool, [FilePath], [NameList], [CommandList] or [TextTable], and it
// may have these tags:
//
//	help:"..."      what the option means
//	key:"run"       a key other than the field's name
//	choices:"a b"   the values that a string may have
//	unset:"a"       the choice that the empty string stands for
//	min:"1"         the smallest number; a default below it stands for "not given"
//	required:"true" the list may not be empty
type Recipe struct {
	Name    string
	Summary string // It says in one line what the recipe does.
	Details string // It is the longer text for the reference and for `sentinela list NAME`.

	// Job is the heading under which the wizard lists the recipe.
	Job Job
	// Story is one example of the recipe's effect, in a sentence or two, with commands and files between backticks.
	Story string
	// DetectPattern, if set, is a regular expression (RE2) that recognises a hand-written hook which does the same job.
	// It is matched, ignoring case, against the event, a space, the command and the code of the script that the
	// command names.
	DetectPattern string
	// TakeOver, if set, returns the options with which the recipe does the job of such a hook. Lossless is true only if
	// the hook is known to do nothing else.
	TakeOver func(old OldHook) (values Values, lossless bool)

	// Default holds the default options. Every check starts as a copy of it.
	Default Runner
	// Example has a value for every option. It is nil if the recipe has no options.
	Example Runner

	// Suggest, if set, looks in the project at dir for a reason to offer the recipe, and for options that suit the
	// project.
	Suggest func(dir string) (why string, values Values)

	// Background, if set, does a job that the recipe started with [Pass.StartInBackground], in a process of its own.
	Background func(job string)

	// The options are derived from Default on first use.
	reflected sync.Once
	options   []Option
}

// Job says what a recipe is for.
type Job string

// The jobs, whose values are the wizard's headings.
const (
	Guards  Job = "Guard"
	Formats Job = "Format"
	Checks  Job = "Check"
	Informs Job = "Inform"
	Records Job = "Record"
)

// RuleRecipe is the name of the recipe behind the team's own rules.
const RuleRecipe = "rule"

// Runner is a pointer to a recipe's struct of options, whose methods do the recipe's work. It may also implement any of
// [Validator], [SelfTester], [Detector], [Dependent], [Adviser], [Guard], [LockGuard], [Limited], [Replayable] and
// [Testable].
type Runner interface {
	// Hooks lists the events on which the check runs. It is called on every hook call, so it must be cheap.
	Hooks() []Hook
	// Run answers one call. The zero reply means no objection. An error denies the call if the hook is a guard, and is
	// otherwise shown to the user.
	Run(*Pass) (hook.Reply, error)
}

// Validator is a [Runner] that refuses options which cannot work together. An [OptionError] tells apply which line of
// the manifest to name.
type Validator interface{ Validate() error }

// SelfTester is a [Runner] that tries valid options on the user's own examples. Apply calls it; the hook does not.
type SelfTester interface{ SelfTest() error }

// Detector is a [Runner] that finds values for its options in the project at dir. Apply writes them into the manifest
// for the options that were not given.
type Detector interface{ Detect(dir string) Values }

// Dependent is a [Runner] that needs other programs. Missing names one that the check called name cannot find from the
// project at dir, or returns "".
type Dependent interface{ Missing(name, dir string) string }

// Adviser is a [Runner] that can warn of a gap. Advice describes something in the project at dir that the user may
// think the check covers, although it does not, or returns "".
type Adviser interface{ Advice(dir string) string }

// Guard is a [Runner] that protects something even on a machine without sentinela. FallbackPattern returns the
// expression for the calls to refuse there; build it with [PayloadPattern].
type Guard interface{ FallbackPattern() string }

// LockGuard is a [Runner] that keeps a running session on its earlier checks when a changed lock would protect less.
type LockGuard interface {
	// Losses names the protection that before has and after lacks. If there is none, the new checks take effect.
	Losses(call *Call, before, after []*Check) []string
	// Hold notifies the user that the session keeps its checks although the lock at path has changed.
	Hold(call *Call, path string, losses []string) hook.Reply
}

// Limited is a [Runner] that does less in some clients than in Claude Code. LimitIn says what it cannot do in a client,
// or returns "".
type Limited interface{ LimitIn(hook.Client) string }

// MessageNotShown is the limit of a [Limited] check whose job is to show the user a message.
const MessageNotShown = "a message for the user was not seen to be shown"

// Replayable is a [Runner] that may need more than a transcript records. CanReplay reports whether a transcript is
// enough to tell what the check would have said. For a Runner without the method, a transcript is enough.
type Replayable interface{ CanReplay() bool }

// Testable is a [Runner] that can make up a call to which it must object. Doctor sends that call, the canary, to the
// installed hook to prove that the check works.
type Testable interface {
	Canary() (call hook.ToolCall, made bool)
}

// Hook is one event on which a check runs.
type Hook struct {
	Event   hook.EventName
	Matcher string
	Stage   Stage
	// Guard is set if a failure of the check must block the call.
	Guard bool
	// AnswersProbes is set for a hook that is no guard, but that looks at [Call.Probe] before it runs or writes
	// anything.
	AnswersProbes bool
	// Timeout is the user's time limit for a check in a slow stage. Zero stands for one minute.
	Timeout time.Duration
}

// Stage orders the checks of one event.
type Stage int

// The stages, in the order in which they run. The first two are quick: they start none of the user's programs.
const (
	// Rewrite checks run one after another, each on the call as the one before has left it.
	Rewrite Stage = iota - 1
	// Judge is the default stage. All its checks run, on the call and on its rewritten form. A denial skips the later
	// stages.
	Judge
	// Reformat checks run one after another, since they may change the same files.
	Reformat
	// Verify checks run concurrently, until one of them denies.
	Verify
	// Announce checks run last, and only if no check has sent the agent back to work.
	Announce
)

// The matchers for the client's tools.
const (
	ShellTools = "Bash|Monitor|PowerShell"
	FileTools  = "Write|Edit|NotebookEdit"
	MCPTools   = "mcp__.*"
)

// On declares a quick check on one event. A failure of that check blocks nothing.
func On(event hook.EventName, matcher string) []Hook { return []Hook{{Event: event, Matcher: matcher}} }

// Guarding declares a quick check that can stop a tool call, and that denies the call if it fails.
func Guarding(matcher string) Hook {
	return Hook{Event: hook.PreToolUse, Matcher: matcher, Guard: true}
}

// Seconds converts an option that counts seconds to a duration.
func Seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// ValidateMatcher refuses a matcher that would never match.
func ValidateMatcher(eventName hook.EventName, matcher string) error {
	event, _ := hook.FindEvent(eventName)
	if fault, _ := event.CheckMatcher(matcher); fault != "" {
		return fmt.Errorf("%q would never match: %s", matcher, fault)
	}

	// The engine, and not the client, applies each check's matcher, so JavaScript's (?!Read) cannot work.
	_, err := regexp.Compile(matcher)
	if err != nil && matcher != "*" && eventName != hook.FileChanged {
		return fmt.Errorf("the matcher %q must be RE2, without lookaround; name the tools instead: %w", matcher, err)
	}
	return nil
}

// Catalogue lists the recipes that this program has, including [RuleRecipe].
type Catalogue []*Recipe

// Find returns the recipe with this name, or nil.
func (c Catalogue) Find(name string) *Recipe {
	return lists.First(c, func(recipe *Recipe) bool { return recipe.Name == name })
}

// SkipVariable is the environment variable in which one person lists, between commas, the checks to turn off.
const SkipVariable = "SENTINELA_SKIP"

// OffVariable is like [SkipVariable], but sentinela sets it from the local manifest's `off` list, and it applies only
// to the project's checks. It is a separate variable so that it never overrides the user's own SkipVariable.
const OffVariable = "SENTINELA_OFF"

// Skips reports whether list, which is a value of [SkipVariable], names the check with this ID. Case is ignored. A rule
// is also known by its name without "rules.", unless a recipe has that name: "notify" does not skip rules.notify.
func (c Catalogue) Skips(list, id string) bool {
	id = strings.ToLower(id)
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		name = strings.TrimSpace(name)
		mayBeRule := name == RuleRecipe || c.Find(name) == nil
		if name == id || mayBeRule && "rules."+name == id {
			return true
		}
	}
	return false
}
