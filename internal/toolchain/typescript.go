package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
)

// typeScriptChecker returns the checker for a folder with a tsconfig.json: the package's own script if it has one, and
// otherwise vue-tsc or tsc. The script is run without its package manager, which may be absent or may install things.
func (p Project) typeScriptChecker(dir string) Checker {
	scripts := packageScripts(dir)
	name := scripts.typeCheck()
	if commands := commandsOf(scripts[name]); commands != nil && p.nodeTool(commands[0][0], dir).Installed() {
		script := p.shellTool("the "+name+" script", scripts[name], dir)
		script.env = append(script.env, strings.Fields(offline)...)
		return Checker{Tool: script}
	}
	if p.nearestWhere(dir, func(dir string) bool { return nodeDependsOn(dir, "vue-tsc") }) != "" {
		return Checker{Tool: p.nodeTool("vue-tsc", dir).in(dir), isTSC: true}
	}
	return Checker{Tool: p.nodeTool("tsc", dir).in(dir), isTSC: true}
}

// checkTypeScript runs tsc on the package and on the packages that its tsconfig.json refers to. It emits no code.
func (c Checker) checkTypeScript(run Runner) proc.Result {
	configs := withReferences(filepath.Join(c.Dir, "tsconfig.json"), nil)
	if len(configs) == 1 {
		return run(c.tsc())
	}

	// Without --build, only the package's own files are checked. But before TypeScript 5.6, --build cannot go with
	// --noEmit (TS5094), and no version takes both where a package with sources refers to another (TS6310). In those
	// cases each configuration is checked by itself.
	result := run(c.tsc("--build"))
	if !strings.Contains(result.Output, "error TS5094") && !strings.Contains(result.Output, "error TS6310") {
		return result
	}
	return runEach(slices.Values(configs), func(config string) proc.Result { return c.checkAlone(run, config) })
}

func (c Checker) tsc(args ...string) proc.Command {
	return c.command(append(args, "--noEmit", "--pretty", "false")...)
}

// withReferences appends to found a configuration and all that it refers to, directly or not, each once.
func withReferences(config string, found []string) []string {
	if slices.Contains(found, config) {
		return found
	}

	found = append(found, config)
	for _, reference := range words(readJSON(filepath.Split(config)).Get("references.#.path")) {
		path := filepath.Clean(paths.Join(filepath.Dir(config), reference))
		if paths.IsDir(path) {
			path = filepath.Join(path, "tsconfig.json")
		}
		found = withReferences(path, found)
	}
	return found
}

// checkAlone checks one configuration against the sources of those that it refers to, which need not have been built.
// It does so through a temporary configuration that extends the real one, since references are not inherited. The
// temporary file must lie in the same folder.
func (c Checker) checkAlone(run Runner, config string) proc.Result {
	settings := readJSON(filepath.Split(config))
	if settings.Get("files").IsArray() && settings.Get("files.#").Int()+settings.Get("include.#").Int() == 0 {
		return proc.Result{} // The configuration has no sources, and only refers to others.
	}

	file, err := os.CreateTemp(filepath.Dir(config), ".sentinela-*.json")
	if err != nil {
		return NotStarted(err)
	}
	defer os.Remove(file.Name())

	anywhere := filepath.VolumeName(config) + "/"
	_, err = fmt.Fprintf(file, `{"extends": %q, "compilerOptions": {"rootDir": %q, "composite": false, `+
		`"incremental": false, "tsBuildInfoFile": null, "emitDeclarationOnly": false, "declaration": true}}`,
		"./"+filepath.Base(config), anywhere)
	if err := errors.Join(err, file.Close()); err != nil {
		return NotStarted(err)
	}
	return run(c.tsc("--project", file.Name()))
}
