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

// Repo returns the repository that the command works on. Its fields may be [shell.Unknown], and it may be one that the
// line has yet to create.
func (c *Call) Repo() repo.Repo { return c.repo() }

func (c *Call) repo() repo.Repo {
	if c.located == nil {
		c.cmd.Spend(10)
		c.located = new(c.locate())
	}
	return *c.located
}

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
			return unknown // the line may create it
		}
		named.Top = filepath.Clean(shell.Join(dir, c.workTree))
		return named
	}

	found := repo.FindPlanned(dir, func(dir string) (repo.Repo, bool) {
		common, isPlanned := c.cmd.Fact("repo:" + dir)
		return repo.Repo{Top: dir, GitDir: filepath.Join(dir, ".git"), Common: common}, isPlanned
	})
	if found.GitDir == "" && !paths.Exists(dir) {
		return unknown
	}
	return found
}

// git returns the output of [Call.ask]. What fails for us fails for the user's command too.
func (c *Call) git(env []string, args ...string) string { return c.ask(env, args...).Output }

// ask starts the real git, which must be given only commands that read.
func (c *Call) ask(env []string, args ...string) repo.Answer {
	answer, started := c.cache.ask(c.repo(), env, args)
	if started {
		c.cmd.Spend(500)
	}
	if answer.TimedOut {
		c.cmd.GiveUp()
	}
	return answer
}

func (cache *Cache) ask(r repo.Repo, env, args []string) (answer repo.Answer, started bool) {
	gitDir := r.GitDir
	if !paths.Exists(gitDir) {
		gitDir = r.Common // a worktree that the line has yet to add
	}
	dir := r.Top
	if !paths.Exists(dir) {
		dir = string(filepath.Separator)
	}
	env = append(slices.Clip(env), "GIT_DIR="+cmp.Or(gitDir, os.DevNull))

	key := strings.Join(slices.Concat(env, args, []string{dir}), "\x00")
	question, asked := cache.questions.LoadOrStore(key, sync.OnceValue(func() repo.Answer {
		return paths.Remembered("git", key, func() repo.Answer { return repo.Query(dir, env, args...) })
	}))
	return question.(func() repo.Answer)(), !asked
}

// event is something that an earlier command of the line has done to a repository.
type event string

const (
	fetched event = "fetched"
	pruned  event = "pruned" // a worktree is gone, and its branch is free
)

// key names one kind of fact about this repository.
func (c *Call) key(kind string) string { return kind + ":" + c.repo().Common + ":" }

func (c *Call) note(e event) { c.cmd.Record(c.key(string(e)), "") }

func (c *Call) noted(e event) bool {
	_, happened := c.cmd.Fact(c.key(string(e)))
	return happened
}
