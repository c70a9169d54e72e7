package checks

import (
	"fmt"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/trial"
	"sentinela/internal/sys/scratch"
)

func TestTryNamesEachCheckOnceForACommandThatMayEdit(t *testing.T) {
	p := scratch.New(t)
	instances := []engine.Instance{Format.With(nil), Typecheck.With(nil), StopGate.With(nil)}
	const note = "[only on the files that the command edits, if any] "

	for _, c := range []struct {
		tool hook.ToolCall
		want string
	}{
		{hook.ToolCall{Name: "Bash", Command: "ls"}, ""},
		{hook.ToolCall{Name: "Bash", Command: "npm i x"}, "format " + note + "typecheck " + note},
		{hook.ToolCall{Name: "Bash", Command: "git reset --hard"}, "format " + note + "typecheck " + note},
		{
			hook.ToolCall{Name: "Edit", Path: p.Path("a.ts")},
			"format [would run: " + Format.Summary + "] typecheck [would run: " + Typecheck.Summary + "] ",
		},
	} {
		var got strings.Builder
		for _, event := range []hook.EventName{hook.PostToolUse, hook.PostToolBatch} {
			payload, err := hook.Read(strings.NewReader(hook.NewPayload(event, p.Dir, c.tool, "")))
			if err != nil {
				t.Fatal(err)
			}
			for _, result := range trial.Run(instances, nil, payload, p.Dir) {
				if result.Verdict != string(engine.Passed) {
					fmt.Fprint(&got, result.Recipe, " ", result.Notes, " ")
				}
			}
		}
		scratch.Equal(t, c.tool.Name+" "+c.tool.Command, got.String(), c.want)
	}
}
