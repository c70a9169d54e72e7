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

// Format is the version of the manifest that a check comes from.
type Format = int

// The formats. In the first, each check is an entry and a process of its own, and must keep the same entry.
const (
	Format1 Format = 1
	Format2 Format = 2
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
//	since:"2"       format 1 does not have it
type Recipe struct {
	Name    string
	Summary string
	Details string // for the reference
	Since   Format // the first format that has it, if not 1

	// Job is the heading under which the wizard lists the recipe.
	Job Job
	// Story is one example of its effect, in a sentence or two, with commands and files between backticks.
	Story string
	// Signs, if set, is RE2 over someone's own hook that shows it to do the same job. It is matched, ignoring case,
	// against the event, a space, the command and, in the wizard, the code of the script that it names.
	Signs string

	Default Runner
	Example Runner // with a value for every option; nil if there are none

	// Suggest, if set, sees in a project a reason to offer the recipe, and the options that would suit it.
	Suggest func(dir string) (why string, values Values)

	reflected sync.Once
	fields    []field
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
// It may also be a [Validator], [SelfTester], [Detector], [Dependent], [Adviser], [Guard] or [Testable].
type Runner interface {
	// Hooks says when to run. It is asked on every call, so it must be cheap.
	Hooks(Format) []Hook
	// Run answers one call. The zero reply is no objection. An error denies the call if the hook is a guard,
	// and is otherwise told to the user.
	Run(*Pass) (hook.Reply, error)
}

// Validator refuses options that cannot work together. An [OptionError] tells apply which line to name.
type Validator interface{ Validate(Format) error }

// SelfTester tries valid options on the user's own examples. Only apply asks it, and not the hook.
type SelfTester interface{ SelfTest() error }

// Detector finds options in a project, which apply writes into the manifest where they were not given.
type Detector interface{ Detect(dir string) Values }

// Dependent names a program that the check called name needs and cannot find, or returns "".
type Dependent interface{ Missing(name, dir string) string }

// Adviser says what a check leaves open in the project at dir that the user may think covered, or returns "".
type Adviser interface {
	Advice(format Format, dir string) string
}

// Guard says which calls are refused where sentinela is not installed, as [Mentions] does.
type Guard interface{ Mentions(Format) string }

// Testable makes a call that the check must object to, with which doctor tests it as installed.
type Testable interface {
	Canary() (call hook.ToolCall, made bool)
}

// Hook is one event on which a check runs.
type Hook struct {
	Event   string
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
func On(event, matcher string) []Hook { return []Hook{{Event: event, Matcher: matcher}} }

// Guarding declares a quick check that can stop a tool call.
func Guarding(matcher string) Hook { return Hook{Event: "PreToolUse", Matcher: matcher, Guard: true} }

// Seconds turns an option into a duration.
func Seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// Catalogue is the recipes that this program has, the rule's included.
type Catalogue []*Recipe

// Find returns the recipe with this name, or nil.
func (c Catalogue) Find(name string) *Recipe {
	for _, recipe := range c {
		if recipe.Name == name {
			return recipe
		}
	}
	return nil
}

// ValidateMatcher refuses a matcher that would never match.
func ValidateMatcher(eventName, matcher string, format Format) error {
	event, _ := hook.FindEvent(eventName)
	if fault, _ := event.CheckMatcher(matcher); fault != "" {
		return fmt.Errorf("%q would never match: %s", matcher, fault)
	}

	// From format 2 on, the engine applies each check's matcher, and not the client.
	_, err := regexp.Compile(matcher)
	if err != nil && format > Format1 && matcher != "*" && eventName != "FileChanged" {
		return fmt.Errorf("the matcher %q must be RE2, without lookaround; name the tools instead: %w", matcher, err)
	}
	return nil
}
