package toolchain

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
)

// Gate holds the command lines with which a maintainer checks a project. They run at the project's root.
type Gate struct{ Lint, Types, Tests []string }

// Static lists the commands that run no tests.
func (g Gate) Static() []string { return slices.Concat(g.Lint, g.Types) }

// All lists the commands, quickest first.
func (g Gate) All() []string { return slices.Concat(g.Lint, g.Types, g.Tests) }

// Gate detects the project's checks. If the root has none, it returns those of the packages, each with a cd in front,
// such as "cd web && npm run lint".
func (p Project) Gate() Gate {
	gate := p.gateOf(p.Root)
	if len(gate.All()) > 0 {
		return gate
	}

	const maxPackages = 8
	var covered []string
	for _, dir := range p.Packages()[1:] {
		own := p.gateOf(dir)
		isCovered := slices.ContainsFunc(covered, func(outer string) bool { return paths.Inside(outer, dir) })
		if isCovered || len(own.All()) == 0 {
			continue
		}

		covered = append(covered, dir)
		cd := "cd " + shellwords.Quote(paths.Display(p.Root, dir)) + " && "
		gate.Lint = append(gate.Lint, prefixed(cd, own.Lint)...)
		gate.Types = append(gate.Types, prefixed(cd, own.Types)...)
		gate.Tests = append(gate.Tests, prefixed(cd, own.Tests)...)
	}
	if len(covered) > maxPackages {
		// That is too many to run after every turn, so the maintainer must choose.
		return Gate{}
	}
	return gate
}

func prefixed(prefix string, commands []string) (lines []string) {
	for _, command := range commands {
		lines = append(lines, prefix+command)
	}
	return lines
}

// gateOf detects the checks of the package in dir. Scripts in package.json come first, then Makefile targets, and then
// the language's standard commands.
func (p Project) gateOf(dir string) Gate {
	gate := p.scriptGate(dir)
	targets := makeTargets(dir)
	orTarget := func(found []string, names ...string) []string {
		if name := targets.firstCheck(names...); found == nil && name != "" {
			return []string{"make " + name}
		}
		return found
	}
	gate.Lint = orTarget(gate.Lint, "lint-all", "lint")
	gate.Types = orTarget(gate.Types, "typecheck", "type-check")
	gate.Tests = orTarget(gate.Tests, "test", "tests", "check")

	standard := p.standardGate(dir)
	if len(gate.All()) == 0 {
		return standard
	}
	if gate.Tests == nil {
		gate.Tests = standard.Tests
	}
	return gate
}

// scriptGate picks the scripts of package.json that lint, check types and test. A script that another picked script
// calls is left out, so that it does not run twice.
func (p Project) scriptGate(dir string) Gate {
	scripts := packageScripts(dir)
	picked := []string{
		scripts.firstCheck("lint:all", "lint", "lint:check", "lint:ci", "check:lint"),
		cmp.Or(scripts.typeCheck(), scripts.firstCheck("check")),
		scripts.firstCheck("test", "test:run", "test:ci", "test:unit"),
	}
	command := func(name string) []string {
		calledByAnother := slices.ContainsFunc(picked, func(other string) bool {
			return other != name && slices.Contains(scripts.reachedFrom(other, nil), name)
		})
		if name == "" || calledByAnother {
			return nil
		}
		return []string{p.packageManager(dir) + " run " + name}
	}
	return Gate{Lint: command(picked[0]), Types: command(picked[1]), Tests: command(picked[2])}
}

// packageManager returns npm, pnpm, yarn or bun, by the nearest declaration or lock file.
func (p Project) packageManager(dir string) string {
	for _, dir := range p.dirsUpward(dir) {
		declared, _, _ := strings.Cut(readJSON(dir, "package.json").Get("packageManager").Str, "@")
		switch {
		case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, declared):
			return declared
		case hasFile(dir, "pnpm-lock.yaml", "pnpm-workspace.yaml"):
			return "pnpm"
		case hasFile(dir, "yarn.lock"):
			return "yarn"
		case hasFile(dir, "bun.lock", "bun.lockb"):
			return "bun"
		}
	}
	return "npm"
}

// standardGate returns the usual commands of Go, Rust and Python, for the languages and tools that dir configures.
func (p Project) standardGate(dir string) (gate Gate) {
	if hasFile(dir, "go.mod") {
		gate.Lint = append(gate.Lint, "go vet ./...")
		gate.Tests = append(gate.Tests, "go test ./...")
	}

	if hasFile(dir, "Cargo.toml") {
		var options string
		// A workspace that names its default members leaves the others out on purpose.
		workspace := readTOML(dir, "Cargo.toml").Get("workspace")
		if workspace.Exists() && !workspace.Get("default-members").Exists() {
			options += " --workspace"
		}
		if p.nearest(dir, "Cargo.lock") != "" {
			options += " --locked"
		}
		gate.Lint = append(gate.Lint, "cargo clippy --all-targets"+options)
		gate.Tests = append(gate.Tests, "cargo test"+options)
	}

	run := p.pythonRunner(dir)
	if ruff := ruffConfig(dir); ruff.Get("fix").Bool() || ruff.Get("fix-only").Bool() {
		gate.Lint = append(gate.Lint, run+"ruff check --no-fix --no-fix-only .")
	} else if ruff.Exists() || hasFile(dir, "ruff.toml", ".ruff.toml") {
		gate.Lint = append(gate.Lint, run+"ruff check .")
	}
	if config := mypyConfig(dir); config.Exists() && mypyTargets(config) == nil {
		gate.Types = append(gate.Types, run+"mypy")
	} else if config.Exists() {
		gate.Types = append(gate.Types, run+"mypy .")
	}
	if usesPytest(dir) {
		gate.Tests = append(gate.Tests, run+"pytest -q")
	}
	return gate
}

// pythonRunner returns the prefix that runs a command in the environment of uv or poetry, or "".
func (p Project) pythonRunner(dir string) string {
	switch p.pythonManager(dir) {
	case "uv":
		return "uv run --frozen --no-sync " // A plain `uv run` installs, and may rewrite the lock file.
	case "poetry":
		return "poetry run "
	}
	return ""
}
