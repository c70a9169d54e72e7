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

// Tool is a program that a project uses, which may or may not be installed.
type Tool struct {
	Name string

	argv []string // These words start the tool. They are nil if it is not installed.
	env  []string
}

// Installed reports whether the tool was found.
func (t Tool) Installed() bool { return t.argv != nil }

// Command prepares a run of an installed tool. The caller sets its timeout.
func (t Tool) Command(dir string, args ...string) proc.Command {
	offline := []string{"GOPROXY=off", "RUSTUP_AUTO_INSTALL=0", "COREPACK_ENABLE_NETWORK=0"}
	return proc.Command{Args: slices.Concat(t.argv, args), Dir: dir, Env: slices.Concat(offline, t.env)}
}

// findProgram looks for a program at a path or, given a bare name, on PATH.
func findProgram(path string) Tool {
	tool := Tool{Name: filepath.Base(path)}
	if found, err := exec.LookPath(path); err == nil {
		tool.argv = []string{found}
	}
	return tool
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
	for _, env := range p.virtualEnvs(dir) {
		if tool := findProgram(filepath.Join(env.bin, name)); tool.Installed() {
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
	var path, variables []string
	for i, env := range p.virtualEnvs(dir) {
		path = append(path, env.bin)
		if i == 0 {
			variables = p.worktreeImports(env)
		}
	}
	for _, dir := range p.installDirs(dir) {
		if bin := filepath.Join(dir, "node_modules", ".bin"); paths.IsDir(bin) {
			path = append(path, bin)
		}
	}
	// Before it runs a script, pnpm would install whatever package.json has gained, and corepack would edit that file.
	return append(variables, prependPath("PATH", path...),
		"pnpm_config_verify_deps_before_run=false", "COREPACK_ENABLE_AUTO_PIN=0")
}

// prependPath returns NAME=VALUE for a variable such as PATH, with dirs before the variable's present folders.
func prependPath(variable string, dirs ...string) string {
	dirs = slices.Concat(dirs, filepath.SplitList(os.Getenv(variable)))
	return variable + "=" + strings.Join(dirs, string(os.PathListSeparator))
}
