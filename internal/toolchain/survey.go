package toolchain

import (
	"slices"
	"strings"

	"sentinela/internal/sys/textfile"
)

// This file answers the questions about a whole project from which its first manifest is made.

// Stack names the languages of the project's packages, and then the tools that they have chosen.
func (p Project) Stack() (names []string) {
	languages := []struct {
		name  string
		files []string
	}{
		{"TypeScript", []string{"tsconfig.json"}},
		{"Node", []string{"package.json"}},
		{"Python", []string{"pyproject.toml", "setup.py", "requirements.txt", "pytest.ini"}},
		{"Go", []string{"go.mod"}},
		{"Rust", []string{"Cargo.toml"}},
		{"Ruby", []string{"Gemfile"}},
		{"Java", []string{"pom.xml", "build.gradle", "build.gradle.kts"}},
		{"PHP", []string{"composer.json"}},
		{"C or C++", []string{"CMakeLists.txt", "meson.build"}},
	}

	packages := p.Packages()
	for _, language := range languages {
		if slices.ContainsFunc(packages, func(dir string) bool { return hasFile(dir, language.files...) }) {
			names = append(names, language.name)
		}
	}

	for _, formatter := range p.Formatters() {
		names = append(names, formatter.Name)
	}
	if p.UsesPytest() {
		names = append(names, "pytest")
	}
	return names
}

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

// Bootstrap returns the command that runs `sentinela apply` from the project's own dependencies, and the advice for
// someone who has not installed those. Both are "" if the project does not depend on sentinela. The command never
// downloads a package, since anyone could publish one under that name.
func (p Project) Bootstrap() (command, hint string) {
	if !nodeDependsOn(p.Root, "sentinela") {
		return "", ""
	}

	manager := p.packageManager(p.Root)
	runner := "npx --no"
	if manager == "yarn" || manager == "bun" { // Yarn may have no node_modules, and bun's users no npx.
		runner = manager + " run"
	}
	return runner + " sentinela apply", "Run " + manager + " install, then start a new session."
}
