package hook

import (
	"encoding/json"
	"strings"
	"testing"
)

// FuzzRead checks that any input is read without a panic, and that a reply which quotes it is valid JSON.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"", "[[[", `{"hook_event_name": "Stop", "stop_hook_active": "x"}`,
		`{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "a\u0000\ud800", "command": "b"}}`,
		`{"hook_event_name": "PostToolUseFailure", "tool_name": "Read", "tool_input": 5, "error": "Exit code 99999999999999999999"}`,
		`{"hook_event_name": "PostToolBatch", "tool_calls": [1, {"tool_name": "Edit", "tool_input": {"file_path": []}}]}`,
		`{"hook_event_name": "PostToolUse", "timestamp": 1, "tool_name": "Edit", "tool_input": "*** Move to:\n*** Add File: a"}`,
		`{"hook_event_name": "PostToolUse", "timestamp": 1, "tool_name": "Grep", "tool_input": {"paths": [1, {}]}}`,
		`{"hook_event_name": "PostToolUse", "turn_id": 1, "tool_name": "apply_patch"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		p, err := Read(strings.NewReader(input))
		if err == nil && (p.Event == "" || !json.Valid([]byte(input))) {
			t.Fatalf("accepted %q", input)
		}
		p.ExitCode()
		for _, part := range p.parts {
			if !json.Valid([]byte(part.Raw)) {
				t.Fatalf("a part is %q", part.Raw)
			}
		}
		if reply := (Reply{Decision: Deny, Reason: p.Tool.Command, Message: p.Prompt, Input: p.Tool.Input}).Encode(p.Event); !json.Valid(reply) {
			t.Fatalf("the reply is %q", reply)
		}
	})
}
