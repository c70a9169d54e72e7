package runner

import (
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/lock"
	"sentinela/internal/sys/scratch"
)

type notifier struct{ Text string }

func (*notifier) Hooks() []engine.Hook                 { return engine.On(hook.Stop, "") }
func (*notifier) Run(*engine.Pass) (hook.Reply, error) { return hook.Reply{}, nil }

func TestAProjectLeavesACheckToTheExportThatRunsIt(t *testing.T) {
	call := enginetest.Call(t, scratch.New(t).Path("."), hook.Stop)
	runs := func(scope settings.Scope, text string) bool {
		recipe := &engine.Recipe{Name: "notifier", Default: &notifier{Text: text}}
		return len(withoutExported(call, scope, []*engine.Check{recipe.New(recipe.Name)})) == 1
	}

	scratch.Equal(t, "before the export", runs(settings.Project, "a"), true)
	scratch.Equal(t, "in the export", runs(lock.PluginScope("acme"), "a"), true)
	scratch.Equal(t, "after the export", runs(settings.Project, "a"), false)
	scratch.Equal(t, "with other options", runs(settings.Project, "b"), true)
	t.Setenv("CLAUDE_PID", "2")
	scratch.Equal(t, "in another process", runs(settings.Project, "a"), true)
}
