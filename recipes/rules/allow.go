package rules

import (
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
)

// isSafeToAllow reports whether an allow rule covers the whole call. That the conditions hold of one command is not
// enough to skip a permission prompt: a rule for "npm test" must not allow `npm test && rm -rf src`.
func (e *evaluator) isSafeToAllow() bool {
	isLeftOut := func(command *effects.Command) bool { return e.excuses(command) || !e.isOnBranch(command.Branch) }
	coversLine := len(e.commands()) == 0 || e.allowsLine(e.call.Tool)
	coversFile := len(e.Paths) == 0 || e.allowsFile()
	return coversLine && coversFile && !slices.ContainsFunc(e.effects().Commands, isLeftOut)
}

// allowsLine reports whether the line is made only of literal words, and each command in it starts with one of the
// rule's prefixes, to the letter.
func (r *Rule) allowsLine(tool hook.ToolCall) bool {
	// The line is parsed as a POSIX shell would read it, and PowerShell gives these characters other meanings.
	if !tool.IsShell() || tool.Name == "PowerShell" && strings.ContainsAny(tool.Command, "\\`{}@'\"") {
		return false
	}
	file, err := shellwords.Parse(tool.Command)
	if err != nil {
		return false
	}
	commands, plain := shellwords.LiteralCommands(file)
	isUncovered := func(words []string) bool {
		return !slices.ContainsFunc(r.prefixes(), func(prefix []string) bool { return hasPrefix(words, prefix) })
	}
	return plain && len(commands) > 0 && !slices.ContainsFunc(commands, isUncovered)
}

// allowsFile reports whether the tool's file matches paths and lies in the project. Symlinks are resolved first, so
// that a link cannot lead an allowed edit elsewhere.
func (e *evaluator) allowsFile() bool {
	root := e.call.Root()
	actual := paths.Physical(paths.Join(e.call.Cwd, e.call.Tool.Path))
	isInProject := e.call.Tool.Path != "" && paths.Inside(paths.Physical(root), actual)
	return isInProject && e.pathFilter(root, e.Paths)(actual)
}
