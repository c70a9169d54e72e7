package alert

import (
	"runtime"
	"testing"

	"sentinela/internal/sys/scratch"
)

func TestRaiseThroughTheTerminal(t *testing.T) {
	for _, c := range []struct{ variable, value, want string }{
		{"TERM", "xterm", "\x1b]777;notify;Claude Code: app;a,b c\a\a"},
		{"TERM", "xterm-kitty", "\x1b]99;;Claude Code: app: a;b c\x1b\\\a"},
		{"LC_TERMINAL", "iTerm2", "\x1b]9;Claude Code: app: a;b c\a\a"},
	} {
		scratch.New(t)
		t.Setenv("SSH_TTY", "set")
		t.Setenv(c.variable, c.value)
		scratch.Equal(t, c.value, Raise("/work/app", "a;b\nc", true), c.want)
	}
}

func TestRaiseOnTheDesktop(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the stand-in is for notify-send")
	}
	p := scratch.New(t)
	t.Setenv("DISPLAY", "none")
	p.Program("../bin/notify-send", `echo "$@" > "$HOME/banner"`)
	scratch.Equal(t, "sequence", Raise("app", "<b>", false), "")
	p.Has(p.Read("../home/banner"), "-- Claude Code: app &lt;b&gt;")

	p.Program("../bin/notify-send", "exit 1")
	p.Has(Raise("app", "done", false), "777;notify")
}
