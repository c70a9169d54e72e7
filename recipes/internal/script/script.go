// Package script runs the command lines that users give to recipes and rules.
package script

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/proc"
	"sentinela/recipes/internal/repo"
	"sentinela/recipes/internal/text"
)

// Command prepares a command line, with the project's own tools first on PATH.
func Command(ctx context.Context, line, root string, timeout time.Duration) proc.Command {
	folders := append(VirtualEnvs(root, root), filepath.Join(root, "node_modules", ".bin"), os.Getenv("PATH"))
	return proc.Command{
		Args:    proc.Shell(line),
		Dir:     root,
		Env:     []string{"PATH=" + strings.Join(folders, string(os.PathListSeparator))},
		Timeout: timeout,
		Context: ctx,
	}
}

// MissingProgram names the first of the command lines whose program, or that program's script, cannot be found.
func MissingProgram(owner string, lines []string, root string) string {
	for _, line := range lines {
		if absent := absentFrom(line, root); absent != "" {
			return owner + " cannot find " + text.Plain(absent) +
				", so its command always fails. Install or restore it, or change the command"
		}
	}
	return ""
}

func absentFrom(line, root string) string {
	words := shell.Options{Operands: strings.Fields(line)}
	program, file := words.Operand(0), words.Operand(1)
	if program != shell.Quote(program) || strings.Contains(program, "=") {
		return ""
	}

	if result, _ := Command(context.Background(), "command -v "+program, root, 10*time.Second).Run(); result.Failed() {
		return program
	}

	isInterpreter := slices.Contains([]string{"sh", "bash", "python", "python3", "node"}, program)
	namesAFile := file == shell.Quote(file) && file[0] != '-' && filepath.Ext(file) != ""
	if isInterpreter && namesAFile && !paths.IsFile(paths.Join(root, file)) {
		return file
	}
	return ""
}

// Upward lists dir and its parents, as far as the top of the repository that holds root.
func Upward(dir, root string) []string {
	root = cmp.Or(repo.Find(root).Top, root)

	dirs := []string{dir}
	for dir != root && paths.Inside(root, dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// VirtualEnvs lists the program folders of the Python environments that may be the project's, best first.
func VirtualEnvs(dir, root string) (bins []string) {
	var envs []string
	for _, dir := range Upward(dir, root) {
		envs = append(envs, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"))
	}

	for _, env := range append(envs, os.Getenv("VIRTUAL_ENV")) {
		for _, bin := range []string{"bin", "Scripts"} {
			if env != "" && paths.Exists(filepath.Join(env, bin)) {
				bins = append(bins, filepath.Join(env, bin))
			}
		}
	}
	return bins
}
