package loss

import (
	"path/filepath"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// gitCommand is one git command in a repository that exists before the line. Its args follow the subcommand.
type gitCommand struct {
	*world
	program
	subcommand string
	repo       repo.Repo
}

// gitModel returns the model of a subcommand that saves, moves or destroys work, or nil.
func gitModel(subcommand string) func(gitCommand) shell.Status {
	switch subcommand {
	case "add", "stage":
		return gitCommand.add
	case "commit":
		return gitCommand.commit
	case "rm":
		return gitCommand.rm
	case "mv":
		return gitCommand.mv
	case "clean":
		return gitCommand.clean
	case "reset":
		return gitCommand.reset
	case "restore":
		return gitCommand.restore
	case "checkout", "switch":
		return gitCommand.checkoutOrSwitch
	case "checkout-index", "read-tree":
		return gitCommand.plumbing
	case "apply":
		return gitCommand.apply
	case "stash":
		return gitCommand.stash
	case "reflog":
		return gitCommand.reflog
	case "branch":
		return gitCommand.branch
	case "tag", "update-ref":
		return gitCommand.editRef
	case "push":
		return gitCommand.push
	case "fetch", "pull":
		return gitCommand.fetch
	case "worktree":
		return gitCommand.worktree
	case "submodule":
		return gitCommand.submodule
	case "merge", "cherry-pick", "rebase", "revert", "am":
		return gitCommand.integrate
	case "diff", "show", "log", "cat-file", "format-patch", "bundle", "archive":
		return gitCommand.export
	}
	return nil
}

func (w *world) runGit(subcommand string, r repo.Repo, p program) shell.Status {
	if subcommand == "clone" {
		return w.runOpaque()
	}

	model := gitModel(subcommand)
	if model == nil || p.options("").Has("--help", "-h") {
		return shell.Unsure
	}

	if !shell.Known(p.dir) { // it may be the repository that the line starts in
		p.dir = w.disk.scope.Dir
		r = repo.Find(w.resolve(p.dir))
		w.unsure = true
	}

	p.dir = w.resolve(p.dir)
	if !w.isAsOnDisk(r, p.dir) {
		return shell.Unsure
	}
	if !within(r.Top, p.dir) {
		p.dir = r.Top // as with --work-tree
	}
	return model(gitCommand{world: w, program: p, subcommand: subcommand, repo: r})
}

// isAsOnDisk reports whether git, started in dir, would find the repository that is there before the line.
// One that the line itself creates or copies holds no work of its own.
func (w *world) isAsOnDisk(r repo.Repo, dir string) bool {
	if r.Top == "" || !paths.Exists(r.GitDir) || !w.hasFolder(dir) {
		return false
	}

	for ; dir != r.Top && within(r.Top, dir); dir = filepath.Dir(dir) {
		if w.at(dir).child(".git") != nil {
			return false
		}
	}
	gitDir := w.resolve(r.GitDir)
	return w.at(gitDir) != nil && w.at(gitDir).origin == gitDir
}

func (g gitCommand) refs() *history { return g.history(g.repo) }

func (g gitCommand) files() *checkout { return g.checkout(g.repo) }

// revision returns the commit that a name stands for, or nil.
func (g gitCommand) revision(name string) *commit {
	h := g.refs()
	h.repo = g.repo // names such as ORIG_HEAD belong to one working tree
	return h.resolve(g.repo.Top, name)
}

// destination is like revision, for a commit that the command moves to. If only running the line would tell which
// that is, as after a fetch, it is taken to be one that has none of the local commits.
func (g gitCommand) destination(name string) *commit {
	if found := g.revision(name); found != nil || shell.Known(name) && !g.refs().fetched {
		return found
	}

	g.unsure = true
	if upstream := g.revision("@{upstream}"); upstream != nil {
		return upstream
	}
	return g.revision("HEAD")
}

func statusOf(succeeds bool) shell.Status {
	if succeeds {
		return shell.Likely
	}
	return shell.Fails
}
