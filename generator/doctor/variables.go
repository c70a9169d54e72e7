package doctor

import (
	"os"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
)

// The variables that tutorials expect the client to set.
const (
	// ownName matches those that nobody would choose for another purpose.
	ownName = `^((CLAUDE_)?TOOL_(NAME|INPUT|OUTPUT|RES|FILE|COMMAND|ARGS)` +
		`|CLAUDE_(TOOL|FILE|EVENT|BASH_COMMAND|NOTIFICATION|PLUGIN_ROOT|WORKING_DIR` +
		`|HOOK_(EVENT|TYPE|NAME|INPUT|DATA|PAYLOAD|TOOL|FILE|CONTEXT)))`
	plainName = `^(PROJECT_DIR|(CLAUDE_)?(FILE|FILE_PATHS?|FILEPATH|EDITED_FILE|EXIT_CODE|COMMAND|PROMPT|USER_PROMPT` +
		`|STDIN_JSON|HOOK_INPUT|SESSION_ID|TRANSCRIPT_PATH|PROJECT_ROOT|workspaceFolder))$`
	// switchName matches a user's own switches, such as CLAUDE_NOTIFICATIONS_ENABLED.
	switchName = `DEBUG|VERBOSE|ENABLE|DISABLE|SKIP|LOG|LIMIT|MAX|SOUND|URL|TOOLS|NOTIFICATIONS`
	folderName = `PROJECT_|workspaceFolder|WORKING_DIR|PLUGIN_ROOT`
)

const readTheInput = "read the JSON on standard input (jq -r .tool_input.file_path, say)"

func (h *hookExam) checkVariables() {
	var inline []string
	reported := map[[2]string]bool{}

	for _, v := range h.Variables {
		key := [2]string{v.File, v.Name}
		if reported[key] || !h.isNeverSet(v) {
			continue
		}
		reported[key] = true

		switch {
		case v.Name == "1":
			h.finding(v.Place, "unset-variable", Error,
				"the hook's command gives this script no argument, and Claude Code adds none, so it gets nothing here",
				readTheInput)
		case v.Name == "CLAUDE_ENV_FILE":
			h.finding(v.Place, "unset-variable", Error,
				"Claude Code does not set $CLAUDE_ENV_FILE on "+string(h.event.Name)+", so nothing is exported",
				"move this to a SessionStart hook")
		case v.File != "":
			h.finding(v.Place, "unset-variable", Error,
				"Claude Code never sets $"+v.Name+", so the script gets nothing here", variableFix(v.Name))
		default:
			inline = append(inline, v.Name)
		}
	}

	if slices.Sort(inline); len(inline) > 0 {
		fix := variableFix(inline[0])
		if fix == readTheInput {
			fix += h.asRule(inline)
		}
		h.finding(trace.Place{}, "unset-variable", Error,
			"Claude Code never sets $"+strings.Join(inline, " or $")+", so the command gets nothing there", fix)
	}
	h.unset = inline
}

// checkPlaceholders finds a word such as {{file_path}}, which other tools fill in.
func (h *hookExam) checkPlaceholders() {
	const placeholder = `(?i)(?:^|\s)["']?(\{\{ ?(?:tool[\w.]*|file(?:_?path)?|path|command|prompt) ?\}\})["']?(?:$|[\s;])`

	for _, word := range h.words {
		match := pattern.Get(placeholder).FindStringSubmatch(word.Str)
		if match != nil && !h.ReadsInput {
			h.finding(trace.Place{}, "unset-variable", Error,
				"Claude Code fills in no placeholder, so the command gets the text "+match[1],
				variableFix(strings.ToUpper(match[1])))
		}
	}
}

// checkExports finds a hook whose only work is to export variables, which end with it.
func (h *hookExam) checkExports() {
	acts := slices.ContainsFunc(h.Actions, func(a *trace.Action) bool { return a.Kind != trace.Exit })
	if len(h.Exports) == 0 || acts || h.Partial || !h.on(hook.SessionStart) || h.Mentions("CLAUDE_ENV_FILE") {
		return
	}

	h.finding(h.Exports[0], "export-lost", Error,
		"the hook runs in a shell of its own, so what it exports never reaches the agent's commands",
		`append the line to the file "$CLAUDE_ENV_FILE", or put the value in "env"`)
}

func (h *hookExam) isNeverSet(v trace.Variable) bool {
	own := pattern.In(v.Name, ownName) && !pattern.In(v.Name, switchName)
	folder := pattern.In(v.Name, folderName)
	aboutTheCall := own && pattern.In(v.Name, `TOOL_|FILE_`)
	tested := slices.ContainsFunc(h.Variables, func(other trace.Variable) bool {
		return other.Name == v.Name && other.Fallback
	})

	switch {
	case h.SetsUnseen:
		return false
	case v.Name == "1":
		holdsTheCall := pattern.In(v.Holder, `(?i)file|path|command|cmd|input|prompt|tool`) ||
			h.ScriptMentions(`(json\.loads|JSON\.parse)\((sys\.argv\[1|process\.argv\[2)\]\)`) && !v.Fallback
		return holdsTheCall && !h.ReadsInput && !v.Defaulted
	case v.Name == "CLAUDE_ENV_FILE":
		return (h.event.OnTools() || h.on(hook.Stop, hook.UserPromptSubmit)) && !tested && h.onThisEvent(v.Place)
	case !own && !pattern.In(v.Name, plainName):
		return false
	case folder:
		// A script may well look for its folder in several places, to serve as a plugin too.
		fromTheShell := strings.HasPrefix(v.Name, "PROJECT_") && os.Getenv(v.Name) != ""
		searches := v.File != "" && (tested || v.Holder != "" && v.Name == "CLAUDE_PLUGIN_ROOT")
		return !fromTheShell && !v.Defaulted && !searches
	case h.ReadsInput && v.File != "":
		// It knows where its input is, so a variable beside that is likely a fallback.
		return aboutTheCall && !tested && !v.Defaulted && !h.ReadsField("tool_input")
	case h.ReadsInput:
		return !tested && !v.Defaulted
	}
	return !v.Defaulted || aboutTheCall
}

func variableFix(name string) string {
	switch {
	case pattern.In(name, folderName):
		return `the project's folder is "$CLAUDE_PROJECT_DIR"`
	case strings.HasSuffix(name, "SESSION_ID"):
		return `the session's id is "$CLAUDE_CODE_SESSION_ID"`
	case strings.Contains(name, "COMMAND"):
		return strings.Replace(readTheInput, "file_path", "command", 1)
	case strings.Contains(name, "PROMPT"):
		return strings.Replace(readTheInput, "tool_input.file_path", "prompt", 1)
	}
	return readTheInput
}
