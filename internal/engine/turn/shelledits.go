package turn

import (
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/wordlist"
	"sentinela/internal/toolchain"
	"sentinela/internal/worktree"
)

// This file finds the edits that shell commands make. Nothing is recorded before a command runs, since that would slow
// every command. After a command that may have edited, the working tree is compared with how it was last seen. Among
// the files that differ, those written while the command ran count as its edits.

const (
	// hookDelay is how long after a command's end its hook may start, on a busy machine.
	hookDelay = 2 * time.Second
	// maxShellEdits is the most files that count as edits. More are a generator's output or an unpacked archive.
	maxShellEdits = 500
	// atPrompt takes the place of an agent in [lastSeen], for the tree as the user handed it over.
	atPrompt = "at the prompt"
)

// EditedFiles returns the project's files that a finished call, or its batch, has changed, and records the agent as
// their author. A check must call it after every call that may edit, and at each prompt.
func EditedFiles(pass *engine.Pass) []string {
	return slices.Clone(engine.Shared(pass.Call, "edited files", func() []string {
		if pass.Event == hook.UserPromptSubmit {
			// Outside git, each comparison would have to walk the whole folder.
			if repo.Find(pass.Root()).Top != "" {
				_ = lastSeen(pass, "").Set(treeNow(pass)) // On failure, only files that a command names are seen.
				_ = lastSeen(pass, atPrompt).Set(treeNow(pass))
			}
			return nil
		}

		var edited []string
		for _, tool := range append(slices.Clone(pass.Batch), pass.Tool) {
			switch {
			case tool.Failed:
			case tool.IsEdit() && tool.Path != "":
				edited = append(edited, paths.Physical(paths.Join(pass.Cwd, tool.Path)))
			case tool.IsShell():
				edited = append(edited, editedByShell(pass, tool)...)
			}
		}

		edited = paths.ExistingFiles(edited)
		edited = slices.DeleteFunc(edited, func(path string) bool { return pass.RootOf(path) == "" })
		Claim(pass, edited)
		return edited
	}))
}

// Share is the edited files of one worktree that one run of a tool serves.
type Share[T any] struct {
	Tool  T
	Root  string // It is the project's folder in that worktree.
	Files []string
}

// Divide puts together the project's files that are in the same worktree, and for which the same tool is chosen.
func Divide[T interface{ Key() string }](pass *engine.Pass, files []string, choose Chooser[T]) (shares []Share[T]) {
	roots, byRoot := lists.Group(files, pass.RootOf)
	for _, root := range slices.DeleteFunc(roots, func(root string) bool { return root == "" }) {
		project := toolchain.Open(root)
		keys, byKey := lists.Group(byRoot[root], func(path string) string { return choose(project, path).Key() })
		for _, key := range keys {
			shares = append(shares, Share[T]{Tool: choose(project, byKey[key][0]), Root: root, Files: byKey[key]})
		}
	}
	return shares
}

// Chooser picks the tool for a file, such as its formatter.
type Chooser[T any] func(project toolchain.Project, path string) T

// treeNow returns the state of the working tree at a prompt or a stop. All checks of the call share one scan.
func treeNow(pass *engine.Pass) worktree.Snapshot {
	return engine.Shared(pass.Call, "working tree", func() worktree.Snapshot { return worktree.Take(pass.Root()) })
}

// lastSeen holds the working tree as this scope last saw it for a subagent, or for the main agent if agent is "".
func lastSeen(pass *engine.Pass, agent string) store.Value[worktree.Snapshot] {
	return store.SessionValue[worktree.Snapshot](pass.Session, string(pass.Check.Scope)+" tree last seen "+agent)
}

// lineEffects is what a finished command line can have done to files.
type lineEffects struct {
	named  []string // The files that the commands write by name.
	opaque bool     // A program may have written files that are not named.
	byGit  bool     // Git may have restored or checked out files, which does not count as editing.
	// restores is set if git may have left uncommitted content, which cannot be told from a program's edits.
	restores bool
}

// effectsOf analyzes a command line that a shell tool has already run in dir.
func effectsOf(tool hook.ToolCall, dir string) (e lineEffects) {
	// The command has changed what its conditions test: after `test -f a || touch a`, the file exists. So every command
	// of the line is taken to have run.
	line := strings.NewReplacer("&&", ";", "||", ";").Replace(tool.Command)
	analysis := effects.Analyze(hook.ToolCall{Name: tool.Name, Command: line}, dir)
	e.opaque = analysis.Gaps.TooDeep || len(analysis.Gaps.Unparsed) > 0

	for _, command := range analysis.Commands {
		switch {
		case !worktree.MayEdit(command):
		case command.Git == nil || command.Git[0] == "apply":
			e.opaque = true
		default:
			e.byGit = true
			isSwitch := command.Git[0] == "checkout" && len(command.Git) == 2
			e.restores = e.restores || !isSwitch && !wordlist.Has("switch pull rebase clean rm mv", command.Git[0])
		}
	}
	for _, use := range analysis.Writes().Accesses {
		byGit := use.By != nil && use.By.Git != nil
		restored := byGit && use.By.Git[0] != "apply" && use.By.Git[0] != "mv"
		if use.Write && !restored && !strings.HasPrefix(use.Path, "/dev/") {
			e.named = append(e.named, paths.Physical(use.Path))
		}
	}
	return e
}

func (e lineEffects) mayEdit() bool { return e.opaque || len(e.named) > 0 }

// editedByShell returns the files that a shell tool's command line has edited. It may list a file twice.
func editedByShell(pass *engine.Pass, tool hook.ToolCall) []string {
	ran := effectsOf(tool, pass.Cwd)
	if !ran.mayEdit() && !ran.byGit {
		return nil
	}

	// A subagent's first command is compared with the main agent's last view of the tree.
	before := lastSeen(pass, pass.Agent).Get()
	if before.Top == "" {
		before = lastSeen(pass, "").Get()
	}
	switch {
	case !before.InGit:
		return ran.named
	case pass.Event == hook.PostToolBatch:
		return nil // The tree was compared as each command of the batch finished.
	}

	now := worktree.Take(pass.Root())
	_ = lastSeen(pass, pass.Agent).Set(now) // At worst, the same files are reported again.
	if !ran.mayEdit() {
		return nil
	}

	// A file that the line names may be in another worktree, which was not compared.
	wasCompared := func(path string) bool { return repo.Find(path).Top == now.Top }
	return append(editsOfCommand(pass, now, before, ran), slices.DeleteFunc(slices.Clone(ran.named), wasCompared)...)
}

// editsOfCommand returns the files that differ between two snapshots and that the finished command is to blame for.
// A file that was last written before the command started, or that may have been put back as it was, counts
// only if the command names it.
func editsOfCommand(pass *engine.Pass, now, before worktree.Snapshot, line lineEffects) []string {
	var started time.Time
	if ran, known := pass.Duration(); known {
		started = now.Taken.Add(-ran - hookDelay)
	}

	users := lastSeen(pass, atPrompt).Get().Dirty
	edited := slices.DeleteFunc(now.Since(before).Edited, func(path string) bool {
		isUsersVersion := users[path].Sum != "" && users[path].Sum == now.Dirty[path].Sum
		doubtful := line.restores || isUsersVersion || modTime(path).Before(started)
		// Formatting what has just been committed would only leave the tree dirty again.
		return !now.Uncommitted(path) || doubtful && !slices.Contains(line.named, path)
	})
	if len(edited) > maxShellEdits {
		return nil
	}
	return slices.DeleteFunc(edited, func(path string) bool { return isAccountedFor(pass, path) })
}
