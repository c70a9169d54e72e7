package repo

import (
	"strings"
	"time"

	"sentinela/internal/sys/proc"
)

const gitTimeout = 20 * time.Second

// Git prepares a git command in dir. It takes no optional lock, so it never gets in the way of the user's own.
func Git(dir string, args ...string) proc.Command {
	return proc.Command{Args: append([]string{"git"}, args...), Dir: dir, Timeout: gitTimeout}
}

// Ask returns the output of a git command that only reads, and whether it succeeded.
func Ask(dir string, args ...string) (string, bool) {
	out, err := Git(dir, args...).Output()
	return strings.TrimRight(out, "\n"), err == nil
}
