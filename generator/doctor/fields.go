package doctor

import (
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
)

// checkFields finds reads of fields that the client does not send. The client keeps adding fields, so one is
// reported only if it is a known mistake for another, or belongs to another event or tool.
func (h *hookExam) checkFields() {
	soundRead := slices.ContainsFunc(h.Fields, func(f trace.Field) bool {
		wrong, _ := h.fieldFault(f)
		return wrong == ""
	})

	severity := Warning
	if !soundRead || slices.ContainsFunc(h.actions(trace.Exit), func(a *trace.Action) bool { return a.Status == 2 }) ||
		h.mayDecide() {
		severity = Error
	}

	reported := map[string]bool{}
	for _, field := range h.Fields {
		wrong, right := h.fieldFault(field)
		if wrong == "" || reported[wrong] || right != "" && h.ReadsField(right) || field.Fallback && soundRead {
			continue
		}
		reported[wrong] = true

		fix := "read " + quoted(right)
		if right == "" {
			fix = h.missingFieldFix(wrong)
		}
		h.finding(field.Place, "unknown-field", severity,
			"the input of this "+string(h.event.Name)+" hook has no "+quoted(wrong)+", so what depends on it never happens",
			fix)
	}

	for _, at := range h.Rereads[:min(1, len(h.Rereads))] {
		h.finding(at, "input-read-twice", Error,
			"standard input is read a second time, when the first read has used it up, so this one gets nothing",
			`read it once, with input=$(cat), and pipe printf '%s' "$input" to each reader`)
	}
}

// fieldFault returns the part of a path that does not exist and, if there is one, the field that was meant.
func (h *hookExam) fieldFault(field trace.Field) (wrong, right string) {
	top, rest, _ := strings.Cut(field.Path, ".")
	key, _, _ := strings.Cut(rest, ".")

	if right := renamedField(top); right != "" && (h.hasField(right) || !isEventField(right)) && !h.isOwnField(top) {
		return top, right
	}
	if !h.onThisEvent(field.Place) {
		return "", ""
	}

	switch {
	case isEventField(top) && !h.hasField(top):
		return top, ""
	case h.on(hook.UserPromptSubmit) && trace.IsOneOf(top, "message user_message text content input query"):
		return top, "prompt"
	case h.event.OnTools() && trace.IsOneOf(top, "command file_path content new_string old_string"):
		return top, "tool_input." + top
	case h.event.OnTools() && trace.IsOneOf(top, "path file filePath"):
		return top, "tool_input.file_path"
	case h.event.OnTools() && top == "exit_code",
		top == "tool_response" && trace.IsOneOf(key, "exit_code exitCode returncode") && h.onlyTools("Bash"):
		return strings.TrimSuffix(top+"."+key, "."), ""
	case top == "tool_input" && key != "":
		if right, isWrong := h.toolField(key); isWrong {
			return "tool_input." + key, "tool_input." + right
		}
	}
	return "", ""
}

// renamedField returns the field that a wrong name stands for.
func renamedField(name string) string {
	switch {
	case trace.IsOneOf(name, "tool toolName tool_type"):
		return "tool_name"
	case trace.IsOneOf(name, "input toolInput params parameters arguments args tool_args toolArgs "+
		"tool_params tool_parameters"):
		return "tool_input"
	case trace.IsOneOf(name, "tool_output tool_result toolOutput toolResult toolResponse output result response"):
		return "tool_response"
	case trace.IsOneOf(name, "user_prompt userPrompt user_input"):
		return "prompt"
	case trace.IsOneOf(name, "hook_event hook_type hook_name event_name event_type hookEventName event"):
		return "hook_event_name"
	case trace.IsOneOf(name, "transcript transcriptPath conversation messages"):
		return "transcript_path"
	case name == "sessionId":
		return "session_id"
	case name == "stopHookActive":
		return "stop_hook_active"
	case trace.IsOneOf(name, "working_directory working_dir project_dir"):
		return "cwd"
	}
	return ""
}

// isOwnField knows the one event that has a field which is a mistake on the others.
func (h *hookExam) isOwnField(name string) bool {
	return name == "event" && h.on(hook.FileChanged)
}

func isEventField(name string) bool {
	return trace.IsOneOf(name, "tool_name tool_input tool_response prompt stop_hook_active")
}

func (h *hookExam) hasField(name string) bool {
	switch name {
	case "tool_name", "tool_input":
		return h.event.OnTools()
	case "tool_response":
		return h.on(hook.PostToolUse)
	case "prompt":
		return h.on(hook.UserPromptSubmit, hook.UserPromptExpansion)
	case "stop_hook_active":
		return h.on(hook.Stop, hook.SubagentStop)
	}
	return false
}

// toolField reports whether no tool that the matcher names has a key, and which key they have instead.
func (h *hookExam) toolField(key string) (right string, wrong bool) {
	switch {
	case h.onlyTools("Bash") && trace.IsOneOf(key, "cmd script bash_command file_path"):
		return "command", true
	case h.onlyTools("Write Edit MultiEdit Read") &&
		trace.IsOneOf(key, "path file filePath filepath filename file_paths command"):
		return "file_path", true
	case h.onlyTools("Edit") && trace.IsOneOf(key, "content new_str newString new_content"):
		return "new_string", true
	case h.onlyTools("Write") && trace.IsOneOf(key, "new_string file_text contents text"):
		return "content", true
	}
	return "", false
}

// onlyTools reports whether the matcher names tools, and all are in a list.
func (h *hookExam) onlyTools(list string) bool {
	names := strings.Split(h.handler.Matcher(), "|")
	return !slices.ContainsFunc(names, func(name string) bool { return !trace.IsOneOf(name, list) })
}

func (h *hookExam) missingFieldFix(field string) string {
	switch {
	case field == "tool_response" && h.on(hook.PostToolUseFailure):
		return `read "error"`
	case field == "tool_response":
		return "move the hook to PostToolUse, where the tool has run"
	case field == "prompt":
		return "move the hook to UserPromptSubmit"
	case field == "stop_hook_active":
		return "move the hook to Stop"
	case isEventField(field):
		return "move the hook to PreToolUse or PostToolUse, which are about one tool call"
	}
	return `a command that fails starts PostToolUseFailure instead, with the status in "error"`
}
