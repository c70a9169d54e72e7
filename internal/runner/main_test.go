package runner_test

import (
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/runner"
	"sentinela/internal/sys/scratch"
)

type guard struct{ Word string }

func (*guard) Hooks() []engine.Hook      { return []engine.Hook{engine.Guarding("Bash")} }
func (g *guard) FallbackPattern() string { return engine.PayloadPattern(engine.ShellTools, g.Word) }

func (g *guard) Run(pass *engine.Pass) (hook.Reply, error) {
	if !strings.Contains(pass.Tool.Command, g.Word) {
		return hook.Reply{}, nil
	}
	return engine.Deny("guarded"), nil
}

func lockWith(sections string) string { return "version = 2\n" + sections + "\n[end]\n" }

// answer returns the reply of the project's entry to a shell command.
func answer(t *testing.T, project *scratch.Project, command string) string {
	t.Setenv("CLAUDE_PROJECT_DIR", project.Path("."))
	catalogue := engine.Catalogue{{Name: "guard", Default: &guard{Word: "push"}}}

	var reply strings.Builder
	payload := enginetest.Bash(t, project.Path("."), command).Raw
	runner.Main(catalogue, []string{"hook", "project,guard"}, strings.NewReader(payload), &reply)
	return reply.String()
}

func TestWhichChecksRun(t *testing.T) {
	good := lockWith("[recipes.guard]\nword = \"publish\"")

	for name, c := range map[string]struct {
		locks         []string // The hook is called once on each, and the last reply is checked.
		command, skip string
		want          []string
	}{
		"the lock's options": {locks: []string{good}, command: "npm publish", want: []string{"guarded"}},
		"not the defaults":   {locks: []string{good}, command: "git push", want: []string{"!deny"}},
		"skipped":            {locks: []string{good}, command: "npm publish", skip: "guard", want: []string{"!deny"}},
		"the last good copy": {
			locks: []string{good, "<<<<<<<"}, command: "npm publish", want: []string{"guarded", "last good copy"},
		},
		"the fallback": {
			locks: []string{"<<<<<<<"}, command: "git push", want: []string{"deny", "cannot use its lock"},
		},
		"a warning comes once": {locks: []string{"<<<<<<<", "<<<<<<<"}, command: "ls", want: []string{"!damaged"}},
		"a newer option": {
			locks:   []string{lockWith("[recipes.guard]\nfuture = 1")},
			command: "git push",
			want:    []string{"guarded", "does not know recipes.guard.future"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			project := scratch.New(t)
			t.Setenv(engine.SkipVariable, c.skip)

			reply := ""
			for _, text := range c.locks {
				project.Write(".claude/sentinela.lock", text)
				reply = answer(t, project, c.command)
			}
			project.Has(reply, c.want...)
		})
	}
}
