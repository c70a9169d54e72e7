package doctor

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/wordlist"
)

// checkFields finds reads of input fields that the client does not send, and a second read of standard input. The
// client keeps adding fields, so a field is reported only if it is a known mistake for another, or belongs to another
// event or tool.
func (h *hookChecker) checkFields() {
	readsRealField := slices.ContainsFunc(h.Fields, func(f trace.Field) bool {
		wrong, _ := h.fieldFault(f)
		return wrong == ""
	})

	// A wrong field is an error in a guard, and in a hook that has no other input to work with.
	severity := Warning
	exitsWith2 := slices.ContainsFunc(h.actions(trace.Exit), func(a *trace.Action) bool { return a.Status == 2 })
	if !readsRealField || exitsWith2 || h.mayDecide() {
		severity = Error
	}

	reported := map[string]bool{}
	for _, field := range h.Fields {
		wrong, right := h.fieldFault(field)
		// Code such as `.tool_name // .tool` works although one of its fields does not exist.
		harmless := right != "" && h.ReadsField(right) || field.Fallback && readsRealField
		if wrong == "" || reported[wrong] || harmless {
			continue
		}
		reported[wrong] = true

		fix := "read " + quoted(right)
		if right == "" {
			fix = h.missingFieldFix(wrong)
		}
		h.reportAt(field.Place, "unknown-field", severity,
			"the input of this "+h.eventName()+" hook has no "+quoted(wrong)+", so what depends on it never happens",
			fix)
	}

	// On Linux the input is a socket, which can be read but not opened. A project's hooks may run there for a teammate.
	mayRunOnLinux := runtime.GOOS == "linux" || h.Scope == settings.Project
	readsAnotherWay := `/dev/stdin.*\|\|\s*cat\b|readFileSync\(0|sys\.stdin\b[^.]|stdin\.(read|on)\b`
	if len(h.OpensStdin) > 0 && mayRunOnLinux && !h.CodeMatches(readsAnotherWay) {
		h.reportAt(h.OpensStdin[0], "input-unreadable", Error,
			"on Linux a hook cannot open /dev/stdin, so this gets no input",
			"read standard input itself: input=$(cat), readFileSync(0) or sys.stdin")
	}

	for _, at := range h.Rereads[:min(1, len(h.Rereads))] {
		h.reportAt(at, "input-read-twice", Error,
			"standard input is read a second time, when the first read has used it up, so this one gets nothing",
			`read it once, with input=$(cat), and pipe printf '%s' "$input" to each reader`)
	}
}

// fieldFault returns the part of a field's path that does not exist and, if there is one, the field that was meant.
// Both are "" for a field that may exist.
func (h *hookChecker) fieldFault(field trace.Field) (wrong, right string) {
	top, rest, _ := strings.Cut(field.Path, ".")
	key, _, _ := strings.Cut(rest, ".")

	// FileChanged really has a field called "event", which is a mistake on every other event.
	isReal := top == "event" && h.on(hook.FileChanged)
	if right := renamedField(top); right != "" && !isReal && !h.lacksField(right) {
		return top, right
	}
	// The remaining mistakes depend on the event, so they count only in code that surely runs on this one.
	if !h.runsOnEvent(field.Place) {
		return "", ""
	}

	switch {
	case h.lacksField(top):
		return top, ""
	case h.on(hook.UserPromptSubmit) && wordlist.Has("message user_message text content input query", top):
		return top, "prompt"
	case h.on(hook.SubagentStart, hook.SubagentStop) && wordlist.Has("subagent_name subagent_type agent_name", top):
		return top, "agent_type"
	case h.event.OnTools() && wordlist.Has("command file_path content new_string old_string", top):
		return top, "tool_input." + top
	case h.event.OnTools() && wordlist.Has("path file filePath", top):
		return top, "tool_input.file_path"
	case h.event.OnTools() && top == "exit_code",
		top == "tool_response" && wordlist.Has("exit_code exitCode returncode", key) && h.onlyTools("Bash"):
		return strings.TrimSuffix(top+"."+key, "."), ""
	case top == "tool_input" && key != "":
		if right, isWrong := h.wrongToolField(key); isWrong {
			return "tool_input." + key, "tool_input." + right
		}
	}
	return "", ""
}

// renamedField returns the field that a commonly guessed name stands for, or "".
func renamedField(name string) string {
	switch {
	case wordlist.Has("tool toolName tool_type", name):
		return "tool_name"
	case wordlist.Has("input toolInput params parameters arguments args tool_args toolArgs "+
		"tool_params tool_parameters", name):
		return "tool_input"
	case wordlist.Has("tool_output tool_result toolOutput toolResult toolResponse output result response", name):
		return "tool_response"
	case wordlist.Has("user_prompt userPrompt user_input", name):
		return "prompt"
	case wordlist.Has("hook_event hook_type hook_name event_name event_type hookEventName event", name):
		return "hook_event_name"
	case wordlist.Has("transcript transcriptPath conversation messages", name):
		return "transcript_path"
	case name == "sessionId":
		return "session_id"
	case name == "stopHookActive":
		return "stop_hook_active"
	case wordlist.Has("working_directory working_dir project_dir", name):
		return "cwd"
	}
	return ""
}

// lacksField reports whether a field is one that some events have and the handler's event does not.
func (h *hookChecker) lacksField(name string) bool {
	switch name {
	case "tool_name", "tool_input":
		return !h.event.OnTools()
	case "tool_response":
		return !h.on(hook.PostToolUse)
	case "prompt":
		return !h.on(hook.UserPromptSubmit, hook.UserPromptExpansion)
	case "stop_hook_active":
		return !h.on(hook.Stop, hook.SubagentStop)
	}
	return false
}

// wrongToolField reports whether a key of tool_input is missing from every tool that the matcher names, and returns the
// key that those tools have instead.
func (h *hookChecker) wrongToolField(key string) (right string, wrong bool) {
	switch {
	case h.onlyTools("Bash") && wordlist.Has("cmd script bash_command file_path", key):
		return "command", true
	case h.onlyTools("Write Edit MultiEdit Read") &&
		wordlist.Has("path file filePath filepath filename file_paths command", key):
		return "file_path", true
	case h.onlyTools("Edit") && wordlist.Has("content new_str newString new_content", key):
		return "new_string", true
	case h.onlyTools("Write") && wordlist.Has("new_string file_text contents text", key):
		return "content", true
	}
	return "", false
}

// onlyTools reports whether the matcher names tools, all of which are in a list that spaces separate.
func (h *hookChecker) onlyTools(list string) bool { return namesOnly(h.handler.Matcher(), list) }

// missingFieldFix returns the fix for a field that this event lacks, and that has no other name.
func (h *hookChecker) missingFieldFix(field string) string {
	switch {
	case field == "tool_response" && h.on(hook.PostToolUseFailure):
		return `read "error"`
	case field == "tool_response":
		return fmt.Sprintf("move the hook to %s, where the tool has run", hook.PostToolUse)
	case field == "prompt":
		return fmt.Sprintf("move the hook to %s", hook.UserPromptSubmit)
	case field == "stop_hook_active":
		return fmt.Sprintf("move the hook to %s", hook.Stop)
	case field == "tool_name", field == "tool_input":
		return fmt.Sprintf("move the hook to %s or %s, which are about one tool call",
			hook.PreToolUse, hook.PostToolUse)
	}
	return fmt.Sprintf(`a command that fails starts %s instead, with the status in "error"`, hook.PostToolUseFailure)
}
