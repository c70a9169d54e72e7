package session

import (
	"runtime"
	"testing"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

// notifier returns a function that sends an event and gives what reaches the terminal.
func notifier(p *scratch.Project, scope string, values engine.Values) func(event string, fields ...string) string {
	p.Setenv("SSH_TTY", "/dev/pts/0")
	values["sound"] = []string{"false"}
	check := enginetest.Check(p, Notify, "notify", values)
	check.Scope = settings.Scope(scope)
	return func(event string, fields ...string) string {
		return enginetest.Run(p, enginetest.Call(p, p.Dir, hook.EventName(event), fields...), check).Terminal
	}
}

func TestNotifyOnceWhenDoneOrWaiting(t *testing.T) {
	p := scratch.New(t)
	send := notifier(p, "project", engine.Values{})
	permission := []string{"notification_type", "permission_prompt", "message", "Claude needs your permission"}
	idle := []string{"notification_type", "idle_prompt"}

	p.Has(send("Notification", permission...), "needs your permission")
	scratch.Equal(t, "another kind", send("Notification", "notification_type", "auth_success"), "")
	p.Has(send("Stop"), "has finished")
	scratch.Equal(t, "in another scope", notifier(p, "user", engine.Values{})("Stop"), "")
	scratch.Equal(t, "idle after that", send("Notification", idle...), "")
	scratch.Equal(t, "with a task", send("Stop", "background_tasks.0.status", "running"), "")
	p.Has(send("Notification", idle...), "waiting for you")

	onlyDone := notifier(p, "project", engine.Values{"on": {"done"}})
	scratch.Equal(t, "on done", onlyDone("Notification", permission...), "")
	onlyWaiting := notifier(p, "project", engine.Values{"on": {"waiting"}})
	scratch.Equal(t, "on waiting", onlyWaiting("Stop"), "")

	misspelt := Notify.New("notify")
	misspelt.Set("on", []string{"waitng"})
	p.Has(misspelt.Validate().Error(), "waitng", "waiting")
}

func TestNotifyCommandIsNotWaitedFor(t *testing.T) {
	p := scratch.New(t)
	const command = `until [ -e go ] || ! [ -e .git ]; do sleep 0.02; done; echo "$PROJECT: $MESSAGE" > s; mv s sent`
	notifier(p, "project", engine.Values{"command": {command}, "message": {"$(id) 'x'"}})("Stop")

	sent := p.Sh("touch go; for i in $(seq 3000); do [ -e sent ] && break; sleep 0.02; done; cat sent")
	scratch.Equal(t, "sent", sent, "project: $(id) 'x'\n")
}

func TestNotifyUsesEachTerminalsSequence(t *testing.T) {
	for variable, want := range map[[2]string]string{
		{"TERM", "xterm-kitty"}:       "\x1b]99;;Claude Code: project: a;b c\x1b\\",
		{"KITTY_WINDOW_ID", "1"}:      "\x1b]99;;Claude Code: project: a;b c\x1b\\",
		{"TERM_PROGRAM", "iTerm.app"}: "\x1b]9;Claude Code: project: a;b c\a",
		{"WT_SESSION", "1"}:           "\x1b]9;Claude Code: project: a;b c\a",
		{"TERM", "xterm-ghostty"}:     "\x1b]777;notify;Claude Code: project;a,b c\a",
	} {
		p := scratch.New(t)
		t.Setenv(variable[0], variable[1])
		scratch.Equal(t, variable[1], notifier(p, "project", engine.Values{"message": {"a;b\ac"}})("Stop"), want)
	}
}

func TestNotifyFallsBackToTheTerminal(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this needs Linux")
	}

	p := scratch.New(t)
	send := notifier(p, "project", engine.Values{})
	t.Setenv("SSH_TTY", "")
	t.Setenv("DISPLAY", ":99")
	p.Program("../bin/notify-send", "exit 0")
	scratch.Equal(t, "when notify-send works", send("Stop"), "")
	p.Program("../bin/notify-send", "exit 1")
	p.Has(send("Stop"), "has finished")
}

func TestNotifySkipsAShortTurn(t *testing.T) {
	p := scratch.New(t)
	values := engine.Values{"after": {"3600"}}
	send := notifier(p, "project", values)

	p.Has(send("Stop"), "has finished") // The start of this turn is not known.
	scratch.Equal(t, "at the prompt", send("UserPromptSubmit", "prompt", "go"), "")
	scratch.Equal(t, "a short turn", send("Stop"), "")
	p.Has(send("Notification", "notification_type", "idle_prompt"), "waiting for you")

	check := enginetest.Check(p, Notify, "notify", values)
	check.Scope = settings.Project
	pass := &engine.Pass{Call: enginetest.Call(p, p.Dir, hook.Stop), Check: check}
	if err := turnStart(pass).Set(time.Now().Add(-2 * time.Hour)); err != nil {
		t.Fatal(err)
	}
	send("UserPromptSubmit", "prompt", "<task-notification>")
	p.Has(send("Stop"), "has finished")
}
