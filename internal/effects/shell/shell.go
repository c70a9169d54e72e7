// Package shell works out what a command line would run, without running any of it. Start with [Walk].
//
// It interprets the line over values that may be partly [Unknown]. Where a condition cannot be decided it visits
// both branches and goes on with the likelier; if that was a toss-up, a second pass goes on with the other.
//
// Its imitations of other programs cover their plain uses only. A flag that one does not know makes its output unknown.
package shell

import (
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
)

// Unknown stands, inside a value, for text that only running the command would tell.
const Unknown = "\uE000"

// Known reports whether all of s is known.
func Known(s string) bool { return !strings.Contains(s, Unknown) }

// Join is [paths.Join] for a name that may start with something unknown, such as a variable that holds a folder.
func Join(dir, name string) string {
	if strings.HasPrefix(name, Unknown) {
		return name
	}
	return paths.Join(dir, name)
}

// Status is how sure we are that a command succeeds.
type Status int

// A status is negated by its sign.
const (
	Fails Status = iota - 2
	Unlikely
	Unsure
	Likely
	Succeeds
)

// StatusOf turns a certainty into a Status.
func StatusOf(succeeds bool) Status {
	if succeeds {
		return Succeeds
	}
	return Fails
}

// Visitor is told what the line would do. It may be told the same thing twice. Only Command is required.
type Visitor struct {
	// Command sees each program, wrappers included. One that models the program returns its status and true.
	Command func(*Command) (Status, bool)
	// Unfamiliar then sees each program that nothing models.
	Unfamiliar func(*Command)
	// Knows reports whether a name in lower case is a program that matters, which is then known in any case.
	Knows func(name string) bool
	// Possible sees, in the place of Command, a program with files that it may or may not be given.
	Possible func(*Command)
	// Redirect sees each file that a redirection opens.
	Redirect func(Redirect)
	// Write sees the text that a redirection or tee puts in a file. Parts of it may be [Unknown].
	Write func(path, text string, appending bool)
	// Search is asked before the slow work of listing files, or of going through a long list. Nil means no:
	// the list is then unknown.
	Search func() bool
	// Disk is where folders are read.
	Disk *paths.Disk
	// Files, if set, stands in for the disk where a glob is expanded or a folder searched.
	Files FileModel
	// FromPowerShell translates the script of pwsh or cmd.
	FromPowerShell func(script string) string
}

// Redirect is a file that a redirection opens.
type Redirect struct {
	Path     string
	Write    bool
	Truncate bool // it empties the file first
	// Unlisted is set if a list of files was left unknown earlier in the line.
	Unlisted bool
}

// Gaps is what a walk could not follow.
type Gaps struct {
	Unread  []string // text that does not parse
	TooDeep bool
	// Exhausted is set if the walk stopped at a limit on size, work or time. The rest of the line may do anything.
	Exhausted bool
}

// Mention reports whether what was not followed may hold one of the words.
func (g Gaps) Mention(words ...string) bool {
	return g.Exhausted || slices.ContainsFunc(g.Unread, func(text string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	})
}

// Walk follows a bash command line that starts in dir.
func Walk(line, dir string, visit Visitor) Gaps {
	if visit.Disk == nil {
		visit.Disk = &paths.Disk{}
	}
	w := &walker{visit: visit, start: dir, budget: newBudget()}

	file := w.parse(line)
	if file == nil {
		return w.gaps
	}

	w.pass(file)
	if w.tossUp {
		w.second = true
		w.pass(file)
	}
	return w.gaps
}
