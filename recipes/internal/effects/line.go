package effects

import (
	"strings"
	"sync"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/files"
	"sentinela/recipes/internal/effects/git"
	"sentinela/recipes/internal/effects/powershell"
	"sentinela/recipes/internal/effects/shell"
)

// depth is how much a walk spends on finding files.
type depth int

const (
	skim       depth = iota // only those that the line names
	findWrites              // also those that find, grep or git would hand to a change
	findReads               // also those that are only read
)

// line is a shell tool's command line.
type line struct {
	tool hook.ToolCall
	dir  string

	walking sync.Mutex // guards answers
	answers git.Cache
}

// walk is one reading of a line.
type walk struct {
	depth    depth
	answers  git.Cache
	commands []*Command
	pushes   []Push
	commits  []Commit
	start    position // of the way through the line that is being followed
	emptied  []string
	files    Files
	skipped  bool // a deeper walk may find more files
}

func (l *line) walk(depth depth) *walk {
	l.walking.Lock()
	defer l.walking.Unlock()

	w := &walk{depth: depth, answers: l.answers}
	w.files.Gaps = shell.Walk(l.script(), l.dir, shell.Visitor{
		Command:        w.command,
		Redirect:       func(redirect shell.Redirect) { w.redirect(nil, redirect) },
		Opaque:         func() { w.commands[len(w.commands)-1].Opaque = true },
		Search:         w.maySearch,
		Reads:          depth == findReads,
		FromPowerShell: powershell.ToBash,
	})
	return w
}

func (w *walk) maySearch() bool {
	w.skipped = w.depth == skim
	return !w.skipped
}

func (w *walk) command(running *shell.Command) (shell.Status, bool) {
	w.noteStart(running)
	command := &Command{Name: running.Name, Args: running.Args[1:], Dir: running.Dir, Spans: running.Spans()}
	w.commands = append(w.commands, command)

	for _, redirect := range running.Redirects() {
		w.redirect(command, redirect)
	}
	for _, access := range files.Of(running, w.depth == findReads) {
		if !running.Gone(access.Path) {
			w.use(command, access)
		}
	}
	return git.Simulate(running, w.answers, func(call *git.Call) { w.git(command, call) })
}

func (w *walk) git(command *Command, call *git.Call) {
	if call.Certain() {
		command.Git = append([]string{call.Subcommand}, call.Args...)
		command.GitCwd = call.Cwd()
		w.commit(call)
	}
	if push, isPush := call.Push(); isPush {
		w.pushes = append(w.pushes, Push{Push: push, Certain: call.Certain()})
	}

	if call.MayChangeFiles() && !w.maySearch() {
		return
	}
	for _, access := range files.OfGit(call) {
		w.use(command, access)
	}
}

func (w *walk) redirect(by *Command, redirect shell.Redirect) {
	if redirect.Truncate && by == nil {
		w.emptied = append(w.emptied, redirect.Path)
	}
	w.use(by, files.Access{Path: redirect.Path, Write: redirect.Write})
}

func (w *walk) use(by *Command, access files.Access) {
	if (access.Write || w.depth == findReads) && !strings.HasPrefix(access.Path, shell.Scratch) {
		w.files.Uses = append(w.files.Uses, File{Access: access, By: by})
	}
}
