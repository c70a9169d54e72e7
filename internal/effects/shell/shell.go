// Package shell works out what a bash command line would run, without running any of it. Start with [Walk].
//
// The package is an interpreter whose values may be partly [Unknown]. It expands variables, globs and substitutions,
// follows functions, scripts and wrappers, and shows each program and redirection to a [Visitor]. It reads the disk,
// but never writes to it and starts no process.
//
// Every command yields a [Status], which says how likely the command is to succeed. Where a condition cannot be
// decided, the walk visits both branches, and carries on with the state that the likelier branch leaves. If neither
// branch is likelier, a second pass over the whole line carries on with the other. A walk thus makes at most two
// passes, however many conditions the line has.
//
// The package imitates the programs whose output commonly feeds another command, such as find, grep, sed and xargs.
// These imitations cover plain uses only, and an option that is not modelled makes the output unknown. The work of a
// walk is bounded, and whatever it could not follow is reported in [Gaps].
package shell

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"sentinela/internal/sys/paths"
)

// Unknown stands, inside a value, for text that only running the command would tell.
const Unknown = "\uE000"

// Known reports whether s contains no [Unknown] part.
func Known(s string) bool { return !strings.Contains(s, Unknown) }

// Join is like [paths.Join], but leaves a name that starts with [Unknown] as it is: "$DIR/a" may well be absolute.
func Join(dir, name string) string {
	if strings.HasPrefix(name, Unknown) {
		return name
	}
	return paths.Join(dir, name)
}

// Status is how likely a command is to succeed.
type Status int

// The statuses are ordered and symmetric around Unsure, so "!" is a change of sign, "and" is min and "or" is max.
const (
	Fails Status = iota - 2
	Unlikely
	Unsure
	Likely
	Succeeds
)

// StatusOf returns the Status of a command whose outcome is certain.
func StatusOf(succeeds bool) Status {
	if succeeds {
		return Succeeds
	}
	return Fails
}

// Visitor is told what the line would do. It may be told the same thing twice, since a walk may make two passes. Only
// Command is required.
type Visitor struct {
	// Command is called for each program, wrappers included. If the visitor models the program itself, it returns the
	// program's status and true, and the walk's own models are skipped.
	Command func(*Command) (Status, bool)
	// Unfamiliar is called after Command for each program that neither the visitor nor the walk models.
	Unfamiliar func(*Command)
	// Knows reports whether a lower-case name is a program that the visitor cares about. Such a program is recognised
	// however it is capitalised, so Git is reported as git.
	Knows func(name string) bool
	// Redirect is called for each file that a redirection opens.
	Redirect func(Redirect)
	// Write is called with the text that a redirection or tee puts in a file. Parts of the text may be [Unknown].
	Write func(path, text string, appending bool)
	// Search is asked before the slow work of listing files or going through a long list. If it is nil or returns
	// false, the list is unknown.
	Search func() bool
	// SecondPass is called before the walk goes over the line again.
	SecondPass func()
	// Disk caches the folders that are read. If it is nil, the walk uses a cache of its own.
	Disk *paths.Disk
	// FromPowerShell translates the script that is given to pwsh or cmd into bash.
	FromPowerShell func(script string) string
}

// Redirect is a file that a redirection opens.
type Redirect struct {
	Path     string
	Write    bool
	Truncate bool // The file is emptied first, as by ">" but not by ">>".
}

// Gaps is what a walk could not follow.
type Gaps struct {
	Unparsed []string // These are the scripts, or the whole line, that do not parse.
	TooDeep  bool     // Scripts and functions were nested too deeply to follow.
	// Exhausted is set if the walk stopped at a limit on size, work or time. The rest of the line may do anything.
	Exhausted bool
}

// MayContain reports whether the parts of the line that were not followed may contain one of the words.
func (g Gaps) MayContain(words ...string) bool {
	return g.Exhausted || slices.ContainsFunc(g.Unparsed, func(text string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	})
}

// Walk follows a bash command line that starts in dir, tells the visitor what the line would do, and returns what could
// not be followed.
func Walk(line, dir string, visit Visitor) Gaps {
	if visit.Disk == nil {
		visit.Disk = &paths.Disk{}
	}
	w := &walker{visit: visit, start: dir, budget: budget{allowed: baseSteps, began: time.Now()}}
	// The client runs commands in the user's own shell if that is zsh, as it is by default on macOS.
	w.inZsh = ProgramName(cmp.Or(os.Getenv("CLAUDE_CODE_SHELL"), os.Getenv("SHELL"))) == "zsh"

	file := w.parse(line)
	if file == nil {
		return w.gaps
	}

	w.pass(file)
	if w.needsSecondPass {
		if visit.SecondPass != nil {
			visit.SecondPass()
		}
		w.isSecondPass = true
		w.pass(file)
	}
	return w.gaps
}
