package checks

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/proc"
	"sentinela/recipes/internal/text"
)

// Pytest declares the recipe.
var Pytest = &engine.Recipe{
	Name:    "pytest",
	Summary: "Runs related tests after Python edits",
	Details: "Related tests are those named after the module or importing it directly; with none, the whole suite " +
		"runs. It runs once per batch of edits, in the project's environment (.venv, an active one, uv, " +
		"poetry, then PATH). The model gets a one-line pass or the trimmed failure. It never blocks.",
	Default: &pytest{Select: "related", Timeout: 120},
	Example: &pytest{Select: "all", Args: engine.CommandList{"-x", "-m 'not slow'"}, Timeout: 300},
	Suggest: suggestPytest,
}

type pytest struct {
	Select  string             `choices:"related all" help:"Which tests to run"`
	Args    engine.CommandList `help:"More arguments; one that starts with a dash is split into words"`
	Timeout int                `min:"1" help:"Seconds to wait"`
}

func (o *pytest) Hooks(engine.Format) []engine.Hook {
	return []engine.Hook{{Event: "PostToolBatch", Stage: engine.Verify, Timeout: engine.Seconds(o.Timeout)}}
}

func (*pytest) Missing(_, dir string) string {
	if pythonTool("pytest", dir, dir) == nil {
		return noPytest
	}
	return ""
}

func suggestPytest(dir string) (string, engine.Values) {
	if usesPytest(dir) {
		return "the project uses pytest", nil
	}
	return "", nil
}

const noPytest = "pytest is not installed, so edits are not tested. Install it in the project's environment: pip install pytest"

// Two of pytest's exit statuses.
const usageError, noTests = 4, 5

func usesPytest(dir string) bool {
	tests, _ := filepath.Glob(filepath.Join(dir, "test*", "test_*.py"))
	return len(tests) > 0 || paths.IsFile(filepath.Join(dir, "pytest.ini")) || paths.IsFile(filepath.Join(dir, "conftest.py")) ||
		slices.ContainsFunc([]string{"pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"},
			func(name string) bool { return strings.Contains(text.ReadFile(dir, name), "pytest") })
}

func pythonProject(path, root string) string {
	return cmp.Or(nearest(filepath.Dir(path), root, "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "setup.py"), root)
}

func (o *pytest) Run(pass *engine.Pass) (hook.Reply, error) {
	root, byProject := paths.Physical(pass.Root()), map[string][]string{}
	for _, path := range editedFiles(pass) {
		if dir := pythonProject(path, root); strings.EqualFold(filepath.Ext(path), ".py") {
			byProject[dir] = append(byProject[dir], path)
		}
	}
	if len(byProject) == 0 {
		return hook.Reply{}, nil
	}
	unlock, err := HoldFiles(pass)
	if err != nil {
		return hook.Reply{}, err
	}
	defer unlock()
	var reports []string
	for _, dir := range slices.Sorted(maps.Keys(byProject)) {
		command := pythonTool("pytest", dir, root)
		if command == nil {
			return pass.Once(noPytest), nil
		}
		command = append(append(command, "--verbosity=-1", "--tb=short", "--color=no"), o.args()...)
		var related []string
		if o.Select == "related" {
			related = relatedTests(dir, byProject[dir])
		}
		result, err := proc.Command{Args: append(command, related...), Dir: dir, Context: pass.Context, Timeout: engine.Seconds(o.Timeout), Env: []string{
			// Python would trust bytecode from an edit of the same size in the same second.
			"PYTHONDONTWRITEBYTECODE=1",
			// As `python -m pytest` would have it.
			"PYTHONPATH=" + strings.Trim(dir+string(os.PathListSeparator)+os.Getenv("PYTHONPATH"), string(os.PathListSeparator)),
		}}.Run()
		if err != nil {
			return hook.Reply{}, err
		}
		if result.TimedOut {
			return hook.Reply{Message: fmt.Sprintf("sentinela: pytest timed out after %v and was stopped. Raise pytest.timeout if it needs longer.", engine.Seconds(o.Timeout))}, nil
		}
		if _, problem, found := strings.Cut(result.Output, "error: unrecognized arguments"); found && result.Code == usageError {
			return pass.Once("pytest could not run: unrecognized arguments" + text.Trim(problem, 300)), nil
		}
		reports = append(reports, pytestReport(result, related))
	}
	return hook.Reply{Context: text.Trim(strings.Join(reports, "\n"), 2*text.MaxOutput)}, nil
}

func (o *pytest) args() (args []string) {
	for _, arg := range o.Args {
		if words, ok := shell.Split(arg); ok && strings.HasPrefix(arg, "-") {
			args = append(args, words...)
		} else {
			args = append(args, arg)
		}
	}
	return args
}

func pytestReport(result proc.Result, related []string) string {
	output := text.Trim(result.Output, text.MaxOutput)
	switch result.Code {
	case 0:
		summary := "pytest passed: " + strings.Trim(output[strings.LastIndexByte(output, '\n')+1:], "= ")
		if related != nil {
			summary += " (ran only " + text.Clip(strings.Join(related, " "), 200) + ")"
		}
		return summary
	case noTests:
		return "pytest found no tests to run."
	}
	return "pytest failed after this edit:\n" + output
}

// collected lists the test files that a plain run of pytest in dir would find.
func collected(dir string) (tests []string) {
	config := text.ReadFile(dir, "pytest.ini") + "\n" + text.ReadFile(dir, "pyproject.toml") + "\n" +
		text.ReadFile(dir, "tox.ini") + "\n" + text.ReadFile(dir, "setup.cfg")
	patterns := []string{"*"}
	if setting := regexp.MustCompile(`(?m)^\s*testpaths\s*=(\s*\[[^\]]*|.*(\n[ \t]+\S.*)*)`).FindStringSubmatch(config); setting != nil {
		patterns = nil
		for _, path := range regexp.MustCompile(`[^\s\[,"']+`).FindAllString(setting[1], -1) {
			patterns = append(patterns, "/"+filepath.ToSlash(filepath.Join(path, "**")))
		}
	}
	searched := paths.Patterns{Root: dir, Lines: append(patterns, "!build/", "!dist/", "!*.egg/")}
	walkProject(dir, func(path string) {
		if isTest(path) && searched.Match(path) {
			tests = append(tests, path)
		}
	})
	return tests
}

func isTest(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, "test_") && strings.HasSuffix(name, ".py") || strings.HasSuffix(name, "_test.py")
}

// relatedTests returns the test files for the edited ones, or nil for the whole suite if one of them has none.
func relatedTests(dir string, edited []string) (related []string) {
	tests := collected(dir)
	for _, path := range edited {
		module := strings.TrimSuffix(filepath.Base(path), ".py")
		if module == "__init__" {
			module = filepath.Base(filepath.Dir(path))
		}
		imports := regexp.MustCompile(`(?m)^\s*(from|import)\s([^\n(]*|[^\n(]*\([^)]*)\b` +
			regexp.QuoteMeta(strings.ToValidUTF8(module, "")) + `\b`)
		found := slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
			switch name := filepath.Base(test); {
			case module == "conftest":
				return !paths.Inside(filepath.Dir(path), test)
			case test == path || name == "test_"+module+".py" || name == module+"_test.py":
				return false
			}
			source := text.ReadFile(test)
			return !strings.Contains(source, module) || !imports.MatchString(source)
		})
		if len(found) == 0 {
			return nil
		}
		for _, test := range found {
			related = append(related, "./"+paths.Shown(dir, test))
		}
	}
	slices.Sort(related)
	return slices.Compact(related)
}
