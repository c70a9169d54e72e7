package checks

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
	"sentinela/internal/toolchain/script"
)

// Typecheck declares the recipe.
var Typecheck = &engine.Recipe{
	Name:          "typecheck",
	Summary:       "Reports type errors after edits",
	Job:           engine.Checks,
	Story:         "An edit breaks a type in `cart.ts`, and the agent hears of it before it goes on.",
	DetectPattern: `^(PostTool|Stop).*\b(tsc|mypy|pyright|type-?check|go vet|cargo check)\b`,
	Details: "It runs once per batch of edits, in each edited package, and is silent on success. New errors come " +
		"first. Without `command` it picks tsc (tsconfig.json), pyright (if configured) or mypy, or go vet " +
		"(go.mod). Without `paths` it follows that checker's source files, or every file if `command` is given.",
	Default: &typecheck{Timeout: 120},
	Example: &typecheck{Command: "cargo check", Paths: engine.NameList{"*.rs", "schema/"}, Timeout: 300},
	Suggest: suggestTypecheck,
}

type typecheck struct {
	Command string          `help:"The checker, run at the project's root; detected if not given"`
	Paths   engine.NameList `help:"Files whose edits start a check, as in .gitignore"`
	Timeout int             `min:"1" help:"Seconds to wait"`
}

const noChecker = "typecheck found no checker: tsc with a tsconfig.json, pyright, mypy, or go with a go.mod. " +
	"Install the project's dependencies, or name a checker: sentinela apply --set typecheck.command=COMMAND"

func (o *typecheck) Hooks() []engine.Hook { return afterBatch(o.Timeout) }

func (o *typecheck) Missing(name, dir string) string {
	if o.Command != "" {
		return script.MissingProgram(name, []string{o.Command}, dir)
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

func (o *typecheck) follows(root, path string) bool {
	if len(o.Paths) > 0 {
		return paths.Patterns{Root: root, Lines: o.Paths}.Match(path)
	}
	return o.Command != "" || toolchain.IsTyped(path)
}

// checkerKey tells one run of a checker from another.
type checkerKey struct {
	place
	name string
}

func (o *typecheck) Run(pass *engine.Pass) (reply hook.Reply, err error) {
	edited := slices.DeleteFunc(batchEdits(pass), func(path string) bool {
		return !o.follows(rootOf(pass, path), path)
	})
	if len(edited) == 0 {
		return hook.Reply{}, nil
	}
	if err := AwaitFormatters(pass); err != nil {
		return hook.Reply{}, err
	}

	checkers := map[checkerKey]toolchain.Checker{}
	keys, byChecker := group(edited, func(path string) checkerKey {
		root := rootOf(pass, path)
		if o.Command != "" {
			return checkerKey{place{root: root, dir: root}, o.Command}
		}

		checker := toolchain.Open(root).CheckerFor(path)
		key := checkerKey{place{root: root, dir: checker.Dir}, checker.Name}
		checkers[key] = checker
		return key
	})

	bound := within(pass.Context, engine.Seconds(o.Timeout))
	for _, key := range keys {
		var result proc.Result
		switch checker := checkers[key]; {
		case o.Command != "":
			result = bound.runLine(o.Command, key.root)
		case checker.Installed():
			result = checker.Check(bound.run, byChecker[key])
		default:
			tell(&reply, pass.TellOnce(noChecker))
			continue
		}

		if result.TimedOut {
			tell(&reply, timedOut(pass, key.name, o.Timeout))
			break
		}
		tell(&reply, typeErrors(pass, key, result, byChecker[key], 2*text.MaxOutput/len(keys)))
	}
	return reply, nil
}

func typeErrors(pass *engine.Pass, key checkerKey, result proc.Result, edited []string, room int) hook.Reply {
	if toolchain.CouldNotStart(result) {
		return couldNotRun(pass, "typecheck", result.Output)
	}

	reported := pass.SessionNote("errors reported " + pass.Agent + key.dir + key.name)
	before := reported.Get()
	var output string
	if result.Failed() {
		output = fromRoot(result.Output, key.dir, paths.Physical(pass.Root()))
	}
	if output != before {
		_ = reported.Set(output) // at worst old errors count as new
	}
	if !result.Failed() {
		return hook.Reply{}
	}

	fresh, old := splitDiagnostics(output, before)
	slices.SortStableFunc(fresh, func(a, b string) int {
		return rank(namesAny(a, key.root, edited)) - rank(namesAny(b, key.root, edited))
	})

	report := "The type check (" + key.name + ") reports errors after this edit:\n"
	if fresh == nil && old != nil {
		report = "The type check (" + key.name + ") reports no new errors."
	}
	report += text.Trim(strings.Join(fresh, "\n"), room*3/4)
	if old != nil {
		report += "\nReported before, and still there:\n" + text.Trim(strings.Join(old, "\n"), room/8)
	}
	return hook.Reply{Context: report}
}

func rank(first bool) int {
	if first {
		return 0
	}
	return 1
}
