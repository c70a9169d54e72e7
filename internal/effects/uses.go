package effects

import (
	"slices"

	"sentinela/internal/effects/files"
	"sentinela/internal/effects/shell"
)

// File is one use of a path.
type File struct {
	files.Access
	// By is the command that makes it. It is nil for a file tool, and for a redirection as the shell opens it.
	By *Command
	// Branch is that of the working tree which holds the file. It is set only by [Effects.WithBranches].
	Branch string

	reach *files.Reach
}

// Find returns a path that the use reaches and that wanted accepts, or "".
// If it gave up on a folder with too many files, complete is false.
func (f File) Find(project string, wanted func(path string) bool) (found string, complete bool) {
	return f.reach.Find(project, wanted)
}

// Files is the uses of paths that a call makes, and what the search for them could not follow.
type Files struct {
	Uses []File
	// Possible is the uses that the call makes only if a filter, which is not followed, lets those files through.
	Possible []File
	Gaps     shell.Gaps
}

// Match is a use of a file that was looked for.
type Match struct {
	File
	// Found is the file itself, which may lie deep in a folder that the use acts on. It is "" if there is none.
	Found string
	// TooLarge is a folder with too many files to search.
	TooLarge string
}

// Find returns the first use that reaches a path which wanted accepts.
func (f Files) Find(project string, wanted func(path string) bool) (match Match) {
	for _, use := range f.Uses {
		found, complete := use.Find(project, wanted)
		if found != "" {
			return Match{File: use, Found: found}
		}
		if !complete {
			match.TooLarge = use.Path
		}
	}
	return match
}

// FindAmong is like [Files.Find], but searches no folder. It offers wanted only the paths that the uses name, and
// otherwise looks for a use of a folder that holds one of a few physical paths.
func (f Files) FindAmong(places []string, wanted func(path string) bool) Match {
	for _, use := range f.Uses {
		names := use.reach.Names()
		if i := slices.IndexFunc(names, wanted); i >= 0 {
			return Match{File: use, Found: names[i]}
		}
		if i := slices.IndexFunc(places, use.reach.Holds); i >= 0 {
			return Match{File: use, Found: places[i]}
		}
	}
	return Match{}
}
