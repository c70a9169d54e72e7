package checks

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
)

// Pytest is the recipe that runs the related tests after each batch of Python edits and reports to the model.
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

// pytest holds the options of [Pytest].
type pytest struct {
	Select  string             `choices:"related all" help:"Which tests to run"`
	Args    engine.CommandList `help:"More arguments; one that starts with a dash is split into words"`
	Timeout int                `min:"1" help:"Seconds to wait"`
}

const noPytest = "pytest is not installed, so edits are not tested. Install it in the project's environment: "

// These are two of pytest's exit statuses.
const (
	exitUsageError = 4
	exitNoTests    = 5
)

func (o *pytest) Hooks() []engine.Hook { return batchHooks(o.Timeout) }

func (*pytest) Missing(_, dir string) string {
	project := toolchain.Open(dir)
	if slices.ContainsFunc(project.Packages(), func(dir string) bool { return project.Suite(dir).Installed() }) {
		return ""
	}
	return noPytest + project.Suite(project.Root).Install
}

func suggestPytest(dir string) (string, engine.Values) {
	if toolchain.Open(dir).UsesPytest() {
		return "the project uses pytest", nil
	}
	return "", nil
}

// Run tests each package whose Python files the finished batch of tool calls has edited.
func (o *pytest) Run(pass *engine.Pass) (reply hook.Reply, err error) {
	edited, err := editsToCheck(pass, func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".py") })
	if err != nil {
		return hook.Reply{}, err
	}

	budget := toolchain.NewBudget(pass.Context, engine.Seconds(o.Timeout))
	for _, share := range turn.Divide(pass, edited, toolchain.Project.SuiteFor) {
		if !budget.Spent() {
			reply.Append(o.test(pass, budget, share.Tool, share.Files))
		}
	}
	reply.Context = text.Trim(reply.Context, 2*text.MaxOutput)
	return reply, nil
}

// test runs the tests of one package, given the files that were edited in it.
func (o *pytest) test(pass *engine.Pass, budget toolchain.Budget, suite toolchain.Suite, edited []string) hook.Reply {
	if !suite.Installed() {
		return pass.TellOnce(noPytest + suite.Install)
	}

	var related []string
	if o.Select == "related" {
		related = suite.Related(budget.Run, o.args(), edited)
	}
	result := suite.Test(budget.Run, o.args(), related)

	// A conftest.py that the edit broke gives the same exit status as a wrong option, so only the output tells them
	// apart.
	_, wrongOptions, misused := strings.Cut(result.Output, "error: unrecognized arguments")
	switch {
	case result.TimedOut:
		return timedOut(pass, "pytest", budget)
	case misused && result.Code == exitUsageError:
		return pass.CouldNotRun("pytest", "unrecognized arguments"+wrongOptions)
	case toolchain.CouldNotStart(result):
		return pass.CouldNotRun("pytest", result.Output)
	}

	name := "pytest"
	if suite.Dir != paths.Physical(pass.Root()) {
		name += " in " + paths.Display(paths.Physical(pass.Root()), suite.Dir)
	}
	return hook.Reply{Context: pytestReport(name, result, related)}
}

// args returns the args option as pytest's arguments. For example, "-m 'not slow'" becomes two arguments.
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

// pytestReport describes a run for the model: the summary line after a pass, and the trimmed output after a failure.
func pytestReport(name string, result proc.Result, related []string) string {
	output := text.Trim(result.Output, text.MaxOutput)
	switch result.Code {
	case 0:
		summary := name + " passed: " + strings.Trim(output[strings.LastIndexByte(output, '\n')+1:], "= ")
		if related != nil {
			summary += " (ran only " + text.Clip(strings.Join(related, " "), 200) + ")"
		}
		return summary
	case exitNoTests:
		return name + " found no tests to run."
	}
	return name + " failed after this edit:\n" + output
}
