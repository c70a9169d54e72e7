package turn

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
)

// newPass returns a check's pass over a Stop event.
func newPass(t *testing.T, session string, scope settings.Scope) *engine.Pass {
	payload := hook.Payload{Event: hook.Stop, Session: session, Cwd: paths.Physical(t.TempDir())}
	return &engine.Pass{
		Call:    engine.NewCall(payload, payload.Cwd),
		Check:   &engine.Check{Recipe: &engine.Recipe{Name: "gate"}, Name: "gate", Scope: scope},
		Context: t.Context(),
	}
}

func useScratchHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAnotherScopeHearsEachVerdict(t *testing.T) {
	useScratchHome(t)
	gate, notifier := newPass(t, "s", settings.Project), newPass(t, "s", settings.User)
	if SentBackElsewhere(notifier) {
		t.Error("sent back with no gate")
	}

	for i, denied := range []bool{true, true, false, true} {
		AnnounceGate(gate)(denied)
		if got := SentBackElsewhere(notifier); got != denied {
			t.Errorf("verdict %d: sent back is %t, want %t", i, got, denied)
		}
	}
}

func TestClaimsTellSessionsApart(t *testing.T) {
	useScratchHome(t)
	file := filepath.Join(t.TempDir(), "a.go")
	writeFile(t, file, "")
	start := time.Now()

	for _, c := range []struct {
		claimedBy    string
		onlyByOthers bool
	}{{"theirs", true}, {"ours", false}} {
		Claim(newPass(t, c.claimedBy, settings.Project), []string{file})
		if got := isOnlyByOthers("ours", file, start); got != c.onlyByOthers {
			t.Errorf("after a claim by %s: onlyByOthers is %t", c.claimedBy, got)
		}
	}
}

func TestFilesWrittenNeedsAWholeTranscriptOfKnownCalls(t *testing.T) {
	useScratchHome(t)
	record := func(block string) string { return `{"type":"assistant","message":{"content":[` + block + "]}}\n" }
	call := func(tool, input string) string {
		return record(`{"type":"tool_use","name":"` + tool + `","input":` + input + `}`)
	}
	edit, done := call("Edit", `{"file_path":"a.go"}`), record(`{"type":"text","text":"Done."}`)

	for _, c := range []struct {
		name, transcript string
		complete         bool
	}{
		{"an edit", edit + done, true},
		{"reading", edit + call("Read", `{"file_path":"b.go"}`) + call("Bash", `{"command":"ls"}`) + done, true},
		{"a command that writes", edit + call("Bash", `{"command":"echo > b.go"}`) + done, false},
		{"an unknown tool", edit + call("mcp__x__y", `{}`) + done, false},
		{"no last message yet", edit, false},
	} {
		pass := newPass(t, "s", settings.Project)
		pass.Raw = `{"last_assistant_message":"Done."}`
		pass.TranscriptPath = filepath.Join(t.TempDir(), "s.jsonl")
		writeFile(t, pass.TranscriptPath, c.transcript)

		files, complete := Turn{}.filesWritten(pass)
		want := []string{filepath.Join(pass.Cwd, "a.go")}
		if complete != c.complete || complete && !slices.Equal(slices.Collect(maps.Keys(files)), want) {
			t.Errorf("%s: got %v, complete %t", c.name, files, complete)
		}
	}
}
