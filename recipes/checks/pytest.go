package checks

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
)

// Pytest declares the recipe.
var Pytest = &engine.Recipe{
	Name:          "pytest",
	Summary:       "Runs related tests after Python edits",
	Job:           engine.Checks,
	Story:         "The agent edits `cart.py`. `test_cart.py` runs, and the agent sees what failed.",
	DetectPattern: `^PostTool.*pytest`,
	Details: "Related tests are those named after the module or importing it directly, among those that a plain " +
		"pytest collects; with none, the whole suite runs. It runs once per batch of edits, in the project's " +
		"environment. The model gets a one-line pass or the trimmed failure. It never blocks.",
	Default: &pytest{Select: "related", Timeout: 120},
	Example: &pytest{Select: "all", Args: engine.CommandList{"-x", "-m 'not slow'"}, Timeout: 300},
	Suggest: suggestPytest,
}

type pytest struct {
	Select  string             `choices:"related all" help:"Which tests to run"`
	Args    engine.CommandList `help:"More arguments; one that starts with a dash is split into words"`
	Timeout int                `min:"1" help:"Seconds to wait"`
}

const noPytest = "pytest is not installed, so edits are not tested. Install it in the project's environment: " +
	"pip install pytest"

// Two of pytest's exit statuses.
const (
	usageError = 4
	noTests    = 5
)

func (o *pytest) Hooks() []engine.Hook { return afterBatch(o.Timeout) }

func (*pytest) Missing(_, dir string) string {
	project := toolchain.Open(dir)
	if slices.ContainsFunc(project.PythonPackages(), func(dir string) bool { return project.Suite(dir).Installed() }) {
		return ""
	}
	return noPytest
}

func suggestPytest(dir string) (string, engine.Values) {
	if toolchain.Open(dir).UsesPytest() {
		return "the project uses pytest", nil
	}
	return "", nil
}

// place is a package's folder, and the project's in the same worktree.
type place struct{ root, dir string }

func (o *pytest) Run(pass *engine.Pass) (reply hook.Reply, err error) {
	edited := slices.DeleteFunc(batchEdits(pass), func(path string) bool {
		return !strings.EqualFold(filepath.Ext(path), ".py")
	})
	if len(edited) == 0 {
		return hook.Reply{}, nil
	}
	if err := AwaitFormatters(pass); err != nil {
		return hook.Reply{}, err
	}

	bound := within(pass.Context, engine.Seconds(o.Timeout))
	places, byPlace := group(edited, func(path string) place {
		root := rootOf(pass, path)
		return place{root: root, dir: toolchain.Open(root).SuiteDir(path)}
	})
	for _, at := range places {
		if !bound.over() {
			tell(&reply, o.test(pass, bound, at, byPlace[at]))
		}
	}
	reply.Context = text.Trim(reply.Context, 2*text.MaxOutput)
	return reply, nil
}

func (o *pytest) test(pass *engine.Pass, bound limit, at place, edited []string) hook.Reply {
	suite := toolchain.Open(at.root).Suite(at.dir)
	if !suite.Installed() {
		return pass.TellOnce(noPytest)
	}

	var related []string
	if o.Select == "related" {
		related = suite.Related(bound.run, o.args(), edited)
	}
	result := suite.Test(bound.run, o.args(), related)

	// A conftest.py that the edit broke gives the same status as a wrong option.
	_, wrongOptions, misused := strings.Cut(result.Output, "error: unrecognized arguments")
	switch {
	case result.TimedOut:
		return timedOut(pass, "pytest", o.Timeout)
	case misused && result.Code == usageError:
		return couldNotRun(pass, "pytest", "unrecognized arguments"+wrongOptions)
	case toolchain.CouldNotStart(result):
		return couldNotRun(pass, "pytest", result.Output)
	}

	name := "pytest"
	if at.dir != paths.Physical(pass.Root()) {
		name += " in " + paths.Shown(paths.Physical(pass.Root()), at.dir)
	}
	return hook.Reply{Context: pytestReport(name, result, related)}
}

func (o *pytest) args() (args []string) {
	for _, arg := range o.Args {
		if words, ok := shellwords.Split(arg); ok && strings.HasPrefix(arg, "-") {
			args = append(args, words...)
		} else {
			args = append(args, arg)
		}
	}
	return args
}

func pytestReport(name string, result proc.Result, related []string) string {
	output := text.Trim(result.Output, text.MaxOutput)
	switch result.Code {
	case 0:
		summary := name + " passed: " + strings.Trim(output[strings.LastIndexByte(output, '\n')+1:], "= ")
		if related != nil {
			summary += " (ran only " + text.Clip(strings.Join(related, " "), 200) + ")"
		}
		return summary
	case noTests:
		return name + " found no tests to run."
	}
	return name + " failed after this edit:\n" + output
}
