package toolchain

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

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

	places = append(places, os.Getenv("VIRTUAL_ENV"))
	for _, dir := range p.installDirs(dir) {
		if hasFile(dir, "poetry.lock") {
			places = append(places, poetryEnvs(dir)...)
		}
	}

	for _, place := range places {
		if env := openEnv(place); env.bin != "" {
			envs = append(envs, env)
		}
	}
	return envs
}

// poetryEnvs lists the environments that poetry keeps outside the project for the package in dir, the active one first.
// Poetry is not asked, because it runs the plugins in a project's .poetry folder as it starts.
func poetryEnvs(dir string) (envs []string) {
	userCache, _ := os.UserCacheDir()
	userConfig, _ := os.UserConfigDir()
	configDir := cmp.Or(os.Getenv("POETRY_CONFIG_DIR"), filepath.Join(userConfig, "pypoetry"))
	setting := func(variable, key, standard string) string {
		return cmp.Or(os.Getenv(variable), readTOML(dir, "poetry.toml").Get(key).Str,
			readTOML(configDir, "config.toml").Get(key).Str, standard)
	}

	cache := filepath.Join(userCache, "pypoetry")
	if runtime.GOOS == "windows" {
		cache, dir = filepath.Join(cache, "Cache"), strings.ToLower(dir)
	}
	home := setting("POETRY_VIRTUALENVS_PATH", "virtualenvs.path", "{cache-dir}/virtualenvs")
	home = store.Resolve(dir, strings.ReplaceAll(home, "{cache-dir}", setting("POETRY_CACHE_DIR", "cache-dir", cache)))

	// An environment is named NAME-HASH-pyVERSION, after the hash of the package's folder.
	digest := sha256.Sum256([]byte(dir))
	hash := "-" + base64.URLEncoding.EncodeToString(digest[:])[:8]
	active := "-py" + readTOML(home, "envs.toml").Get("*"+hash+".minor").Str
	for _, name := range paths.Names(home) {
		if strings.HasSuffix(name, hash+active) {
			envs = slices.Insert(envs, 0, filepath.Join(home, name))
		} else if strings.Contains(name, hash+"-py") {
			envs = append(envs, filepath.Join(home, name))
		}
	}
	return envs
}

// pythonInstall returns the command that installs a Python tool for the package in dir.
func (p Project) pythonInstall(name, dir string) string {
	declared := p.nearestWhere(dir, func(dir string) bool { return pythonDependsOn(dir, name) }) != ""
	switch manager := p.pythonManager(dir); {
	case manager == "":
		return "pip install " + name
	case !declared:
		return manager + " add --dev " + name
	case manager == "uv":
		return "uv sync"
	}
	return "poetry install"
}

// pythonManager returns uv or poetry if one of them manages the package in dir, and otherwise "".
func (p Project) pythonManager(dir string) string {
	for _, manager := range []string{"uv", "poetry"} {
		if p.nearest(dir, manager+".lock") != "" {
			return manager
		}
	}
	return ""
}

// pythonTool finds a program that imports the project's dependencies, and so must come from its environment.
func (p Project) pythonTool(name, dir string) Tool {
	for _, env := range p.virtualEnvs(dir) {
		if tool := p.toolIn(env, name); tool.Installed() {
			return tool
		}
	}

	if manager := p.pythonManager(dir); manager != "" && findProgram(manager).Installed() {
		// The system's copy would not find the project's dependencies, and would blame the code.
		return Tool{Name: name}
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
	if !python.Installed() || !hasPackage(python.argv[0], name) {
		return Tool{Name: name}
	}
	return Tool{Name: name, argv: slices.Concat(python.argv, []string{"-c", run, name})}
}

// hasPackage reports whether a package is installed for the Python at that path. It only looks at files, because the
// Python of a .venv that came with a clone could be any program.
func hasPackage(python, name string) bool {
	holds := func(prefix, layout string) bool {
		found, _ := doublestar.Glob(os.DirFS(prefix), layout+"/*-packages/"+name)
		return found != nil
	}
	const layout = "{lib/*,local/lib/*,Lib}"

	prefix := filepath.Dir(filepath.Dir(python))
	if strings.Contains(textfile.Read(prefix, "pyvenv.cfg"), "include-system-site-packages = false") {
		return holds(prefix, layout)
	}
	return holds(prefix, layout) || holds(filepath.Dir(filepath.Dir(paths.Physical(python))), layout) ||
		holds(store.Resolve(prefix, "~/"), "{.local,Library/Python/*}/lib/*")
}

// findsAnyModule reports whether Python can find one of the modules. It imports none of them.
func findsAnyModule(python Tool, modules ...string) bool {
	const find = withoutCwd + "import importlib.util as u; sys.exit(not any(map(u.find_spec, sys.argv[1:])))"
	if !python.Installed() {
		return false
	}

	query := python.Command("", append([]string{"-c", find}, modules...)...)
	query.Timeout = 10 * time.Second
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
