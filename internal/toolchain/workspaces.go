package toolchain

import (
	"slices"
	"strings"

	"sentinela/internal/sys/textfile"
)

// HasWorkspaces reports whether the project's root ties several packages together, for pnpm, npm, Yarn, Bun, Go, Cargo
// or uv. A pnpm-workspace.yaml without packages only holds settings.
func (p Project) HasWorkspaces() bool {
	isPackages := func(line string) bool { return strings.HasPrefix(line, "packages:") }
	node := readJSON(p.Root, "package.json").Get("workspaces")
	return hasFile(p.Root, "go.work") ||
		slices.ContainsFunc(strings.Split(textfile.Read(p.Root, "pnpm-workspace.yaml"), "\n"), isPackages) ||
		firstOf(node.Get("0"), node.Get("packages.0")).Exists() ||
		readTOML(p.Root, "Cargo.toml").Get("workspace.members.0").Exists() ||
		readTOML(p.Root, "pyproject.toml").Get("tool.uv.workspace.members.0").Exists()
}
