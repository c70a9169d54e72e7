package repo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/text"
)

const (
	gitTimeout   = 20 * time.Second
	queryTimeout = 5 * time.Second // This leaves a guard the time to say that git gave no answer.
)

// NoLazyFetch is the variable that keeps git from fetching the objects that a partial clone lacks.
const NoLazyFetch = "GIT_NO_LAZY_FETCH=1"

// Git prepares a git command in dir, which the caller may adjust before running it. The command takes no optional
// lock, so it never gets in the way of the user's own git.
//
// A clone can hold a folder that git takes for a bare repository, whose configuration names programs to run. So git
// opens such a folder only if the caller names it, with --git-dir or GIT_DIR, and starts no file system monitor.
func Git(dir string, args ...string) proc.Command {
	args = append([]string{"git", "-c", "core.fsmonitor=false"}, args...)
	command := proc.Command{Args: args, Dir: dir, Timeout: gitTimeout}
	if isInEmbeddedRepository(dir) {
		command.Env = []string{"GIT_DIR=" + os.DevNull}
	}
	return command
}

// isInEmbeddedRepository reports whether git would find a bare repository that is among a working tree's files. Git's
// own safe.bareRepository needs version 2.38, and refuses the user's other bare repositories too.
func isInEmbeddedRepository(dir string) bool {
	dir, _ = filepath.Abs(dir)
	dir = paths.Physical(dir)
	if r := Find(dir); r.Top != "" || r.GitDir == "" {
		return false
	}
	for ; filepath.Base(dir) != ".git" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if paths.Exists(filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}

// Ask runs a git command that only reads. It returns the output without final newlines, and whether git succeeded.
func Ask(dir string, args ...string) (string, bool) {
	out, err := Git(dir, args...).Output()
	return strings.TrimRight(out, "\n"), err == nil
}

// List runs a git command in dir that prints names with NUL between them, and returns those names joined to base.
func List(dir, base string, args ...string) (files []string, ok bool) {
	out, ok := Ask(dir, args...)
	return lists.Map(text.Records(out), func(name string) string { return filepath.Join(base, name) }), ok
}

// Answer is the result of a [Query].
type Answer struct {
	Output   string
	Stderr   string // If git did not start, this holds the reason.
	OK       bool   // Git ended with status 0.
	TimedOut bool
}

// Query runs a git command that only reads, with NAME=value pairs added to the environment. It is for guards, where
// every millisecond is felt: the command is [proc.Command.Lightweight], has a short time limit, and never fetches the
// objects that a partial clone lacks.
func Query(dir string, env []string, args ...string) Answer {
	command := Git(dir, args...)
	command.Lightweight = true
	command.Timeout = queryTimeout
	command.Env = slices.Concat(command.Env, []string{NoLazyFetch}, env)
	// GIT_CONFIG points "git config" at one file, though no other command reads that file.
	command.Unset = []string{"GIT_CONFIG"}

	var stdout, stderr strings.Builder
	result, err := command.RunTo(&stdout, &stderr)
	if err != nil {
		return Answer{Stderr: err.Error()}
	}
	return Answer{Output: stdout.String(), Stderr: stderr.String(), OK: result.Code == 0, TimedOut: result.TimedOut}
}
