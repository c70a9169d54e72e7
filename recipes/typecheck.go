package recipes

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/proc"
)

var typecheck = Recipe{
	Name:    "typecheck",
	Summary: "Reports type errors after edits",
	Details: "It runs once per batch of edits and is silent on success. Without `command` it picks tsc (tsconfig.json), pyright (if " +
		"configured) or mypy, or go vet (go.mod). Without `paths` it follows that checker's source files, or every file if `command` is given.",
	Options: []Option{
		{Name: "command", Kind: Text, Example: []string{"cargo check"},
			Help: "The checker, run at the project's root; detected if not given"},
		{Name: "paths", Kind: Names, Example: []string{"*.rs", "schema/"}, Help: "Files whose edits start a check, as in .gitignore"},
		{Name: "timeout", Kind: Number, Min: 1, Default: []string{"120"}, Example: []string{"300"}, Help: "Seconds to wait"},
	},
	hooks: func(u Use) []Hook { return []Hook{allowing(u.number("timeout"), "PostToolBatch", "")} },
	run:   runTypecheck,
	suggest: func(dir string) (string, Values) {
		if holder := nearest(dir, dir, "tsconfig.json", "mypy.ini", "pyrightconfig.json", "go.mod"); holder != "" {
			return "the project is typed", nil
		}
		return "", nil
	},
	missing: func(u Use, dir string) string {
		if u.text("command") == "" && checkerFor(filepath.Join(dir, "any"), dir).Args == nil {
			return noChecker
		}
		return missingProgram("typecheck", u.Value("command"), dir)
	},
}

const noChecker = "typecheck found no checker: tsc with a tsconfig.json, pyright, mypy, or go with a go.mod. " +
	"Install the project's dependencies, or " + nameAChecker

const nameAChecker = "name a checker: sentinela apply --set typecheck.command=COMMAND"

func language(path string) string {
	return map[string]string{".ts": "ts", ".tsx": "ts", ".mts": "ts", ".cts": "ts", ".py": "python", ".pyi": "python",
		".go": "go"}[filepath.Ext(path)]
}

// checkerFor picks the checker of a file's language or, for another file such as a schema, that of its project.
func checkerFor(path, root string) proc.Command {
	dir, lang := filepath.Dir(path), language(path)
	with := func(tool []string, dir string, args ...string) proc.Command {
		if tool == nil {
			return proc.Command{}
		}
		return proc.Command{Args: append(tool, args...), Dir: dir}
	}
	if project := nearest(dir, root, "tsconfig.json"); project != "" && (lang == "ts" || lang == "") {
		if strings.Contains(readText(project, "tsconfig.json"), `"references"`) {
			// Without --build, only its own files are checked.
			return with(nodeTool("tsc", project, root), project, "--build", "--noEmit", "--pretty", "false")
		}
		return with(nodeTool("tsc", project, root), project, "--noEmit", "--pretty", "false")
	}
	if module := nearest(dir, root, "go.mod"); module != "" && (lang == "go" || lang == "") {
		return with(onPath("go"), module, "vet", "./...")
	}
	if lang != "python" && lang != "" {
		return proc.Command{}
	}
	project := pythonProject(path, root)
	config := readText(project, "pyproject.toml") + readText(project, "mypy.ini") + readText(project, "setup.cfg")
	pyright := func() []string {
		if tool := pythonTool("pyright", project, root); tool != nil {
			return tool
		}
		return nodeTool("pyright", project, root)
	}
	if strings.Contains(config, "[tool.pyright") || isFile(filepath.Join(project, "pyrightconfig.json")) {
		return with(pyright(), project)
	}
	mypy := pythonTool("mypy", project, root)
	switch {
	case mypy == nil:
		return with(pyright(), project)
	case strings.Contains(config, "\nfiles"):
		return with(mypy, project)
	case strings.Contains(config, "\nexclude"):
		return with(mypy, project, ".")
	}
	return with(mypy, project, "--exclude", "^(build|dist|venv|env)/", ".")
}

// checkerName looks past python -m, uv run and the like.
func checkerName(args []string) string {
	if len(args) > 2 && (args[1] == "-m" || args[1] == "run") {
		return args[2]
	}
	return filepath.Base(args[0])
}

func runTypecheck(c *call) (hook.Reply, error) {
	root, patterns := paths.Physical(c.root()), c.Value("paths")
	var checks []proc.Command
	for _, path := range c.edited() {
		if len(patterns) > 0 && !(paths.Patterns{Root: root, Lines: patterns}).Match(path) ||
			len(patterns) == 0 && c.text("command")+language(path) == "" {
			continue
		}
		check := userCommand(c.text("command"), root, 0)
		if c.text("command") == "" {
			check = checkerFor(path, root)
		}
		if !slices.ContainsFunc(checks, func(other proc.Command) bool { return other.Dir == check.Dir && slices.Equal(other.Args, check.Args) }) {
			checks = append(checks, check)
		}
	}
	if len(checks) == 0 {
		return hook.Reply{}, nil
	}
	unlock, err := c.holdFiles()
	if err != nil {
		return hook.Reply{}, err
	}
	defer unlock()
	var reply hook.Reply
	for _, check := range checks {
		if check.Args == nil {
			reply.Message = c.once(noChecker).Message
			continue
		}
		const notFound = 127
		check.Timeout = c.timeout()
		result, err := check.Run()
		if last := len(check.Args) - 1; check.Args[last] == "." && strings.Contains(result.Output, "Duplicate module named") {
			// mypy cannot take a folder of separate scripts as a whole.
			check.Args = append(check.Args[:last],
				slices.DeleteFunc(c.edited(), func(path string) bool { return language(path) != "python" })...)
			result, err = check.Run()
		}
		switch name := cmp.Or(c.text("command"), checkerName(check.Args)); {
		case err != nil:
			return hook.Reply{}, err
		case result.TimedOut:
			reply.Message = fmt.Sprintf("sentinela: %s timed out after %v and was stopped. Raise typecheck.timeout if it needs longer.",
				name, c.timeout())
		case result.Code == notFound,
			strings.Contains(result.Output, "error TS6310"): // tsc cannot check these references without building them
			reply.Message = c.once("typecheck could not run: " + trim(result.Output, 300) + "\nTo mend that, " + nameAChecker).Message
		case result.Failed():
			reply.Context += fmt.Sprintf("The type check (%s) reports errors after this edit:\n%s\n", name,
				trim(result.Output, 2*maxOutput/len(checks)))
		}
	}
	return reply, nil
}
