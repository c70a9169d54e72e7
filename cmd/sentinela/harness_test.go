package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// The real client runs against a scripted model, in a network namespace that holds nothing else.
// The test binary starts itself there, with insideNamespace set, and talks to that copy over its standard streams.
const insideNamespace = "SENTINELA_TEST_NAMESPACE"

// turn is one message of the model: tool calls, or else text.
type turn struct {
	Text  string
	Tools []toolUse
}

type toolUse struct{ Name, Input string }

func say(text string) turn { return turn{Text: text} }

// use calls a tool with string arguments, given names and values in turn.
func use(name string, pairs ...string) turn {
	input := "{}"
	for i := 0; i < len(pairs); i += 2 {
		input, _ = sjson.Set(input, pairs[i], pairs[i+1])
	}
	return turn{Tools: []toolUse{{name, input}}}
}

func shellTurn(command string) turn { return use("Bash", "command", command) }

func (w *world) writeTurn(name, content string) turn {
	return use("Write", "file_path", w.path(name), "content", content)
}

func batch(turns ...turn) (all turn) {
	for _, t := range turns {
		all.Tools = append(all.Tools, t.Tools...)
	}
	return all
}

type session struct {
	Turns   []turn
	Prompts []string // one for each finished turn; "go" if there are none
	Args    []string // replace the default, which allows the usual tools
	// Await makes the session interactive, in a terminal, until that has received this text.
	Await string

	CLI, Dir string
	Env      []string
}

// outcome is a session as each side saw it.
type outcome struct {
	Model    string // all that reached the model
	User     string // the messages shown to the user, or the terminal's bytes
	Requests int
}

// needs returns a program of the real-client suite, and skips the test without it unless skipping is forbidden.
func needs(t testing.TB, variable string) string {
	t.Helper()
	if !regexp.MustCompile(`^(Test(Client|Real|Released)|Benchmark)`).MatchString(t.Name()) {
		t.Fatal("CI would never run this test with its program; start its name with TestClient, TestReal or TestReleased")
	}

	path := os.Getenv(variable)
	if path == "" && os.Getenv("SENTINELA_TEST_NO_SKIP") != "" {
		t.Fatalf("%s is not set", variable)
	} else if path == "" {
		t.Skipf("%s is not set; .ci/real-client installs what this needs and runs it", variable)
	}
	return path
}

func clientWorld(t *testing.T) *world {
	needs(t, "CLAUDE_CLI")
	t.Parallel()
	return newWorld(t)
}

func (w *world) run(turns ...turn) outcome {
	w.Helper()
	return w.session(session{Turns: turns})
}

func (w *world) session(s session) (o outcome) {
	w.Helper()
	temporary := w.TempDir()
	s.CLI, s.Env = needs(w, "CLAUDE_CLI"), append([]string{
		"TMPDIR=" + temporary, "CLAUDE_CODE_TMPDIR=" + temporary, "CLAUDE_CONFIG_DIR=" + filepath.Join(w.home, ".claude"), "SHELL=/bin/bash",
		"ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "TERM=xterm-256color",
	}, w.env...)
	if s.Dir == "" {
		s.Dir = w.project
	}
	if s.Prompts == nil {
		s.Prompts = []string{"go"}
	}
	if s.Args == nil {
		s.Args = []string{"--allowedTools", "Bash,Write,Edit,Read,Monitor"}
	}
	if s.Await != "" {
		w.write(filepath.Join(w.home, ".claude/.claude.json"), `{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["dummy"]},
			"projects": {`+quote(s.Dir)+`: {"hasTrustDialogAccepted": true}}}`)
	}
	self, err := os.Executable()
	w.check(err)
	spec, _ := json.Marshal(s)
	cmd := exec.Command(self)
	cmd.Env, cmd.SysProcAttr = []string{insideNamespace + "=1"}, ownNetwork()
	r := finish(cmd, string(spec))
	if err := json.Unmarshal([]byte(r.out), &o); err != nil || r.code != 0 {
		w.Fatalf("the session failed: %.5000s%.5000s", r.err, r.out)
	}
	return o
}

func serveSession() {
	if os.Getenv(insideNamespace) == otherClient {
		if err := serveAgentSession(); err != nil {
			log.Fatal(err)
		}
		return
	}

	var s session
	err := json.NewDecoder(os.Stdin).Decode(&s)
	if err == nil {
		err = raiseLoopback()
	}
	model := &scriptedModel{turns: s.Turns}
	if err == nil {
		server := httptest.NewServer(model)
		cmd := exec.Command(s.CLI, s.Args...)
		s.Env = append(s.Env, "ANTHROPIC_BASE_URL="+server.URL)
		cmd.Dir, cmd.Env = s.Dir, s.Env
		time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
		converse := headless
		if s.Await != "" {
			converse = interactive
		}
		model.seen.User, err = converse(cmd, s)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	model.Lock()
	_ = json.NewEncoder(os.Stdout).Encode(model.seen)
}

func headless(cmd *exec.Cmd, s session) (shown string, err error) {
	cmd.Args = append(cmd.Args, "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json", "--include-hook-events")
	cmd.Stderr = os.Stderr
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return "", err
	}
	prompt := func() {
		if len(s.Prompts) == 0 {
			_ = stdin.Close()
			return
		}
		fmt.Fprintf(stdin, `{"type":"user","message":{"role":"user","content":%s}}`+"\n", quote(s.Prompts[0]))
		s.Prompts = s.Prompts[1:]
	}
	prompt()
	events := bufio.NewScanner(stdout)
	for events.Buffer(nil, 64<<20); events.Scan(); {
		switch event := gjson.Parse(events.Text()); event.Get("type").Str {
		case "result":
			shown += event.Get("result").Str + "\n"
			prompt()
		case "system":
			if event.Get("subtype").Str == "hook_response" {
				shown += gjson.Get(event.Get("stdout").Str, "systemMessage").Str + "\n"
			}
			shown += event.Get("content").Str + "\n"
		}
	}
	return shown, cmd.Wait()
}

func interactive(cmd *exec.Cmd, s session) (string, error) {
	cmd.Args = append([]string{cmd.Args[0], s.Prompts[0]}, cmd.Args[1:]...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200})
	if err != nil {
		return "", err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	var screen []byte
	for buffer := make([]byte, 1<<16); !bytes.Contains(screen, []byte(s.Await)); {
		n, err := terminal.Read(buffer)
		if screen = append(screen, buffer[:n]...); err != nil {
			return "", fmt.Errorf("%q never came: %w\n%s", s.Await, err, ansi.Strip(string(screen)))
		}
	}
	return string(screen), nil
}

type scriptedModel struct {
	sync.Mutex
	turns []turn
	seen  outcome
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	m.Lock()
	defer m.Unlock()
	request, next := gjson.ParseBytes(body), say("done")
	if len(request.Get("tools").Array()) > 0 { // a side request, such as for a title, has none
		if m.seen.Requests++; len(m.turns) > 0 {
			next, m.turns = m.turns[0], m.turns[1:]
		}
	}
	for _, message := range request.Get(`messages.#(role!="assistant")#.content`).Array() {
		m.hear(message)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind, fields string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(fields, args...))
	}
	const usage = `"usage":{"input_tokens":10,"output_tokens":1}`
	id, reason := time.Now().UnixNano(), "tool_use"
	send("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],%s}`, id, request.Get("model").Raw, usage)
	for i, tool := range next.Tools {
		send("content_block_start", `,"index":%d,"content_block":{"type":"tool_use","id":"toolu_%d_%d","name":%q,"input":{}}`, i, id, i, tool.Name)
		send("content_block_delta", `,"index":%d,"delta":{"type":"input_json_delta","partial_json":%s}`, i, quote(tool.Input))
		send("content_block_stop", `,"index":%d`, i)
	}
	if next.Tools == nil {
		reason = "end_turn"
		send("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
		send("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":%s}`, quote(next.Text))
		send("content_block_stop", `,"index":0`)
	}
	send("message_delta", `,"delta":{"stop_reason":%q},%s`, reason, usage)
	send("message_stop", "")
}

// hear keeps each piece of text once, though every request repeats the conversation.
func (m *scriptedModel) hear(content gjson.Result) {
	switch {
	case content.IsArray():
		for _, block := range content.Array() {
			m.hear(block.Get("text"))
			m.hear(block.Get("content"))
		}
	case !strings.Contains(m.seen.Model, content.Str):
		m.seen.Model += content.Str + "\n"
	}
}
