package entry

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
	"sentinela/templates"
)

// This file writes what the commands do on a machine without sentinela, where they have only the shell to work with.

// BootstrapVariable is set to 1 while the team's install command runs. It tells apply to install and do nothing else.
const BootstrapVariable = "SENTINELA_BOOTSTRAP"

// notInstalled starts the reason in a guard's reply. The names follow, and then the team's hint.
const notInstalled = "sentinela is not installed: "

// guardLine returns a command that starts the hook or, without one, gives c.Decision for each call that matches a
// pattern in the lock. A lock that cannot be read gives the empty pattern, so every call then gets the decision. It
// does too if grep fails, since grep is asked whether the call matches no pattern.
//
// A reviewer has to read this line, so it keeps to 500 characters for the six guards of preset:safe. That is why the
// names stand only in the reply, why the project's lock is named by a glob, and why the project's scope, which is the
// hook's default, is left out.
func (c Command) guardLine() string {
	reason := notInstalled + strings.Join(c.Names, " ")
	if c.Message != "" {
		reason += ". " + c.Message
	}
	reply := `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":` +
		jsonString(string(c.Decision)) + `,"permissionDecisionReason":` + jsonString(reason) + "}}"

	scope, locks := "", `"$CLAUDE_PROJECT_DIR"/.claude/*.lock`
	if c.Scope != settings.Project {
		scope, locks = " "+string(c.Scope), lockInShell(c.Scope)
	}
	return templates.Fill("entry-asking",
		"reply", reply,
		"scope", scope,
		"lock", locks,
		"powershell lock", locksInPowerShell(c.Scope))
}

// parseGuard reads back the reply and the scripts of a [Command.guardLine].
func parseGuard(reply gjson.Result, scripts string) Command {
	_, rest, _ := strings.Cut(scripts, "try{"+Folder+Program)
	scope, _, _ := strings.Cut(rest, "}")
	reason := strings.TrimPrefix(reply.Get("permissionDecisionReason").Str, notInstalled)
	names, hint, _ := strings.Cut(reason, ". ")

	c := FromArgs(strings.Fields(scope))
	c.Names, c.Message = strings.Fields(names), hint
	c.Decision = hook.Decision(reply.Get("permissionDecision").Str)
	return c
}

// bootstrapLine returns a command that runs c.Install where that is needed. The other entries on SessionStart run at
// the same time and find no hook program, so this command then starts the new one for that event itself.
func (c Command) bootstrapLine() string {
	return templates.Fill("entry-bootstrap",
		"words", c.argument(),
		"requires", c.Requires,
		"variable", BootstrapVariable,
		"command", escapeForSh(c.Install),
		"powershell command", escapeForPowerShell(c.Install),
		"reply", noticeReply(c.Message))
}

// locksInPowerShell returns a word for PowerShell that names the lock of a scope.
func locksInPowerShell(scope settings.Scope) string {
	switch scope {
	case settings.User:
		return `(($env:CLAUDE_CONFIG_DIR,'~/.claude' -ne $null)[0]+'/sentinela.lock')`
	case settings.Project:
		return "$env:CLAUDE_PROJECT_DIR/.claude/*.lock"
	}
	return "$env:CLAUDE_PROJECT_DIR/" + filepath.ToSlash(lock.Path(scope, ""))
}

// noticeReply returns the JSON with which a hook shows the user a message.
func noticeReply(message string) string { return `{"systemMessage":` + jsonString(message) + "}" }

// jsonString returns text as a JSON string that can stand between single quotes in both shells. PowerShell also takes
// curly quotes for those. Every escape has the form \uXXXX, because the echo of some shells would expand \\ or \n.
func jsonString(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || strings.ContainsRune(`"\'‘’‚‛`, r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
