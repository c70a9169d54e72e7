package rules

import (
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
)

// allows is asked once the conditions hold of some command. Skipping a permission prompt takes nothing on trust:
// the line must be literal, and all of it must match to the letter.
func (m *matcher) allows() bool {
	isLeftOut := func(command *effects.Command) bool { return m.excuses(command) || !m.isOnBranch(command.Branch) }
	return (len(m.Commands) == 0 || m.allowsLine(m.call.Tool)) &&
		(len(m.Paths) == 0 || m.allowsFile()) &&
		!slices.ContainsFunc(m.effects().Commands, isLeftOut)
}

func (r *Rule) allowsLine(tool hook.ToolCall) bool {
	if !tool.IsShell() || tool.Name == "PowerShell" && strings.ContainsAny(tool.Command, "\\`{}@'\"") {
		return false
	}
	file, err := shellwords.Parse(tool.Command)
	if err != nil {
		return false
	}
	commands, plain := shellwords.Plain(file)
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

func (m *matcher) allowsFile() bool {
	root := m.call.Root()
	actual := paths.Physical(paths.Join(m.call.Cwd, m.call.Tool.Path))
	return m.call.Tool.Path != "" && paths.Inside(paths.Physical(root), actual) && m.pathTest(root, m.Paths)(actual)
}
