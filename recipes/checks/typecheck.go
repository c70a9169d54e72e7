package checks

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
)

// Typecheck is the recipe that runs a type checker after each batch of edits and reports errors to the model.
var Typecheck = &engine.Recipe{
	Name:          "typecheck",
	Summary:       "Reports type errors after edits",
	Job:           engine.Checks,
	Story:         "An edit breaks a type in `cart.ts`, and the agent hears of it before it goes on.",
	DetectPattern: `^(PostTool|Stop).*\b(tsc|mypy|pyright|type-?check|go vet|cargo check)\b`,
	Details: "It runs once per batch of edits, in each edited package, and is silent on success. New errors come " +
		"first. Without `command` it picks the package's type-check script, vue-tsc or tsc (tsconfig.json), pyright " +
		"(if configured) or mypy, or go vet (go.mod). " +
		"Without `paths` it follows that checker's source files, or every file if `command` is given.",
	Default: &typecheck{Timeout: 120},
	Example: &typecheck{Command: "cargo check", Paths: engine.NameList{"*.rs", "schema/"}, Timeout: 300},
	Suggest: suggestTypecheck,
}

// typecheck holds the options of [Typecheck].
type typecheck struct {
	Command string          `help:"The checker, run at the project's root; detected if not given"`
	Paths   engine.NameList `help:"Files whose edits start a check, as in .gitignore"`
	Timeout int             `min:"1" help:"Seconds to wait"`
}

const noChecker = "typecheck found no checker: tsc with a tsconfig.json, pyright, mypy, or go with a go.mod. " +
	"Install the project's dependencies, or name a checker: sentinela apply --set typecheck.command=COMMAND"

func (o *typecheck) Hooks() []engine.Hook { return batchHooks(o.Timeout) }

// Missing returns a warning if the configured command cannot be found or, without one, if no package of the project has
// an installed checker.
func (o *typecheck) Missing(name, dir string) string {
	if o.Command != "" {
		return toolchain.MissingProgram(name, []string{o.Command}, dir)
	}

	project := toolchain.Open(dir)
	for _, dir := range project.Packages() {
		if project.CheckerFor(filepath.Join(dir, "any")).Installed() {
			return ""
		}
	}
	return noChecker
}

func suggestTypecheck(dir string) (string, engine.Values) {
	if toolchain.Open(dir).IsTyped() {
		return "the project is typed", nil
	}
	return "", nil
}

// startsCheck reports whether an edit to the file at path calls for a type check.
func (o *typecheck) startsCheck(root, path string) bool {
	if len(o.Paths) > 0 {
		return paths.Patterns{Root: root, Lines: o.Paths}.Match(path)
	}
	return o.Command != "" || toolchain.IsTyped(path)
}

// checkerFor returns the user's command, or else the checker that the project has chosen for a file.
func (o *typecheck) checkerFor(project toolchain.Project, path string) toolchain.Checker {
	if o.Command != "" {
		return project.OwnChecker(o.Command)
	}
	return project.CheckerFor(path)
}

// Run checks each package that the finished batch of tool calls has edited.
func (o *typecheck) Run(pass *engine.Pass) (reply hook.Reply, err error) {
	edited, err := editsToCheck(pass, func(path string) bool { return o.startsCheck(pass.RootOf(path), path) })
	if err != nil {
		return hook.Reply{}, err
	}

	shares := turn.Divide(pass, edited, o.checkerFor)
	budget := toolchain.NewBudget(pass.Context, engine.Seconds(o.Timeout))
	for _, share := range shares {
		checker := share.Tool
		if !checker.Installed() {
			reply.Append(pass.TellOnce(noChecker))
			continue
		}

		result := checker.Check(budget.Run, share.Files)
		switch {
		case result.TimedOut:
			reply.Append(timedOut(pass, checker.Name, budget))
			return reply, nil
		case toolchain.CouldNotStart(result):
			reply.Append(pass.CouldNotRun("typecheck", result.Output))
		case !result.Failed():
			reportedErrors(pass, checker).Delete()
		default:
			reply.Append(reportErrors(pass, share, result.Output, 2*text.MaxOutput/len(shares)))
		}
	}
	return reply, nil
}

// reportedErrors holds the checker's last output, as bytes because a JSON string would alter text that is not UTF-8.
func reportedErrors(pass *engine.Pass, checker toolchain.Checker) store.Value[[]byte] {
	return engine.SessionValue[[]byte](pass, "errors reported "+pass.Agent+checker.Dir+checker.Name)
}

// reportErrors turns a checker's output into context for the model, of about limit bytes at most. New errors come
// first, starting with those in the edited files, and the errors of the previous run are only repeated briefly.
func reportErrors(pass *engine.Pass, share turn.Share[toolchain.Checker], output string, limit int) hook.Reply {
	checker := share.Tool
	output = relativeToRoot(output, checker.Dir, paths.Physical(pass.Root()))
	fresh, old := splitDiagnostics(output, string(reportedErrors(pass, checker).Get()))
	_ = reportedErrors(pass, checker).Set([]byte(output)) // If this fails, old errors count as new next time.

	isInEdited := func(message string) bool { return namesAnyFile(message, share.Root, share.Files) }
	_, inEdited := lists.Group(fresh, isInEdited)
	fresh = slices.Concat(inEdited[true], inEdited[false])

	report := "The type check (" + checker.Name + ") reports errors after this edit:\n"
	if fresh == nil && old != nil {
		report = "The type check (" + checker.Name + ") reports no new errors."
	}
	report += text.Trim(strings.Join(fresh, "\n"), limit*3/4)
	if old != nil {
		report += "\nReported before, and still there:\n" + text.Trim(strings.Join(old, "\n"), limit/8)
	}
	return hook.Reply{Context: report}
}
