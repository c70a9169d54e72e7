package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// captured reads an input that a real client sent, with more fields given as paths and strings in turn.
func captured(t *testing.T, name string, fields ...string) Payload {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(fields); i += 2 {
		data, _ = sjson.SetBytes(data, fields[i], fields[i+1])
	}

	p, err := Read(strings.NewReader(string(data)))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return p
}

func describeCall(call ToolCall) string {
	words := []string{call.Name, call.Command + call.Path}
	if call.Removes {
		words = append(words, "->", call.MovesTo)
	}
	for _, key := range []string{"content", "old_string", "new_string"} {
		if value := gjson.Get(call.Input, key).Str; value != "" {
			words = append(words, fmt.Sprintf("%q", value))
		}
	}

	text := strings.Join(words, " ")
	return strings.TrimSpace(strings.ReplaceAll(filepath.ToSlash(text), "/home/dev/project/", "./"))
}

func describeParts(p Payload) string {
	parts, isSplit := p.Split()
	if !isSplit {
		parts = []Payload{p}
	}

	var lines []string
	for _, part := range parts {
		line := fmt.Sprint(part.Event, " ", part.Source, part.Prompt, describeCall(part.Tool))
		if code, known := part.ExitCode(); known {
			line += fmt.Sprint(" =", code)
		}
		if len(part.Batch) > 0 {
			line += part.Batch[0].Name
		}

		// A script reads Raw, so that must say the same.
		raw := gjson.GetMany(part.Raw, "hook_event_name", "tool_name", "tool_input")
		if EventName(raw[0].Str) != part.Event || raw[1].Str != part.Tool.Name || raw[2].Raw != part.Tool.Input {
			line += " but " + part.Raw
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "; ")
}

func TestOtherClientsPayloadsBecomeOurs(t *testing.T) {
	const patch = `PreToolUse Edit ./old.txt -> ./new.txt; PreToolUse Edit ./new.txt "x\n" "y\n"; ` +
		`PreToolUse Edit ./gone.txt ->; PreToolUse Write ./docs/my notes.md "hi\n"`

	for name, want := range map[string]string{
		"codex.PreToolUse.Bash":                        "PreToolUse Bash echo hi",
		"codex.PreToolUse.apply_patch.move-delete-add": patch,
		"codex.PostToolUse.Bash.exit3":                 "PostToolUse Bash echo oops; exit 3; PostToolBatch Bash",
		"codex.PostToolUse.apply_patch.update":         `PostToolUse Edit ./src/app.txt "one\n" "two\n" =0; PostToolBatch Edit`,
		"codex.SessionStart":                           "SessionStart startup",

		"copilot.PreToolUse.apply_patch.move-delete-add":      patch,
		"copilot.PreToolUse.Edit":                             `PreToolUse Edit ./a.txt "one" "two"`,
		"copilot.PreToolUse.Write":                            `PreToolUse Write ./a.txt "one\n"`,
		"copilot.PreToolUse.Read":                             "PreToolUse Read ./a.txt",
		"copilot.PreToolUse.Grep":                             "PreToolUse Grep ./src",
		"copilot.PreToolUse.Grep.one-path":                    "PreToolUse Grep ./src",
		"copilot.PostToolUse.Bash":                            "PostToolUse Bash echo hi =0; PostToolBatch Bash",
		"copilot.PostToolUse.Bash.async":                      "PostToolUse Bash sleep 1; PostToolBatch Bash",
		"copilot.PostToolUse.Bash.exit3":                      "PostToolUseFailure Bash echo oops; exit 3 =3; PostToolBatch Bash",
		"copilot.PostToolUseFailure.apply_patch.missing-file": `PostToolUseFailure Edit ./nope.txt "a\n" "b\n" =1`,
		"copilot.SessionStart":                                "SessionStart startup",
		"copilot.UserPromptSubmit":                            "UserPromptSubmit go",
		"copilot.Notification":                                "Notification",
		"copilot.SubagentStop":                                "SubagentStop",

		"copilot.UserPromptSubmit.in-subagent":    "",
		"copilot.UserPromptSubmit.shell-finished": "",
		"copilot.Stop.in-subagent":                "",
		"copilot.PermissionRequest.Bash":          "",
	} {
		if got := describeParts(captured(t, name)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestClaudeCodeIsNotTakenForAnotherClient(t *testing.T) {
	for _, fields := range []string{
		`"hook_event_name": "MessageDisplay", "turn_id": "1"`,
		`"hook_event_name": "Stop", "transcript_path": "/a/1.jsonl", "timestamp": "later versions may send one", "turn_id": "1"`,
		`"hook_event_name": "Stop", "transcript_path": "/rollout-plan/1.jsonl", "model": "opus"`,
	} {
		if p, err := Read(strings.NewReader("{" + fields + "}")); err != nil || p.client != "" {
			t.Errorf("%s: client %q, error %v", fields, p.client, err)
		}
	}
}

func TestPatchesAsModelsWriteThem(t *testing.T) {
	for patch, want := range map[string]string{
		"*** Add File: a\r\n+x\r\n*** End Patch\r\n":              `Write /p/a "x\n"`,
		"*** Add File:  é b \n+*** Add File: .env\n":              `Write /p/é b "*** Add File: .env\n"`,
		"*** Add File: a\n+x\n  *** Delete File: ../b\n":          `Write /p/a "x\n"; Edit /b ->`,
		"*** Update File: /a\n@@ f\n-x\n *** Add File: b\n\n+y\n": `Edit /a "x\n*** Add File: b\n\n" "*** Add File: b\n\ny\n"`,
		"*** Update File: a\n@@\n+x\n@@\n+y\n*** End of File\n":   `Edit /p/a "x\ny\n"`,
		"*** Update File: a\n*** Move to: sub/b\n":                `Edit /p/a -> /p/sub/b; Edit /p/sub/b`,
	} {
		var got []string
		for _, call := range patchCalls("*** Begin Patch\n"+patch, "/p") {
			got = append(got, describeCall(call))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q:\n got %s\nwant %s", patch, strings.Join(got, "; "), want)
		}
	}
}

func TestAPatchThatNamesNoFileIsAnError(t *testing.T) {
	_, err := Read(strings.NewReader(
		`{"hook_event_name": "PreToolUse", "timestamp": "", "tool_name": "Edit", "tool_input": "--- a\n+++ b"}`))
	if err == nil || !strings.Contains(err.Error(), "no file path") {
		t.Errorf("got %v", err)
	}
}

func TestRepliesInEachDialect(t *testing.T) {
	const pre = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":`

	for _, c := range []struct {
		payload string
		reply   Reply
		want    string
	}{
		{"copilot.PreToolUse.Bash", Reply{Decision: Ask, Reason: "r"}, pre + `"ask","permissionDecisionReason":"r"}}`},
		{"copilot.SessionStart", Reply{Context: "c"}, `{"additionalContext":"c"}`},
		{"copilot.PostToolUse.Bash.exit3", Reply{Decision: Deny, Reason: "r", Context: "c"}, `{"additionalContext":"r\nc"}`},
		{"copilot.Stop", Reply{Context: "c"}, `{"decision":"block","reason":"Stop hook feedback (sentinela):\nc"}`},

		{"codex.PreToolUse.Bash", Reply{Decision: Deny, Reason: "r", Terminal: "\a"},
			pre + `"deny","permissionDecisionReason":"r"}}`},
		{"codex.PreToolUse.Bash", Reply{Decision: Ask, Reason: "r", Input: "{}"},
			pre + `"deny","permissionDecisionReason":"r\n` + cannotAsk + `"}}`},
		{"codex.PreToolUse.Bash", Reply{Halt: true},
			pre + `"deny","permissionDecisionReason":"End your turn now."}}`},
		{"codex.PreToolUse.Bash", Reply{Input: `{"command":"x"}`}, pre + `"allow","updatedInput":{"command":"x"}}}`},
		{"codex.PreToolUse.Bash", Reply{Decision: Allow, Reason: "r"}, ""},
		{"codex.Stop", Reply{Context: "c"}, `{"decision":"block","reason":"c"}`},
		{"codex.Stop", Reply{Terminal: "\a"}, ""},
	} {
		if got := strings.TrimSpace(string(captured(t, c.payload).Answer(c.reply))); got != c.want {
			t.Errorf("%s, %+v:\n got %s\nwant %s", c.payload, c.reply, got, c.want)
		}
	}
}

func TestCopilotsEchoOfABlockIsNoPrompt(t *testing.T) {
	block := captured(t, "copilot.Stop").Answer(Reply{Decision: Deny, Reason: "Fix it."})
	echo := captured(t, "copilot.UserPromptSubmit", "prompt", gjson.GetBytes(block, "reason").Str)
	if got := describeParts(echo); got != "" {
		t.Errorf("got %s", got)
	}
}

func TestCopilotsSubagentSharesTheSession(t *testing.T) {
	if p := captured(t, "copilot.PreToolUse.Bash", "parent_agent_id", "parent"); p.Session != "parent" {
		t.Errorf("got %s", p.Session)
	}
}
