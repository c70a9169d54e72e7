//go:build unix

package proc

import (
	"strings"
	"testing"
	"time"
)

func script(line string) Command { return Command{Args: Shell(line), Timeout: time.Minute} }

func TestRun(t *testing.T) {
	t.Setenv("KEPT", "kept")
	t.Setenv("DROPPED", "dropped")
	for _, c := range []struct {
		line   string
		adjust func(*Command)
		want   Result
	}{
		{"echo out; echo err >&2; exit 3", func(*Command) {}, Result{Output: "out\nerr\n", Code: 3}},
		{"cat", func(c *Command) { c.Stdin = "text" }, Result{Output: "text"}},
		{"echo $KEPT $DROPPED", func(c *Command) { c.Unset = []string{"DROPPED"} }, Result{Output: "kept\n"}},
		{"echo $NO_COLOR", func(c *Command) { c.Env = []string{"NO_COLOR=2"} }, Result{Output: "2\n"}},
		{"exec sleep 30", func(c *Command) { c.Timeout = 50 * time.Millisecond }, Result{Code: -1, TimedOut: true}},
		{"echo never", func(c *Command) { c.Timeout = 0 }, Result{Code: -1, TimedOut: true}},
	} {
		for _, lightweight := range []bool{false, true} {
			command := script(c.line)
			command.Lightweight = lightweight
			c.adjust(&command)
			if got, err := command.Run(); got != c.want || err != nil {
				t.Errorf("%s (lightweight: %v): got %+v, %v, want %+v", c.line, lightweight, got, err, c.want)
			}
		}
	}
}

func TestRunKeepsTheEndsOfLongOutput(t *testing.T) {
	result, _ := script("seq 500000").Run()
	out := result.Output
	if len(out) > 3*keptBytes || !strings.HasPrefix(out, "1\n2\n") || !strings.HasSuffix(out, "\n500000\n") {
		t.Errorf("got %d bytes, which start with %.20q", len(out), out)
	}
}

func TestOutput(t *testing.T) {
	long := strings.Repeat("0123456789", 200_000)
	cat := script("cat")
	cat.Stdin = long
	if out, err := cat.Output(); err != nil || out != long {
		t.Errorf("got %d bytes and %v, want %d bytes", len(out), err, len(long))
	}

	_, err := script("echo why >&2; exit 2").Output()
	if err == nil || !strings.HasSuffix(err.Error(), "status 2: why") {
		t.Errorf("with a command that fails: got %v", err)
	}
}

func TestLaunch(t *testing.T) {
	missing := Command{Args: []string{"/no/such/program"}, Timeout: time.Minute}
	if _, err := missing.Run(); err == nil || missing.Detach() {
		t.Error("a missing program started")
	}
	if !script("true").Launch(time.Minute) || script("false").Launch(time.Minute) {
		t.Error("Launch does not report the exit status")
	}
}
