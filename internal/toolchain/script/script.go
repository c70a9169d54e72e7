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

// Files stands, in a command line, for the files that the command is to work on.
const Files = "{files}"

// TakesFiles reports whether a line has the placeholder [Files]. The shell's own ${files} is not one.
func TakesFiles(line string) bool { return strings.Count(line, Files) > strings.Count(line, "$"+Files) }

// Command prepares a command line, with the project's own tools first on PATH and any files in place of [Files].
func Command(ctx context.Context, line, root string, timeout time.Duration, files ...string) proc.Command {
	project := toolchain.Open(root)
	return proc.Command{
		Args:    shellArguments(line, project.Root, files),
		Dir:     root,
		Env:     project.Env(project.Root),
		Timeout: timeout,
		Context: ctx,
	}
}

// shellArguments passes the files as arguments, spelled from root, so that the shell never interprets their names.
func shellArguments(line, root string, files []string) []string {
	if len(files) == 0 || !TakesFiles(line) {
		return proc.Shell(line)
	}

	// Quotes around the placeholder are dropped, because "$@" brings its own.
	const all = `"$@"`
	line = strings.NewReplacer("$"+Files, "$"+Files, `"`+Files+`"`, all, `'`+Files+`'`, all, Files, all).Replace(line)

	args := append(proc.Shell(line), "sh") // In `sh -c LINE sh ARGS...`, the word after the line becomes $0.
	for _, path := range files {
		name := paths.Display(root, path)
		if strings.HasPrefix(name, "-") {
			name = "./" + name // The program would take a file named -x for an option.
		}
		args = append(args, name)
	}
	return args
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
