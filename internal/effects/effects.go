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
	"path/filepath"
	"strings"
	"sync"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/files"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/mcp"
	"sentinela/internal/effects/powershell"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/shellwords"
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

	analysis      *analysis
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

// analysis holds what all the work on one call shares.
type analysis struct {
	dir      string
	script   string // This is the call's command line in bash, or "" if it has none.
	disk     *paths.Disk
	gitCache git.Cache
	// findsBranches is set to find the branch of each command and file.
	findsBranches bool
}

// Analyze returns the effects of a call that starts in dir.
func Analyze(tool hook.ToolCall, dir string) *Effects {
	effects := (&analysis{dir: dir, disk: &paths.Disk{}}).ofTool(tool)
	effects.withBranches = sync.OnceValue(func() *Effects {
		again := (&analysis{dir: dir, disk: effects.Disk, findsBranches: true}).ofTool(tool)
		again.withBranches = effects.withBranches
		return again
	})
	return effects
}

// Writes returns the files that the call would change, move or delete.
// The first call may search the disk or start git.
func (e *Effects) Writes() Files { return e.writes() }

// ReadsAndWrites is like [Effects.Writes], but adds the files that would only be read.
func (e *Effects) ReadsAndWrites() Files { return e.reads() }

// WithBranches returns the same effects with the branch of each command and file, as the line has left it by then.
// A branch is "" outside a repository and on a detached HEAD, and may be [shell.Unknown].
func (e *Effects) WithBranches() *Effects { return e.withBranches() }

// Status returns [git.Cache.Status], which is asked once for all the checks of a call.
func (e *Effects) Status(r repo.Repo) repo.Answer { return e.analysis.gitCache.Status(r) }

// Follow walks the call's command line once more, for a check that carries a state of its own from step to step. It
// does nothing for a call that has no command line.
func (e *Effects) Follow(visitor shell.Visitor) shell.Gaps { return e.analysis.follow(visitor) }

func (a *analysis) ofTool(tool hook.ToolCall) *Effects {
	switch {
	case tool.Name == "PowerShell":
		return a.ofLine(powershell.ToBash(tool.Command))
	case tool.IsShell():
		return a.ofLine(tool.Command)
	case strings.HasPrefix(tool.Name, mcp.Prefix):
		return a.ofMCP(mcp.Parse(tool.Name, tool.Input))
	// A patch that moves or deletes a file has the effects of mv or rm.
	case tool.Removes && tool.MovesTo != "":
		return a.ofGeneratedLine("mv -- " + shellwords.Quote(tool.Path) + " " + shellwords.Quote(tool.MovesTo))
	case tool.Removes:
		return a.ofGeneratedLine("rm -- " + shellwords.Quote(tool.Path))
	case tool.Path == "":
		return a.ofAccesses()
	}

	path := shell.Join(a.dir, tool.Path)
	effects := a.ofAccesses(files.Access{Path: path, Write: tool.IsEdit()})
	effects.Edits = editsOf(tool, path)
	return effects
}

// ofLine makes the first, quick walk of a bash command line, and leaves the costly walks until they are asked for.
func (a *analysis) ofLine(script string) *Effects {
	a.script = script
	first := a.quickWalk(false)

	effects := first.Effects
	effects.writes = sync.OnceValue(func() Files { return a.allFiles(first) })
	effects.reads = sync.OnceValue(func() Files { return a.allFiles(a.quickWalk(true)) })
	return &effects
}

// ofGeneratedLine returns the effects of a command line that was made up to stand for another kind of call.
// The commands have no spans, because the line is no text of the call's.
func (a *analysis) ofGeneratedLine(script string) *Effects {
	effects := a.ofLine(script)
	for _, command := range effects.Commands {
		command.Spans = nil
	}
	return effects
}

// ofMCP returns the effects of an MCP tool, which either runs a command line or acts on files and branches itself.
func (a *analysis) ofMCP(call mcp.Call) *Effects {
	if script := call.Script(); script != "" {
		return a.ofGeneratedLine(script)
	}

	effects := a.ofAccesses(call.Files(a.dir)...)
	effects.Pushes = forgePushes(call.BranchWrites(), a.dir)
	return effects
}

// ofAccesses returns the effects of a call that only reads or writes the given files.
func (a *analysis) ofAccesses(accesses ...files.Access) *Effects {
	var all, written Files
	for _, access := range accesses {
		file := File{Access: access, reach: access.On(a.disk)}
		if a.findsBranches {
			file.Branch = BranchAt(filepath.Dir(file.Path))
		}

		all.Accesses = append(all.Accesses, file)
		if access.Write {
			written.Accesses = append(written.Accesses, file)
		}
	}

	return &Effects{
		Disk:     a.disk,
		analysis: a,
		writes:   func() Files { return written },
		reads:    func() Files { return all },
	}
}

// BranchAt returns the branch that is checked out in a folder now.
func BranchAt(dir string) string {
	// Walking a line that does nothing gives the answer by the same rules as for any other command.
	idle := &analysis{script: ":", dir: dir, findsBranches: true}
	return idle.quickWalk(false).Commands[0].Branch
}

// Readable prepares a value for a message: it becomes one line, with "<unknown>" for each unknown part.
func Readable(value string) string {
	return text.Plain(strings.ReplaceAll(value, shell.Unknown, "<unknown>"))
}
