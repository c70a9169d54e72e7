package effects

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/files"
	"sentinela/internal/effects/forge"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/powershell"
	"sentinela/internal/effects/shell"
)

// walkOptions says how much work one walk does. The first walk of a line is as cheap as possible, and further walks are
// made only for what the first shows to be needed.
type walkOptions struct {
	withReads bool // The walk also records the files that are only read.
	skipsRefs bool // The walk leaves out what git commands do to refs and configuration.
	asksGit   bool // The walk asks git which files a git command would change.
	searches  bool // The walk searches the disk for the files that find and its like would list.
}

// walk collects what one call of [shell.Walk] finds in a line.
type walk struct {
	walkOptions
	Effects
	files   Files
	running []*Command // These are the latest command and the commands that start it, outermost first.

	// An earlier pass over the line found this many commands and accesses, with which no later commit is credited.
	earlierCommands, earlierFiles int

	// These fields record what the options left out, and whether that has turned out to matter.
	skippedRefs   bool
	skippedSearch bool
	needsRefs     bool
	needsGit      bool
	needsSearch   bool
}

// quickWalk finds the commands, the pushes and the files that the line itself names. It follows changes to refs only if
// a later command depends on them, as in git branch -m main; git push.
func (a *analysis) quickWalk(withReads bool) *walk {
	w := a.walk(walkOptions{withReads: withReads, skipsRefs: !a.findsBranches})
	if w.needsRefs {
		return a.walk(walkOptions{withReads: withReads})
	}
	return w
}

// allFiles returns the files of a quick walk together with those that only git or a search of the disk can name.
func (a *analysis) allFiles(quick *walk) Files {
	if !quick.needsGit && !quick.needsSearch {
		return quick.files
	}
	return a.walk(walkOptions{withReads: quick.withReads, asksGit: true, searches: quick.needsSearch}).files
}

// walk follows the line once, and returns what was found.
func (a *analysis) walk(options walkOptions) *walk {
	w := &walk{walkOptions: options, Effects: Effects{Disk: a.disk, analysis: a}}
	w.Gaps = a.follow(shell.Visitor{
		Command:    w.recordCommand,
		Unfamiliar: func(*shell.Command) { w.Commands[len(w.Commands)-1].Opaque = true },
		Redirect:   w.recordRedirect,
		Write:      w.recordWrite,
		Search:     w.maySearch,
		SecondPass: w.beginSecondPass,
	})

	w.files.Gaps = w.Gaps
	w.files.Commands = w.Commands
	w.Slow = w.needsGit || w.needsSearch || slices.ContainsFunc(w.files.Accesses, func(f File) bool { return f.Tree })
	return w
}

// follow walks the line with a visitor, to which it adds what every walk has in common. It is the only place that
// follows unknown wrappers, so that the command behind one is visited once.
func (a *analysis) follow(visitor shell.Visitor) shell.Gaps {
	visitor.Disk = a.disk
	visitor.Knows = isKnown
	visitor.FromPowerShell = powershell.ToBash

	own := visitor.Unfamiliar
	visitor.Unfamiliar = func(program *shell.Command) {
		if own != nil {
			own(program)
		}
		followUnknownWrapper(program)
	}
	return shell.Walk(a.script, a.dir, visitor)
}

func (w *walk) maySearch() bool {
	w.skippedSearch = !w.searches
	return w.searches
}

func (w *walk) beginSecondPass() {
	w.earlierCommands = len(w.Commands)
	w.earlierFiles = len(w.files.Accesses)
	w.skippedSearch = false
}

// recordCommand records a program, with its files and its pushes. For git, it also returns the simulated status and
// true.
func (w *walk) recordCommand(running *shell.Command) (shell.Status, bool) {
	command := &Command{Name: running.Name, Args: running.Args[1:], Dir: running.Dir, Spans: running.Spans()}
	command.Improbable = running.NeedsMissingFolder()
	if running.Depth > 0 {
		command.Starter = w.running[running.Depth-1]
	}
	w.running = append(w.running[:running.Depth], command)
	w.Commands = append(w.Commands, command)
	firstFile := len(w.files.Accesses)

	for _, redirect := range running.Redirects() {
		access := files.Access{Path: redirect.Path, Write: redirect.Write}
		w.recordFile(File{Access: access, By: command, Redirected: true})
	}
	for _, access := range files.Of(running, w.withReads) {
		w.recordFile(File{Access: access, By: command})
	}
	w.Pushes = append(w.Pushes, forgePushes(forge.OfCommand(running), running.Dir)...)
	w.setBranches(running, command, firstFile)

	return git.Simulate(running, &w.analysis.gitCache, func(call *git.Call) {
		if call.IsCertainlyGit() {
			command.Git = append([]string{call.Subcommand}, call.Args...)
			command.GitCwd = call.Cwd()
		}
		w.recordGitRefs(call)
		w.recordGitFiles(command, call)
		w.setBranches(running, command, firstFile)
	})
}

// setBranches sets the branch of a command, and of the file accesses from index firstFile onward.
func (w *walk) setBranches(running *shell.Command, command *Command, firstFile int) {
	if !w.analysis.findsBranches {
		return
	}

	command.Branch = git.BranchAt(running, &w.analysis.gitCache, cmp.Or(command.GitCwd, command.Dir))
	for i := firstFile; i < len(w.files.Accesses); i++ {
		w.files.Accesses[i].Branch = git.BranchAt(running, &w.analysis.gitCache, filepath.Dir(w.files.Accesses[i].Path))
	}
}

// recordRedirect records a file that the shell opens for a redirection.
func (w *walk) recordRedirect(redirect shell.Redirect) {
	if redirect.Truncate {
		w.Truncated = append(w.Truncated, redirect.Path)
	}
	w.recordFile(File{Access: files.Access{Path: redirect.Path, Write: redirect.Write}})
}

// recordFile records an access, unless it is to a temporary file or is a read that the walk does not want.
func (w *walk) recordFile(file File) {
	if !file.Write && !w.withReads || strings.HasPrefix(file.Path, shell.TempPrefix) {
		return
	}

	// An unknown path, after a list of files was left unknown, calls for a search. In that way any program that
	// [files.Of] knows is followed through find and xargs too. A redirection counts only when the shell opens the file.
	if w.skippedSearch && !file.Redirected && !shell.Known(file.Path+file.From) {
		w.needsSearch = true
	}
	file.reach = file.On(w.Disk)
	w.files.Accesses = append(w.files.Accesses, file)
}
