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
	if tool := p.nodeTool(name, dir); tool.Installed() {
		return tool
	}
	return p.poetryEnv(dir).find(name)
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
	return append(variables, prependPath("PATH", path...))
}

// prependPath returns NAME=VALUE for a variable such as PATH, with dirs before the variable's present folders.
func prependPath(variable string, dirs ...string) string {
	dirs = slices.Concat(dirs, filepath.SplitList(os.Getenv(variable)))
	return variable + "=" + strings.Join(dirs, string(os.PathListSeparator))
}

// These are a shell's exit statuses for a program that it could not start.
const (
	notExecutable = 126
	notFound      = 127
)

// NotStarted returns the result of a program that could not be started. [CouldNotStart] recognises it.
func NotStarted(cause error) proc.Result {
	return proc.Result{Code: notExecutable, Output: cause.Error()}
}

// CouldNotStart reports whether a command failed because a program is missing, and so says nothing about the code.
func CouldNotStart(result proc.Result) bool {
	if !result.Failed() {
		return false
	}
	if result.Code == notExecutable || result.Code == notFound {
		return true
	}

	// Task runners such as make and npm hide that status, so their messages are matched. Only the last lines count,
	// since a failing test may print anything.
	const lastLines = 4
	lines := text.Lines(result.Output)
	closing := strings.Join(lines[max(0, len(lines)-lastLines):], "\n")
	if strings.HasPrefix(result.Output, "npm error") || strings.HasPrefix(result.Output, "npm ERR!") {
		closing = lines[0] // An error on the first line means that npm started no script.
	}
	// The messages are those of make, pnpm, yarn, npm, pnpm again, uv, poetry, Python, cargo and rustup, and Go.
	return regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^g?make(\[\d+\])?: \*\*\* .* Error 12[67]$`,
		`^\S*sh: (1: |line 1: )?\S+: (command )?not found\n.*(ELIFECYCLE|ERR_PNPM)`,
		`^error Command failed with exit code 127`,
		`^npm (error|ERR!) (Missing script|could not determine executable|npx canceled)`,
		`ERR_PNPM_NO_SCRIPT`,
		`^error: Failed to spawn: `,
		`^Command not found: `,
		`^\S.*python[\d.]*(\.exe)?: No module named \w+$`,
		`^error: (no such command: |.* is not installed)`,
		`(module lookup disabled by GOPROXY=off|^go: download .*: toolchain not available)`,
	}, "|")).MatchString(closing)
}
