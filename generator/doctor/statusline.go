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
	env := c.environment()
	if c.Scope == settings.User { // The user's settings serve other projects too.
		env.Project = trace.Unknown
	}

	traced, err := trace.Shell(command.Str, env)
	if err != nil {
		return
	}

	for _, ref := range traced.References {
		startedByCommand := ref.File == "" && (ref.Role == trace.Program || ref.Role == trace.Script)
		mayBeAbsent := ref.Optional || slices.Contains(traced.TestedFor, ref.Name)
		if !startedByCommand || mayBeAbsent || strings.ContainsAny(ref.Name, trace.Unknown+`\`) {
			continue
		}

		var problem, fix string
		if ref.Role == trace.Script || strings.Contains(ref.Name, "/") {
			problem, fix = c.statusFileFault(ref.Path(env.Project), ref.Role == trace.Program)
		} else if !traced.ChangesPath && !c.isInstalled(ref.Name) {
			problem = quoted(ref.Name) + " is not on PATH"
			fix = "install it, or give its full path"
		}

		if problem != "" {
			c.report("missing-program", Error, command.Start, problem+", so the status line stays empty", fix)
			return
		}
	}
}

// isInstalled looks for a program on this shell's PATH and on the PATH of the settings. A faulty PATH in the
// settings has a finding of its own.
func (c *fileChecker) isInstalled(program string) bool {
	return isOnPath(program, os.Getenv("PATH")) || isOnPath(program, c.getenv("PATH"))
}

// statusFileFault says what is wrong with a file that the status line needs, and how to fix it. Only a file that is
// executed directly needs the permission for that.
func (c *fileChecker) statusFileFault(name string, executed bool) (problem, fix string) {
	if name == "" || strings.Contains(name, trace.Unknown) {
		return "", ""
	}

	switch info, err := os.Stat(name); {
	case errors.Is(err, os.ErrNotExist):
		return c.Name(name) + " does not exist", "restore it, or delete statusLine"
	case err == nil && executed && lacksExecutePermission(info):
		return c.Name(name) + " is not executable", "run: chmod +x " + c.Name(name)
	}
	return "", ""
}
