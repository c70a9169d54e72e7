package entry

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
	"sentinela/templates"
)

// This file writes what the commands do on a machine without sentinela, where they have only the shell to work with.

// BootstrapVariable is set to 1 while the team's install command runs. It tells apply to install and do nothing else.
const BootstrapVariable = "SENTINELA_BOOTSTRAP"

// withoutLock stands in for the lock's patterns where there is no lock. It matches a push and a file named .env.
const withoutLock = `git.*push|\W[.]env`

// guardLine returns a command that starts the hook or, without one, gives c.Decision for each call that matches a
// pattern in the lock.
//
// In sh, tr makes a lock in UTF-16 readable. The patterns reach grep through a pipe, since those of a large lock would
// not fit in an argument, and the payload waits on descriptor 3 meanwhile. In a UTF-8 locale, so many patterns would
// take grep seconds.
func (c Command) guardLine() string {
	reply := `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":` +
		jsonString(string(c.Decision)) + `,"permissionDecisionReason":` + jsonString(c.Message) + "}}"
	return templates.Fill("entry-checked",
		"words", c.argument(),
		"lock", lockInShell(c.Scope),
		"powershell lock", lockInPowerShell(c.Scope),
		"no lock", withoutLock,
		"reply", reply)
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

// lockInPowerShell is like [lockInShell], for PowerShell.
func lockInPowerShell(scope settings.Scope) string {
	if scope == settings.User {
		return `"$(($env:CLAUDE_CONFIG_DIR,"$HOME/.claude" -ne $null)[0])/sentinela.lock"`
	}
	return `"$env:CLAUDE_PROJECT_DIR/` + filepath.ToSlash(lock.Path(scope, "")) + `"`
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
