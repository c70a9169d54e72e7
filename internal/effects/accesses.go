package effects

import (
	"slices"

	"sentinela/internal/effects/files"
	"sentinela/internal/effects/shell"
)

// File is one access to a path by a tool call.
type File struct {
	files.Access
	// By is the command that makes the access. It is nil for a file tool. A redirection is listed once with nil, since
	// the shell opens the file, and once with each command that it applies to.
	By *Command
	// Redirected is set if the shell opens the file for By, which does not name it itself.
	Redirected bool
	// Branch is the branch of the working tree that holds the file. It is set only by [Effects.WithBranches].
	Branch string

	reach *files.Reach
}

// Files holds the accesses that a call makes, and what the search for them could not follow.
type Files struct {
	Accesses []File
	// Commands holds the commands of the walk that found the accesses. There may be more than in [Effects.Commands].
	Commands []*Command
	Gaps     shell.Gaps
}

// Match is the result of a search among a call's accesses.
type Match struct {
	File
	// Found is the file itself, which may lie deep in a folder that the access acts on. It is "" if there is none.
	Found string
	// TooLarge is a folder that had too many files to search, so that a match may have been missed.
	TooLarge string
}

// Find returns the first access that reaches a path which wanted accepts for that access.
func (f Files) Find(project string, wanted func(use File, path string) bool) (match Match) {
	for _, file := range f.Accesses {
		found, complete := file.reach.Find(project, func(path string) bool { return wanted(file, path) })
		if found != "" {
			return Match{File: file, Found: found}
		}
		if !complete {
			match.TooLarge = file.Path
		}
	}
	return match
}

// FindAmong is like [Files.Find], but lists no folder. It offers wanted only the paths that the accesses name. It also
// matches an access to a folder that holds one of places, which are paths with their links resolved.
func (f Files) FindAmong(places []string, wanted func(path string) bool) Match {
	for _, file := range f.Accesses {
		names := file.reach.Names()
		if i := slices.IndexFunc(names, wanted); i >= 0 {
			return Match{File: file, Found: names[i]}
		}
		if i := slices.IndexFunc(places, file.reach.Holds); i >= 0 {
			return Match{File: file, Found: places[i]}
		}
	}
	return Match{}
}
