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

// queryTimeout limits a run of poetry or Python that only looks something up.
const queryTimeout = 10 * time.Second

// withoutCwd is Python code that takes the working directory off the import path. Otherwise a project's file that is
// named like a standard module, such as random.py, would be imported in that module's place.
const withoutCwd = "import sys; sys.path[:] = filter(None, sys.path); "

// virtualEnv is a Python environment. The zero value has no programs.
type virtualEnv struct{ dir, bin string }

// openEnv returns the environment in dir, or the zero value if there is none. Windows names the programs' folder
// Scripts.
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
	return findProgram(filepath.Join(env.bin, name))
}

// pythonPackage returns the folder of the package that holds dir.
func (p Project) pythonPackage(dir string) string {
	return cmp.Or(p.nearest(dir, "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "setup.py"), p.Root)
}

// PythonPackages lists the root, and then the folders of the project's other Python packages.
func (p Project) PythonPackages() []string {
	return slices.DeleteFunc(p.Packages(), func(dir string) bool {
		return dir != p.Root && p.pythonPackage(dir) != dir
	})
}

// virtualEnvs lists the environments that may serve dir, best first.
func (p Project) virtualEnvs(dir string) (envs []virtualEnv) {
	var places []string
	for _, dir := range p.installDirs(dir) {
		if custom := os.Getenv("UV_PROJECT_ENVIRONMENT"); custom != "" && hasFile(dir, "uv.lock") {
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

// poetryEnv asks poetry for the environment of dir, since poetry keeps environments outside the project. It avoids
// `poetry run`, which would create a missing environment.
func (p Project) poetryEnv(dir string) virtualEnv {
	poetry := findProgram("poetry")
	for _, dir := range p.installDirs(dir) {
		if !poetry.Installed() || !hasFile(dir, "poetry.lock") {
			continue
		}

		query := poetry.Command(dir, "env", "info", "--path")
		query.Timeout = queryTimeout
		if answer, err := query.Output(); err == nil {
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
		if p.nearest(dir, manager+".lock") != "" && findProgram(manager).Installed() {
			// The system's copy would not find the project's dependencies, and would blame the code.
			return Tool{Name: name}
		}
	}
	if tool := findProgram(name); tool.Installed() {
		return tool
	}
	return moduleTool(findProgram("python3"), name)
}

// toolIn finds a tool in one environment, as a script or else as a module.
func (p Project) toolIn(env virtualEnv, name string) Tool {
	tool := env.find(name)
	if !tool.Installed() {
		tool = moduleTool(env.find("python"), name)
	}
	tool.env = p.worktreeImports(env)
	return tool
}

// moduleTool returns a tool that runs a module as `python -m` does, for a module that has no script of its own.
func moduleTool(python Tool, name string) Tool {
	const run = withoutCwd + "import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
	if !findsAnyModule(python, name) {
		return Tool{Name: name}
	}
	return Tool{Name: name, argv: slices.Concat(python.argv, []string{"-c", run, name})}
}

// findsAnyModule reports whether Python can find one of the modules. It imports none of them.
func findsAnyModule(python Tool, modules ...string) bool {
	const find = withoutCwd + "import importlib.util as u; sys.exit(not any(map(u.find_spec, sys.argv[1:])))"
	if !python.Installed() {
		return false
	}

	query := python.Command("", append([]string{"-c", find}, modules...)...)
	query.Timeout = queryTimeout
	_, err := query.Output()
	return err == nil
}

// worktreeImports returns the PYTHONPATH that makes an environment borrowed from the main checkout import this
// worktree's code. The environment's editable installs point at the main checkout, whose code would be tested instead.
// The result is nil for an environment that is not borrowed.
func (p Project) worktreeImports(env virtualEnv) []string {
	if p.mainCheckout == "" || env.dir == "" || paths.Inside(p.top, env.dir) {
		return nil
	}

	var dirs []string
	for _, source := range env.editableSources() {
		relative, err := filepath.Rel(p.mainCheckout, paths.Physical(source))
		if here := filepath.Join(p.top, relative); err == nil && filepath.IsLocal(relative) && paths.IsDir(here) {
			dirs = append(dirs, here)
		}
	}
	if dirs == nil {
		return nil
	}
	return []string{prependPath("PYTHONPATH", dirs...)}
}

// editableSources lists the source folders of the packages that were installed with `pip install -e`.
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
