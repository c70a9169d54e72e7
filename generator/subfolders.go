package generator

import "sentinela/internal/toolchain"

// HasWorkspaces reports whether the project at dir is a monorepo, in whose packages people start sessions.
func HasWorkspaces(dir string) bool { return toolchain.Open(dir).HasWorkspaces() }
