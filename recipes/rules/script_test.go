package rules_test

import (
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
)

func TestRunReadsAScriptsJSON(t *testing.T) {
	w := newWorld(t)
	r := rule(t, "run = 'echo noise >&2; cat reply'")

	for printed, want := range map[string]hook.Reply{
		`{"decision": "block", "reason": "no"}`:                       engine.Deny("Rule r: no\nNo part of the command ran."),
		`{"terminalSequence": "\u0007"}`:                              {Terminal: "\a"},
		`{"continue": false, "stopReason": "enough"}`:                 {Halt: true, HaltReason: "enough"},
		`{"hookSpecificOutput": {"permissionDecision": "ask"}}`:       {Decision: hook.Ask},
		`{"permissionDecision": "allow", "systemMessage": "checked"}`: {Message: "checked"},
		`{"reason": "3 failed"}`:                                      {Context: "{\"reason\": \"3 failed\"}\nnoise"},
		`{"hookSpecificOutput": {"updatedInput": {"command": "x"}}}`:  {Input: `{"command": "x"}`},
	} {
		w.Write("reply", printed)
		scratch.Equal(t, printed, w.run(w.bash("ls"), r), want)
	}

	w.Write("reply", `{"continue": false, "stopReason": "enough"}`)
	halt := w.run(w.call("Stop"), rule(t, "event = 'Stop' ;; run = 'cat reply'")).Encode("Stop")
	scratch.Equal(t, "a halt at Stop", string(halt), `{"continue":false,"stopReason":"enough"}`+"\n")
}

func TestRunGetsThePayloadAndGivesUp(t *testing.T) {
	w := newWorld(t)
	edited := func(name string) *engine.Call {
		return w.call("PostToolUse", "tool_name", "Edit", "tool_input.file_path", w.Path(name))
	}

	r := rule(t, `event = 'PostToolUse' ;; paths = ['*.go'] ;; run = 'basename "$PWD"; grep -o PostToolUse'`)
	scratch.Equal(t, "root and payload", w.run(edited("sub/a.go"), r).Context, "project\nPostToolUse")
	scratch.Equal(t, "another file", w.run(edited("a.txt"), r), hook.Reply{})

	r = rule(t, "run = 'sleep 600' ;; timeout = 1")
	w.Has(engine.Run(w.bash("ls"), []*engine.Check{r}, nil).Reply().Reason, "blocked", "timed out")

	r = rule(t, "event = 'Stop' ;; run = 'echo not yet; false' ;; retries = 2")
	for _, want := range []hook.Decision{hook.Deny, hook.Deny, ""} {
		w.decides(r, want, w.call("Stop", "stop_hook_active", "true"))
	}
}

func TestRunStartsInTheTreeThatTheCommandActsOn(t *testing.T) {
	w := newWorld(t)
	w.Sh("git worktree add -q ../side; git init -q ../other; git init -q inner; mkdir sub ../side/sub ../plain")
	r := rule(t, `commands = ['git commit', 'make'] ;; run = 'basename "$PWD"; test ! -e broken'`)

	for line, want := range map[string]string{
		"git commit":                    "project",
		"cd sub && make":                "project",
		"cd ../side/sub && make":        "side",
		"git -C ../side commit":         "side",
		"cd ../side; cd -; git commit":  "project",
		"git -C ../other commit":        "other",
		"git -C inner commit":           "inner",
		"cd ../plain && make":           "project",
		`cd "$(pick)" && git commit -a`: "project",
	} {
		scratch.Equal(t, line, w.run(w.bash(line), r).Context, want)
	}

	w.Write("../side/broken", "")
	w.Has(w.run(w.bash("git commit && git -C ../side commit"), r).Reason, "Rule r: side")

	r = rule(t, `paths = ['*.go'] ;; run = 'basename "$PWD"'`)
	scratch.Equal(t, "a file tool", w.run(w.write("../side/sub/a.go", ""), r).Context, "side")
}
