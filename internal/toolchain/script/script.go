// Package script prepares the command lines that users give to recipes and rules, such as "npm run lint".
//
// A line runs in a shell at the project's root, with the project's own tools first on PATH, so that "eslint ." finds
// the copy in node_modules. [MissingProgram] looks a program up in the same way without running the line, which lets a
// command that can never work be reported when it is configured.
package script

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
)

// Command prepares a command line, with the project's own tools first on PATH.
func Command(ctx context.Context, line, root string, timeout time.Duration) proc.Command {
	project := toolchain.Open(root)
	return proc.Command{
		Args:    proc.Shell(line),
		Dir:     root,
		Env:     project.Env(project.Root),
		Timeout: timeout,
		Context: ctx,
	}
}

// MissingProgram returns a warning about the first of the command lines whose program, or that program's script, cannot
// be found. It returns "" if all are found. The owner is the name of the recipe or rule.
func MissingProgram(owner string, lines []string, root string) string {
	for _, line := range lines {
		if absent := missingPart(line, root); absent != "" {
			return owner + " cannot find " + text.Plain(absent) +
				", so its command cannot run. Install or restore it, or change the command"
		}
	}
	return ""
}

// missingPart returns the program or script that a command line needs and that cannot be found, or "".
func missingPart(line, root string) string {
	words := getopt.Options{Operands: strings.Fields(line)}
	program, file := words.Operand(0), words.Operand(1)
	// Only a plain word can be looked up, and not an empty line or the start of `$TOOL check` or `CI=1 npm test`.
	if program != shellwords.Quote(program) || strings.Contains(program, "=") {
		return ""
	}

	if result, _ := Command(context.Background(), "command -v "+program, root, 10*time.Second).Run(); result.Failed() {
		return program
	}

	isInterpreter := slices.Contains([]string{"sh", "bash", "python", "python3", "node"}, program)
	namesAFile := file == shellwords.Quote(file) && file[0] != '-' && filepath.Ext(file) != ""
	if isInterpreter && namesAFile && !paths.IsFile(paths.Join(root, file)) {
		return file
	}
	return ""
}
