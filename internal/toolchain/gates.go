package toolchain

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
)

// These are the kinds of check, quickest first.
const (
	lintCheck = iota
	typeCheck
	testCheck
)

// Gate holds, by kind, the command lines with which a maintainer checks a project. They run at the project's root.
type Gate [3][]string

// All lists the commands, quickest first.
func (g Gate) All() []string { return slices.Concat(g[:]...) }

// Static lists the commands that run no tests.
func (g Gate) Static() []string { return slices.Concat(g[lintCheck], g[typeCheck]) }

// OfCode lists the commands that read only code. A linter may read prose too.
func (g Gate) OfCode() []string { return slices.Concat(g[typeCheck], g[testCheck]) }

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
		for kind, commands := range own {
			for _, command := range commands {
				gate[kind] = append(gate[kind], "cd "+shellwords.Quote(paths.Display(p.Root, dir))+" && "+command)
			}
		}
	}
	if len(covered) > maxPackages {
		// That is too many to run after every turn, so the maintainer must choose.
		return Gate{}
	}
	return gate
}

// gateOf detects the checks of the package in dir. Scripts in package.json come first, then Makefile targets, and then
// the language's standard commands.
func (p Project) gateOf(dir string) (gate Gate) {
	scripts := packageScripts(dir)
	picked := []string{
		lintCheck: scripts.firstCheck("lint:all", "lint", "lint:check", "lint:ci", "check:lint"),
		typeCheck: cmp.Or(scripts.typeCheck(), scripts.firstCheck("check")),
		testCheck: scripts.firstCheck("test", "test:run", "test:ci", "test:unit"),
	}
	targets := makeTargets(dir)
	pickedTargets := []string{
		lintCheck: targets.firstCheck("lint-all", "lint"),
		typeCheck: targets.firstCheck("typecheck", "type-check"),
		testCheck: targets.firstCheck("test", "tests", "check"),
	}

	for kind, script := range picked {
		// A script that another picked script calls is left out, so that it does not run twice.
		calledByAnother := slices.ContainsFunc(picked, func(other string) bool {
			return other != script && slices.Contains(scripts.reachedFrom(other, nil), script)
		})
		if script != "" && !calledByAnother {
			gate[kind] = []string{p.packageManager(dir) + " run " + script}
		} else if pickedTargets[kind] != "" {
			gate[kind] = []string{"make " + pickedTargets[kind]}
		}
	}

	standard := p.standardGate(dir)
	if len(gate.All()) == 0 {
		return standard
	}
	if gate[testCheck] == nil {
		gate[testCheck] = standard[testCheck]
	}
	return gate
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
		gate[lintCheck] = append(gate[lintCheck], "go vet ./...")
		gate[testCheck] = append(gate[testCheck], "go test ./...")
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
		gate[lintCheck] = append(gate[lintCheck], "cargo clippy --all-targets"+options)
		gate[testCheck] = append(gate[testCheck], "cargo test"+options)
	}

	// A plain `uv run` installs, and may rewrite the lock file.
	run := map[string]string{"uv": "uv run --frozen --no-sync ", "poetry": "poetry run "}[p.pythonManager(dir)]
	if ruff := ruffConfig(dir); ruff.Get("fix").Bool() || ruff.Get("fix-only").Bool() {
		gate[lintCheck] = append(gate[lintCheck], run+"ruff check --no-fix --no-fix-only .")
	} else if ruff.Exists() || hasFile(dir, "ruff.toml", ".ruff.toml") {
		gate[lintCheck] = append(gate[lintCheck], run+"ruff check .")
	}
	if config := mypyConfig(dir); config.Exists() && mypyTargets(config) == nil {
		gate[typeCheck] = append(gate[typeCheck], run+"mypy")
	} else if config.Exists() {
		gate[typeCheck] = append(gate[typeCheck], run+"mypy .")
	}
	if usesPytest(dir) {
		gate[testCheck] = append(gate[testCheck], run+"pytest -q")
	}
	return gate
}
