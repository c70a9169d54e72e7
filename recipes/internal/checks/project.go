// Package checks holds the recipes that format and test what the agent has changed.
package checks

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/proc"
	"sentinela/recipes/internal/script"
	"sentinela/recipes/internal/store"
)

// nearest returns the first folder of upward that holds one of the files, or "".
func nearest(dir, root string, names ...string) string {
	for _, dir := range script.Upward(dir, root) {
		if slices.ContainsFunc(names, func(name string) bool { return paths.IsFile(filepath.Join(dir, name)) }) {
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

// pythonTool finds a program in the project's own Python environment, else on PATH.
func pythonTool(name, dir, root string) []string {
	for _, bin := range script.VirtualEnvs(dir, root) {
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

// walkProject visits the files under root, leaving out hidden folders and installed packages.
func walkProject(root string, visit func(path string)) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
		case entry.IsDir() && (entry.Name()[0] == '.' || paths.IsDependencies(entry.Name()) || paths.IsFile(filepath.Join(path, "pyvenv.cfg"))):
			return fs.SkipDir
		case !entry.IsDir():
			visit(path)
		}
		return nil
	})
}

// editedFiles lists the project's files that the call, or its batch, changed.
func editedFiles(pass *engine.Pass) (edited []string) {
	root := paths.Physical(pass.Root())
	for _, tool := range append(slices.Clip(pass.Batch), pass.Tool) {
		if !tool.IsEdit() || tool.Failed || tool.Path == "" {
			continue
		}

		path := paths.Physical(paths.Join(pass.Cwd, tool.Path))
		if paths.Inside(root, path) && paths.IsFile(path) && !slices.Contains(edited, path) {
			edited = append(edited, path)
		}
	}
	return edited
}

// lockFiles keeps the formatter and the checks of other processes apart: a formatter does not write atomically.
// Checks share the lock.
func lockFiles(pass *engine.Pass, shared bool) (unlock func(), err error) {
	return store.Lock("files of "+pass.Project, shared, 5*time.Minute)
}
