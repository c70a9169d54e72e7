package settings

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"sentinela/internal/sys/wordlist"

	"github.com/tidwall/gjson"
)

// checkEnv finds the variables under "env" that will not get the value that was meant. Its messages never quote a
// value, which may be a secret.
func (c *checker) checkEnv() {
	// A project's settings cannot set these variables.
	const reserved = "HOME TMPDIR XDG_CONFIG_HOME CLAUDE_CONFIG_DIR CLAUDE_PROJECT_DIR OTEL_LOG_USER_PROMPTS"

	for _, variable := range c.root.Member("env").Members() {
		name := fmt.Sprintf("%.100q", variable.Key)
		switch reference := shellReference(variable.Key, variable.Str); {
		case c.Scope.inProject() && wordlist.Has(reserved, variable.Key):
			c.report(variable, Ignored, "ignored-setting",
				fmt.Sprintf("Claude Code does not take %s from the %s scope", name, c.Scope), "set it in your shell")
		case variable.Type == gjson.JSON, variable.Type == gjson.Null:
			c.report(variable, Misleading, "env-value",
				name+` is not a string, so Claude Code makes it a text such as "null" or "[object Object]"`,
				"write a string")
		case variable.Key == "PATH" && reference == "$PATH":
			c.report(variable, Broken, "env-value",
				`Claude Code does not expand $PATH in "env", so this replaces the PATH and its programs are not found`,
				"write every folder out, or extend the PATH in your shell")
		case reference != "":
			c.report(variable, Misleading, "env-value",
				fmt.Sprintf(`Claude Code does not expand %s in "env", so %s gets it as written`, reference, name),
				"write the value out, or set it in your shell")
		}
	}
}

// shellReference returns the part of a variable's value that was evidently meant for a shell to expand, such as "$HOME"
// or "~", or else "". A dollar sign alone proves nothing, since passwords contain them.
func shellReference(name, value string) (reference string) {
	if isEvaluatedLater(name) {
		return ""
	}

	// Expand is called only to visit each reference. One to the variable itself, as in PATH=$HOME/bin:$PATH, wins.
	os.Expand(value, func(used string) string {
		isName := len(used) > 1 && used[0] >= 'A' && used == strings.ToUpper(used)
		standsAlone := strings.Contains(value, "${"+used+"}") || value == "$"+used
		isMeant := wordlist.Has("HOME PATH PWD USER TMPDIR CLAUDE_PROJECT_DIR", used) || isName && standsAlone
		if used == name || reference == "" && isMeant {
			reference = fmt.Sprintf("$%.100s", used)
		}
		return ""
	})

	if reference == "" && (strings.HasPrefix(value, "~/") || strings.Contains(value, ":~/")) {
		return "~"
	}
	return reference
}

// isEvaluatedLater reports whether the program that reads a variable hands it to a shell.
func isEvaluatedLater(name string) bool {
	return wordlist.Has("BASH_ENV ENV VISUAL PS1 PS2 PS4", name) ||
		slices.ContainsFunc([]string{"_COMMAND", "_CMD", "EDITOR", "PAGER", "SHELL_PREFIX"}, func(end string) bool {
			return strings.HasSuffix(name, end)
		})
}
