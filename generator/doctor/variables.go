package doctor

import (
	"os"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
	"sentinela/internal/sys/regex"
)

// These patterns match the variables that tutorials wrongly expect the client to set.
const (
	// clientLikeName matches the names that nobody would choose for another purpose.
	clientLikeName = `^((CLAUDE_)?TOOL_(NAME|INPUT|OUTPUT|RES|FILE|COMMAND|ARGS)` +
		`|CLAUDE_(TOOL|FILE|EVENT|BASH_COMMAND|NOTIFICATION|PLUGIN_ROOT|WORKING_DIR` +
		`|HOOK_(EVENT|TYPE|NAME|INPUT|DATA|PAYLOAD|TOOL|FILE|CONTEXT)))`
	// genericName matches the names that a script may also use for something of its own.
	genericName = `^(PROJECT_DIR|(CLAUDE_)?(FILE|FILE_PATHS?|FILEPATH|EDITED_FILE|EXIT_CODE|COMMAND|PROMPT` +
		`|USER_PROMPT|STDIN_JSON|HOOK_INPUT|SESSION_ID|TRANSCRIPT_PATH|PROJECT_ROOT|workspaceFolder))$`
	// switchName matches a user's own switches, such as CLAUDE_NOTIFICATIONS_ENABLED.
	switchName = `DEBUG|VERBOSE|ENABLE|DISABLE|SKIP|LOG|LIMIT|MAX|SOUND|URL|TOOLS|NOTIFICATIONS`
	// folderName matches the names that stand for the folder of the project or of a plugin.
	folderName = `PROJECT_|workspaceFolder|WORKING_DIR|PLUGIN_ROOT`
)

// readTheInput is the usual fix for a variable that the client never sets.
const readTheInput = "read the JSON on standard input (jq -r .tool_input.file_path, say)"

// checkVariables finds reads of variables that nothing sets. Each variable in a script has a finding of its own, and
// those in the hook's command share one.
func (h *hookChecker) checkVariables() {
	for _, v := range h.Variables {
		switch {
		case !h.isNeverSet(v), v.File == "" && slices.Contains(h.unset, v.Name):
		case v.Name == "1":
			h.reportFirst(v.Place, "unset-variable", Error,
				"the hook's command gives this script no argument, and Claude Code adds none, so it gets nothing here",
				readTheInput)
		case v.Name == "CLAUDE_ENV_FILE":
			h.reportFirst(v.Place, "unset-variable", Error,
				"Claude Code does not set $CLAUDE_ENV_FILE on "+h.eventName()+", so nothing is exported",
				"move this to a SessionStart hook")
		case v.File != "":
			h.reportFirst(v.Place, "unset-variable", Error,
				"Claude Code never sets $"+v.Name+", so the script gets nothing here", variableFix(v.Name))
		default:
			h.unset = append(h.unset, v.Name)
		}
	}

	if slices.Sort(h.unset); len(h.unset) > 0 {
		fix := variableFix(h.unset[0])
		if fix == readTheInput {
			fix += h.ruleAdvice()
		}
		h.reportAt(trace.Place{}, "unset-variable", Error,
			"Claude Code never sets $"+strings.Join(h.unset, " or $")+", so the command gets nothing there", fix)
	}
}

// checkPlaceholders finds a word such as {{file_path}}, which other tools fill in.
func (h *hookChecker) checkPlaceholders() {
	const placeholder = `(?i)(?:^|\s)["']?` +
		`(\{\{ ?(?:tool[\w.]*|file(?:_?path)?|path|command|prompt) ?\}\})["']?(?:$|[\s;])`

	for _, word := range h.words {
		match := regex.Get(placeholder).FindStringSubmatch(word.Str)
		if match != nil && !h.ReadsInput {
			h.reportAt(trace.Place{}, "unset-variable", Error,
				"Claude Code fills in no placeholder, so the command gets the text "+match[1],
				variableFix(strings.ToUpper(match[1])))
		}
	}
}

// checkExports finds a SessionStart hook whose only work is to export variables, which are lost when its shell ends.
func (h *hookChecker) checkExports() {
	acts := len(h.Prints)+len(h.FailedChecks)+len(h.SideEffects) > 0
	onlyExports := len(h.Exports) > 0 && !acts && !h.Partial
	if !onlyExports || !h.on(hook.SessionStart) || h.CodeMatches("CLAUDE_ENV_FILE") {
		return
	}

	h.reportAt(h.Exports[0], "export-lost", Error,
		"the hook runs in a shell of its own, so what it exports never reaches the agent's commands",
		`append the line to the file "$CLAUDE_ENV_FILE", or put the value in "env"`)
}

// isNeverSet reports whether the code relies on the client to set a variable that the client never sets.
func (h *hookChecker) isNeverSet(v trace.Variable) bool {
	clientLike := regex.Matches(v.Name, clientLikeName) && !regex.Matches(v.Name, switchName)
	aboutTheCall := clientLike && regex.Matches(v.Name, `TOOL_|FILE_`)
	tested := slices.ContainsFunc(h.Variables, func(other trace.Variable) bool {
		return other.Name == v.Name && other.Fallback
	})
	required := !tested && !v.Defaulted

	switch {
	// After `source .env`, for example, any variable may be set.
	case h.MaySetVariables:
		return false
	case v.Name == "1":
		// The client passes no arguments, so file="$1" gets nothing, and nor does json.loads(sys.argv[1]).
		parsesArgument := h.ScriptMatches(`(json\.loads|JSON\.parse)\((sys\.argv\[1|process\.argv\[2)\]\)`)
		holdsTheCall := regex.Matches(v.AssignedTo, `(?i)file|path|command|cmd|input|prompt|tool`) ||
			parsesArgument && !v.Fallback
		return holdsTheCall && !h.ReadsInput && !v.Defaulted
	case v.Name == "CLAUDE_ENV_FILE":
		eventLacksIt := h.event.OnTools() || h.on(hook.Stop, hook.UserPromptSubmit)
		return eventLacksIt && !tested && h.runsOnEvent(v.Place)
	case !clientLike && !regex.Matches(v.Name, genericName):
		return false
	case regex.Matches(v.Name, folderName):
		// A script may well look for its folder in several places, to serve as a plugin too.
		fromTheShell := strings.HasPrefix(v.Name, "PROJECT_") && os.Getenv(v.Name) != ""
		searches := tested || v.AssignedTo != "" && v.Name == "CLAUDE_PLUGIN_ROOT"
		scriptSearches := v.File != "" && searches
		return !fromTheShell && !v.Defaulted && !scriptSearches
	case h.ReadsInput && v.File != "":
		// A script that reads standard input knows where the call is, so the variable is probably a fallback.
		return aboutTheCall && required && !h.ReadsField("tool_input")
	case h.ReadsInput:
		return required
	}
	return !v.Defaulted || aboutTheCall
}

// variableFix says where a hook really finds the value that a variable's name suggests.
func variableFix(name string) string {
	switch {
	case regex.Matches(name, folderName):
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
