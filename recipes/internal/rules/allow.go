package rules

import (
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/paths"
)

// allow skips a permission prompt, so it takes nothing on trust: the line must be literal, and match to the letter.
func (r *Rule) allow(pass *engine.Pass) hook.Reply {
	if len(r.Commands) > 0 && !r.allowsLine(pass.Tool) || len(r.Paths) > 0 && !r.allowsFile(pass) {
		return hook.Reply{}
	}
	return hook.Reply{Decision: hook.Allow, Reason: "allowed by rule " + pass.Check.Name}
}

func (r *Rule) allowsLine(tool hook.ToolCall) bool {
	if !tool.IsShell() || tool.Name == "PowerShell" && strings.ContainsAny(tool.Command, "\\`{}@'\"") {
		return false
	}
	file, err := shell.Parse(tool.Command)
	if err != nil {
		return false
	}
	commands, plain := shell.Plain(file)
	if !plain || len(commands) == 0 {
		return false
	}

	prefixes := r.prefixes()
	for _, words := range commands {
		if !slices.ContainsFunc(prefixes, func(prefix []string) bool { return hasPrefix(words, prefix) }) {
			return false
		}
	}
	return true
}

func (r *Rule) allowsFile(pass *engine.Pass) bool {
	actual := paths.Physical(paths.Join(pass.Cwd, pass.Tool.Path))
	return pass.Tool.Path != "" && paths.Inside(paths.Physical(pass.Root()), actual) && r.pathTest(pass.Root())(actual)
}
