package toolchain

import (
	"strings"

	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/text"
)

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
	if result.Code != 126 && result.Code != 127 && !regex.Get(printedStatus).MatchString(result.Output) {
		return ""
	}

	// The message starts with the name of the shell or launcher. In a script file, it starts with that file's name.
	const launcher = `(?:^|[\s/])(?:(?:ba|da|z)?sh|env|exec|timeout|xargs|pyenv|rbenv|g?make(?:\[\d+\])?): `
	const reason = `: (?:\S+: )?(?:(?:command )?not found|No such file|Permission denied|cannot execute|bad interp)`
	match := regex.Get(`(?m)` + launcher + `(?:(?:line )?\d+: |failed to run command )?(.+?)` + reason +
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
	if regex.Get(`^(npm error|npm ERR!|Internal Error)`).MatchString(result.Output) {
		closing = lines[0] // An error on the first line means that npm or yarn started no script.
	}
	// The messages are those of npm, pnpm, yarn, bun, uv, poetry, Python, cargo and rustup, and Go.
	return regex.Get(`(?m)` + strings.Join([]string{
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
