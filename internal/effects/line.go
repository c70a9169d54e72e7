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

// line is a command line in bash. It is walked as cheaply as can be at first, and again only for what that walk
// shows to be needed.
type line struct {
	script string
	dir    string
	disk   *paths.Disk
	// branches is set to find the branch of each command and file.
	branches bool
	answers  *git.Cache
}

// plan is what one walk is to do.
type plan struct {
	reads     bool  // record the files that are only read, too
	skipsRefs bool  // leave out what git commands do to refs and configuration
	asksGit   bool  // which files a git command would change
	searches  bool  // the disk, for the files that find and its like would list
	refused   []int // the changes of branch that are taken to fail, by their order
}

// walk is one reading of a line.
type walk struct {
	plan
	line *line

	commands []*Command
	pushes   []Push
	commits  []Commit
	switches []branchSwitch
	start    position   // of the way through the line that is being followed
	running  []*Command // the last command, after those that start it
	emptied  []string
	edits    []Edit
	files    Files

	// What the plan left out, and whether that has turned out to matter.
	skippedRefs bool
	needsRefs   bool
	needsGit    bool
	needsSearch bool
}

// skim finds the commands and the pushes, and the files that the line itself names.
func (l *line) skim(reads bool) *walk {
	w := l.walk(plan{reads: reads, skipsRefs: !l.branches})
	if w.needsRefs {
		return l.walk(plan{reads: reads})
	}
	return w
}

// readsMuch reports whether the walk's files are known only once git is asked, or a folder is searched.
func (w *walk) readsMuch() bool {
	return w.needsGit || w.needsSearch || slices.ContainsFunc(w.files.Uses, func(use File) bool { return use.Tree })
}

// complete adds, to the files of a skim, those that only git or a search of the disk can name.
func (l *line) complete(skim *walk) Files {
	if !skim.needsGit && !skim.needsSearch {
		return skim.files
	}
	return l.walk(plan{reads: skim.reads, asksGit: true, searches: skim.needsSearch}).files
}

func (l *line) walk(plan plan) *walk {
	w := &walk{plan: plan, line: l}
	w.files.Gaps = l.follow(shell.Visitor{
		Command:    w.command,
		Unfamiliar: func(*shell.Command) { w.commands[len(w.commands)-1].Opaque = true },
		Possible:   w.possible,
		Redirect:   w.redirect,
		Write:      w.write,
		Search:     func() bool { return w.searches },
	})
	return w
}

// Follow walks a shell tool's line once more, for a check that carries a state of its own from step to step.
func (e *Effects) Follow(visitor shell.Visitor) shell.Gaps {
	if e.line == nil {
		return shell.Gaps{}
	}

	if see := visitor.Unfamiliar; see != nil {
		visitor.Unfamiliar = func(program *shell.Command) {
			see(program)
			followWrapper(program)
		}
	}
	return e.line.follow(visitor)
}

// Status returns [git.Cache.Status], which is asked once for all the checks of a shell tool's call.
func (e *Effects) Status(r repo.Repo) repo.Answer { return e.line.answers.Status(r) }

// follow gives a visitor what every walk of the line has in common.
func (l *line) follow(visitor shell.Visitor) shell.Gaps {
	visitor.Disk = l.disk
	visitor.Knows = isKnown
	visitor.FromPowerShell = powershell.ToBash

	own := visitor.Unfamiliar
	visitor.Unfamiliar = func(program *shell.Command) {
		if own != nil {
			own(program)
		}
		followWrapper(program)
	}
	return shell.Walk(l.script, l.dir, visitor)
}

func (w *walk) command(running *shell.Command) (shell.Status, bool) {
	w.noteStart(running)
	command := &Command{Name: running.Name, Args: running.Args[1:], Dir: running.Dir, Spans: running.Spans()}
	w.commands = append(w.commands, command)
	w.noteStarter(command, running.Depth)
	firstUse := len(w.files.Uses)

	for _, redirect := range running.Redirects() {
		w.use(command, files.Access{Path: redirect.Path, Write: redirect.Write}, redirect.Unlisted)
	}

	accesses := files.Of(running, w.reads)
	w.files.Uses = slices.Grow(w.files.Uses, len(accesses))
	for _, access := range accesses {
		if !running.Gone(access.Path) {
			w.use(command, access, running.Unlisted())
		}
	}
	w.pushes = append(w.pushes, forgePushes(forge.OfCommand(running), running.Dir)...)
	w.noteBranches(running, command, firstUse)

	return git.Simulate(running, w.line.answers, func(call *git.Call) {
		if call.Certain() {
			command.Git = append([]string{call.Subcommand}, call.Args...)
			command.GitCwd = call.Cwd()
		}
		w.gitRefs(call)
		w.gitFiles(command, call, running.Unlisted())
		w.noteBranches(running, command, firstUse)
	})
}

func (w *walk) possible(running *shell.Command) {
	for _, access := range files.Of(running, w.reads) {
		if access.Write || w.reads {
			w.files.Possible = append(w.files.Possible, File{Access: access, reach: access.On(w.line.disk)})
		}
	}
}

func (w *walk) noteStarter(command *Command, depth int) {
	if depth > 0 {
		command.Starter = w.running[depth-1]
	}
	w.running = append(w.running[:depth], command)
}

// gitRefs records a git command's push, commit or change of branch.
func (w *walk) gitRefs(call *git.Call) {
	w.needsRefs = w.needsRefs || w.skippedRefs && call.ReadsRefs()
	if w.needsRefs || w.skipsRefs && call.OnlyEditsRefs() {
		w.skippedRefs = true
		call.Skip()
		return
	}

	if call.Certain() {
		w.commit(call)
	}
	if push, isPush := call.Push(); isPush {
		w.pushes = append(w.pushes, Push{Push: push, Certain: call.Certain()})
	}

	call.OnSwitch = func(change *git.Switch) (refused bool) {
		w.switches = append(w.switches, branchSwitch{Switch: change, after: w.files.Uses[w.start.uses:]})
		return slices.Contains(w.refused, len(w.switches)-1)
	}
}

func (w *walk) gitFiles(command *Command, call *git.Call, unlisted bool) {
	if !w.asksGit && call.MayChangeFiles() {
		w.needsGit = true
		w.needsSearch = w.needsSearch || unlisted && !shell.Known(call.Cwd()+strings.Join(call.Args, ""))
		return
	}

	accesses := files.OfGit(call)
	w.files.Uses = slices.Grow(w.files.Uses, len(accesses))
	for _, access := range accesses {
		w.use(command, access, unlisted)
	}
}

func (w *walk) redirect(redirect shell.Redirect) {
	if redirect.Truncate {
		w.emptied = append(w.emptied, redirect.Path)
	}
	w.use(nil, files.Access{Path: redirect.Path, Write: redirect.Write}, redirect.Unlisted)
}

// use records an access. One to an unknown path, after a list of files was left unknown, calls for a search:
// so any program that [files.Of] knows is followed through find and xargs too.
func (w *walk) use(by *Command, access files.Access, unlisted bool) {
	if !access.Write && !w.reads || strings.HasPrefix(access.Path, shell.Scratch) {
		return
	}

	w.needsSearch = w.needsSearch || unlisted && !shell.Known(access.Path+access.From)
	w.files.Uses = append(w.files.Uses, File{Access: access, By: by, reach: access.On(w.line.disk)})
}
