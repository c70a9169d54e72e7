package recipes

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/recipes/hook"
)

var stopGate = Recipe{
	Name:    "stop-gate",
	Summary: "Sends the agent back until checks pass",
	Details: "It checks again after each repair, gives up after `retries` and then tells the user. It runs nothing when the working " +
		"tree is unchanged since the turn began or since the last pass. A timeout is told to the user, not to the model. Without " +
		"`commands`, apply detects them from package.json, Makefile, go.mod or pyproject.toml and writes them into the manifest.",
	Options: []Option{
		{Name: "commands", Kind: Commands, Example: []string{"npm run lint", "npm test"},
			Help: "Checks to run at the project's root; detected if not given"},
		{Name: "retries", Kind: Number, Min: 0, Default: []string{"3"}, Example: []string{"5"},
			Help: "How many times to send the agent back"},
		{Name: "timeout", Kind: Number, Min: 1, Default: []string{"300"}, Example: []string{"900"},
			Help: "Seconds to wait for all the checks"},
	},
	hooks: func(u Use) []Hook {
		return append([]Hook{allowing(u.number("timeout"), "Stop", "")}, on("UserPromptSubmit", "")...)
	},
	run:    runGate,
	detect: func(dir string) Values { return Values{"commands": detectChecks(dir)} },
	suggest: func(dir string) (string, Values) {
		if checks := detectChecks(dir); len(checks) > 0 {
			return "found " + strings.Join(checks, ", "), Values{"commands": checks}
		}
		return "", nil
	},
	missing: func(u Use, dir string) string {
		commands := gateCommands(u, dir)
		if len(commands) == 0 {
			return noChecks
		}
		return missingProgram("stop-gate", commands, dir)
	},
}

const noChecks = "stop-gate found no commands to run (none in package.json, Makefile, go.mod or pyproject.toml). " +
	"Name one: sentinela apply --set stop-gate.commands=COMMAND"

func gateCommands(u Use, dir string) []string {
	if commands := u.Value("commands"); len(commands) > 0 {
		return commands
	}
	return detectChecks(dir)
}

func runGate(c *call) (hook.Reply, error) {
	root := c.root()
	atStart, atPass := c.note("tree at start"), c.note("tree at pass")
	if c.Event == "UserPromptSubmit" {
		if !c.FromUser() {
			return hook.Reply{}, nil
		}
		return hook.Reply{}, errors.Join(c.resetRetries(), atStart.Set(fingerprint(root)))
	}
	unlock, err := c.holdFiles()
	if err != nil {
		return hook.Reply{}, err
	}
	defer unlock()
	if now := fingerprint(root); now == atStart.Get() || now == atPass.Get() {
		return hook.Reply{}, nil
	}
	commands := gateCommands(c.Use, root)
	if len(commands) == 0 {
		return c.once(noChecks), nil
	}
	var failed, reports []string
	deadline := time.Now().Add(c.timeout())
	for _, command := range commands {
		result, err := userCommand(command, root, time.Until(deadline)).Run()
		switch {
		case err != nil:
			return hook.Reply{}, err
		case result.TimedOut && failed == nil:
			return hook.Reply{Message: fmt.Sprintf("sentinela: stop-gate timed out after %v in `%s`, so this turn is unchecked. "+
				"Raise stop-gate.timeout if it needs longer.", c.timeout(), command)}, nil
		case result.Failed():
			failed = append(failed, "`"+command+"`")
			reports = append(reports, fmt.Sprintf("`%s` is still failing (exit %d):\n%s", command, result.Code,
				trim(result.Output, 2*maxOutput/len(commands))))
		}
	}
	if failed == nil {
		return hook.Reply{}, errors.Join(c.resetRetries(), atPass.Set(fingerprint(root)))
	}
	if retry, err := c.mayRetry(c.number("retries")); err != nil || !retry {
		return hook.Reply{Message: fmt.Sprintf("sentinela: stop-gate gave up after %s: %s still fails.",
			count(c.number("retries"), "repair"), strings.Join(failed, " still fails, and "))}, err
	}
	return hook.Reply{Decision: hook.Deny, Reason: "stop-gate: fix this before you finish.\n\n" + strings.Join(reports, "\n\n")}, nil
}

// detectChecks prefers the project's own scripts and targets to a language's stock commands.
func detectChecks(dir string) (checks []string) {
	has := func(name string) bool { return isFile(filepath.Join(dir, name)) }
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
	makefile := "\n" + cmp.Or(readText(dir, "GNUmakefile"), readText(dir, "Makefile"), readText(dir, "makefile"))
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
	prefix, pyproject := "", readText(dir, "pyproject.toml")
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
