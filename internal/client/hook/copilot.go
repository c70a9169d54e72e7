package hook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// stopMark starts our reason for blocking a stop. Copilot sends the reason back as a prompt, which would otherwise
// pass for the user's and start the gate's count again.
const stopMark = "Stop hook feedback (sentinela):\n"

func (p Payload) fromCopilot() Payload {
	// A subagent has a session of its own there.
	fields := gjson.GetMany(p.Raw, "parent_agent_id", "sessionId")
	if session := cmp.Or(fields[0].Str, fields[1].Str); session != "" {
		p.Session = session
		p = p.with("session_id", session)
	}

	switch p.Event {
	case "": // PermissionRequest and SubagentStart come unnamed, and no reply to them is known to work
		return p.ignored()
	case SessionStart:
		if p.Source == "new" {
			p.Source = "startup"
			return p.with("source", p.Source)
		}
	case UserPromptSubmit:
		isNotification := strings.HasPrefix(p.Prompt, "<system_notification>")
		if p.Agent != "" || isNotification || strings.HasPrefix(p.Prompt, stopMark) {
			return p.ignored()
		}
	case Stop:
		if p.Agent != "" { // SubagentStop follows
			return p.ignored()
		}
	case PreToolUse, PostToolUse, PostToolUseFailure:
		return p.copilotTool()
	}
	return p
}

func (p Payload) copilotTool() Payload {
	input := gjson.Parse(p.Tool.Input)
	path := absolute(p.Cwd, p.Tool.Path)

	switch name := p.Tool.Name; {
	case p.Tool.IsShell() && p.Event == PostToolUse:
		return p.copilotShellResult()
	case name == PatchTool || name == "Edit" && p.Tool.Path == "":
		return p.splitInto(patchCalls(patchIn(input), p.Cwd)...)
	case name == "Write":
		call := fileCall(name, path, "content", input.Get("file_text").Str)
		call.ownName, _ = copilotNames(name)
		return p.splitInto(call)
	case name == "Edit":
		before := input.Get("old_str").Str
		return p.splitInto(fileCall(name, path, "old_string", before, "new_string", input.Get("new_str").Str))
	case name == "Read":
		return p.splitInto(fileCall(name, path))
	case (name == "Grep" || name == "Glob") && len(input.Get("paths").Array()) > 0:
		return p.splitInto(searches(p.Tool, p.Cwd)...)
	}
	return p
}

// patchIn returns a patch that is a tool's whole input, or the one text in it.
func patchIn(input gjson.Result) string {
	return cmp.Or(input.Str, input.Get("command").Str, input.Get("input").Str, input.Get("patch").Str)
}

// searches returns a search of each of a call's paths.
func searches(tool ToolCall, dir string) (calls []ToolCall) {
	others, _ := sjson.Delete(tool.Input, "paths")
	for _, path := range gjson.Get(tool.Input, "paths").Array() {
		input, _ := sjson.Set(others, "path", absolute(dir, path.Str))
		calls = append(calls, toolCall(tool.Name, gjson.Parse(input)))
	}
	return calls
}

// copilotShellResult reads the last line of a result, such as "<shellId: 1 completed with exit code 3>".
func (p Payload) copilotShellResult() Payload {
	result := gjson.Get(p.Raw, "tool_result.text_result_for_llm").Str
	lastLine := strings.LastIndex(result, "\n<") + 1
	output := result[:lastLine]
	_, status, _ := strings.Cut(strings.TrimSpace(result[lastLine:]), " completed with exit code ")
	code, err := strconv.Atoi(strings.TrimSuffix(status, ">"))

	switch {
	case err != nil:
		return p.with("tool_response.backgroundTaskId", "unknown")
	case code != 0:
		return p.withEvent(PostToolUseFailure).with("error", "Exit code "+strconv.Itoa(code)+"\n"+output)
	}
	return p.with("tool_response.stdout", output)
}

func (r Reply) forCopilot(eventName EventName) []byte {
	event, _ := FindEvent(eventName)
	if event.SendsBack() && r.Decision == Deny {
		r.Reason = stopMark + r.Reason
	}
	if eventName == PreToolUse || r.Context == "" {
		return r.Encode(eventName)
	}

	// Elsewhere it reads context only at the top.
	context := r.Context
	r.Context = ""
	encoded, _ := sjson.SetBytes(r.Encode(eventName), "additionalContext", context)
	return encoded
}

// CopilotMatcher widens the matcher of an entry on a tool event to the calls that Copilot must start it for, named as
// Claude Code's tools or as [PatchTool]. It uses Copilot's own names where it can, since they cost Claude Code nothing.
// With no matchers, there is no entry yet.
func (e Event) CopilotMatcher(matchers []string, tools ...string) string {
	union := e.Union(matchers)
	hasEntry := len(matchers) > 0
	ownNames := isPlain(union) // an expression sees only Claude Code's

	for _, tool := range tools {
		own, shown := copilotNames(tool)
		switch {
		case hasEntry && e.Matches(union, shown):
		case ownNames:
			matchers = append(slices.Clip(matchers), own)
		default:
			matchers = append(slices.Clip(matchers), shown)
		}
	}
	return e.Union(matchers)
}

// copilotNames returns Copilot's own name for a tool, and the one that it shows to hooks.
func copilotNames(tool string) (own, shown string) {
	switch tool {
	case PatchTool:
		return PatchTool, "Edit"
	case "Write":
		return "create", tool
	}
	return strings.ToLower(tool), tool
}
