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

	// The call runs no command that could change a branch, so each file is on the branch that is checked out now.
	onBranches := func(files Files) Files {
		files.Accesses = slices.Clone(files.Accesses)
		for i, file := range files.Accesses {
			files.Accesses[i].Branch = BranchAt(filepath.Dir(file.Path))
		}
		return files
	}
	copied := *e
	copied.writes = func() Files { return onBranches(e.writes()) }
	copied.reads = func() Files { return onBranches(e.reads()) }
	return &copied
}

// BranchAt returns the branch that is checked out in a folder now.
func BranchAt(dir string) string {
	// Walking a line that does nothing gives the answer by the same rules as for any other command.
	idle := &commandLine{script: ":", dir: dir, disk: &paths.Disk{}, gitCache: &git.Cache{}, findsBranches: true}
	return idle.quickWalk(false).commands[0].Branch
}

// setBranches sets the branch of a command, and of the file accesses from index firstFile onward.
func (w *walk) setBranches(running *shell.Command, command *Command, firstFile int) {
	if !w.line.findsBranches {
		return
	}

	command.Branch = git.BranchAt(running, w.line.gitCache, cmp.Or(command.GitCwd, command.Dir))
	for i := firstFile; i < len(w.files.Accesses); i++ {
		w.files.Accesses[i].Branch = git.BranchAt(running, w.line.gitCache, filepath.Dir(w.files.Accesses[i].Path))
	}
}
