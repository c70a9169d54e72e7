package turn

import (
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
	"sentinela/internal/worktree"
)

// Nothing is recorded before a command runs, since that would slow every one. Afterwards, if it may have edited, the
// tree is compared with how it was last seen. Of the files that differ, those written while it ran are its own.

const (
	// hookDelay is how long after a command's end its hook may start, on a busy machine.
	hookDelay = 2 * time.Second
	// maxShellEdits tells edits from a generator's output or an unpacked archive.
	maxShellEdits = 500
)

// treeAtPrompt is the working tree when a prompt is sent.
func treeAtPrompt(pass *engine.Pass) worktree.Snapshot {
	return engine.Shared(pass.Call, "tree at prompt", func() worktree.Snapshot { return worktree.Take(pass.Root()) })
}

func scopeNote(pass *engine.Pass, name string) store.Note {
	return store.SessionNote(pass.Session, string(pass.Check.Scope)+" "+name)
}

func lastSeen(pass *engine.Pass, agent string) store.Value[worktree.Snapshot] {
	return store.SessionValue[worktree.Snapshot](pass.Session, string(pass.Check.Scope)+" "+"tree last seen "+agent)
}

// WatchShell records the tree at a prompt, for [EditedByShell] to compare with.
func WatchShell(pass *engine.Pass) {
	if repo.Find(pass.Root()).Top != "" { // outside git, each look would walk the whole folder
		_ = lastSeen(pass, "").Set(treeAtPrompt(pass)) // without it, only files that a line names are seen
	}
}

// lineEffects is what finished command lines can have done to files.
type lineEffects struct {
	named  []string // the files that they write by name
	opaque bool     // a program may have written others
	byGit  bool     // git may have restored or checked out files, which is no edit
}

func effectsOf(tool string, lines []string, dir string) (e lineEffects) {
	for _, line := range lines {
		// Its conditions no longer hold as they did, so every command is taken to have run.
		line = strings.NewReplacer("&&", ";", "||", ";").Replace(line)
		analysis := effects.Analyze(hook.ToolCall{Name: tool, Command: line}, dir)
		e.opaque = e.opaque || analysis.Gaps.TooDeep || len(analysis.Gaps.Unread) > 0

		for _, command := range analysis.Commands {
			switch {
			case !worktree.MayEdit(command):
			case command.Git == nil || command.Git[0] == "apply":
				e.opaque = true
			default:
				e.byGit = true
			}
		}
		for _, use := range analysis.Writes().Uses {
			byGit := use.By != nil && use.By.Git != nil && use.By.Git[0] != "apply" && use.By.Git[0] != "mv"
			if use.Write && !byGit && !strings.HasPrefix(use.Path, "/dev/") {
				e.named = append(e.named, paths.Physical(use.Path))
			}
		}
	}
	return e
}

func (e lineEffects) mayEdit() bool { return e.opaque || len(e.named) > 0 }

// EditedByShell lists the files that command lines which have just finished edited.
func EditedByShell(pass *engine.Pass, lines []string) []string {
	if len(lines) == 0 || seenOneByOne(pass) {
		return nil
	}

	tool := "Bash"
	if slices.ContainsFunc(append(slices.Clone(pass.Batch), pass.Tool), isPowerShell) {
		tool = "PowerShell"
	}
	did := effectsOf(tool, lines, pass.Cwd)
	if !did.mayEdit() && !did.byGit {
		return nil
	}

	before := lastSeen(pass, pass.Agent).Get()
	if before.Top == "" {
		before = lastSeen(pass, "").Get()
	}
	if !before.InGit {
		return did.named
	}

	now := worktree.Take(pass.Root())
	_ = lastSeen(pass, pass.Agent).Set(now) // at worst the same files come again
	if !did.mayEdit() {
		return nil
	}

	edited := ownEdits(pass, now, before, did.named)
	for _, path := range did.named {
		if repo.Find(path).Top != now.Top && !slices.Contains(edited, path) {
			edited = append(edited, path) // it may be in another worktree
		}
	}
	return edited
}

func isPowerShell(tool hook.ToolCall) bool { return tool.Name == "PowerShell" }

// seenOneByOne reports whether this is the end of a batch whose commands have each been looked at already.
func seenOneByOne(pass *engine.Pass) bool {
	seen := scopeNote(pass, "sees each command")
	if pass.Event == hook.PostToolBatch {
		return seen.Get() != ""
	}
	if seen.Get() == "" {
		_ = seen.Set("yes") // at worst the batch is looked at again
	}
	return false
}

func ownEdits(pass *engine.Pass, now, before worktree.Snapshot, named []string) []string {
	var started time.Time
	if ran, known := pass.Duration(); known {
		started = now.Taken.Add(-ran - hookDelay)
	}

	edited := slices.DeleteFunc(now.Since(before).Edited, func(path string) bool {
		// Formatting what has just been committed would only leave the tree dirty again.
		return !now.Uncommitted(path) || modified(path).Before(started) && !slices.Contains(named, path)
	})
	if len(edited) > maxShellEdits {
		return nil
	}
	return slices.DeleteFunc(edited, func(path string) bool { return claimsOn(path).settle(pass, path) })
}
