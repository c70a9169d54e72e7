// Package effects works out what a tool call would do, without doing any of it. Start with [Analyze].
package effects

import (
	"strings"
	"sync"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/files"
	"sentinela/recipes/internal/effects/git"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/text"
)

// Effects is what one tool call would do. It is the same whoever asks, and is safe to share between goroutines.
// Where a line can go more than one way, it holds the effects of each, and may hold one twice.
type Effects struct {
	Commands []*Command
	Pushes   []Push
	Commits  []Commit
	Emptied  []string // the files that a redirection would truncate
	Gaps     shell.Gaps

	line          *line
	writes, reads func() Files
}

// Command is one program that would run. A wrapper such as sudo is one too, and comes before the program it starts.
type Command struct {
	Name string   // of the program, without its folder or ".exe"
	Args []string // after the program; parts may be [shell.Unknown]
	Dir  string
	// Spans places the program and each argument in the line. It is nil for a command from a script or a variable.
	Spans []shell.Span
	// Git is git's subcommand and its arguments, past global options and aliases.
	Git []string
	// GitCwd is the folder that git would start from, after -C.
	GitCwd string
	// Opaque is set for a program whose workings the analysis does not follow.
	Opaque bool
}

// Push is where a push would land.
type Push struct {
	git.Push
	// Certain is set if the program is known to be git.
	Certain bool
}

// File is one use of a path.
type File struct {
	files.Access
	// By is the command that makes it. It is nil for a file tool, and for a redirection as the shell opens it.
	By *Command
}

// Files is the uses of paths that a call makes, and what the search for them could not follow.
type Files struct {
	Uses []File
	Gaps shell.Gaps
}

// Analyze returns the effects of a call that starts in dir.
func Analyze(tool hook.ToolCall, dir string) *Effects {
	if !tool.IsShell() {
		return ofFileTool(tool, dir)
	}

	line := &line{tool: tool, dir: dir, answers: git.Cache{}}
	first := line.walk(skim)
	return &Effects{
		Commands: first.commands,
		Pushes:   first.pushes,
		Commits:  first.commits,
		Emptied:  first.emptied,
		Gaps:     first.files.Gaps,
		line:     line,
		writes: sync.OnceValue(func() Files {
			if !first.skipped {
				return first.files
			}
			return line.walk(findWrites).files
		}),
		reads: sync.OnceValue(func() Files { return line.walk(findReads).files }),
	}
}

// Writes returns the files that the call would change, move or delete. The first call may search the disk or start git.
func (e *Effects) Writes() Files { return e.writes() }

// ReadsAndWrites is like [Effects.Writes], but adds the files that would only be read.
func (e *Effects) ReadsAndWrites() Files { return e.reads() }

func ofFileTool(tool hook.ToolCall, dir string) *Effects {
	var all, written Files
	if tool.Path != "" {
		all.Uses = []File{{Access: files.Access{Path: shell.Join(dir, tool.Path), Write: tool.IsEdit()}}}
	}
	if tool.IsEdit() {
		written = all
	}
	return &Effects{writes: func() Files { return written }, reads: func() Files { return all }}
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

// Readable makes a value fit to show: one line, with its unknown parts marked.
func Readable(value string) string {
	return text.Plain(strings.ReplaceAll(value, shell.Unknown, "<unknown>"))
}
