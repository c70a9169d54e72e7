package settings

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// checkEnv finds the variables that do not arrive as they were meant. It never quotes a value, which may be a secret.
func checkEnv(root Node, scope Scope) (found []Diagnostic) {
	reserved := []string{
		"HOME", "TMPDIR", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "OTEL_LOG_USER_PROMPTS",
	}

	for _, variable := range root.Member("env").Members() {
		name := fmt.Sprintf("%.100q", variable.Key)
		switch reference := unexpanded(variable.Key, variable.Str); {
		case (scope == Project || scope == Local) && slices.Contains(reserved, variable.Key):
			found = append(found, diagnose(variable, Ignored, "ignored-setting",
				fmt.Sprintf("Claude Code does not take %s from the %s scope", name, scope), "set it in your shell"))
		case variable.Type == gjson.JSON, variable.Type == gjson.Null:
			found = append(found, diagnose(variable, Misleading, "env-value",
				name+` is not a string, so Claude Code makes it a text such as "null" or "[object Object]"`,
				"write a string"))
		case variable.Key == "PATH" && reference == "$PATH":
			found = append(found, diagnose(variable, Broken, "env-value",
				`Claude Code does not expand $PATH in "env", so this replaces the PATH and its programs are not found`,
				"write every folder out, or extend the PATH in your shell"))
		case reference != "":
			found = append(found, diagnose(variable, Misleading, "env-value",
				fmt.Sprintf(`Claude Code does not expand %s in "env", so %s gets it as written`, reference, name),
				"write the value out, or set it in your shell"))
		}
	}
	return found
}

// unexpanded returns a part of a value that was evidently meant for a shell to expand, or "".
// A dollar sign alone proves nothing: passwords have them.
func unexpanded(name, value string) (reference string) {
	if isEvaluatedLater(name) {
		return ""
	}

	common := []string{"HOME", "PATH", "PWD", "USER", "TMPDIR", "CLAUDE_PROJECT_DIR"}
	os.Expand(value, func(used string) string {
		isName := len(used) > 1 && used[0] >= 'A' && used == strings.ToUpper(used)
		whole := strings.Contains(value, "${"+used+"}") || value == "$"+used
		if used == name || reference == "" && (slices.Contains(common, used) || isName && whole) {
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
	return slices.Contains([]string{"BASH_ENV", "ENV", "VISUAL", "PS1", "PS2", "PS4"}, name) ||
		slices.ContainsFunc([]string{"_COMMAND", "_CMD", "EDITOR", "PAGER", "SHELL_PREFIX"}, func(end string) bool {
			return strings.HasSuffix(name, end)
		})
}
