package git

import "sentinela/recipes/internal/repo"

// Repo returns the repository that the command works on. Its fields may be [shell.Unknown], and it may be one that the
// line has yet to create.
func (c *Call) Repo() repo.Repo { return c.repo() }
