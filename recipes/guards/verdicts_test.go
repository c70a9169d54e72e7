package guards

import (
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

// guarded is a scratch project with some checks on.
type guarded struct {
	*scratch.Project
	checks []*engine.Check
}

func guard(p *scratch.Project, recipe *engine.Recipe, values engine.Values) guarded {
	return guarded{p, []*engine.Check{enginetest.Check(p, recipe, recipe.Name, values)}}
}

// verdict returns "" for a pass, and otherwise the decision and its reason.
func (g guarded) verdict(tool, input string) string {
	g.Helper()
	raw, _ := sjson.Set(`{"hook_event_name": "PreToolUse"}`, "tool_name", tool)
	raw, _ = sjson.Set(raw, "cwd", g.Dir)
	raw, _ = sjson.SetRaw(raw, "tool_input", input)
	payload, err := hook.Read(strings.NewReader(raw))
	if err != nil {
		g.Fatal(err)
	}

	reply := enginetest.Run(g, engine.NewCall(payload, g.Dir), g.checks...)
	if reply.Decision == "" {
		return ""
	}
	return string(reply.Decision) + ": " + reply.Reason
}

func commandInput(command string) string {
	input, _ := sjson.Set("{}", "command", command)
	return input
}

// fits reports whether a verdict is the wanted one: "" or a decision, a colon and a part of the reason.
func fits(verdict, want string) bool {
	decision, part, _ := strings.Cut(want, ": ")
	return (verdict == "") == (want == "") && strings.HasPrefix(verdict, decision) && strings.Contains(verdict, part)
}

// expect checks commands of a shell tool, one a line, with \n for a line break.
func (g guarded) expect(tool, want, commands string) {
	g.Helper()
	for line := range strings.Lines(strings.TrimSpace(commands)) {
		command := strings.ReplaceAll(strings.TrimSpace(line), ` \n `, "\n")
		if got := g.verdict(tool, commandInput(command)); !fits(got, want) {
			g.Errorf("%s\ngot %q, want %q", command, got, want)
		}
	}
}

// expectTools checks calls, one a line, each a tool's name and then its input.
func (g guarded) expectTools(want, calls string) {
	g.Helper()
	for line := range strings.Lines(strings.TrimSpace(calls)) {
		tool, input, _ := strings.Cut(strings.TrimSpace(line), " ")
		if got := g.verdict(tool, input); !fits(got, want) {
			g.Errorf("%s %s\ngot %q, want %q", tool, input, got, want)
		}
	}
}

// withOrigin gives a project a bare remote. Each of main and feature is one commit ahead of it, and they differ in a.
func withOrigin(t testing.TB) *scratch.Project {
	p := scratch.New(t)
	p.Sh(`echo 1 > a; echo 1 > b; git add .; git commit -qm files; git branch feature; git branch fix
		git clone -q --bare . ../origin.git; git remote add origin "${PWD%/*}/origin.git"
		git push -qu origin main feature; git remote set-head origin main
		git switch -q feature; echo 2 > a; echo 1 > c; git add .; git commit -qm feature
		git switch -q main; git commit -q --allow-empty -m main`)
	return p
}
