package session

import (
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

func TestTodoFollowsNoLinkOutOfTheProject(t *testing.T) {
	p := scratch.New(t)
	p.Write("../home/.netrc", "password hunter2\n", "docs/tasks.md", "- [ ] inside\n")
	p.Link("TODO.md", p.Path("../home/.netrc"))
	p.Link("notes", p.Path("../home"))
	p.Link("TASKS.md", p.Path("docs/tasks.md"))

	for file, want := range map[string][]string{
		"TODO.md":      {"leads out of the project", "!hunter2"},
		"notes/.netrc": {"leads out of the project", "!hunter2"},
		"TASKS.md":     {"inside"},
		"~/.netrc":     {"hunter2"},
	} {
		check := enginetest.Check(t, Todo, "todo", engine.Values{"file": {file}})
		reply := enginetest.Run(t, enginetest.Call(t, p.Dir, hook.SessionStart), check)
		p.Has(reply.Context+reply.Message, want...)
	}
}
