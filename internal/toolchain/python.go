package toolchain

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

const questionTimeout = 10 * time.Second

// A file of the project named like a standard module, such as random.py, must not be imported in its place.
const withoutCwd = "import sys; sys.path[:] = filter(None, sys.path); "

// virtualEnv is a Python environment. The zero value has no programs.
type virtualEnv struct{ dir, bin string }

func openEnv(dir string) virtualEnv {
	for _, name := range []string{"bin", "Scripts"} {
		if bin := filepath.Join(dir, name); dir != "" && paths.IsDir(bin) {
			return virtualEnv{dir: dir, bin: bin}
		}
	}
	return virtualEnv{}
}

func (env virtualEnv) find(name string) Tool {
	if env.bin == "" {
		return Tool{Name: name}
	}
	return program(filepath.Join(env.bin, name))
}

// pythonPackage returns the folder of the package that holds dir.
func (p Project) pythonPackage(dir string) string {
	return cmp.Or(p.nearest(dir, "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "setup.py"), p.Root)
}

// PythonPackages lists the root, and the other packages that are Python's.
func (p Project) PythonPackages() []string {
	return slices.DeleteFunc(p.Packages(), func(dir string) bool {
		return dir != p.Root && p.pythonPackage(dir) != dir
	})
}

// virtualEnvs lists the environments that may serve dir, best first.
func (p Project) virtualEnvs(dir string) (envs []virtualEnv) {
	var places []string
	for _, dir := range p.installDirs(dir) {
		if custom := os.Getenv("UV_PROJECT_ENVIRONMENT"); custom != "" && holds(dir, "uv.lock") {
			places = append(places, paths.Join(dir, custom))
		}
		places = append(places, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"))
	}

	for _, place := range append(places, os.Getenv("VIRTUAL_ENV")) {
		if env := openEnv(place); env.bin != "" {
			envs = append(envs, env)
		}
	}
	return envs
}

// poetryEnv asks poetry, which keeps its environments outside the project. `poetry run` would create one.
func (p Project) poetryEnv(dir string) virtualEnv {
	poetry := program("poetry")
	for _, dir := range p.installDirs(dir) {
		if !poetry.Installed() || !holds(dir, "poetry.lock") {
			continue
		}

		question := poetry.Command(dir, "env", "info", "--path")
		question.Timeout = questionTimeout
		if answer, err := question.Output(); err == nil {
			return openEnv(strings.TrimSpace(answer))
		}
	}
	return virtualEnv{}
}

// pythonTool finds a program that imports the project's dependencies, and so must come from its environment.
func (p Project) pythonTool(name, dir string) Tool {
	for _, env := range p.virtualEnvs(dir) {
		if tool := p.toolIn(env, name); tool.Installed() {
			return tool
		}
	}
	if tool := p.toolIn(p.poetryEnv(dir), name); tool.Installed() {
		return tool
	}

	for _, manager := range []string{"uv", "poetry"} {
		if p.nearest(dir, manager+".lock") != "" && program(manager).Installed() {
			return Tool{Name: name} // the system's copy would miss the dependencies, and blame the code
		}
	}
	if tool := program(name); tool.Installed() {
		return tool
	}
	return module(program("python3"), name)
}

func (p Project) toolIn(env virtualEnv, name string) Tool {
	tool := env.find(name)
	if !tool.Installed() {
		tool = module(env.find("python"), name)
	}
	tool.env = p.importsFromHere(env)
	return tool
}

// module returns a tool that has no script of its own.
func module(python Tool, name string) Tool {
	const run = withoutCwd + "import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
	if !knowsAny(python, name) {
		return Tool{Name: name}
	}
	return Tool{Name: name, start: slices.Concat(python.start, []string{"-c", run, name})}
}

// knowsAny reports whether Python can find one of the modules. It imports none.
func knowsAny(python Tool, modules ...string) bool {
	const find = withoutCwd + "import importlib.util as u; sys.exit(not any(map(u.find_spec, sys.argv[1:])))"
	if !python.Installed() {
		return false
	}

	question := python.Command("", append([]string{"-c", find}, modules...)...)
	question.Timeout = questionTimeout
	_, err := question.Output()
	return err == nil
}

// importsFromHere makes an environment borrowed from the main checkout import this worktree's code.
// Its editable installs point at the main checkout, which would be tested instead.
func (p Project) importsFromHere(env virtualEnv) []string {
	if p.main == "" || env.dir == "" || paths.Inside(p.top, env.dir) {
		return nil
	}

	var dirs []string
	for _, source := range env.editableSources() {
		relative, err := filepath.Rel(p.main, paths.Physical(source))
		if here := filepath.Join(p.top, relative); err == nil && filepath.IsLocal(relative) && paths.IsDir(here) {
			dirs = append(dirs, here)
		}
	}
	if dirs == nil {
		return nil
	}
	return []string{prepend("PYTHONPATH", dirs...)}
}

func (env virtualEnv) editableSources() (sources []string) {
	const site = "{lib/*,Lib}/site-packages/"
	files := os.DirFS(env.dir)

	pathFiles, _ := doublestar.Glob(files, site+"*.pth")
	for _, name := range pathFiles {
		for _, line := range text.Lines(textfile.Read(env.dir, name)) {
			if filepath.IsAbs(line) {
				sources = append(sources, line)
			}
		}
	}

	// For a package at the root of its project, setuptools installs an import hook in place of a path.
	origins, _ := doublestar.Glob(files, site+"*.dist-info/direct_url.json")
	for _, name := range origins {
		origin := readJSON(env.dir, name)
		address, err := url.Parse(origin.Get("url").Str)
		if err != nil || !origin.Get("dir_info.editable").Bool() {
			continue
		}
		if !slices.ContainsFunc(sources, func(source string) bool { return paths.Inside(address.Path, source) }) {
			sources = append(sources, address.Path)
		}
	}
	return sources
}
