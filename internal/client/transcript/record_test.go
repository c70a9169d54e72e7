package transcript

import (
	"bufio"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestDecodeReadsEachKindOfBlock(t *testing.T) {
	for content, want := range map[string][]Block{
		`"hello"`: {{Type: Text, Text: "hello"}},
		`[{"type":"text","text":"a"},{"type":"image"}]`: {{Type: Text, Text: "a"}, {Type: Image}},
		`[{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"ls"}}]`: {
			{Type: ToolUse, ID: "t1", Tool: "Bash", Input: `{"command":"ls"}`},
		},
		`[{"type":"tool_result","content":[{"text":"a"},{"text":"b"}]}]`: {{Type: ToolResult, Text: "a\nb"}},
	} {
		record := Decode([]byte(`{"type":"user","message":{"content":` + content + `}}`))
		if got := slices.Collect(record.Blocks); record.Type != User || !slices.Equal(got, want) {
			t.Errorf("%s: got %q with %+v, want %+v", content, record.Type, got, want)
		}
	}
}

func TestCallsComeOnlyFromTheAssistant(t *testing.T) {
	const rest = `"cwd":"/p","timestamp":"2026-01-02T03:04:05Z","message":{"content":[` +
		`{"type":"tool_use","id":"t1","name":"Read","input":{}},{"type":"tool_use","name":"Read","input":"x"}]}}`
	read := Call{ID: "t1", Tool: "Read", Input: "{}", Cwd: "/p", Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}

	for _, c := range []struct {
		line string
		want []Call
		err  error
	}{
		{`{"type":"assistant",` + rest, []Call{read}, nil},
		{`{"type":"user",` + rest, nil, nil},
		{`{"type":"assistant",` + rest[:len(rest)-1], nil, ErrDamaged},
	} {
		if got, err := Calls([]byte(c.line)); !slices.Equal(got, c.want) || !errors.Is(err, c.err) {
			t.Errorf("%s: got %v, %v, want %v, %v", c.line, got, err, c.want, c.err)
		}
	}
}

func TestHookFailuresCountEachRecordOnceAndKeepTheLatest(t *testing.T) {
	record := func(id, day, attachment string) string {
		return `{"uuid":"` + id + `","timestamp":"2026-01-0` + day + `T00:00:00Z",` +
			`"attachment":{"hookEvent":"Stop","command":"check",` + attachment + `}}`
	}
	latest := record("a", "2", `"type":"hook_non_blocking_error","exitCode":3,"stderr":"at x\nTypeError: no"`)
	path := filepath.Join(t.TempDir(), "s.jsonl")
	writeFile(t, path, latest, latest,
		record("b", "1", `"type":"hook_cancelled","timedOut":true,"timeoutMs":500`),
		record("c", "3", `"type":"hook_cancelled"`))

	want := []HookFailure{{
		Event: "Stop", Label: "check", Count: 2, Status: 3, Error: "TypeError: no",
		Last: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC),
	}}
	if got := HookFailures([]Session{{Files: []string{path}}}); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRenderLeavesOutTheClientsOwnMessages(t *testing.T) {
	const lines = `{"type":"user","message":{"content":"hi"}}
{"type":"user","isMeta":true,"message":{"content":"hidden"}}
{"type":"system","subtype":"compact_boundary"}
{"type":"assistant","message":{"content":[{"type":"text","text":"bye"}]}}`
	const want = "\n## User\n\nhi\n\n---\n\n*The conversation was compacted here.*\n\n## Assistant\n\nbye\n"

	var got strings.Builder
	w := bufio.NewWriter(&got)
	if err := errors.Join(Render(w, strings.NewReader(lines)), w.Flush()); err != nil || got.String() != want {
		t.Errorf("got %q, %v, want %q", got.String(), err, want)
	}
}
