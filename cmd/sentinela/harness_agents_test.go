package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
)

// otherClient is the value of insideNamespace for a session of Copilot CLI or Codex CLI.
const otherClient = "other"

// agentSession is a headless run of one of those.
type agentSession struct {
	Client hook.Client
	Turns  []turn
	// Model decides which tools are offered. The default, a GPT model, edits with patches.
	Model string
	// KeepsTrust leaves Codex trusting the hooks that it did in the last session, and no others.
	KeepsTrust bool

	Node, CLI string
	Dir, Top  string
	Home      string
	Env       []string
}

func cliVariable(client hook.Client) string { return strings.ToUpper(string(client)) + "_CLI" }

// inOtherClients runs a test once for each, in a world of its own.
func inOtherClients(t *testing.T, test func(w *world, client hook.Client)) {
	t.Parallel()
	for _, client := range []hook.Client{hook.Copilot, hook.Codex} {
		t.Run(string(client), func(t *testing.T) { test(agentWorld(t, client), client) })
	}
}

func agentWorld(t *testing.T, client hook.Client) *world {
	needs(t, cliVariable(client))
	t.Parallel()
	return newWorld(t)
}

func patchTurn(body string) turn {
	return turn{Tools: []toolUse{{hook.PatchTool, "*** Begin Patch\n" + body + "\n*** End Patch\n"}}}
}

func addTurn(name string, lines ...string) turn {
	return patchTurn("*** Add File: " + name + "\n+" + strings.Join(lines, "\n+"))
}

func (w *world) runIn(client hook.Client, turns ...turn) outcome {
	w.Helper()
	return w.agentSession(agentSession{Client: client, Turns: turns})
}

// copilotUnpacked lets one session unpack Copilot into the cache that all share.
var copilotUnpacked sync.Once

func (w *world) agentSession(s agentSession) outcome {
	w.Helper()
	s.Node = needs(w, "NODE")
	s.CLI = needs(w, cliVariable(s.Client))
	s.Top = w.project
	s.Dir = w.path(s.Dir)
	s.Home = w.home
	s.Env = append([]string{"TMPDIR=" + w.TempDir(), "SHELL=/bin/bash", "XDG_CACHE_HOME=" + binDir + "/cache"}, w.env...)
	if s.Model == "" {
		s.Model = "gpt-5.5"
	}

	var o *outcome
	if s.Client == hook.Copilot {
		copilotUnpacked.Do(func() { o = w.inNamespace(s) })
	}
	if o == nil {
		o = w.inNamespace(s)
	}
	return *o
}

func (w *world) inNamespace(s agentSession) (o *outcome) {
	w.Helper()
	self, err := os.Executable()
	w.check(err)

	spec, _ := json.Marshal(s)
	cmd := exec.Command(self)
	cmd.Env = []string{insideNamespace + "=" + otherClient}
	cmd.SysProcAttr = ownNetwork()

	r := finish(cmd, string(spec))
	if err := json.Unmarshal([]byte(r.out), &o); err != nil || r.code != 0 {
		w.Fatalf("the session failed: %.5000s%.5000s", r.err, r.out)
	}
	return o
}

func serveAgentSession() error {
	var s agentSession
	if err := errors.Join(json.NewDecoder(os.Stdin).Decode(&s), raiseLoopback()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()

	model := &responsesModel{scriptedModel{turns: s.Turns}}
	start := s.copilot
	if s.Client == hook.Codex {
		start = s.codex
	}
	cmd, err := start(ctx, httptest.NewServer(model).URL+"/v1")
	if err != nil {
		return err
	}

	r := finish(cmd, "")
	if r.code != 0 {
		return fmt.Errorf("exit %d: %s%s", r.code, r.err, r.out)
	}

	model.Lock()
	model.seen.User = r.out + r.err
	return json.NewEncoder(os.Stdout).Encode(model.seen)
}

func (s agentSession) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Node, append([]string{s.CLI}, args...)...)
	cmd.Dir = s.Dir
	cmd.Env = s.Env
	cmd.WaitDelay = time.Second
	return cmd
}

func (s agentSession) copilot(ctx context.Context, url string) (*exec.Cmd, error) {
	cmd := s.command(ctx, "-p", "go", "--output-format", "json", "--allow-all-tools")
	cmd.Env = append(cmd.Env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL="+url,
		"COPILOT_PROVIDER_WIRE_API=responses", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL="+s.Model)
	return cmd, s.configure(".copilot/config.json", `{"trustedFolders": [`+quote(s.Top)+`]}`)
}

func (s agentSession) configure(name, text string) error {
	path := filepath.Join(s.Home, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

const codexConfig = `model = %q
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
[model_providers.mock]
name = "mock"
base_url = %q
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[projects.%s]
trust_level = "trusted"
`

func (s agentSession) codex(ctx context.Context, url string) (*exec.Cmd, error) {
	s.Env = append(s.Env, "MOCK_API_KEY=dummy")
	config := fmt.Sprintf(codexConfig, s.Model, url, quote(s.Top))
	if err := s.configure(".codex/config.toml", config); err != nil {
		return nil, err
	}

	if !s.KeepsTrust {
		trust, err := s.trustInEveryHook(ctx)
		if err = errors.Join(err, s.configure("trust", trust)); err != nil {
			return nil, err
		}
	}

	trust, _ := os.ReadFile(filepath.Join(s.Home, "trust")) // at first there is none
	cmd := s.command(ctx, "exec", "--json", "--skip-git-repo-check", "go")
	return cmd, s.configure(".codex/config.toml", config+string(trust))
}

// trustInEveryHook returns what Codex would write in its configuration if the user approved all that /hooks lists.
func (s agentSession) trustInEveryHook(ctx context.Context) (trust string, err error) {
	cmd := s.command(ctx, "app-server")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return "", err
	}

	replies := json.NewDecoder(stdout)
	ask := func(id int64, method, params string) gjson.Result {
		fmt.Fprintf(stdin, `{"id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
		var reply json.RawMessage
		for err == nil && gjson.GetBytes(reply, "id").Int() != id {
			err = replies.Decode(&reply)
		}
		return gjson.GetBytes(reply, "result")
	}

	ask(1, "initialize", `{"clientInfo":{"name":"test","version":"1"}}`)
	fmt.Fprintln(stdin, `{"method":"initialized"}`)
	for _, h := range ask(2, "hooks/list", `{"cwds":[`+quote(s.Dir)+`]}`).Get("data.0.hooks").Array() {
		trust += fmt.Sprintf("[hooks.state.%s]\ntrusted_hash = %s\n", h.Get("key").Raw, h.Get("currentHash").Raw)
	}
	return trust, errors.Join(err, stdin.Close(), cmd.Wait())
}
