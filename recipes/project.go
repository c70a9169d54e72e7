package recipes

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"sentinela/recipes/hook/settings"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/proc"
)

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func fileNames(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// shown returns path as a person in dir would write it.
func shown(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// readText returns the text of a project's small file, or "".
func readText(elements ...string) string {
	data, _ := settings.ReadFile(filepath.Join(elements...))
	return strings.TrimPrefix(settings.Decode(data), "\uFEFF")
}

// upward lists dir and its parents, as far as the top of the repository that holds root.
func upward(dir, root string) (dirs []string) {
	if top, _ := locate(root); top != "" {
		root = top
	}
	for dirs = append(dirs, dir); dir != root && paths.Inside(root, dir); dirs = append(dirs, dir) {
		dir = filepath.Dir(dir)
	}
	return dirs
}

// nearest returns the first folder of upward that holds one of the files, or "".
func nearest(dir, root string, names ...string) string {
	for _, dir := range upward(dir, root) {
		if slices.ContainsFunc(names, func(name string) bool { return isFile(filepath.Join(dir, name)) }) {
			return dir
		}
	}
	return ""
}

func onPath(name string) []string {
	if path, err := exec.LookPath(name); err == nil {
		return []string{path}
	}
	return nil
}

// nodeTool finds a program in the nearest node_modules, else on PATH.
func nodeTool(name, dir, root string) []string {
	local := filepath.Join("node_modules", ".bin", name)
	tool := onPath(name)
	if holder := nearest(dir, root, local); holder != "" {
		tool = []string{filepath.Join(holder, local)}
	}
	if runtime.GOOS == "windows" && tool != nil {
		return []string{"sh", strings.TrimSuffix(tool[0], ".cmd")} // cmd.exe would interpret a file name
	}
	return tool
}

// virtualEnvs lists the program folders of the Python environments that may be the project's, best first.
func virtualEnvs(dir, root string) (bins []string) {
	var envs []string
	for _, dir := range upward(dir, root) {
		envs = append(envs, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"))
	}
	for _, env := range append(envs, os.Getenv("VIRTUAL_ENV")) {
		for _, bin := range []string{"bin", "Scripts"} {
			if _, err := os.Stat(filepath.Join(env, bin)); env != "" && err == nil {
				bins = append(bins, filepath.Join(env, bin))
			}
		}
	}
	return bins
}

// pythonTool finds a program in the project's own Python environment, else on PATH.
func pythonTool(name, dir, root string) []string {
	for _, bin := range virtualEnvs(dir, root) {
		if tool := onPath(filepath.Join(bin, name)); tool != nil {
			return tool
		}
		if python := onPath(filepath.Join(bin, "python")); python != nil && hasModule(python[0], name, dir) {
			return append(python, "-m", name)
		}
	}
	for _, manager := range []string{"uv", "poetry"} {
		if tool := onPath(manager); tool != nil && nearest(dir, root, manager+".lock") != "" {
			return append(tool, "run", name)
		}
	}
	if tool := onPath(name); tool != nil {
		return tool
	}
	if python := onPath("python3"); python != nil && hasModule(python[0], name, dir) {
		return append(python, "-m", name)
	}
	return nil
}

func hasModule(python, name, dir string) bool {
	// The module is looked for, not imported, and not in the project: that would run the project's code.
	const script = "import sys; del sys.path[0]; import importlib.util as u; sys.exit(not u.find_spec(sys.argv[1]))"
	result, err := proc.Command{Args: []string{python, "-c", script, name}, Dir: dir, Timeout: 10 * time.Second}.Run()
	return err == nil && result.Code == 0
}

// userCommand prepares one of the user's own command lines, with the project's tools first on PATH.
func userCommand(line, root string, timeout time.Duration) proc.Command {
	path := append(virtualEnvs(root, root), filepath.Join(root, "node_modules", ".bin"), os.Getenv("PATH"))
	return proc.Command{Args: proc.Shell(line), Dir: root, Timeout: timeout,
		Env: []string{"PATH=" + strings.Join(path, string(os.PathListSeparator))}}
}

// missingProgram names the first of the user's command lines whose program, or that program's script, cannot be found.
func missingProgram(owner string, lines []string, root string) string {
	for _, line := range lines {
		words := shell.Options{Operands: strings.Fields(line)}
		absent, program, script := "", words.Operand(0), words.Operand(1)
		if program != shell.Quote(program) || strings.Contains(program, "=") {
			continue
		}
		if result, _ := userCommand("command -v "+program, root, 10*time.Second).Run(); result.Failed() {
			absent = program
		} else if script == shell.Quote(script) && script[0] != '-' && filepath.Ext(script) != "" && !isFile(shell.Join(root, script)) &&
			slices.Contains([]string{"sh", "bash", "python", "python3", "node"}, program) {
			absent = script
		}
		if absent != "" {
			return owner + " cannot find " + plain(absent) + ", so its command always fails. Install or restore it, or change the command"
		}
	}
	return ""
}

// askGit returns the output of a git command that only reads, and whether it succeeded.
func askGit(dir string, args ...string) (string, bool) {
	out, err := proc.Command{Args: append([]string{"git"}, args...), Dir: dir, Timeout: 20 * time.Second}.Output()
	return strings.TrimRight(out, "\n"), err == nil
}

// walkProject visits the files under root, leaving out hidden folders and installed packages.
func walkProject(root string, visit func(path string)) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
		case entry.IsDir() && (entry.Name()[0] == '.' || paths.IsDependencies(entry.Name()) || isFile(filepath.Join(path, "pyvenv.cfg"))):
			return fs.SkipDir
		case !entry.IsDir():
			visit(path)
		}
		return nil
	})
}
