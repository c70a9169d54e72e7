package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/text/encoding/unicode"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/scratch"
)

// binDir holds the program under test, built as users install it.
var binDir string

func TestMain(m *testing.M) {
	if os.Getenv(insideNamespace) != "" {
		serveSession()
		return
	}
	dir, err := os.MkdirTemp("", "sentinela-bin")
	if err == nil {
		binDir = dir
		err = errors.Join(os.Chmod(dir, 0o755), build(dir, ".", "../sentinela-hook"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

func build(output string, args ...string) error {
	cmd := exec.Command("go", append([]string{"build", "-o", output}, args...)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// byEffort picks the size of a test that repeats itself: the larger where SENTINELA_TEST_THOROUGH is set, as in CI.
func byEffort[T any](quick, thorough T) T {
	if os.Getenv("SENTINELA_TEST_THOROUGH") == "" {
		return quick
	}
	return thorough
}

// scratchEnv is an environment built from nothing, so that no test can reach the real home or its client.
func scratchEnv(root string) []string {
	git, _ := exec.LookPath("git")
	return []string{
		"HOME=" + filepath.Join(root, "home"), "PATH=" + binDir + ":" + filepath.Join(root, "bin") + ":" + filepath.Dir(git) + ":/usr/bin:/bin",
		"LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file", "GIT_CEILING_DIRECTORIES=" + root, "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
}

// world is a scratch home and a git project, whose paths have a space and a quote in them.
type world struct {
	testing.TB
	root, home, project string
	env                 []string
}

func newWorld(t testing.TB) *world {
	root := filepath.Join(paths.Physical(t.TempDir()), "it's here")
	w := &world{t, root, filepath.Join(root, "home"), filepath.Join(root, "project"), scratchEnv(root)}
	w.check(errors.Join(os.MkdirAll(w.home, 0o755), os.MkdirAll(w.project, 0o755)))
	w.sh("git init -q -b main && git commit -q --allow-empty -m 'First commit'")
	return w
}

// in returns the same world for a subtest.
func (w *world) in(t testing.TB) *world {
	sub := *w
	sub.TB = t
	return &sub
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) setenv(pairs ...string) { w.env = append(w.env[:len(w.env):len(w.env)], pairs...) }

type result struct {
	out, err string
	code     int
}

func (w *world) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.project, w.env, time.Minute
	return cmd
}

func finish(cmd *exec.Cmd, stdin string) result {
	var out, errOut strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		return result{err: err.Error(), code: -1}
	}
	return result{out.String(), errOut.String(), cmd.ProcessState.ExitCode()}
}

func (w *world) try(script string) result { return finish(w.command("/bin/sh", "-ec", script), "") }

// sh runs a script that must succeed, and returns its output.
func (w *world) sh(script string) string {
	w.Helper()
	r := w.try(script)
	if r.code != 0 {
		w.Fatalf("%s\nexit %d\n%s%s", script, r.code, r.out, r.err)
	}
	return r.out
}

func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.project, name)
}

// write creates files, given names and contents in turn.
func (w *world) write(pairs ...string) {
	w.Helper()
	for i := 0; i < len(pairs); i += 2 {
		w.check(os.MkdirAll(filepath.Dir(w.path(pairs[i])), 0o755))
		w.check(os.WriteFile(w.path(pairs[i]), []byte(pairs[i+1]), 0o644))
	}
}

// program puts a shell script on PATH.
func (w *world) program(name, script string) {
	w.write("../bin/"+name, "#!/bin/sh\n"+script+"\n")
	w.check(os.Chmod(w.path("../bin/"+name), 0o755))
}

func (w *world) read(name string) string {
	data, _ := os.ReadFile(w.path(name))
	return string(data)
}

func (w *world) exists(name string) bool {
	_, err := os.Lstat(w.path(name))
	return err == nil
}

// eventually waits for something that a detached process does.
func (w *world) eventually(what string, done func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("still waiting for %s", what)
		}
	}
}

// apply makes the settings match a manifest.
func (w *world) apply(manifest string) {
	w.Helper()
	w.write(manifestFile, manifest)
	w.sh("sentinela apply")
}

// payload builds a hook's input, with more fields given as paths and JSON in turn.
func (w *world) payload(event string, tool hook.ToolCall, fields ...string) string {
	payload := hook.NewPayload(hook.EventName(event), w.project, tool, "")
	for i := 0; i < len(fields); i += 2 {
		payload, _ = sjson.SetRaw(payload, fields[i], fields[i+1])
	}
	return payload
}

func quote(s string) string {
	encoded, _ := json.Marshal(s)
	return string(encoded)
}

var noTool hook.ToolCall

func bash(command string) hook.ToolCall { return hook.ToolCall{Name: "Bash", Command: command} }

func (w *world) edit(name string) hook.ToolCall {
	return hook.ToolCall{Name: "Edit", Path: w.path(name)}
}

// commandLine returns the first installed command line on an event that mentions name. A rule's is "rules".
func (w *world) commandLine(event, name string) string {
	w.Helper()
	for _, command := range gjson.Get(w.read(settingsFile), "hooks."+event+".#.hooks.0.command").Array() {
		if strings.Contains(command.Str, name) {
			return command.Str
		}
	}
	w.Fatalf("no %s on %s", name, event)
	return ""
}

func (w *world) start(commandLine, payload string) result {
	cmd := w.command("/bin/sh", "-c", commandLine)
	cmd.Env = append([]string{"CLAUDE_PROJECT_DIR=" + w.project}, cmd.Env...)
	return finish(cmd, payload)
}

// answer is a hook's reply, in any of its forms.
type answer struct{ decision, reason, context, message, terminal, command string }

// call runs an installed hook as the client does.
func (w *world) call(name, payload string) answer {
	w.Helper()
	r := w.start(w.commandLine(gjson.Get(payload, "hook_event_name").Str, name), payload)
	if r.code != 0 || r.err != "" || r.out != "" && !json.Valid([]byte(r.out)) {
		w.Fatalf("%s broke the protocol: %+v", name, r)
	}
	return parseAnswer(r.out)
}

func parseAnswer(out string) answer {
	top, specific := gjson.Parse(out), gjson.Get(out, "hookSpecificOutput")
	return answer{
		top.Get("decision").Str + specific.Get("permissionDecision").Str, top.Get("reason").Str + specific.Get("permissionDecisionReason").Str,
		specific.Get("additionalContext").Str, top.Get("systemMessage").Str, top.Get("terminalSequence").Str, specific.Get("updatedInput.command").Str,
	}
}

// has checks that text holds each part, and none of those that start with "!".
func (w *world) has(text string, parts ...string) {
	w.Helper()
	scratch.Has(w, text, parts...)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	scratch.Equal(t, what, got, want)
}

func linuxOnly(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("this needs Linux")
	}
}

// utf16 returns text as PowerShell saves it.
func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}
