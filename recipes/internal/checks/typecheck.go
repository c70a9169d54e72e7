package checks

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/proc"
	"sentinela/recipes/internal/script"
	"sentinela/recipes/internal/text"
)

// Typecheck declares the recipe.
var Typecheck = &engine.Recipe{
	Name:    "typecheck",
	Summary: "Reports type errors after edits",
	Details: "It runs once per batch of edits and is silent on success. Without `command` it picks tsc " +
		"(tsconfig.json), pyright (if configured) or mypy, or go vet (go.mod). Without `paths` it follows " +
		"that checker's source files, or every file if `command` is given.",
	Default: &typecheck{Timeout: 120},
	Example: &typecheck{Command: "cargo check", Paths: engine.NameList{"*.rs", "schema/"}, Timeout: 300},
	Suggest: suggestTypecheck,
}

type typecheck struct {
	Command string          `help:"The checker, run at the project's root; detected if not given"`
	Paths   engine.NameList `help:"Files whose edits start a check, as in .gitignore"`
	Timeout int             `min:"1" help:"Seconds to wait"`
}

func (o *typecheck) Hooks(engine.Format) []engine.Hook {
	return []engine.Hook{{Event: "PostToolBatch", Stage: engine.Verify, Timeout: engine.Seconds(o.Timeout)}}
}

func (o *typecheck) Missing(name, dir string) string {
	if o.Command != "" {
		return script.MissingProgram(name, []string{o.Command}, dir)
	}
	if checkerFor(filepath.Join(dir, "any"), dir).Args == nil {
		return noChecker
	}
	return ""
}

func suggestTypecheck(dir string) (string, engine.Values) {
	if nearest(dir, dir, "tsconfig.json", "mypy.ini", "pyrightconfig.json", "go.mod") != "" {
		return "the project is typed", nil
	}
	return "", nil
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
		if strings.Contains(text.ReadFile(project, "tsconfig.json"), `"references"`) {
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
	config := text.ReadFile(project, "pyproject.toml") + text.ReadFile(project, "mypy.ini") + text.ReadFile(project, "setup.cfg")
	pyright := func() []string {
		if tool := pythonTool("pyright", project, root); tool != nil {
			return tool
		}
		return nodeTool("pyright", project, root)
	}
	if strings.Contains(config, "[tool.pyright") || paths.IsFile(filepath.Join(project, "pyrightconfig.json")) {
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

func (o *typecheck) Run(pass *engine.Pass) (hook.Reply, error) {
	root, patterns := paths.Physical(pass.Root()), o.Paths
	var checks []proc.Command
	for _, path := range editedFiles(pass) {
		if len(patterns) > 0 && !(paths.Patterns{Root: root, Lines: patterns}).Match(path) ||
			len(patterns) == 0 && o.Command+language(path) == "" {
			continue
		}
		check := script.Command(pass.Context, o.Command, root, 0)
		if o.Command == "" {
			check = checkerFor(path, root)
		}
		if !slices.ContainsFunc(checks, func(other proc.Command) bool { return other.Dir == check.Dir && slices.Equal(other.Args, check.Args) }) {
			checks = append(checks, check)
		}
	}
	if len(checks) == 0 {
		return hook.Reply{}, nil
	}
	unlock, err := HoldFiles(pass)
	if err != nil {
		return hook.Reply{}, err
	}
	defer unlock()
	var reply hook.Reply
	for _, check := range checks {
		if check.Args == nil {
			reply.Message = pass.Once(noChecker).Message
			continue
		}
		const notFound = 127
		check.Context = pass.Context
		check.Timeout = engine.Seconds(o.Timeout)
		result, err := check.Run()
		if last := len(check.Args) - 1; check.Args[last] == "." && strings.Contains(result.Output, "Duplicate module named") {
			// mypy cannot take a folder of separate scripts as a whole.
			check.Args = append(check.Args[:last],
				slices.DeleteFunc(editedFiles(pass), func(path string) bool { return language(path) != "python" })...)
			result, err = check.Run()
		}
		switch name := cmp.Or(o.Command, checkerName(check.Args)); {
		case err != nil:
			return hook.Reply{}, err
		case result.TimedOut:
			reply.Message = fmt.Sprintf("sentinela: %s timed out after %v and was stopped. Raise typecheck.timeout if it needs longer.",
				name, engine.Seconds(o.Timeout))
		case result.Code == notFound,
			strings.Contains(result.Output, "error TS6310"): // tsc cannot check these references without building them
			reply.Message = pass.Once("typecheck could not run: " + text.Trim(result.Output, 300) + "\nTo mend that, " + nameAChecker).Message
		case result.Failed():
			reply.Context += fmt.Sprintf("The type check (%s) reports errors after this edit:\n%s\n", name,
				text.Trim(result.Output, 2*text.MaxOutput/len(checks)))
		}
	}
	return reply, nil
}
