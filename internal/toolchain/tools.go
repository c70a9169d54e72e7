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

// Tool is one of the project's programs.
type Tool struct {
	Name string

	start []string // nil if it is not installed
	env   []string
}

// Installed reports whether the tool was found.
func (t Tool) Installed() bool { return t.start != nil }

// Command prepares a run of an installed tool. The caller sets its timeout.
func (t Tool) Command(dir string, args ...string) proc.Command {
	offline := []string{"GOPROXY=off", "RUSTUP_AUTO_INSTALL=0", "COREPACK_ENABLE_NETWORK=0"}
	return proc.Command{Args: slices.Concat(t.start, args), Dir: dir, Env: slices.Concat(offline, t.env)}
}

// program looks in one folder or, given a bare name, on PATH.
func program(path string) Tool {
	tool := Tool{Name: filepath.Base(path)}
	if found, err := exec.LookPath(path); err == nil {
		tool.start = []string{found}
	}
	return tool
}

// nodeTool finds a program in the nearest node_modules, else on PATH.
func (p Project) nodeTool(name, dir string) Tool {
	tool := program(name)
	for _, dir := range p.installDirs(dir) {
		if path := filepath.Join(dir, "node_modules", ".bin", name); paths.IsFile(path) {
			tool.start = []string{path}
			break
		}
	}

	if runtime.GOOS == "windows" && tool.Installed() && filepath.Ext(tool.start[0]) != ".exe" {
		tool.start = []string{"sh", strings.TrimSuffix(tool.start[0], ".cmd")} // cmd.exe would interpret a file name
	}
	return tool
}

// anyTool finds a program that is published for Python, for Node and by itself.
func (p Project) anyTool(name, dir string) Tool {
	for _, env := range p.virtualEnvs(dir) {
		if tool := program(filepath.Join(env.bin, name)); tool.Installed() {
			return tool
		}
	}
	if tool := p.nodeTool(name, dir); tool.Installed() {
		return tool
	}
	return p.poetryEnv(dir).find(name)
}

// Env returns the variables that put the tools installed for dir first on PATH, for a command line of the user's.
func (p Project) Env(dir string) []string {
	var path, variables []string
	for i, env := range p.virtualEnvs(dir) {
		path = append(path, env.bin)
		if i == 0 {
			variables = p.importsFromHere(env)
		}
	}
	for _, dir := range p.installDirs(dir) {
		if bin := filepath.Join(dir, "node_modules", ".bin"); paths.IsDir(bin) {
			path = append(path, bin)
		}
	}
	return append(variables, prepend("PATH", path...))
}

// prepend returns a list variable with more folders at its start.
func prepend(variable string, dirs ...string) string {
	dirs = slices.Concat(dirs, filepath.SplitList(os.Getenv(variable)))
	return variable + "=" + strings.Join(dirs, string(os.PathListSeparator))
}

// A shell's statuses for a program that it could not start.
const (
	notExecutable = 126
	notFound      = 127
)

// NotStarted is the result of a program that could not be started.
func NotStarted(cause error) proc.Result {
	return proc.Result{Code: notExecutable, Output: cause.Error()}
}

// CouldNotStart reports whether a command failed for want of a program, and so says nothing about the code.
func CouldNotStart(result proc.Result) bool {
	if !result.Failed() {
		return false
	}
	if result.Code == notExecutable || result.Code == notFound {
		return true
	}

	// Task runners hide that status. Only their last words count, since a failing test may print anything.
	const lastLines = 4
	lines := text.Lines(result.Output)
	closing := strings.Join(lines[max(0, len(lines)-lastLines):], "\n")
	if strings.HasPrefix(result.Output, "npm error") || strings.HasPrefix(result.Output, "npm ERR!") {
		closing = lines[0] // no script has started
	}
	return regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^g?make(\[\d+\])?: \*\*\* .* Error 12[67]$`,
		`^\S*sh: (1: |line 1: )?\S+: (command )?not found\n.*(ELIFECYCLE|ERR_PNPM)`,
		`^error Command failed with exit code 127`, // yarn
		`^npm (error|ERR!) (Missing script|could not determine executable|npx canceled)`,
		`ERR_PNPM_NO_SCRIPT`,
		`^error: Failed to spawn: `, // uv
		`^Command not found: `,      // poetry
		`^\S.*python[\d.]*(\.exe)?: No module named \w+$`,
		`^error: (no such command: |.* is not installed)`, // cargo, rustup
		`(module lookup disabled by GOPROXY=off|^go: download .*: toolchain not available)`,
	}, "|")).MatchString(closing)
}
