package effects

import (
	"slices"
	"strings"

	"sentinela/internal/effects/files"
	"sentinela/internal/effects/forge"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/powershell"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// commandLine is a command line in bash. The first walk of it is as cheap as possible, and further walks are made only
// for what the first shows to be needed.
type commandLine struct {
	script string
	dir    string
	disk   *paths.Disk
	// findsBranches is set to find the branch of each command and file.
	findsBranches bool
	// gitCache holds what git has answered, for all the walks of the line.
	gitCache *git.Cache
}

// walkOptions says how much work one walk does.
type walkOptions struct {
	reads     bool  // The walk also records the files that are only read.
	skipsRefs bool  // The walk leaves out what git commands do to refs and configuration.
	asksGit   bool  // The walk asks git which files a git command would change.
	searches  bool  // The walk searches the disk for the files that find and its like would list.
	refused   []int // The changes of branch with these indexes are assumed to fail.
}

// walk collects what one call of [shell.Walk] finds in a line.
type walk struct {
	walkOptions
	line *commandLine

	commands  []*Command
	pushes    []Push
	commits   []Commit
	switches  []branchSwitch
	passStart position   // The current pass over the line began here.
	running   []*Command // These are the latest command and the commands that start it, outermost first.
	emptied   []string
	edits     []Edit
	files     Files

	// These fields record what the options left out, and whether that has turned out to matter.
	skippedRefs bool
	needsRefs   bool
	needsGit    bool
	needsSearch bool
}

// quickWalk finds the commands, the pushes and the files that the line itself names. It follows changes to refs only if
// a later command depends on them, as in git branch -m main; git push.
func (l *commandLine) quickWalk(reads bool) *walk {
	w := l.walk(walkOptions{reads: reads, skipsRefs: !l.findsBranches})
	if w.needsRefs {
		return l.walk(walkOptions{reads: reads})
	}
	return w
}

// isSlow reports whether the walk's files are known only after asking git or searching a folder.
func (w *walk) isSlow() bool {
	isFolder := func(file File) bool { return file.Tree }
	return w.needsGit || w.needsSearch || slices.ContainsFunc(w.files.Accesses, isFolder)
}

// allFiles returns the files of a quick walk together with those that only git or a search of the disk can name.
func (l *commandLine) allFiles(quick *walk) Files {
	if !quick.needsGit && !quick.needsSearch {
		return quick.files
	}
	return l.walk(walkOptions{reads: quick.reads, asksGit: true, searches: quick.needsSearch}).files
}

// walk follows the line once, and returns what was found.
func (l *commandLine) walk(options walkOptions) *walk {
	w := &walk{walkOptions: options, line: l}
	w.files.Gaps = l.follow(shell.Visitor{
		Command:    w.recordCommand,
		Unfamiliar: func(*shell.Command) { w.commands[len(w.commands)-1].Opaque = true },
		Possible:   w.recordPossible,
		Redirect:   w.recordRedirect,
		Write:      w.recordWrite,
		Search:     func() bool { return w.searches },
	})
	w.files.Commands = w.commands
	return w
}

// Follow walks a shell tool's line once more, for a check that carries a state of its own from step to step. It does
// nothing for a call that has no command line.
func (e *Effects) Follow(visitor shell.Visitor) shell.Gaps {
	if e.line == nil {
		return shell.Gaps{}
	}
	return e.line.follow(visitor)
}

// Status returns [git.Cache.Status], which is asked once for all the checks of a shell tool's call.
func (e *Effects) Status(r repo.Repo) repo.Answer {
	if e.line == nil {
		return new(git.Cache).Status(r)
	}
	return e.line.gitCache.Status(r)
}

// follow walks the line with a visitor, to which it adds what every walk has in common. It is the only place that
// follows unknown wrappers, so that the command behind one is visited once.
func (l *commandLine) follow(visitor shell.Visitor) shell.Gaps {
	visitor.Disk = l.disk
	visitor.Knows = isKnown
	visitor.FromPowerShell = powershell.ToBash

	own := visitor.Unfamiliar
	visitor.Unfamiliar = func(program *shell.Command) {
		if own != nil {
			own(program)
		}
		followUnknownWrapper(program)
	}
	return shell.Walk(l.script, l.dir, visitor)
}

// recordCommand records a program, with its files and its pushes. For git, it also returns the simulated status and
// true.
func (w *walk) recordCommand(running *shell.Command) (shell.Status, bool) {
	w.markPassStart(running)
	command := &Command{Name: running.Name, Args: running.Args[1:], Dir: running.Dir, Spans: running.Spans()}
	command.Improbable = running.NeedsMissingFolder()
	w.commands = append(w.commands, command)
	w.linkStarter(command, running.Depth)
	firstFile := len(w.files.Accesses)

	for _, redirect := range running.Redirects() {
		w.recordAccess(command, files.Access{Path: redirect.Path, Write: redirect.Write}, redirect.SearchSkipped)
	}
	for i := firstFile; i < len(w.files.Accesses); i++ {
		w.files.Accesses[i].Redirected = true
	}

	accesses := files.Of(running, w.reads)
	w.files.Accesses = slices.Grow(w.files.Accesses, len(accesses))
	for _, access := range accesses {
		if !running.AssumedDeleted(access.Path) {
			w.recordAccess(command, access, running.SearchSkipped())
		}
	}
	w.pushes = append(w.pushes, forgePushes(forge.OfCommand(running), running.Dir)...)
	w.setBranches(running, command, firstFile)

	return git.Simulate(running, w.line.gitCache, func(call *git.Call) {
		if call.IsCertainlyGit() {
			command.Git = append([]string{call.Subcommand}, call.Args...)
			command.GitCwd = call.Cwd()
		}
		w.recordGitRefs(call)
		w.recordGitFiles(command, call, running.SearchSkipped())
		w.setBranches(running, command, firstFile)
	})
}

// recordPossible records the files that a program uses only if a filter lets them through.
func (w *walk) recordPossible(running *shell.Command) {
	for _, access := range files.Of(running, w.reads) {
		if access.Write || w.reads {
			w.files.Possible = append(w.files.Possible, File{Access: access, reach: access.On(w.line.disk)})
		}
	}
}

// linkStarter links a command to the wrapper or the script that starts it.
func (w *walk) linkStarter(command *Command, depth int) {
	if depth > 0 {
		command.Starter = w.running[depth-1]
	}
	w.running = append(w.running[:depth], command)
}

// recordGitRefs records a git command's push, commit or change of branch.
func (w *walk) recordGitRefs(call *git.Call) {
	// Once a command reads refs that a skipped command may have changed, the whole walk has to be made again.
	w.needsRefs = w.needsRefs || w.skippedRefs && call.ReadsRefs()
	if w.needsRefs || w.skipsRefs && call.OnlyEditsRefs() {
		w.skippedRefs = true
		call.Skip()
		return
	}

	if call.IsCertainlyGit() {
		w.recordCommit(call)
	}
	if push, isPush := call.Push(); isPush {
		w.pushes = append(w.pushes, Push{Push: push, Certain: call.IsCertainlyGit()})
	}

	call.OnSwitch = func(change *git.Switch) (refused bool) {
		written := w.files.Accesses[w.passStart.files:]
		w.switches = append(w.switches, branchSwitch{Switch: change, earlierWrites: written})
		return slices.Contains(w.refused, len(w.switches)-1)
	}
}

// recordGitFiles records the files that a git command uses, or records that git has to be asked for them.
func (w *walk) recordGitFiles(command *Command, call *git.Call, searchSkipped bool) {
	if !w.asksGit && call.MayChangeFiles() {
		w.needsGit = true
		w.needsSearch = w.needsSearch || searchSkipped && !shell.Known(call.Cwd()+strings.Join(call.Args, ""))
		return
	}

	accesses := files.OfGit(call)
	w.files.Accesses = slices.Grow(w.files.Accesses, len(accesses))
	for _, access := range accesses {
		w.recordAccess(command, access, searchSkipped)
	}
}

// recordRedirect records a file that the shell opens for a redirection.
func (w *walk) recordRedirect(redirect shell.Redirect) {
	if redirect.Truncate {
		w.emptied = append(w.emptied, redirect.Path)
	}
	w.recordAccess(nil, files.Access{Path: redirect.Path, Write: redirect.Write}, redirect.SearchSkipped)
}

// recordAccess records an access, unless it is to a temporary file or is a read that the walk does not want. An access
// to an unknown path, after a list of files was left unknown, calls for a search. In that way any program that
// [files.Of] knows is followed through find and xargs too.
func (w *walk) recordAccess(by *Command, access files.Access, searchSkipped bool) {
	if !access.Write && !w.reads || strings.HasPrefix(access.Path, shell.TempPrefix) {
		return
	}

	w.needsSearch = w.needsSearch || searchSkipped && !shell.Known(access.Path+access.From)
	w.files.Accesses = append(w.files.Accesses, File{Access: access, By: by, reach: access.On(w.line.disk)})
}
