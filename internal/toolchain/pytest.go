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
	Dir string

	config gjson.Result
}

func pytestConfig(dir string) gjson.Result {
	pyproject := readTOML(dir, "pyproject.toml").Get("tool.pytest")
	return firstOf(readTOML(dir, "pytest.toml").Get("pytest"), readINI(dir, "pytest.ini").Get("pytest"),
		readINI(dir, ".pytest.ini").Get("pytest"), pyproject.Get("ini_options"), pyproject,
		readINI(dir, "tox.ini").Get("pytest"), readINI(dir, "setup.cfg").Get("tool:pytest"))
}

func configuresPytest(dir string) bool { return holds(dir, "pytest.ini") || pytestConfig(dir).Exists() }

func usesPytest(dir string) bool {
	hasTests := func(folder string) bool {
		return slices.ContainsFunc(paths.Names(filepath.Join(dir, folder)), func(name string) bool {
			return strings.HasPrefix(name, "test_") && filepath.Ext(name) == ".py"
		})
	}
	return configuresPytest(dir) || holds(dir, "conftest.py") || hasTests("tests") || hasTests("test") ||
		pythonDependsOn(dir, "pytest")
}

// UsesPytest reports whether any package of the project does.
func (p Project) UsesPytest() bool { return slices.ContainsFunc(p.Packages(), usesPytest) }

// SuiteDir returns the folder whose tests cover a file: that of its package or, for a member of a workspace that has
// no tests of its own, the one above that has.
func (p Project) SuiteDir(path string) string {
	own := p.pythonPackage(filepath.Dir(path))
	if own == p.Root || configuresPytest(own) || (Suite{Dir: own}).testFiles() != nil {
		return own
	}
	return cmp.Or(p.nearestWhere(filepath.Dir(own), usesPytest), own)
}

// Suite finds pytest and its configuration for a folder.
func (p Project) Suite(dir string) Suite {
	return Suite{Tool: p.pythonTool("pytest", dir), Dir: dir, config: pytestConfig(dir)}
}

// Test runs some of the test files or, given none, the whole suite.
func (s Suite) Test(run Runner, args, files []string) proc.Result {
	if files != nil {
		args = s.withoutCoverage(args)
	}
	return s.run(run, slices.Concat(args, files))
}

// withoutCoverage is for a part of the suite, which cannot reach a threshold that was set for all of it.
func (s Suite) withoutCoverage(args []string) []string {
	for _, option := range s.options(args) {
		if name, _, _ := strings.Cut(option, "="); name == "--cov" {
			return append(slices.Clone(args), "--no-cov")
		}
	}
	return args
}

func (s Suite) options(args []string) []string {
	return slices.Concat(words(s.config.Get("addopts")), strings.Fields(os.Getenv("PYTEST_ADDOPTS")), args)
}

func (s Suite) run(run Runner, args []string) proc.Result {
	command := s.Command(s.Dir, append([]string{"--verbosity=-1", "--tb=short", "--color=no"}, args...)...)
	// Python would trust bytecode from an edit of the same size in the same second.
	command.Env = append(command.Env, "PYTHONDONTWRITEBYTECODE=1")
	if !s.hidesAModule() {
		command.Env = append(command.Env, s.withImportsFromDir())
	}
	return run(command)
}

// withImportsFromDir serves the projects that are only ever tested with `python -m pytest`, which imports from there.
func (s Suite) withImportsFromDir() string {
	for _, variable := range s.env {
		if strings.HasPrefix(variable, "PYTHONPATH=") {
			return variable + string(os.PathListSeparator) + s.Dir
		}
	}
	return prepend("PYTHONPATH", s.Dir)
}

// hidesAModule reports whether the folder has a module, such as a random.py, whose name Python already knows.
func (s Suite) hidesAModule() bool {
	var modules []string
	for _, entry := range paths.Names(s.Dir) {
		name, isFile := strings.CutSuffix(entry, ".py")
		if !strings.Contains(name, ".") && (isFile || holds(filepath.Join(s.Dir, entry), "__init__.py")) {
			modules = append(modules, name)
		}
	}

	python := program(filepath.Join(filepath.Dir(s.start[0]), "python"))
	if !python.Installed() {
		python = program("python3")
	}
	return modules != nil && knowsAny(python, modules...)
}
