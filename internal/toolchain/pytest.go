package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
)

// Suite is the tests that a plain run of pytest in Dir collects.
type Suite struct {
	Tool
	// Install is the command that installs pytest.
	Install string

	config gjson.Result
}

// pytestConfig returns pytest's settings from the first file in dir that has them.
func pytestConfig(dir string) gjson.Result {
	pyproject := readTOML(dir, "pyproject.toml").Get("tool.pytest")
	return firstOf(readTOML(dir, "pytest.toml").Get("pytest"), readINI(dir, "pytest.ini").Get("pytest"),
		readINI(dir, ".pytest.ini").Get("pytest"), pyproject.Get("ini_options"), pyproject,
		readINI(dir, "tox.ini").Get("pytest"), readINI(dir, "setup.cfg").Get("tool:pytest"))
}

func configuresPytest(dir string) bool {
	return hasFile(dir, "pytest.ini") || pytestConfig(dir).Exists()
}

// usesPytest reports whether the package in dir configures pytest, depends on it, or has tests in its layout.
func usesPytest(dir string) bool {
	hasTests := func(folder string) bool {
		return slices.ContainsFunc(paths.Names(filepath.Join(dir, folder)), func(name string) bool {
			return strings.HasPrefix(name, "test_") && filepath.Ext(name) == ".py"
		})
	}
	hasLayout := hasFile(dir, "conftest.py") || hasTests("tests") || hasTests("test")
	return hasLayout || configuresPytest(dir) || pythonDependsOn(dir, "pytest")
}

// UsesPytest reports whether any package of the project uses pytest.
func (p Project) UsesPytest() bool { return slices.ContainsFunc(p.Packages(), usesPytest) }

// SuiteDir returns the folder whose tests cover a file. That is the folder of the file's package or, for a member of a
// workspace that has no tests of its own, the nearest folder above it that uses pytest.
func (p Project) SuiteDir(path string) string {
	own := p.pythonPackage(filepath.Dir(path))
	if own == p.Root || configuresPytest(own) || len(Suite{Tool: Tool{Dir: own}}.testFiles()) > 0 {
		return own
	}
	return cmp.Or(p.nearestWhere(filepath.Dir(own), usesPytest), own)
}

// Suite finds pytest and its configuration for a folder.
func (p Project) Suite(dir string) Suite {
	pytest := p.pythonTool("pytest", dir).in(dir, "--verbosity=-1", "--tb=short", "--color=no")
	// Python would trust bytecode from an edit of the same size in the same second.
	pytest.env = append(pytest.env, "PYTHONDONTWRITEBYTECODE=1")
	return Suite{Tool: pytest, Install: p.pythonInstall("pytest", dir), config: pytestConfig(dir)}
}

// SuiteFor returns the suite whose tests cover a file.
func (p Project) SuiteFor(path string) Suite { return p.Suite(p.SuiteDir(path)) }

// Test runs some of the test files or, given none, the whole suite.
func (s Suite) Test(run Runner, args, files []string) proc.Result {
	if files != nil {
		args = s.withoutCoverage(args)
	}
	return s.run(run, slices.Concat(args, files))
}

// withoutCoverage adds --no-cov to args if coverage is on. A part of the suite cannot reach a threshold that was set
// for the whole.
func (s Suite) withoutCoverage(args []string) []string {
	isCoverage := func(option string) bool { return strings.HasPrefix(option+"=", "--cov=") }
	if slices.ContainsFunc(s.options(args), isCoverage) {
		return append(slices.Clone(args), "--no-cov")
	}
	return args
}

// options returns all the options that pytest would see: those of its configuration, of the environment, and args.
func (s Suite) options(args []string) []string {
	return slices.Concat(words(s.config.Get("addopts")), strings.Fields(os.Getenv("PYTEST_ADDOPTS")), args)
}

func (s Suite) run(run Runner, args []string) proc.Result {
	// Some projects are only ever tested with `python -m pytest`, which imports from the suite's folder.
	if !s.shadowsModule(run) {
		s.imports = append(slices.Clone(s.imports), s.Dir)
	}
	return run(s.command(args...))
}

// shadowsModule reports whether the suite's folder has a module, such as a random.py, with the name of one that Python
// can already find. None of them is imported.
func (s Suite) shadowsModule(run Runner) bool {
	const findAny = withoutCwd + "import importlib.util as u; sys.exit(not any(map(u.find_spec, sys.argv[1:])))"

	var modules []string
	for _, entry := range paths.Names(s.Dir) {
		name, isFile := strings.CutSuffix(entry, ".py")
		if !strings.Contains(name, ".") && (isFile || hasFile(filepath.Join(s.Dir, entry), "__init__.py")) {
			modules = append(modules, name)
		}
	}

	python := findProgram(filepath.Join(filepath.Dir(s.argv[0]), "python"))
	if !python.Installed() {
		python = findProgram("python3")
	}
	return modules != nil && python.Installed() && run(python.in("", "-c", findAny).command(modules...)).Code == 0
}
