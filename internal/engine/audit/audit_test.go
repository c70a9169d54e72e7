package audit_test

import (
	"errors"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

func TestLogDecision(t *testing.T) {
	for name, c := range map[string]struct {
		result engine.Result
		probe  bool
		want   string
	}{
		"denial":   {result: engine.Result{Reply: engine.Deny("no")}, want: "deny no"},
		"question": {result: engine.Result{Reply: engine.Ask("sure?")}, want: "ask sure?"},
		"failure":  {result: engine.Result{Err: errors.New("broke")}, want: "error broke"},
		"approval": {result: engine.Result{Reply: hook.Reply{Decision: hook.Allow}}},
		"probe":    {result: engine.Result{Reply: engine.Deny("no")}, probe: true},
	} {
		t.Run(name, func(t *testing.T) {
			project := scratch.New(t)
			call := enginetest.Bash(t, project.Path("."), "ls")
			call.Probe = c.probe
			c.result.Check = &engine.Check{Name: "guard"}
			audit.LogDecision(call, &c.result)

			var got strings.Builder
			for record, err := range audit.Decisions(project.Path(".")) {
				scratch.Equal(t, "error", err, nil)
				got.WriteString(record.Decision + " " + record.Reason)
			}
			scratch.Equal(t, "log", got.String(), c.want)
			for record := range audit.Decisions(project.Path("../other")) {
				t.Errorf("another project sees %+v", record)
			}
		})
	}
}
