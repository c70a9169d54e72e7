// Package effects works out what a tool call would do, without doing any of it. Start with [Analyze].
package effects

import (
	"strings"
	"sync"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/files"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/mcp"
	"sentinela/internal/effects/powershell"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
)

// Effects is what one tool call would do. It is the same whoever asks, and is safe to share between goroutines.
// Where a line can go more than one way, it holds the effects of each, and may hold one twice.
type Effects struct {
	Commands []*Command
	Pushes   []Push
	Commits  []Commit
	Emptied  []string // the files that a redirection would truncate
	Edits    []Edit   // the text that the call is known to put in files
	Gaps     shell.Gaps
	// Disk is where to read folders, so that all the checks of the call share one reading of each.
	Disk *paths.Disk
	// Slow is set if judging the call may take a search of folders, or git's status.
	Slow bool

	line          *line
	writes, reads func() Files
	withBranches  func() *Effects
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
	// Starter is the wrapper or the script that starts it, or nil.
	Starter *Command
	// Branch is set only by [Effects.WithBranches].
	Branch string
}

// Analyze returns the effects of a call that starts in dir.
func Analyze(tool hook.ToolCall, dir string) *Effects { return analyze(tool, dir, &paths.Disk{}) }

func analyze(tool hook.ToolCall, dir string, disk *paths.Disk) *Effects {
	switch {
	case tool.Name == "PowerShell":
		return ofLine(powershell.ToBash(tool.Command), dir, disk)
	case tool.IsShell():
		return ofLine(tool.Command, dir, disk)
	case strings.HasPrefix(tool.Name, mcp.Prefix):
		return ofMCP(mcp.Parse(tool.Name, tool.Input), dir, disk)
	case tool.Removes:
		return ofRemoval(tool, dir, disk)
	case tool.Path == "":
		return ofAccesses(nil, disk)
	}

	path := shell.Join(dir, tool.Path)
	effects := ofAccesses([]files.Access{{Path: path, Write: tool.IsEdit()}}, disk)
	effects.Edits = editsOf(tool, path)
	return effects
}

// Writes returns the files that the call would change, move or delete.
// The first call may search the disk or start git.
func (e *Effects) Writes() Files { return e.writes() }

// ReadsAndWrites is like [Effects.Writes], but adds the files that would only be read.
func (e *Effects) ReadsAndWrites() Files { return e.reads() }

func ofLine(script, dir string, disk *paths.Disk) *Effects {
	effects := (&line{script: script, dir: dir, disk: disk, answers: &git.Cache{}}).effects()
	effects.withBranches = sync.OnceValue(func() *Effects {
		return (&line{script: script, dir: dir, disk: disk, answers: &git.Cache{}, branches: true}).effects()
	})
	return effects
}

func (l *line) effects() *Effects {
	first := l.skim(false)

	return &Effects{
		Commands: first.commands,
		Pushes:   l.withRefusedSwitches(first),
		Commits:  first.commits,
		Emptied:  first.emptied,
		Edits:    first.edits,
		Gaps:     first.files.Gaps,
		Disk:     l.disk,
		Slow:     first.readsMuch(),
		line:     l,
		writes:   sync.OnceValue(func() Files { return l.complete(first) }),
		reads:    sync.OnceValue(func() Files { return l.complete(l.skim(true)) }),
	}
}

func ofMCP(call mcp.Call, dir string, disk *paths.Disk) *Effects {
	script := call.Script()
	if script == "" {
		effects := ofAccesses(call.Files(dir), disk)
		effects.Pushes = forgePushes(call.BranchWrites(), dir)
		return effects
	}

	effects := ofLine(script, dir, disk)
	for _, command := range effects.Commands {
		command.Spans = nil // the script is ours, and no text of the call's
	}
	return effects
}

func ofAccesses(accesses []files.Access, disk *paths.Disk) *Effects {
	var all, written Files
	for _, access := range accesses {
		use := File{Access: access, reach: access.On(disk)}
		all.Uses = append(all.Uses, use)
		if access.Write {
			written.Uses = append(written.Uses, use)
		}
	}

	return &Effects{
		Disk:   disk,
		writes: func() Files { return written },
		reads:  func() Files { return all },
	}
}

// Readable makes a value fit to show: one line, with its unknown parts marked.
func Readable(value string) string {
	return text.Plain(strings.ReplaceAll(value, shell.Unknown, "<unknown>"))
}
