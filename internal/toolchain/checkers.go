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
	// Dir is the folder in which the checker runs. The paths in its output are relative to Dir.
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
	case ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return typeScript
	case ".py", ".pyi":
		return python
	case ".go":
		return golang
	}
	return otherLanguage
}

// IsTyped reports whether a file is in a language whose checker is known: TypeScript, Python or Go.
func IsTyped(path string) bool { return languageOf(path) != otherLanguage }

// CheckerFor picks the checker of a file's language or, for another file such as a schema, that of its package.
func (p Project) CheckerFor(path string) Checker {
	dir := filepath.Dir(path)
	mayBe := func(wanted language) bool { return !IsTyped(path) || languageOf(path) == wanted }

	if holder := p.nearest(dir, "tsconfig.json"); holder != "" && mayBe(typeScript) {
		return p.typeScriptChecker(holder)
	}
	if module := p.nearest(dir, "go.mod"); module != "" && mayBe(golang) {
		return Checker{Tool: findProgram("go"), Dir: module, args: []string{"vet", "./..."}}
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
			return hasFile(dir, "tsconfig.json", "go.mod") || usesPyright(dir) || mypyConfig(dir).Exists()
		})
}

func usesPyright(dir string) bool {
	return hasFile(dir, "pyrightconfig.json") || readTOML(dir, "pyproject.toml").Get("tool.pyright").Exists()
}

func mypyConfig(dir string) gjson.Result {
	return firstOf(readINI(dir, "mypy.ini").Get("mypy"), readINI(dir, ".mypy.ini").Get("mypy"),
		readTOML(dir, "pyproject.toml").Get("tool.mypy"), readINI(dir, "setup.cfg").Get("mypy"))
}

// pythonChecker returns the checker that the nearest configuration names. Without one it returns mypy, or pyright if
// only pyright is installed.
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

// pyright returns pyright, pointed at the project's environment so that it finds the dependencies.
func (p Project) pyright(dir string) Checker {
	checker := Checker{Tool: p.anyTool("pyright", dir), Dir: dir}
	if envs := p.virtualEnvs(dir); len(envs) > 0 && envs[0].find("python").Installed() {
		checker.args = []string{"--pythonpath", envs[0].find("python").argv[0]}
	}
	return checker
}

// mypyTargets returns the arguments that tell mypy what to check. They are nil if the configuration says so itself, and
// otherwise end in ".".
func mypyTargets(config gjson.Result) []string {
	switch {
	case firstOf(config.Get("files"), config.Get("packages"), config.Get("modules")).Exists():
		return nil
	case config.Get("exclude").Exists():
		return []string{"."}
	}
	return []string{"--exclude", "^(build|dist|venv|env)/", "."}
}

// Check checks the whole package. The edited files matter only where mypy cannot do that.
func (c Checker) Check(run Runner, edited []string) proc.Result {
	if c.Name == "tsc" || c.Name == "vue-tsc" {
		return c.checkTypeScript(run)
	}

	result := run(c.Command(c.Dir, c.args...))
	if c.Name == "mypy" && c.args != nil && strings.Contains(result.Output, "Duplicate module named") {
		// Mypy rejects a folder with separate scripts of one name, such as a/main.py and b/main.py. The edited files
		// then take the place of the final ".".
		scripts := slices.DeleteFunc(slices.Clone(edited), func(path string) bool { return languageOf(path) != python })
		return run(c.Command(c.Dir, slices.Concat(c.args[:len(c.args)-1], scripts)...))
	}
	return result
}
