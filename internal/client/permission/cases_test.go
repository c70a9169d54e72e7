package permission

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
)

// labelled is a call, the rules that it was made under, and what Claude Code 2.1.358 did with it: allow, ask,
// deny or removed (the tool was not offered). A case without rules has those of the case before it.
type labelled struct {
	Rules  json.RawMessage
	Tool   string
	Input  json.RawMessage
	Scope  string
	Mode   string
	Start  string
	Result string
	Reason string
}

// world is the folder that the cases were labelled in.
type world struct{ root, project, home string }

func newWorld(t testing.TB) world {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}

	w := world{root: root, project: filepath.Join(root, "project"), home: filepath.Join(root, "home")}
	for _, name := range []string{".git/HEAD", "secrets/key", "sub/notes.txt"} {
		write(t, filepath.Join(w.project, name), "")
	}
	if err := os.Symlink("secrets", filepath.Join(w.project, "link")); err != nil {
		t.Skip(err)
	}

	t.Setenv("HOME", w.home)
	t.Setenv("USERPROFILE", w.home)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	return w
}

func write(t testing.TB, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func toolCall(t testing.TB, name, input string) hook.ToolCall {
	text := fmt.Sprintf(`{"hook_event_name": "PreToolUse", "tool_name": %q, "tool_input": %s}`, name, input)
	payload, err := hook.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return payload.Tool
}

func (w world) decide(t *testing.T, c labelled) Verdict {
	fill := strings.NewReplacer("{project}", w.project, "{home}", w.home, "{root}", w.root).Replace
	start := filepath.Join(w.project, c.Start)

	path := filepath.Join(start, ".claude", "settings.json")
	switch c.Scope {
	case "local":
		path = filepath.Join(w.project, ".claude", "settings.local.json")
	case "user":
		path = filepath.Join(w.home, ".claude", "settings.json")
	}
	write(t, path, `{"permissions": `+fill(string(c.Rules))+`}`)
	defer os.Remove(path)

	return Load(start).Decide(toolCall(t, c.Tool, fill(string(c.Input))), start, c.Mode)
}

// agrees asks for the client's outcome, and for an ask rule where the client named one as its reason.
func (c labelled) agrees(verdict Verdict) bool {
	switch c.Result {
	case "allow":
		return verdict.Outcome == Runs
	case "ask":
		return verdict.Outcome == Asks && (c.Reason != "rule" || verdict.Decision == Ask)
	default:
		return verdict.Decision == Deny
	}
}

// TestAgreementWithTheClient lists the disagreements under -v.
// The model was built from cases.jsonl. It is not tuned to held-out.jsonl, which was written afterwards.
func TestAgreementWithTheClient(t *testing.T) {
	for name, knownMisses := range map[string]int{"cases.jsonl": 11, "held-out.jsonl": 1} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}

		w := newWorld(t)
		var total, misses int
		var rules json.RawMessage
		for text := range bytes.Lines(data) {
			var c labelled
			if err := json.Unmarshal(text, &c); err != nil {
				t.Fatal(err)
			}
			if c.Rules != nil {
				rules = c.Rules
			}
			c.Rules = rules

			total++
			if verdict := w.decide(t, c); !c.agrees(verdict) {
				misses++
				t.Logf("%s %s %s under %.80s: the client: %s; we: %v",
					c.Mode, c.Tool, c.Input, c.Rules, c.Result, verdict)
			}
		}

		t.Logf("%s: %d of %d agree", name, total-misses, total)
		if misses != knownMisses {
			t.Errorf("%s: %d disagreements, not %d", name, misses, knownMisses)
		}
	}
}
