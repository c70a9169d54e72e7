package toolchain

import (
	"context"
	"strings"
	"time"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
)

// This file prepares the command lines that users give to recipes and rules, such as "npm run lint".

// FilesPlaceholder stands, in a command line, for the files that the command is to work on.
const FilesPlaceholder = "{files}"

// TakesFiles reports whether a line has [FilesPlaceholder]. The shell's own ${files} is not one.
func TakesFiles(line string) bool {
	return strings.Count(line, "{files}") > strings.Count(line, "${files}")
}

// Script prepares a command line to run in a shell at root, with any files in place of [FilesPlaceholder]. The
// project's own tools come first on PATH, so that "eslint ." finds the copy in node_modules.
func Script(ctx context.Context, line, root string, timeout time.Duration, files ...string) proc.Command {
	project := Open(root)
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
	line = strings.NewReplacer("${files}", "${files}", `"{files}"`, all, `'{files}'`, all, "{files}", all).Replace(line)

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
