package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/text"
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

// notStarted stands for the exit status of a program that could not be started. No process can end with it.
const notStarted = 256

// NotStarted returns the result of a program that could not be started. [CouldNotStart] recognises it.
func NotStarted(cause error) proc.Result {
	return proc.Result{Code: notStarted, Output: cause.Error()}
}

// AbsentProgram returns the program that a failed command line, or a task that the line runs, names and cannot start.
// It returns "" if a script file got as far as running: whatever goes wrong there is a failure of the code.
func AbsentProgram(result proc.Result) string {
	// A shell ends with 126 or 127. Some task runners end otherwise, and only print that status.
	const printedStatus = `(?m)(Error|exit code:?|exited \() ?12[67]\b|^spawn ENOENT|` +
		`not found\n.*ELIFECYCLE\W+(Command failed\.|Test failed)`
	if result.Code != 126 && result.Code != 127 && !regexp.MustCompile(printedStatus).MatchString(result.Output) {
		return ""
	}

	// The message starts with the name of the shell or launcher. In a script file, it starts with that file's name.
	const launcher = `(?:^|[\s/])(?:(?:ba|da|z)?sh|env|exec|timeout|xargs|pyenv|rbenv|g?make(?:\[\d+\])?): `
	const reason = `: (?:\S+: )?(?:(?:command )?not found|No such file|Permission denied|cannot execute|bad interp)`
	match := regexp.MustCompile(`(?m)` + launcher + `(?:(?:line )?\d+: |failed to run command )?(.+?)` + reason +
		`|^(?:bun: |bundler: )?command not found: (\S+)`).FindStringSubmatch(result.Output)
	if match == nil {
		return ""
	}
	return strings.Trim(match[1]+match[2], "'‘’")
}

// CouldNotStart reports whether a command failed because its program or task is missing, and so says nothing about the
// code.
func CouldNotStart(result proc.Result) bool {
	if !result.Failed() {
		return false
	}
	if result.Code == notStarted || AbsentProgram(result) != "" {
		return true
	}

	// Only the last lines count, since a failing test may print anything.
	const lastLines = 4
	lines := text.Lines(result.Output)
	closing := strings.Join(lines[max(0, len(lines)-lastLines):], "\n")
	if regexp.MustCompile(`^(npm error|npm ERR!|Internal Error)`).MatchString(result.Output) {
		closing = lines[0] // An error on the first line means that npm or yarn started no script.
	}
	// The messages are those of npm, pnpm, yarn, bun, uv, poetry, Python, cargo and rustup, and Go.
	return regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^npm (error|ERR!) (Missing script|could not determine executable|npx canceled)`,
		`ERR_PNPM_NO_SCRIPT`,
		`^(Usage|Internal) Error: .*(Couldn't find|present in your lockfile)`,
		`^error: Script not found `,
		`^error: Failed to spawn: `,
		`^Command not found: `,
		`^\S.*python[\d.]*(\.exe)?: No module named \w+$`,
		`^error: (no such command: |.* is not installed)`,
		`(module lookup disabled by GOPROXY=off|^go: download .*: toolchain not available)`,
	}, "|")).MatchString(closing)
}
