package toolchain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/sys/proc"
)

// Checker is the type checker of one package. The zero Checker stands for a file that has none.
type Checker struct {
	Tool
	// Dir is where it runs, and where the paths in its output start.
	Dir string

	args []string
}

// Runner runs a command within its caller's limits.
type Runner func(proc.Command) proc.Result

type language int

const (
	otherLanguage language = iota
	typeScript
	python
	golang
)

func languageOf(path string) language {
	switch filepath.Ext(path) {
	case ".ts", ".tsx", ".mts", ".cts":
		return typeScript
	case ".py", ".pyi":
		return python
	case ".go":
		return golang
	}
	return otherLanguage
}

// IsTyped reports whether a file is in a language whose checker we know.
func IsTyped(path string) bool { return languageOf(path) != otherLanguage }

// CheckerFor picks the checker of a file's language or, for another file such as a schema, that of its package.
func (p Project) CheckerFor(path string) Checker {
	dir := filepath.Dir(path)
	mayBe := func(wanted language) bool { return !IsTyped(path) || languageOf(path) == wanted }

	if holder := p.nearest(dir, "tsconfig.json"); holder != "" && mayBe(typeScript) {
		return Checker{Tool: p.nodeTool("tsc", holder), Dir: holder}
	}
	if module := p.nearest(dir, "go.mod"); module != "" && mayBe(golang) {
		return Checker{Tool: program("go"), Dir: module, args: []string{"vet", "./..."}}
	}
	if mayBe(python) {
		return p.pythonChecker(dir)
	}
	return Checker{}
}

// IsTyped reports whether any package of the project has a checker's configuration.
func (p Project) IsTyped() bool {
	return p.nearest(p.Root, "tsconfig.json", "go.mod") != "" ||
		slices.ContainsFunc(p.Packages(), func(dir string) bool {
			return holds(dir, "tsconfig.json", "go.mod") || usesPyright(dir) || mypyConfig(dir).Exists()
		})
}

func usesPyright(dir string) bool {
	return holds(dir, "pyrightconfig.json") || readTOML(dir, "pyproject.toml").Get("tool.pyright").Exists()
}

func mypyConfig(dir string) gjson.Result {
	return firstOf(readINI(dir, "mypy.ini").Get("mypy"), readINI(dir, ".mypy.ini").Get("mypy"),
		readTOML(dir, "pyproject.toml").Get("tool.mypy"), readINI(dir, "setup.cfg").Get("mypy"))
}

func (p Project) pythonChecker(dir string) Checker {
	configured := p.nearestWhere(dir, func(dir string) bool { return usesPyright(dir) || mypyConfig(dir).Exists() })
	dir = cmp.Or(configured, p.pythonPackage(dir))
	if usesPyright(dir) {
		return p.pyright(dir)
	}

	mypy := Checker{Tool: p.pythonTool("mypy", dir), Dir: dir, args: mypyTargets(mypyConfig(dir))}
	if !mypy.Installed() && configured == "" {
		if pyright := p.pyright(dir); pyright.Installed() {
			return pyright
		}
	}
	return mypy
}

func (p Project) pyright(dir string) Checker {
	checker := Checker{Tool: p.anyTool("pyright", dir), Dir: dir}
	if envs := p.virtualEnvs(dir); len(envs) > 0 && envs[0].find("python").Installed() {
		checker.args = []string{"--pythonpath", envs[0].find("python").start[0]}
	}
	return checker
}

func mypyTargets(config gjson.Result) []string {
	switch {
	case firstOf(config.Get("files"), config.Get("packages"), config.Get("modules")).Exists():
		return nil
	case config.Get("exclude").Exists():
		return []string{"."}
	}
	return []string{"--exclude", "^(build|dist|venv|env)/", "."}
}

// Check checks the package, in which some files were edited.
func (c Checker) Check(run Runner, edited []string) proc.Result {
	if c.Name == "tsc" {
		return c.checkTypeScript(run)
	}

	result := run(c.Command(c.Dir, c.args...))
	if c.Name == "mypy" && c.args != nil && strings.Contains(result.Output, "Duplicate module named") {
		// mypy cannot take a folder of separate scripts as a whole.
		scripts := slices.DeleteFunc(slices.Clone(edited), func(path string) bool { return languageOf(path) != python })
		return run(c.Command(c.Dir, slices.Concat(c.args[:len(c.args)-1], scripts)...))
	}
	return result
}
