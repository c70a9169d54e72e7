package hook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// stopMark starts the reason for blocking a stop. Copilot sends the reason back as a prompt. Without the mark, that
// prompt would pass for the user's and reset the gate's count of retries.
const stopMark = "Stop hook feedback (sentinela):\n"

// fromCopilot translates a payload of Copilot CLI.
func (p Payload) fromCopilot() Payload {
	// Copilot gives a subagent a session of its own, but the checks' state is kept under the parent's session.
	fields := gjson.GetMany(p.Raw, "parent_agent_id", "sessionId")
	if session := cmp.Or(fields[0].Str, fields[1].Str); session != "" {
		p.Session = session
		p = p.withRaw("session_id", session)
	}

	isClientsPrompt := strings.HasPrefix(p.Prompt, "<system_notification>") || strings.HasPrefix(p.Prompt, stopMark)
	switch {
	// PermissionRequest and SubagentStart arrive without a name, and no reply to them is known to work.
	case p.Event == "":
		return p.ignored()
	// A subagent's prompt is not the user's, and a SubagentStop event follows its Stop.
	case p.Event.IsOneOf(UserPromptSubmit, Stop) && p.Agent != "", p.Event == UserPromptSubmit && isClientsPrompt:
		return p.ignored()
	case p.Event == SessionStart && p.Source == "new":
		p.Source = "startup"
		return p.withRaw("source", p.Source)
	case p.Event.IsOneOf(PreToolUse, PostToolUse, PostToolUseFailure):
		return p.copilotTool()
	}
	return p
}

// copilotTool translates a tool call into the names and fields of Claude Code's tools.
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
		call.nativeName, _ = copilotNames(name)
		return p.splitInto(call)
	case name == "Edit":
		before := input.Get("old_str").Str
		return p.splitInto(fileCall(name, path, "old_string", before, "new_string", input.Get("new_str").Str))
	case name == "Read":
		return p.splitInto(fileCall(name, path))
	case (name == "Grep" || name == "Glob") && len(input.Get("paths").Array()) > 0:
		return p.splitInto(searchPerPath(p.Tool, p.Cwd)...)
	}
	return p
}

// patchIn returns the text of a patch, which is either the tool's whole input or one field of it.
func patchIn(input gjson.Result) string {
	return cmp.Or(input.Str, input.Get("command").Str, input.Get("input").Str, input.Get("patch").Str)
}

// searchPerPath splits a Grep or Glob call with several paths into one call for each, as Claude Code would make them.
func searchPerPath(tool ToolCall, dir string) (calls []ToolCall) {
	others, _ := sjson.Delete(tool.Input, "paths")
	for _, path := range gjson.Get(tool.Input, "paths").Array() {
		input, _ := sjson.Set(others, "path", absolute(dir, path.Str))
		calls = append(calls, NewToolCall(tool.Name, input))
	}
	return calls
}

// copilotShellResult translates the result of a shell command. The exit status is in its last line, such as "<shellId:
// 1 completed with exit code 3>". A command without that line is still running.
func (p Payload) copilotShellResult() Payload {
	result := gjson.Get(p.Raw, "tool_result.text_result_for_llm").Str
	lastLine := strings.LastIndex(result, "\n<") + 1
	output := result[:lastLine]
	_, status, _ := strings.Cut(strings.TrimSpace(result[lastLine:]), " completed with exit code ")
	code, err := strconv.Atoi(strings.TrimSuffix(status, ">"))

	switch {
	case err != nil:
		return p.withRaw("tool_response.backgroundTaskId", "unknown")
	case code != 0:
		return p.withEvent(PostToolUseFailure).withRaw("error", "Exit code "+strconv.Itoa(code)+"\n"+output)
	}
	return p.withRaw("tool_response.stdout", output)
}

// forCopilot encodes a reply for Copilot CLI.
func (r Reply) forCopilot(eventName EventName) []byte {
	event, _ := FindEvent(eventName)
	if event.SendsBack() && r.Decision == Deny {
		r.Reason = stopMark + r.Reason
	}
	if eventName == PreToolUse || r.Context == "" {
		return r.Encode(eventName)
	}

	// For every event but PreToolUse, Copilot reads the context only at the top level of the reply.
	context := r.Context
	r.Context = ""
	encoded, _ := sjson.SetBytes(r.Encode(eventName), "additionalContext", context)
	return encoded
}

// CopilotMatcher returns the union of an entry's matchers, widened so that Copilot also starts the entry for the given
// tools. The tools have Claude Code's names, or are [PatchTool]. No matchers means that there is no entry yet.
//
// It adds Copilot's own names for the tools where it can. Those match nothing in Claude Code, which therefore starts no
// more hooks than before.
func (e Event) CopilotMatcher(matchers []string, tools ...string) string {
	union := e.Union(matchers)
	hasEntry := len(matchers) > 0
	ownNames := isNameList(union) // Copilot compares a regular expression only with Claude Code's names.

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
