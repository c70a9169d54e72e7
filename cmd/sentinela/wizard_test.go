package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

// terminal is a program in a pty of 80x24 that answers no query.
type terminal struct {
	*world
	cmd    *exec.Cmd
	pty    *os.File
	closed chan struct{}

	sync.Mutex
	output []byte
	seen   int // how much of the output came before the last keys
}

func (w *world) terminal(args ...string) *terminal {
	w.Helper()
	t := &terminal{world: w, cmd: w.command(filepath.Join(binDir, "sentinela"), args...), closed: make(chan struct{})}
	t.cmd.Env = append([]string{"TERM=xterm-256color"}, w.env...)
	var err error
	if t.pty, err = pty.StartWithSize(t.cmd, &pty.Winsize{Rows: 24, Cols: 80}); errors.Is(err, pty.ErrUnsupported) {
		w.Skip(err)
	}
	w.check(err)
	w.Cleanup(func() { _, _ = t.cmd.Process.Kill(), t.pty.Close() })
	go func() {
		_, _ = io.Copy(t, t.pty) // ends with an error when the program does
		close(t.closed)
	}()
	return t
}

func (t *terminal) Write(p []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	t.output = append(t.output, p...)
	return len(p), nil
}

// press types keys and waits for each text to be drawn after them.
func (t *terminal) press(keys string, texts ...string) {
	t.Helper()
	t.Lock()
	if keys != "" {
		t.seen = len(t.output)
	}
	t.Unlock()
	_, err := t.pty.WriteString(keys)
	t.check(err)
	for _, text := range texts {
		t.eventually(text, func() bool {
			t.Lock()
			defer t.Unlock()
			return strings.Contains(ansi.Strip(string(t.output[t.seen:])), text)
		})
	}
}

// end waits for the program, and returns all that it wrote.
func (t *terminal) end(status int) string {
	t.Helper()
	_ = t.cmd.Wait()
	<-t.closed
	equal(t, "exit status", t.cmd.ProcessState.ExitCode(), status)
	return string(t.output)
}

const enter, escape, down, clearLine = "\r", "\x1b", "\x1b[B", "\x15"

func TestWizardWritesWhatItPreviews(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, "{\n\t\"model\": \"opus\"\n}\n", "TODO.md", "")
	w.sh("git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk")
	screen := w.terminal()
	screen.press("", "Where should the hooks go?")
	screen.press(enter, "push-guard   * PreToolUse", "todo         * SessionStart", "the default branch is trunk")
	screen.press(" ", "[x] push-guard")
	screen.press(enter, "trunk, main, master")
	screen.press(clearLine+"a["+enter, "unclosed bracket")
	screen.press(clearLine+"trunk, release/*"+enter, `+branches = ["trunk", "release/*"]`, "lines 1 to 18")
	screen.press(down, "lines 2 to 19")
	w.check(pty.Setsize(screen.pty, &pty.Winsize{Rows: 30, Cols: 100}))
	screen.press("", "lines 2 to 25")
	screen.press(escape, "trunk, release/*", "push-guard (1 of 1)")
	screen.press(enter, "This is what will be written")
	screen.press(enter, "Write these changes?")
	equal(t, "written before the confirmation", w.exists(manifestFile) || w.exists("../home/.sentinela"), false)
	screen.press("y")
	w.has(screen.end(0), "\x1b[32m+", "commit .claude/sentinela.toml, .claude/sentinela.lock and .claude/settings.json", "!\x1b]11;?", "!\x1b[6n")
	w.has(w.read(settingsFile), "\t\"model\": \"opus\",\n\t\"hooks\"", "project,push-guard")
	w.has(w.read(lockFile), `branches = ["trunk", "release/*"]`)
	w.sh("sentinela diff --exit-code && sentinela doctor")
}

func TestWizardUnticksCancelsAndRefusesAChangedFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("sentinela apply --recipe push-guard")
	guarded := w.read(settingsFile)
	untick := func() *terminal {
		screen := w.terminal()
		screen.press("", "Where should")
		screen.press(enter, "[x] push-guard")
		screen.press(" ", "will be removed")
		screen.press(enter, "-[recipes.push-guard]")
		screen.press(enter, "Write these changes?")
		return screen
	}
	for _, cancel := range []string{"n", "\x03"} {
		screen := untick()
		screen.press(cancel)
		w.has(screen.end(0), "Nothing was written")
		equal(t, "settings", w.read(settingsFile), guarded)
	}

	screen := untick()
	w.write(settingsFile, guarded+"\n")
	screen.press("y")
	w.has(screen.end(1), "changed after the plan was made")
	equal(t, "the other program's write", w.read(settingsFile), guarded+"\n")

	screen = untick()
	screen.press("y")
	screen.end(0)
	equal(t, "anything is left", w.exists(".claude"), false)
}

func TestCommandsOnATerminal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.has(w.terminal("diff", "--recipe", "notify").end(0), "\x1b[32m+[recipes.notify]", "!\x1b]11;?", "!\x1b[6n")
	w.setenv("NO_COLOR=1")
	w.has(w.terminal("diff", "--recipe", "notify").end(0), "+[recipes.notify]", "!\x1b")
}
