package git

import (
	"strings"

	"sentinela/internal/effects/shell"
)

// BranchAt returns the branch that is checked out in dir when cmd runs. It is "" outside a repository and on a
// detached HEAD, and may be [shell.Unknown].
func BranchAt(cmd *shell.Command, cache *Cache, dir string) string {
	head := (&Call{cmd: cmd, cache: cache, dir: dir}).head()
	if head == detached {
		return ""
	}
	return strings.TrimPrefix(head, heads)
}
