package recipes

import (
	"time"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/store"
	"sentinela/recipes/guards"
)

// What the generator must do exactly as the hooks do.

// Home returns a path under ~/.sentinela.
func Home(elements ...string) (string, error) { return store.Home(elements...) }

// Homes returns each folder that a shell may mean by ~/.sentinela. On Windows there may be two.
func Homes() ([]string, error) { return store.Homes() }

// CheckHome says why hooks could not keep their state under ~/.sentinela now, as on a read-only or full disk.
func CheckHome() error { return store.CheckHome() }

// Lock waits for other sentinela processes to finish with the file at path.
func Lock(path string) (unlock func(), err error) {
	return store.RequireLock(paths.Physical(path), 30*time.Second)
}

// RealPath resolves the symlinks of a path that may not exist yet.
func RealPath(path string) string { return paths.Physical(path) }

// Approve tells config-guard that the settings file at path may have this text.
func Approve(path, text string) error { return guards.ApproveSettings(path, text) }

// Git returns the output of a git command in dir, which must succeed.
func Git(dir string, args ...string) (string, error) { return repo.Git(dir, args...).Output() }

// GitWithInput is [Git] for a command that reads standard input.
func GitWithInput(dir, input string, args ...string) (string, error) {
	command := repo.Git(dir, args...)
	command.Stdin = input
	return command.Output()
}

// InRepository reports whether dir is in a git working tree, even one that git itself refuses to read.
func InRepository(dir string) bool { return repo.Find(dir).Top != "" }

// GitRemote is [Git] for a command that uses the network. It has two minutes, and cannot ask for a password.
func GitRemote(dir string, args ...string) (string, error) {
	command := repo.Git(dir, args...)
	command.Timeout = 2 * time.Minute
	command.Env = append(command.Env, "GIT_TERMINAL_PROMPT=0")
	return command.Output()
}

// Quote makes s one word of a hook's command line.
func Quote(s string) string { return shellwords.Quote(s) }

// ParseShell reads a command line as the guards do, within their limits on size and nesting.
func ParseShell(line string) (*syntax.File, error) { return shellwords.Parse(line) }
