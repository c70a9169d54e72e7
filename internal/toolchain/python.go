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

	"github.com/bmatcuk/doublestar/v4"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// withoutCwd is Python code that takes the working directory off the import path. Otherwise a project's file that is
// named like a standard module, such as random.py, would be imported in that module's place.
const withoutCwd = "import sys; sys.path[:] = filter(None, sys.path); "

// pythonPackage returns the folder of the package that holds dir.
func (p Project) pythonPackage(dir string) string {
	return cmp.Or(p.nearest(dir, "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "setup.py"), p.Root)
}

// virtualEnvs lists the environments that may serve dir, best first. Each is given by the folder of its programs.
func (p Project) virtualEnvs(dir string) (bins []string) {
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
		for _, name := range []string{"bin", "Scripts"} { // The second name is that of Windows.
			if bin := filepath.Join(place, name); place != "" && paths.IsDir(bin) {
				bins = append(bins, bin)
			}
		}
	}
	return bins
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
	hasLock := func(manager string) bool { return p.nearest(dir, manager+".lock") != "" }
	return lists.First([]string{"uv", "poetry"}, hasLock)
}

// pythonTool finds a program that imports the project's dependencies, and so must come from its environment.
func (p Project) pythonTool(name, dir string) Tool {
	for _, bin := range p.virtualEnvs(dir) {
		if tool := scriptOrModule(filepath.Join(bin, name), filepath.Join(bin, "python")); tool.Installed() {
			tool.imports = p.worktreeImports(bin)
			return tool
		}
	}

	if manager := p.pythonManager(dir); manager != "" && findProgram(manager).Installed() {
		// The system's copy would not find the project's dependencies, and would blame the code.
		return Tool{Name: name}
	}
	return scriptOrModule(name, "python3")
}

// scriptOrModule finds a tool's script. Without one, the interpreter runs the module of that name as `python -m` does.
func scriptOrModule(script, interpreter string) Tool {
	const run = withoutCwd + "import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"

	tool := findProgram(script)
	python := findProgram(interpreter)
	if !tool.Installed() && python.Installed() && hasPackage(python.argv[0], tool.Name) {
		tool.argv = []string{python.argv[0], "-c", run, tool.Name}
	}
	return tool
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

// worktreeImports returns the folders that make an environment borrowed from the main checkout import this worktree's
// code. The environment's editable installs point at the main checkout, whose code would be tested instead. The result
// is nil for an environment that is not borrowed.
func (p Project) worktreeImports(bin string) (dirs []string) {
	if p.mainCheckout == "" || paths.Inside(p.top, bin) {
		return nil
	}

	for _, source := range editableSources(filepath.Dir(bin)) {
		relative, err := filepath.Rel(p.mainCheckout, paths.Physical(source))
		if here := filepath.Join(p.top, relative); err == nil && filepath.IsLocal(relative) && paths.IsDir(here) {
			dirs = append(dirs, here)
		}
	}
	return dirs
}

// editableSources lists the source folders of the packages that `pip install -e` has put in an environment.
func editableSources(env string) (sources []string) {
	const site = "{lib/*,Lib}/site-packages/"
	files := os.DirFS(env)

	pathFiles, _ := doublestar.Glob(files, site+"*.pth")
	for _, name := range pathFiles {
		sources = append(sources, lists.Filter(text.Lines(textfile.Read(env, name)), filepath.IsAbs)...)
	}

	// For a package at the root of its project, setuptools installs an import hook in place of a path.
	origins, _ := doublestar.Glob(files, site+"*.dist-info/direct_url.json")
	for _, name := range origins {
		origin := readJSON(env, name)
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
