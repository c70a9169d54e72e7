// Package effects works out what a tool call would do, without doing any of it. Start with [Analyze].
//
// The result is an [Effects]: the programs that would run, the files that would be read or written, the commits and the
// pushes. Guards and rules judge that value, so none of them has to read a command line, and each treats a file tool, a
// shell line and an MCP tool alike.
//
// This package joins the work of the packages below it. Package shell interprets a line, and shows each program to the
// models in files, git and forge. Package powershell translates PowerShell into bash first, and package mcp reads MCP
// tools. Package wrappers lists the programs that start other programs.
//
// The hook runs on every tool call, so costly work is put off. Analyze makes a quick walk of the line. The answers that
// need git's status or a search of the disk, such as [Effects.Writes], are worked out on first use and then kept.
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

// Effects is what one tool call would do. It is the same whoever asks, and is safe to share between goroutines. Where a
// line can go more than one way, it holds the effects of every way, and so may hold the same effect twice.
type Effects struct {
	Commands  []*Command
	Pushes    []Push
	Commits   []Commit
	Truncated []string // These are the files that a redirection would truncate.
	Edits     []Edit   // This is the text that the call is known to put in files.
	Gaps      shell.Gaps
	// Disk is where to read folders, so that all the checks of the call share one reading of each.
	Disk *paths.Disk
	// Slow is set if judging the call may take a search of folders, or git's status.
	Slow bool

	line          *commandLine // This is nil unless the call runs a command line.
	writes, reads func() Files
	withBranches  func() *Effects
}

// Command is one program that would run. A wrapper such as sudo is one too, and comes before the program it starts.
type Command struct {
	Name string   // This is the program's name without its folder or ".exe".
	Args []string // These follow the program. Parts may be [shell.Unknown].
	Dir  string
	// Spans places the program and each argument in the line. It is nil for a command from a script or a variable.
	Spans []shell.Span
	// Git holds git's subcommand and its arguments, without global options and with aliases expanded. It is nil for
	// other programs.
	Git []string
	// GitCwd is the folder that git would start from, after -C.
	GitCwd string
	// Opaque is set for a program that the analysis has no model of, such as make, and which may change any file.
	Opaque bool
	// Improbable is set if the program runs only after a cd that looks bound to fail, as in cd missing && rm -r src.
	Improbable bool
	// Starter is the wrapper or the script that starts this program, or nil.
	Starter *Command
	// Branch is the branch that is checked out where the program runs. It is set only by [Effects.WithBranches].
	Branch string
}

// Analyze returns the effects of a call that starts in dir.
func Analyze(tool hook.ToolCall, dir string) *Effects {
	disk := &paths.Disk{}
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

// ofLine returns the effects of a bash command line.
func ofLine(script, dir string, disk *paths.Disk) *Effects {
	effects := (&commandLine{script: script, dir: dir, disk: disk, gitCache: &git.Cache{}}).effects()
	effects.withBranches = sync.OnceValue(func() *Effects {
		line := &commandLine{script: script, dir: dir, disk: disk, gitCache: &git.Cache{}, findsBranches: true}
		return line.effects()
	})
	return effects
}

// ofGeneratedLine returns the effects of a command line that was made up to stand for another kind of call.
// The commands have no spans, because the line is no text of the call's.
func ofGeneratedLine(script, dir string, disk *paths.Disk) *Effects {
	effects := ofLine(script, dir, disk)
	for _, command := range effects.Commands {
		command.Spans = nil
	}
	return effects
}

// effects makes the first, quick walk of the line, and leaves the costly walks until they are asked for.
func (l *commandLine) effects() *Effects {
	first := l.quickWalk(false)

	return &Effects{
		Commands:  first.commands,
		Pushes:    l.withRefusedSwitches(first),
		Commits:   first.commits,
		Truncated: first.emptied,
		Edits:     first.edits,
		Gaps:      first.files.Gaps,
		Disk:      l.disk,
		Slow:      first.isSlow(),
		line:      l,
		writes:    sync.OnceValue(func() Files { return l.allFiles(first) }),
		reads:     sync.OnceValue(func() Files { return l.allFiles(l.quickWalk(true)) }),
	}
}

// ofMCP returns the effects of an MCP tool, which either runs a command line or acts on files and branches itself.
func ofMCP(call mcp.Call, dir string, disk *paths.Disk) *Effects {
	if script := call.Script(); script != "" {
		return ofGeneratedLine(script, dir, disk)
	}

	effects := ofAccesses(call.Files(dir), disk)
	effects.Pushes = forgePushes(call.BranchWrites(), dir)
	return effects
}

// ofAccesses returns the effects of a call that only reads or writes the given files.
func ofAccesses(accesses []files.Access, disk *paths.Disk) *Effects {
	var all, written Files
	for _, access := range accesses {
		file := File{Access: access, reach: access.On(disk)}
		all.Accesses = append(all.Accesses, file)
		if access.Write {
			written.Accesses = append(written.Accesses, file)
		}
	}

	return &Effects{
		Disk:   disk,
		writes: func() Files { return written },
		reads:  func() Files { return all },
	}
}

// Readable prepares a value for a message: it becomes one line, with "<unknown>" for each unknown part.
func Readable(value string) string {
	return text.Plain(strings.ReplaceAll(value, shell.Unknown, "<unknown>"))
}
