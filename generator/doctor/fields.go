package doctor

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/wordlist"
)

// exitCodeFix is the fix for a read of a command's exit status, which no event has a field for.
const exitCodeFix = `a command that fails starts PostToolUseFailure instead, with the status in "error"`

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
	exitsWith2 := slices.ContainsFunc(h.Exits, func(a *trace.Action) bool { return a.Status == 2 })
	if !readsRealField || exitsWith2 || h.mayDecide() {
		severity = Error
	}

	for _, field := range h.Fields {
		wrong, right := h.fieldFault(field)
		// Code such as `.tool_name // .tool` works although one of its fields does not exist.
		harmless := right != "" && h.ReadsField(right) || field.Fallback && readsRealField
		if wrong == "" || harmless {
			continue
		}

		fix := "read " + quoted(right)
		if right == "" {
			fix = cmp.Or(h.absentFieldFix(wrong), exitCodeFix)
		}
		h.reportFirst(field.Place, "unknown-field", severity,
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

	if len(h.Rereads) > 0 {
		h.reportAt(h.Rereads[0], "input-read-twice", Error,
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
	if right := renamedField(top); right != "" && !isReal && h.absentFieldFix(right) == "" {
		return top, right
	}
	// The remaining mistakes depend on the event, so they count only in code that surely runs on this one.
	if !h.runsOnEvent(field.Place) {
		return "", ""
	}

	matcher := h.handler.Matcher()
	// A key of tool_input is wrong if the matcher names only tools that lack it.
	misreads := func(tools, keys string) bool {
		return top == "tool_input" && wordlist.Has(keys, key) && namesOnly(matcher, tools)
	}

	switch {
	case h.absentFieldFix(top) != "":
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
		top == "tool_response" && wordlist.Has("exit_code exitCode returncode", key) && namesOnly(matcher, "Bash"):
		return strings.TrimSuffix(top+"."+key, "."), ""
	case misreads("Bash", "cmd script bash_command file_path"):
		return top + "." + key, "tool_input.command"
	case misreads("Write Edit MultiEdit Read", "path file filePath filepath filename file_paths command"):
		return top + "." + key, "tool_input.file_path"
	case misreads("Edit", "content new_str newString new_content"):
		return top + "." + key, "tool_input.new_string"
	case misreads("Write", "new_string file_text contents text"):
		return top + "." + key, "tool_input.content"
	}
	return "", ""
}

// renamedField returns the field that a commonly guessed name stands for, or "".
func renamedField(name string) string {
	return meantBy(name, map[string]string{
		"tool_input": "input toolInput params parameters arguments args tool_args toolArgs tool_params tool_parameters",

		"tool_name":        "tool toolName tool_type",
		"tool_response":    "tool_output tool_result toolOutput toolResult toolResponse output result response",
		"prompt":           "user_prompt userPrompt user_input",
		"hook_event_name":  "hook_event hook_type hook_name event_name event_type hookEventName event",
		"transcript_path":  "transcript transcriptPath conversation messages",
		"session_id":       "sessionId",
		"stop_hook_active": "stopHookActive",
		"cwd":              "working_directory working_dir project_dir",
	})
}

// meantBy returns the right name for a guess, or "". The table lists the guesses for each name, with spaces between.
func meantBy(guess string, table map[string]string) string {
	for name, guesses := range table {
		if wordlist.Has(guesses, guess) {
			return name
		}
	}
	return ""
}

// absentFieldFix returns the fix for a field that some events have and the handler's event does not, or "".
func (h *hookChecker) absentFieldFix(field string) string {
	switch {
	case wordlist.Has("tool_name tool_input", field) && !h.event.OnTools():
		return "move the hook to PreToolUse or PostToolUse, which are about one tool call"
	case field == "tool_response" && h.on(hook.PostToolUseFailure):
		return `read "error"`
	case field == "tool_response" && !h.on(hook.PostToolUse):
		return "move the hook to PostToolUse, where the tool has run"
	case field == "prompt" && !h.on(hook.UserPromptSubmit, hook.UserPromptExpansion):
		return "move the hook to UserPromptSubmit"
	case field == "stop_hook_active" && !h.on(hook.Stop, hook.SubagentStop):
		return "move the hook to Stop"
	}
	return ""
}
