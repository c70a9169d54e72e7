package checks

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/script"
	"sentinela/recipes/internal/text"
)

// StopGate declares the recipe.
var StopGate = &engine.Recipe{
	Name:    "stop-gate",
	Summary: "Sends the agent back until checks pass",
	Details: "It checks again after each repair, gives up after `retries` and then tells the user. It runs nothing " +
		"when the working tree is unchanged since the turn began or since the last pass. A timeout is told " +
		"to the user, not to the model. Without `commands`, apply detects them from package.json, Makefile, " +
		"go.mod or pyproject.toml and writes them into the manifest.",
	Default: &stopGate{Retries: 3, Timeout: 300},
	Example: &stopGate{Commands: engine.CommandList{"npm run lint", "npm test"}, Retries: 5, Timeout: 900},
	Suggest: suggestStopGate,
}

type stopGate struct {
	Commands engine.CommandList `help:"Checks to run at the project's root; detected if not given"`
	Retries  int                `help:"How many times to send the agent back"`
	Timeout  int                `min:"1" help:"Seconds to wait for all the checks"`
}

func (o *stopGate) Hooks(engine.Format) []engine.Hook {
	return []engine.Hook{
		{Event: "Stop", Stage: engine.Verify, Timeout: engine.Seconds(o.Timeout)},
		{Event: "UserPromptSubmit", Stage: engine.Verify},
	}
}

func (*stopGate) Detect(dir string) engine.Values {
	return engine.Values{"commands": detectChecks(dir)}
}

func (o *stopGate) Missing(name, dir string) string {
	commands := o.commands(dir)
	if len(commands) == 0 {
		return noChecks
	}
	return script.MissingProgram(name, commands, dir)
}

func suggestStopGate(dir string) (string, engine.Values) {
	if checks := detectChecks(dir); len(checks) > 0 {
		return "found " + strings.Join(checks, ", "), engine.Values{"commands": checks}
	}
	return "", nil
}

const noChecks = "stop-gate found no commands to run (none in package.json, Makefile, go.mod or pyproject.toml). " +
	"Name one: sentinela apply --set stop-gate.commands=COMMAND"

func (o *stopGate) commands(dir string) []string {
	if len(o.Commands) > 0 {
		return o.Commands
	}
	return detectChecks(dir)
}

func (o *stopGate) Run(pass *engine.Pass) (hook.Reply, error) {
	root := pass.Root()
	atStart, atPass := pass.Note("tree at start"), pass.Note("tree at pass")
	if pass.Event == "UserPromptSubmit" {
		if !pass.FromUser() {
			return hook.Reply{}, nil
		}
		return hook.Reply{}, errors.Join(pass.ResetRetries(), atStart.Set(fingerprint(root)))
	}
	unlock, err := HoldFiles(pass)
	if err != nil {
		return hook.Reply{}, err
	}
	defer unlock()
	if now := fingerprint(root); now == atStart.Get() || now == atPass.Get() {
		return hook.Reply{}, nil
	}
	commands := o.commands(root)
	if len(commands) == 0 {
		return pass.Once(noChecks), nil
	}
	var failed, reports []string
	deadline := time.Now().Add(engine.Seconds(o.Timeout))
	for _, command := range commands {
		result, err := script.Command(pass.Context, command, root, time.Until(deadline)).Run()
		switch {
		case err != nil:
			return hook.Reply{}, err
		case result.TimedOut && failed == nil:
			return hook.Reply{Message: fmt.Sprintf("sentinela: stop-gate timed out after %v in `%s`, so this turn is unchecked. "+
				"Raise stop-gate.timeout if it needs longer.", engine.Seconds(o.Timeout), command)}, nil
		case result.Failed():
			failed = append(failed, "`"+command+"`")
			reports = append(reports, fmt.Sprintf("`%s` is still failing (exit %d):\n%s", command, result.Code,
				text.Trim(result.Output, 2*text.MaxOutput/len(commands))))
		}
	}
	if failed == nil {
		return hook.Reply{}, errors.Join(pass.ResetRetries(), atPass.Set(fingerprint(root)))
	}
	if retry, err := pass.MayRetry(o.Retries); err != nil || !retry {
		return hook.Reply{Message: fmt.Sprintf("sentinela: stop-gate gave up after %s: %s still fails.",
			text.Count(o.Retries, "repair"), strings.Join(failed, " still fails, and "))}, err
	}
	return hook.Reply{Decision: hook.Deny, Reason: "stop-gate: fix this before you finish.\n\n" + strings.Join(reports, "\n\n")}, nil
}

// detectChecks prefers the project's own scripts and targets to a language's stock commands.
func detectChecks(dir string) (checks []string) {
	has := func(name string) bool { return paths.IsFile(filepath.Join(dir, name)) }
	manifest := packageJSON(dir)
	runner, _, _ := strings.Cut(manifest.Get("packageManager").Str, "@")
	if !slices.Contains([]string{"pnpm", "yarn", "bun"}, runner) {
		runner = "npm"
	}
	for _, lock := range []string{"pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"} {
		if has(lock) {
			runner = lock[:strings.IndexAny(lock, "-.")]
		}
	}
	scripts := manifest.Get("scripts")
	for _, name := range []string{"lint", "typecheck", "type-check", "test"} {
		if script := scripts.Get(name).Str; script != "" && !strings.Contains(script, "no test specified") &&
			!strings.Contains(script, "--watch") {
			checks = append(checks, runner+" run "+name)
		}
	}
	makefile := "\n" + cmp.Or(text.ReadFile(dir, "GNUmakefile"), text.ReadFile(dir, "Makefile"), text.ReadFile(dir, "makefile"))
	for _, target := range []string{"lint", "typecheck", "test", "check"} {
		covered := slices.Contains(checks, runner+" run "+target) || target == "check" && slices.Contains(checks, "make test")
		if !covered && (strings.Contains(makefile, "\n"+target+":") || strings.Contains(makefile, "\n"+target+" :")) {
			checks = append(checks, "make "+target)
		}
	}
	if checks != nil {
		return checks
	}
	if has("go.mod") {
		checks = append(checks, "go vet ./...", "go test ./...")
	}
	prefix, pyproject := "", text.ReadFile(dir, "pyproject.toml")
	for _, manager := range []string{"poetry", "uv"} {
		if has(manager + ".lock") {
			prefix = manager + " run "
		}
	}
	if strings.Contains(pyproject, "[tool.ruff") || has("ruff.toml") {
		checks = append(checks, prefix+"ruff check .")
	}
	if strings.Contains(pyproject, "[tool.mypy") || has("mypy.ini") {
		checks = append(checks, prefix+"mypy .")
	}
	if usesPytest(dir) {
		checks = append(checks, prefix+"pytest -q")
	}
	return checks
}
