package doctor

import (
	"errors"
	"os"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/settings"
)

// checkStatusLine reports the first program or script of the status line's command that is missing.
func (c *fileChecker) checkStatusLine() {
	command := c.root.Member("statusLine").Member("command")
	if problem, fix := c.firstMissing(command.Str, true); problem != "" {
		c.report("missing-program", Error, command.Start, problem+", so the status line stays empty", fix)
	}
}

// firstMissing returns the problem and the fix for the first file that a command cannot start from the project's root,
// or "". Programs that are named without a folder are looked for only if onPath is set.
func (c *fileChecker) firstMissing(command string, onPath bool) (problem, fix string) {
	env := c.environment()
	if c.Scope == settings.User { // The user's settings serve other projects too.
		env.Project = trace.Unknown
	}

	traced, err := trace.Shell(command, env)
	if err != nil {
		return "", ""
	}

	for i, ref := range traced.References {
		startedByCommand := ref.File == "" && (ref.Role == trace.Program || ref.Role == trace.Script)
		mayBeBuilt := i > 0 && !onPath && !trace.IsScript(ref.Name) // As in `make && ./out/check`.
		mayBeAbsent := mayBeBuilt || ref.Optional || slices.Contains(traced.TestedFor, ref.Name)
		if !startedByCommand || mayBeAbsent || strings.ContainsAny(ref.Name, trace.Unknown+`\`) {
			continue
		}

		// A faulty PATH in the settings has a finding of its own, so this shell's PATH counts too.
		searchPath := os.Getenv("PATH") + string(os.PathListSeparator) + c.getenv("PATH")
		if ref.Role == trace.Script || strings.Contains(ref.Name, "/") {
			problem, fix = c.fileFault(ref.Path(env.Project), ref.Role == trace.Program)
		} else if onPath && !traced.ChangesPath && !c.isInstalled(ref.Name, searchPath) {
			return quoted(ref.Name) + " is not on PATH", "install it, or give its full path"
		}
		if problem != "" {
			break
		}
	}
	return problem, fix
}

// fileFault says what is wrong with a file that a command needs, and how to fix it. Only a file that is
// executed directly needs the permission for that.
func (c *fileChecker) fileFault(name string, executed bool) (problem, fix string) {
	if name == "" || strings.Contains(name, trace.Unknown) || c.isOutOfSight(name) {
		return "", ""
	}

	switch info, err := os.Stat(name); {
	case errors.Is(err, os.ErrNotExist):
		return c.Name(name) + " does not exist", "restore it, or change the command"
	case err == nil && executed && lacksExecutePermission(info):
		return c.Name(name) + " is not executable", "run: chmod +x " + c.Name(name)
	}
	return "", ""
}
