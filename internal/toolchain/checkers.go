package toolchain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/wordlist"
)

// Checker is the type checker of one package. The zero Checker stands for a file that has none.
type Checker struct {
	Tool
	isTSC bool // The tool takes the options of tsc.
}

// Runner runs a command within its caller's limits.
type Runner func(proc.Command) proc.Result

// These are the extensions of the languages whose checkers are known.
const (
	typeScriptFiles = ".ts .tsx .mts .cts .vue .svelte .astro"
	pythonFiles     = ".py .pyi"
	goFiles         = ".go"
)

// IsTyped reports whether a file is in a language whose checker is known: TypeScript, Python or Go.
func IsTyped(path string) bool {
	return wordlist.Has(typeScriptFiles+" "+pythonFiles+" "+goFiles, filepath.Ext(path))
}

// OwnChecker returns a user's command line as the checker of the whole project.
func (p Project) OwnChecker(line string) Checker {
	return Checker{Tool: p.shellTool(line, line, p.Root)}
}

// CheckerFor picks the checker of a file's language or, for another file such as a schema, that of its package.
func (p Project) CheckerFor(path string) Checker {
	dir := filepath.Dir(path)
	mayBe := func(extensions string) bool { return !IsTyped(path) || wordlist.Has(extensions, filepath.Ext(path)) }

	if holder := p.nearest(dir, "tsconfig.json"); holder != "" && mayBe(typeScriptFiles) {
		return p.typeScriptChecker(holder)
	}
	if module := p.nearest(dir, "go.mod"); module != "" && mayBe(goFiles) {
		return Checker{Tool: findProgram("go").in(module, "vet", "./...")}
	}
	if mayBe(pythonFiles) {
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

// pythonChecker returns the checker that the nearest configuration names. Without one it returns mypy if that is
// installed, and otherwise pyright.
func (p Project) pythonChecker(dir string) Checker {
	configured := p.nearestWhere(dir, func(dir string) bool { return usesPyright(dir) || mypyConfig(dir).Exists() })
	dir = cmp.Or(configured, p.pythonPackage(dir))
	mypy := p.pythonTool("mypy", dir).in(dir, mypyTargets(mypyConfig(dir))...)
	if !usesPyright(dir) && (mypy.Installed() || configured != "") {
		return Checker{Tool: mypy}
	}

	// Pyright is pointed at the project's environment, so that it finds the dependencies.
	pyright := p.anyTool("pyright", dir).in(dir)
	if bins := p.virtualEnvs(dir); len(bins) > 0 {
		if python := findProgram(filepath.Join(bins[0], "python")); python.Installed() {
			pyright.args = []string{"--pythonpath", python.argv[0]}
		}
	}
	return Checker{Tool: pyright}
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
	if c.isTSC {
		return c.checkTypeScript(run)
	}

	result := run(c.command())
	if c.Name == "mypy" && c.args != nil && strings.Contains(result.Output, "Duplicate module named") {
		// Mypy rejects a folder with separate scripts of one name, such as a/main.py and b/main.py. The edited files
		// then take the place of the final ".".
		c.args = c.args[:len(c.args)-1]
		isOther := func(path string) bool { return !wordlist.Has(pythonFiles, filepath.Ext(path)) }
		return run(c.command(slices.DeleteFunc(slices.Clone(edited), isOther)...))
	}
	return result
}
