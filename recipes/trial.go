package recipes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/recipes/hook"
)

// Trial is what a hook would do with a payload.
type Trial struct {
	Recipe string `json:"recipe"`
	// Verdict is deny, ask, allow, rewrite, context, message, run (it would start a program or write a file), pass or skipped.
	Verdict string   `json:"verdict"`
	Reason  string   `json:"reason"`
	Notes   []string `json:"notes"`
}

// Try answers as the installed hook would, without running a command of the user's or writing a file.
func (u Use) Try(payload hook.Payload, project string) Trial {
	c := newCall(u, payload)
	c.project, c.dry = project, true
	reply, err := c.answer()
	if err != nil {
		reply = c.failure(err)
	}
	trial := Trial{Recipe: u.Name, Verdict: "pass", Reason: cmp.Or(reply.Reason, reply.Context, reply.Message),
		Notes: append([]string{}, c.notes...)}
	switch {
	case reply.Decision != "":
		trial.Verdict = string(reply.Decision)
	case reply.Input != "":
		trial.Verdict, trial.Reason = "rewrite", gjson.Get(reply.Input, "command").Str
	case reply.Context != "":
		trial.Verdict = "context"
	case reply.Message != "":
		trial.Verdict = "message"
	case len(c.notes) > 0 && strings.HasPrefix(c.notes[0], "would run"):
		trial.Verdict = "run"
	}
	return trial
}

// A payload with probeKey set makes a companion answer without side effects, and with probeAnswer if it has nothing else to say.
const (
	probeKey    = "sentinela_probe"
	probeAnswer = "sentinela: alive"
)

// NewPayload builds the input that the client would send for a tool call or a prompt.
func NewPayload(event, cwd string, tool hook.ToolCall, prompt string) string {
	payload := "{}"
	for _, field := range [][2]string{
		{"session_id", "trial"}, {"cwd", cwd}, {"hook_event_name", event}, {"prompt", prompt},
		{"tool_name", tool.Name}, {"tool_input.command", tool.Command}, {"tool_input.file_path", tool.Path},
	} {
		if field[1] != "" {
			payload, _ = sjson.Set(payload, field[0], field[1]) // the paths are constants
		}
	}
	return payload
}

// Probe returns an input for the installed hook that has no side effects, and a test of what the hook prints for it.
func (u Use) Probe(h Hook, project string) (payload string, check func(output string) error) {
	tool, mustObject := hook.ToolCall{Name: "Bash", Command: "true"}, false
	if h.Guard && u.Recipe.canary != nil {
		if canary, made := u.Recipe.canary(u); made {
			tool, mustObject = canary, true
		}
	}
	payload, _ = sjson.Set(NewPayload(h.Event, project, tool, ""), probeKey, true)
	return payload, func(output string) error {
		decision := hook.Decision(gjson.Get(output, "hookSpecificOutput.permissionDecision").Str)
		switch {
		case !strings.HasPrefix(output, "{") || !gjson.Valid(output):
			return fmt.Errorf("it answered %q, not JSON", clip(strings.TrimSpace(output), 100))
		case strings.Contains(output, "Upgrade sentinela"):
			return fmt.Errorf("it is older than its entry: %s", gjson.Get(output, "systemMessage").Str)
		case mustObject && decision != hook.Deny && decision != hook.Ask:
			return fmt.Errorf("it let %q through", tool.Command+tool.Path)
		}
		return nil
	}
}

// instance returns a name that a pattern matches.
func instance(pattern string) string {
	for {
		open := strings.IndexAny(pattern, "{[")
		length := strings.IndexAny(pattern[max(open, 0):], "}]")
		if open < 0 || length < 2 {
			return strings.NewReplacer("**", "x", "*", "x", "?", "x").Replace(pattern)
		}
		choice, _, _ := strings.Cut(pattern[open+1:open+length], ",")
		if pattern[open] == '[' {
			choice = pattern[open+1 : open+2]
		}
		pattern = pattern[:open] + choice + pattern[open+length+1:]
	}
}

// writeTo makes a canary for patterns that work as in .gitignore.
func writeTo(pattern string) hook.ToolCall {
	path := strings.TrimPrefix(instance(pattern), "/")
	if strings.HasSuffix(path, "/") {
		path += "x"
	}
	return hook.ToolCall{Name: "Write", Path: path}
}
