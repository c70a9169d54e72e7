package effects

import (
	"cmp"
	"path/filepath"
	"slices"

	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
)

// WithBranches returns the same effects with the branch of each command and file, as the line has left it by then.
// A branch is "" outside a repository and on a detached HEAD, and may be [shell.Unknown].
func (e *Effects) WithBranches() *Effects {
	if e.withBranches != nil {
		return e.withBranches()
	}

	placed := func(files Files) Files {
		files.Uses = slices.Clone(files.Uses)
		for i, use := range files.Uses {
			files.Uses[i].Branch = BranchAt(filepath.Dir(use.Path))
		}
		return files
	}
	copied := *e
	copied.writes = func() Files { return placed(e.writes()) }
	copied.reads = func() Files { return placed(e.reads()) }
	return &copied
}

// BranchAt returns the branch that is checked out in a folder now.
func BranchAt(dir string) string {
	idle := &line{script: ":", dir: dir, disk: &paths.Disk{}, answers: &git.Cache{}, branches: true}
	return idle.skim(false).commands[0].Branch
}

// noteBranches places a command, and the uses of files from the given one on.
func (w *walk) noteBranches(running *shell.Command, command *Command, firstUse int) {
	if !w.line.branches {
		return
	}

	command.Branch = git.BranchAt(running, w.line.answers, cmp.Or(command.GitCwd, command.Dir))
	for i := firstUse; i < len(w.files.Uses); i++ {
		w.files.Uses[i].Branch = git.BranchAt(running, w.line.answers, filepath.Dir(w.files.Uses[i].Path))
	}
}
