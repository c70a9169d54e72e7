package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Repo returns the repository that the command works on, which the line may have yet to create. Its fields may be
// [shell.Unknown].
func (c *Call) Repo() repo.Repo {
	if c.located == nil {
		c.cmd.Spend(10)
		c.located = new(c.locate())
	}
	return *c.located
}

// locate finds the repository as git would: from --git-dir if that is set, and otherwise upwards from the directory.
func (c *Call) locate() repo.Repo {
	const maxPath = 4096
	unknown := repo.Repo{Top: shell.Unknown, GitDir: shell.Unknown, Common: shell.Unknown}
	if !shell.Known(c.dir+c.gitDir) || len(c.dir) > maxPath {
		return unknown
	}

	dir := paths.Physical(c.dir)
	if c.gitDir != "" {
		named := repo.Open(paths.Physical(shell.Join(dir, c.gitDir)))
		if named.GitDir == "" {
			return unknown // The line may create that folder.
		}
		named.Top = filepath.Clean(shell.Join(dir, c.workTree))
		return named
	}

	found := repo.FindPlanned(dir, func(dir string) (repo.Repo, bool) {
		common, isPlanned := c.cmd.Fact(repoFact + dir)
		return repo.Repo{Top: dir, GitDir: filepath.Join(dir, ".git"), Common: common}, isPlanned
	})
	if found.GitDir == "" && !paths.Exists(dir) {
		return unknown
	}
	return found
}

// gitOutput runs the real git in the command's repository, and must be given only commands that read. Callers can
// ignore failure, since whatever makes a query fail makes the user's command fail too. A timeout ends the analysis of
// the line.
func (c *Call) gitOutput(env []string, args ...string) string {
	answer, started := c.cache.ask(c.Repo(), env, args)
	if started {
		c.cmd.Spend(500)
	}
	if answer.TimedOut {
		c.cmd.GiveUp()
	}
	return answer.Output
}

// ask returns git's answer to a query, and whether this call was the one that had to start git.
func (cache *Cache) ask(r repo.Repo, env, args []string) (answer repo.Answer, started bool) {
	gitDir := r.GitDir
	if !paths.Exists(gitDir) {
		gitDir = r.Common // This is a worktree that the line has yet to add.
	}
	dir := r.Top
	if !paths.Exists(dir) {
		dir = string(filepath.Separator)
	}
	// GIT_DIR is always set, so that git does not search for a repository other than r.
	env = append(slices.Clip(env), "GIT_DIR="+cmp.Or(gitDir, os.DevNull))

	key := strings.Join(slices.Concat(env, args, []string{dir}), "\x00")
	query, wasCached := cache.queries.LoadOrStore(key, sync.OnceValue(func() repo.Answer {
		return paths.Cached("git", key, func() repo.Answer { return repo.Query(dir, env, args...) })
	}))
	return query.(func() repo.Answer)(), !wasCached
}

// Status returns git's answer to [repo.FullStatus], which all the checks of a call share.
func (cache *Cache) Status(r repo.Repo) repo.Answer {
	answer, _ := cache.ask(r, nil, repo.FullStatus().Args())
	return answer
}

// These prefixes start the keys of the facts about one working tree. The key of a repoFact ends in the tree's folder,
// and the others end in its git folder. Facts that all worktrees share are named by [Call.factKey].
const (
	repoFact         = "repo:"     // The line creates this working tree. The value is its shared git folder.
	headFact         = "head:"     // The line has moved HEAD to the ref in the value.
	previousHeadFact = "previous:" // The value is the ref that HEAD had before that move.
)

// event is something that an earlier command of the line has done to a repository.
type event string

const (
	fetched         event = "fetched"
	changesPutAway  event = "cleaned" // A stash, a commit or the like may have cleared the way for a switch.
	worktreeRemoved event = "pruned"  // The branch of that worktree is free again.
)

// factKey returns the key, or the start of the keys, for one kind of fact about this repository.
func (c *Call) factKey(kind string) string { return kind + ":" + c.Repo().Common + ":" }

func (c *Call) recordEvent(e event) { c.cmd.Record(c.factKey(string(e)), "") }

func (c *Call) happened(e event) bool {
	_, happened := c.cmd.Fact(c.factKey(string(e)))
	return happened
}
