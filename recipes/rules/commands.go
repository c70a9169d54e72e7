package rules

import (
	"path"
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/pattern"
	"sentinela/internal/effects/powershell"
	"sentinela/internal/effects/shell"
)

// matchesByPrefix reports whether the rule's commands are prefixes that must match word for word, and not patterns. To
// allow or rewrite more than was meant would do harm.
func (r *Rule) matchesByPrefix() bool {
	return r.Allow || r.Rewrite != ""
}

// commands returns the rule's command patterns. A condition on a commit's message implies "git commit".
func (r *Rule) commands() []string {
	if len(r.Commands) == 0 && r.isAboutMessage() {
		return []string{"git commit"}
	}
	return splitLists(r.Commands, true)
}

// splitLists takes apart the lists that were written as one string, such as "npm install, npx". A text stays whole if
// it has quotes, or if one of its parts is no pattern, or lacks a program that it needs.
func splitLists(texts []string, needsProgram bool) (all []string) {
	if !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, ", ") }) {
		return texts // This runs for every rule on every call, so the usual case allocates nothing.
	}

	isUnfit := func(part string) bool {
		parsed, err := pattern.Parse(part)
		return err != nil || needsProgram && !parsed.HasProgram()
	}
	for _, text := range texts {
		parts := strings.Split(text, ", ")
		if len(parts) > 1 && (strings.ContainsAny(text, `'"`) || slices.ContainsFunc(parts, isUnfit)) {
			parts = []string{text}
		}
		all = append(all, parts...)
	}
	return all
}

// selects reports whether a command meets the conditions on commands and is not excused by unless. A rule without
// commands selects every command that is not excused.
func (e *evaluator) selects(command *effects.Command) bool {
	texts := e.commands()
	matches := func(text string) bool { return e.matchCommand(text, command) }
	return (len(texts) == 0 || slices.ContainsFunc(texts, matches)) && !e.excuses(command) && e.matchMessage(command)
}

// matchCommand reports whether one of the rule's commands, with the condition operand, matches a command.
func (e *evaluator) matchCommand(text string, command *effects.Command) bool {
	if !pattern.MayMatch(text, command) && e.call.Tool.Name != "PowerShell" {
		return false
	}
	isPrefix := startsWith(command, text)
	if !isPrefix && e.matchesByPrefix() {
		return false
	}

	parsed, err := pattern.Parse(text)
	if e.Operand {
		parsed = parsed.WithOperand()
	}
	return isPrefix && !e.Operand || err == nil && e.matchPattern(parsed, command, command)
}

// matchPattern reports whether a pattern matches form, which is the command or a part of it. The pattern's variables,
// and the name by which PowerShell called the command, are looked up in the command's environment.
func (e *evaluator) matchPattern(p pattern.Pattern, command, form *effects.Command) bool {
	switch {
	case p.Match(form):
		return !p.HasVariables() || e.holdsOfEachRun(command, func(run *shell.Command) bool {
			return p.MatchVariables(run.Env)
		})
	case e.call.Tool.Name == "PowerShell" && powershell.ProgramFor(p.Program()) == command.Name:
		return e.holdsOfEachRun(command, func(run *shell.Command) bool {
			words, ok := pattern.Words(run.Env(powershell.SpellingVariable))
			return ok && p.MatchAnyCase(words[0], words[1:])
		})
	}
	return false
}

// holdsOfEachRun follows the line again, and reports whether test holds each time that the command runs. It serves
// the few conditions that need a command's environment or input, which the effects do not keep.
func (e *evaluator) holdsOfEachRun(command *effects.Command, test func(*shell.Command) bool) bool {
	var results []bool
	e.call.Effects().Follow(shell.Visitor{Command: func(run *shell.Command) (shell.Status, bool) {
		isSame := run.Name == command.Name && slices.Equal(run.Args[1:], command.Args)
		if isSame && (command.Spans == nil || slices.Equal(run.Spans(), command.Spans)) {
			results = append(results, test(run))
		}
		return shell.Unsure, false
	}})
	return len(results) > 0 && !slices.Contains(results, false)
}

// excuses reports whether unless matches the command, or a wrapper through which it is started. For example, unless =
// ["uv run"] excuses the pytest in `uv run pytest`.
func (e *evaluator) excuses(command *effects.Command) bool {
	var excuses []pattern.Pattern
	for _, text := range splitLists(e.Unless, false) {
		parsed, err := pattern.Parse(text)
		if err != nil {
			continue
		}
		excuses = append(excuses, parsed)

		// A pattern without a program is not about a wrapper: "-n" does not excuse the rm in `sudo -n rm`.
		for starter := command.Starter; starter != nil && parsed.HasProgram(); starter = starter.Starter {
			if e.matchPattern(parsed, starter, starter) {
				return true
			}
		}
	}
	if excuses == nil {
		return false
	}

	// Each target needs an excuse of its own, so "rm -rf dist" does not excuse `rm -rf dist src`.
	for target, alone := range pattern.Targets(command) {
		covers := func(p pattern.Pattern) bool {
			return e.matchPattern(p, command, alone) || p.Names(target) && e.matchPattern(p, command, command)
		}
		if !slices.ContainsFunc(excuses, covers) {
			return false
		}
	}
	return true
}

// prefixes splits each of the rule's commands into words. It leaves out any that is more than literal words, such as
// one with a pipe.
func (r *Rule) prefixes() (prefixes [][]string) {
	for _, command := range r.commands() {
		if words, ok := pattern.Words(command); ok {
			prefixes = append(prefixes, words)
		}
	}
	return prefixes
}

// startsWith reports whether the command starts with the words of prefix. A git command is also compared without its
// global options and with its alias expanded, so `git -C web push` starts with "git push".
func startsWith(command *effects.Command, prefix string) bool {
	words, ok := pattern.Words(prefix)
	if !ok {
		return false
	}
	return isPrefix(words, command.Name, command.Args) || command.Git != nil && isPrefix(words, "git", command.Git)
}

// isPrefix reports whether words are the program, in any folder, followed by its first arguments.
func isPrefix(words []string, program string, args []string) bool {
	return path.Base(words[0]) == program && hasPrefix(args, words[1:])
}

// longestPrefix returns the number of words in the longest prefix that the command starts with, or 0 if there is none.
func longestPrefix(prefixes [][]string, program string, args []string) (longest int) {
	for _, words := range prefixes {
		if isPrefix(words, program, args) {
			longest = max(longest, len(words))
		}
	}
	return longest
}

func hasPrefix(words, prefix []string) bool {
	return len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix)
}
