package rules_test

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
)

func TestEveryObjectionNamesTheRule(t *testing.T) {
	w := newWorld(t)
	for _, action := range []string{"deny = 'no'", "ask = 'no'", "run = 'false'", "rewrite = 'x'"} {
		r := rule(t, "commands = ['ls'] ;; "+action)
		w.Has(w.run(w.bash("sh -c ls"), r).Reason, "Rule r: ")
	}
}

func TestAllowNeedsEveryCommandToMatch(t *testing.T) {
	w := newWorld(t)
	r := rule(t, "commands = ['npm test', 'git\u00a0status'] ;; allow = true")

	w.lines(r, hook.Allow, "npm test\nnpm test -- -u 2>&1 && git status")
	w.lines(r, "", `
		npm test; rm x
		npm test $(rm x)
		npm test > x
		NODE_OPTIONS=x npm test
		npm --prefix / test
		git -c core.pager=x status
		./npm test
		sudo npm test
		npm testing
		# npm test`)
}

func TestAllowKeepsToItsOtherConditions(t *testing.T) {
	w := newWorld(t)

	r := rule(t, "commands = ['git'] ;; unless = ['git push'] ;; branches = ['main'] ;; allow = true")
	w.lines(r, hook.Allow, "git status && git log")
	w.lines(r, "", "git status && git -C . push\ngit switch -c x && git commit")

	r = rule(t, "paths = ['docs/'] ;; except = ['*.py'] ;; allow = true")
	w.decides(r, hook.Allow, w.write("docs/a.md", ""))
	w.decides(r, "", w.write("docs/conf.py", ""), w.write("../docs/a.md", ""))
}

func TestRewriteReplacesOnlyThePrefix(t *testing.T) {
	w := newWorld(t)
	rewriter := func(from, to string) *engine.Check {
		return rule(t, fmt.Sprintf("commands = [%q] ;; rewrite = %q ;; unless = ['--keep']", from, to))
	}

	for _, c := range []struct{ from, to, line, want string }{
		{"npm i", "pnpm add", `echo "npm i" && CI=1 sudo npm  i 'a b'; (npm i)`,
			`echo "npm i" && CI=1 sudo pnpm add 'a b'; (pnpm add)`},
		{"npm i", "pnpm add", "npm init; npm -g i x", ""},
		{"npm i", "pnpm add", "npm i --keep; npm i", "npm i --keep; pnpm add"},
		{"git commit -n", "git commit", "git commit -n -m x", "git commit -m x"},
		{"ls", "ls -l", "ls -l x; ls -la", "ls -l x; ls -l -la"},
		{"pytest", "uv run pytest", "uv run pytest -q; pytest", "uv run pytest -q; uv run pytest"},
		{"pytest", "uv run pytest", "uv run --frozen pytest", ""},
		{"python", "python3", ".venv/bin/python a.py", ""},
		{"uv run", "uv run --frozen", "uv run --frozen pytest", ""},
		{"uv run", "uv run --frozen", "uv run -q  --frozen pytest", ""},
		{"uv run", "uv run --frozen", "uv run pytest --frozen", "uv run --frozen pytest --frozen"},
	} {
		got := w.run(w.bash(c.line), rewriter(c.from, c.to))
		scratch.Equal(t, c.line, gjson.Get(got.Input, "command").Str, c.want)
		scratch.Equal(t, "the permission prompt stays", got.Decision, "")
	}

	python := rewriter("python", "python3")
	w.Has(w.run(w.bash(`sh -c "python x"`), python).Reason, "use `python3`")
	w.Has(w.run(w.tool("PowerShell", `{"command": "cd x; python a"}`), python).Input, "cd x; python3 a")
}

func TestContextIsToldOnceUntilCompaction(t *testing.T) {
	w := newWorld(t)
	r := rule(t, "commands = ['ls'] ;; context = 'hint'")
	ls := func(fields ...string) *engine.Call {
		return w.call("PreToolUse", append([]string{"tool_name", "Bash", "tool_input.command", "ls"}, fields...)...)
	}
	probe := ls()
	probe.Probe = true

	for i, step := range []struct {
		call *engine.Call
		want string
	}{
		{probe, "hint"},
		{ls(), "hint"},
		{ls(), ""},
		{ls("agent_id", "a1"), "hint"},
		{ls("agent_id", "a1"), ""},
		{ls("session_id", "other"), "hint"},
		{w.call("SessionStart", "source", "resume"), ""},
		{ls(), ""},
		{w.call("SessionStart", "source", "compact"), ""},
		{ls(), "hint"},
		{ls(), ""},
	} {
		scratch.Equal(t, fmt.Sprint("step ", i), w.run(step.call, r).Context, step.want)
	}
}

func TestAWatchedRuleOnlyLogs(t *testing.T) {
	w := newWorld(t)
	for action, would := range map[string]engine.Outcome{
		"deny = 'no'":       engine.Denied,
		"ask = 'no'":        engine.Asked,
		"context = 'no'":    engine.ToldModel,
		"message = 'no'":    engine.ToldUser,
		"allow = true":      engine.Allowed,
		"rewrite = 'ls -l'": engine.Rewrote,
		"run = 'false'":     engine.Denied,
	} {
		r := rule(t, "commands = ['ls'] ;; mode = 'watch' ;; "+action)
		report := engine.Run(w.bash("ls"), []*engine.Check{r}, nil)

		scratch.Equal(t, action, report.Reply(), hook.Reply{})
		scratch.Equal(t, action, report.Results[0].Outcome(), engine.Watched)
		scratch.Equal(t, action, report.Results[0].IfEnforced().Outcome(), would)
		scratch.Equal(t, "refused without sentinela", r.FallbackPattern(), "")
	}

	slow := rule(t, "mode = 'watch' ;; run = 'sleep 600' ;; timeout = 1")
	failed := engine.Run(w.bash("ls"), []*engine.Check{slow}, nil).Reply()
	scratch.Equal(t, "a failure blocks", failed.Decision, "")
	w.Has(failed.Message, "timed out")
}
