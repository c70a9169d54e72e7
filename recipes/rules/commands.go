package rules

import (
	"path"
	"slices"

	"sentinela/internal/effects"
	"sentinela/recipes/rules/pattern"
)

// matchesByPrefix reports whether the rule's commands are prefixes that must match word for word, and not patterns. To
// allow or rewrite more than was meant would do harm.
func (r *Rule) matchesByPrefix() bool {
	return r.Allow || r.Rewrite != ""
}

// selects reports whether a command matches commands and is not excused by unless. A rule without commands selects
// every command that is not excused.
func (e *evaluator) selects(command *effects.Command) bool {
	matches := func(text string) bool {
		if !pattern.MayMatch(text, command) {
			return false
		}
		return startsWith(command, text) || !e.matchesByPrefix() && matchesPattern(text, command)
	}
	return (len(e.Commands) == 0 || slices.ContainsFunc(e.Commands, matches)) && !e.excuses(command)
}

// matchesPattern reports whether text is a valid pattern that matches the command.
func matchesPattern(text string, command *effects.Command) bool {
	parsed, err := pattern.Parse(text)
	return err == nil && parsed.Match(command)
}

// excuses reports whether unless matches the command, or a wrapper through which it is started. For example, unless =
// ["uv run"] excuses the pytest in `uv run pytest`.
func (r *Rule) excuses(command *effects.Command) bool {
	for _, text := range r.Unless {
		parsed, err := pattern.Parse(text)
		if err == nil && parsed.Match(command) {
			return true
		}

		// A pattern without a program is not about a wrapper: "-n" does not excuse the rm in `sudo -n rm`.
		for starter := command.Starter; starter != nil && parsed.HasProgram(); starter = starter.Starter {
			if parsed.Match(starter) {
				return true
			}
		}
	}
	return false
}

// prefixes splits each of the rule's commands into words. It leaves out any that is more than literal words, such as
// one with a pipe.
func (r *Rule) prefixes() (prefixes [][]string) {
	for _, command := range r.Commands {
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
