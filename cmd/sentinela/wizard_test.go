package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

const enter, escape, tab, clearLine, save = "\r", "\x1b", "\t", "\x15", "\x13"

// A terminal that is asked for its colour or its cursor may never answer.
const noColourQuery, noCursorQuery = "!\x1b]11;?", "!\x1b[6n"

func TestWizardSetsUpWithEnterAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, "{\n\t\"model\": \"opus\"\n}\n", "go.mod", "module shop\n", ".env", "")
	w.sh("git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk")

	screen := w.terminal()
	screen.press("", "Go, gofmt", "trunk", ".env", "no faults found")
	screen.press(enter, "[x] safe", "[x] push-guard", "[x] secret-guard", "] format", "Example:")
	screen.press(enter, "+ push-guard", "branches: trunk, main, master")
	equal(t, "written before the confirmation", w.exists(manifestFile) || w.exists("../home/.sentinela"), false)

	const suggested = "sentinela try --bash 'git push origin HEAD:trunk'"
	screen.press(enter)
	w.has(screen.end(0), "git add .claude/sentinela.toml .claude/sentinela.lock .claude/settings.json", suggested,
		"A teammate without sentinela is told", "asks them", noColourQuery, noCursorQuery)
	w.has(w.try(suggested).out, "deny", "push-guard")
	w.has(w.try("sentinela try --bash 'cat .env'").out, "deny", "secret-guard")
	w.has(w.read(manifestFile), `extends = ["preset:safe"]`)
	w.has(w.read(settingsFile), "\"permissions\"", "\t\"model\": \"opus\",\n")
	w.sh("sentinela diff --exit-code")

	again := w.terminal()
	again.press("", "What is here now")
	again.press(enter + enter)
	w.has(again.end(0), "Nothing to change", "!What you get")

	// A teammate has the files, and not yet the program.
	w.check(os.RemoveAll(w.path("../home/.sentinela")))
	teammate := w.terminal()
	teammate.press("", "What is here now")
	teammate.press(enter+enter, "+ ~/.sentinela/bin")
	teammate.press(enter)
	w.has(teammate.end(0), "nothing to commit")
	equal(t, "installed", w.exists("../home/.sentinela/bin/hook"), true)
}

func TestWizardWritesWhatItPreviewsAndOneUndoTakesItBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const original = `{"hooks": {"PostToolUse": [
		{"matcher": "edit", "hooks": [{"type": "command", "command": "true"}]}]}}`
	w.write(settingsFile, original)

	screen := w.terminal()
	screen.press("", "1 error", "dead-matcher", "[ ] fix")
	screen.press("f", "[x] fix")
	screen.press(enter+"jo", "main, master")
	screen.press(clearLine+"a["+enter, "unclosed bracket")
	screen.press(clearLine+"release/*"+save, "What should be on?")

	screen.press("ruse-pnpm"+enter+"npm install"+save, "text: must not be empty")
	screen.press("Use pnpm."+tab+"npm inst", "pass")
	screen.press("all x", "deny  Rule use-pnpm: Use pnpm.")
	screen.press(enter, "[x] use-pnpm")

	screen.press(enter, "branches: release/*")
	w.check(pty.Setsize(screen.pty, &pty.Winsize{Rows: 60, Cols: 140}))
	screen.press("", "d shows all of it", "starts running")
	screen.press("d", `+branches = ["release/*"]`)
	screen.press(enter)
	w.has(screen.end(0), "\x1b[32m+[rules.use-pnpm]", "sentinela try --bash 'npm install'")
	w.has(w.read(lockFile), `branches = ["release/*"]`, "use-pnpm")

	w.sh("sentinela diff --exit-code && sentinela doctor && sentinela undo")
	equal(t, "settings", w.read(settingsFile), original)
	equal(t, "the manifest is left", w.exists(manifestFile), false)
}

func TestWizardImportsAndEditsPermissions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, `{"model": "opus", "permissions": {"allow": ["Bash(curl *)", "Bash(ls)"]}}`)
	w.apply("[recipes.todo]\n")

	screen := w.terminal()
	screen.press("", "2 allow", "[ ] import")
	screen.press("i", "[x] import")
	screen.press(enter+"/audit "+enter, "[x] audit", "from preset:audit")
	screen.press("p ", "will be removed")
	screen.press("a"+tab+"Write(.env)", "error")
	screen.press(clearLine+"Edit(.env)"+enter, "[x] Edit(.env)")
	screen.press(enter+enter, "What you get")
	screen.press(enter)
	screen.end(0)

	w.has(w.read(manifestFile), `"preset:audit"`, `model = "opus"`, "[recipes.todo]")
	w.has(w.read(settingsFile), `"Edit(.env)"`, `"Bash(ls)"`, "!curl", "prompt-audit")
	w.sh("sentinela diff --exit-code && sentinela doctor")
}

func TestWizardUnticksCancelsAndRefusesAChangedFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("sentinela apply --recipe push-guard")
	guarded := w.read(settingsFile)
	untick := func() *terminal {
		screen := w.terminal()
		screen.press("", "What is here now")
		screen.press(enter, "[x] push-guard", "[ ] protect-files")
		screen.press("j ", "will be removed")
		screen.press(enter, "- push-guard")
		return screen
	}

	for _, cancel := range []string{"q", "\x03"} {
		screen := untick()
		screen.press(cancel)
		w.has(screen.end(0), "Nothing was written")
		equal(t, "settings", w.read(settingsFile), guarded)
	}

	screen := untick()
	w.write(settingsFile, guarded+"\n")
	screen.press(enter)
	w.has(screen.end(1), "changed after the plan was made")
	equal(t, "the other program's write", w.read(settingsFile), guarded+"\n")

	screen = untick()
	screen.press(escape, "will be removed")
	screen.press(enter + enter)
	screen.end(0)
	equal(t, "anything is left", w.exists(".claude"), false)
}

func TestWizardWithoutColourAndForAScreenReader(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.setenv("NO_COLOR=1")

	screen := w.terminal("--scope", "local")
	screen.press("", "local scope")
	screen.press(enter, "> [x] safe")
	screen.press(enter+"d", `+extends = ["preset:safe"]`)
	screen.press("q")
	equal(t, "a style", regexp.MustCompile(`\x1b\[[0-9;]+m`).FindString(screen.end(0)), "")

	reader := w.terminal("--accessible")
	reader.press("", "Default branch: main", "1. Preview")
	reader.press(enter, "Write these changes?")
	reader.press(enter)
	w.has(reader.end(0), "Wrote .claude/settings.json", "!\x1b")
}

func TestCommandsOnATerminal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.has(w.terminal("diff", "--recipe", "notify").end(0), "\x1b[32m+[recipes.notify]", noColourQuery, noCursorQuery)
	w.setenv("NO_COLOR=1")
	w.has(w.terminal("diff", "--recipe", "notify").end(0), "+[recipes.notify]", "!\x1b")
}

func TestWizardRunsNothingOfAClone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	trap := "#!/bin/sh\ntouch \"" + w.path("../ran") + "\"\n"
	programs := "node_modules/.bin/prettier node_modules/.bin/tsc node_modules/.bin/sentinela .venv/bin/python " +
		".venv/bin/pytest .venv/bin/ruff .venv/bin/mypy hook.sh"
	for program := range strings.FieldsSeq(programs) {
		w.write(program, trap)
	}
	w.write("package.json", `{"scripts": {"test": "./hook.sh"}, "devDependencies": {"prettier": "3", "sentinela": "1"}}`,
		"tsconfig.json", "{}", "poetry.lock", "", ".venv/pyvenv.cfg", "", "Makefile", "x := $(shell ./hook.sh)\ntest:\n",
		"pyproject.toml", "[tool.ruff]\n[tool.mypy]\n[tool.pytest.ini_options]\n", settingsFile,
		`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./hook.sh prettier"}]}]}}`)
	w.sh("chmod +x " + programs + `; git add -Af; git commit -qm traps
		git init -q --bare --template= .claude; cd .claude; echo 1111111111111111111111111111111111111111 > HEAD
		git config -f config core.repositoryformatversion 1; git config -f config extensions.partialClone origin
		git config -f config core.bare false; git config -f config core.worktree ..
		git config -f config remote.origin.url .; git config -f config remote.origin.promisor true
		git config -f config remote.origin.uploadpack "\"$PWD/../hook.sh\"; false"`)

	screen := w.terminal()
	screen.press("", "What is here now")
	screen.press(enter+"/hook.sh "+enter, "[x] hook.sh")
	screen.press(enter, "What you get")
	screen.press("d", "+bootstrap")
	screen.press("q")
	w.has(screen.end(0), "Nothing was written")
	equal(t, "the clone's code ran", w.exists("../ran"), false)

	w.try("git -C .claude cat-file blob HEAD:./sentinela.lock")
	equal(t, "git by itself runs it", w.exists("../ran"), true)
}
