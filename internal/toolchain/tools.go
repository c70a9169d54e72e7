package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
)

// offline holds the variables that keep a tool from downloading anything.
const offline = "GOPROXY=off RUSTUP_AUTO_INSTALL=0 COREPACK_ENABLE_NETWORK=0"

// Tool is a program that a project uses, which may or may not be installed.
type Tool struct {
	Name string
	// Dir is the folder in which the tool runs. The paths in its output are relative to Dir.
	Dir string

	argv    []string // These words start the tool. They are nil if it is not installed.
	args    []string // These are the arguments of every run.
	env     []string
	imports []string // These folders come first on Python's import path.
}

// Installed reports whether the tool was found.
func (t Tool) Installed() bool { return t.argv != nil }

// Key returns a string that is equal for the tools whose files can share one run.
func (t Tool) Key() string {
	return strings.Join(slices.Concat([]string{t.Name, t.Dir}, t.argv, t.args), "\x00")
}

// in returns the tool as it runs in a folder, with these arguments.
func (t Tool) in(dir string, args ...string) Tool {
	t.Dir = dir
	t.args = args
	return t
}

// command prepares a run of an installed tool, with more arguments. The caller sets its timeout.
func (t Tool) command(more ...string) proc.Command {
	env := slices.Concat(t.env, prependPath("PYTHONPATH", t.imports))
	return proc.Command{Args: slices.Concat(t.argv, t.args, more), Dir: t.Dir, Env: env}
}

// findProgram looks for a program at a path or, given a bare name, on PATH.
func findProgram(path string) Tool {
	tool := Tool{Name: filepath.Base(path), env: strings.Fields(offline)}
	if found, err := exec.LookPath(path); err == nil {
		tool.argv = []string{found}
	}
	return tool
}

// shellTool returns a command line as a tool, which runs in dir with the tools installed there first on PATH.
func (p Project) shellTool(name, line, dir string) Tool {
	return Tool{Name: name, Dir: dir, argv: proc.Shell(line), env: p.Env(dir)}
}

// nodeTool finds a program in the nearest node_modules, else on PATH.
func (p Project) nodeTool(name, dir string) Tool {
	tool := findProgram(name)
	for _, dir := range p.installDirs(dir) {
		if path := filepath.Join(dir, "node_modules", ".bin", name); paths.IsFile(path) {
			tool.argv = []string{path}
			break
		}
	}

	if runtime.GOOS == "windows" && tool.Installed() && filepath.Ext(tool.argv[0]) != ".exe" {
		// The .cmd wrapper would let cmd.exe interpret file names, so npm's sh wrapper is run instead.
		tool.argv = []string{"sh", strings.TrimSuffix(tool.argv[0], ".cmd")}
	}
	return tool
}

// anyTool finds a program that may have been installed with pip, with npm or by itself, such as ruff.
func (p Project) anyTool(name, dir string) Tool {
	for _, bin := range p.virtualEnvs(dir) {
		if tool := findProgram(filepath.Join(bin, name)); tool.Installed() {
			return tool
		}
	}
	return p.nodeTool(name, dir)
}

// nodeInstall returns the command that installs one of npm's packages for the package in dir.
func (p Project) nodeInstall(name, dir string) string {
	switch manager := p.packageManager(dir); {
	case p.nearestWhere(dir, func(dir string) bool { return nodeDependsOn(dir, name) }) != "":
		return manager + " install"
	case manager != "npm":
		return manager + " add -D " + name
	}
	return "npm install --save-dev " + name
}

// Env returns the environment variables that put the tools installed for dir first on PATH. It is for running a user's
// command line.
func (p Project) Env(dir string) []string {
	// Before it runs a script, pnpm would install whatever package.json has gained, and corepack would edit that file.
	variables := []string{"pnpm_config_verify_deps_before_run=false", "COREPACK_ENABLE_AUTO_PIN=0"}

	bins := p.virtualEnvs(dir)
	if len(bins) > 0 {
		variables = append(variables, prependPath("PYTHONPATH", p.worktreeImports(bins[0]))...)
	}
	for _, dir := range p.installDirs(dir) {
		if bin := filepath.Join(dir, "node_modules", ".bin"); paths.IsDir(bin) {
			bins = append(bins, bin)
		}
	}
	return append(variables, prependPath("PATH", bins)...)
}

// prependPath returns NAME=VALUE for a variable such as PATH, with dirs before the variable's present folders. Without
// dirs, it returns nothing.
func prependPath(variable string, dirs []string) []string {
	if len(dirs) == 0 {
		return nil
	}
	dirs = slices.Concat(dirs, filepath.SplitList(os.Getenv(variable)))
	return []string{variable + "=" + strings.Join(dirs, string(os.PathListSeparator))}
}
