package rules

import (
	"path"
	"slices"

	"sentinela/internal/effects"
	"sentinela/recipes/rules/pattern"
)

// isStrict reports whether the rule's commands are prefixes, word for word. To allow or rewrite more than was meant
// would do harm.
func (r *Rule) isStrict() bool {
	return r.Allow || r.Rewrite != ""
}

// wants reports whether a command is one of the rule's, if the rule names any, and is not excused.
func (m *matcher) wants(command *effects.Command) bool {
	isOurs := func(text string) bool {
		return pattern.MayMatch(text, command) && (startsWith(command, text) || !m.strict && matches(text, command))
	}
	return (len(m.Commands) == 0 || slices.ContainsFunc(m.Commands, isOurs)) && !m.excuses(command)
}

func matches(text string, command *effects.Command) bool {
	parsed, err := pattern.Parse(text)
	return err == nil && parsed.Match(command)
}

// excuses reports whether unless matches the command, or one through which it is started.
func (r *Rule) excuses(command *effects.Command) bool {
	for _, text := range r.Unless {
		parsed, err := pattern.Parse(text)
		if err == nil && parsed.Match(command) {
			return true
		}

		// An option alone is not about a wrapper: "-n" does not excuse sudo -n rm.
		for starter := command.Starter; starter != nil && parsed.HasProgram(); starter = starter.Starter {
			if parsed.Match(starter) {
				return true
			}
		}
	}
	return false
}

// prefixes splits each of the rule's commands into words, and leaves out one that is more than words.
func (r *Rule) prefixes() (prefixes [][]string) {
	for _, command := range r.Commands {
		if words, ok := pattern.Words(command); ok {
			prefixes = append(prefixes, words)
		}
	}
	return prefixes
}

func startsWith(command *effects.Command, prefix string) bool {
	words, ok := pattern.Words(prefix)
	return ok && (isPrefix(words, command.Name, command.Args) ||
		command.Git != nil && isPrefix(words, "git", command.Git)) // behind global options or an alias
}

func isPrefix(words []string, program string, args []string) bool {
	return path.Base(words[0]) == program && hasPrefix(args, words[1:])
}

// matchedWords returns the length of the longest prefix that the command starts with.
func matchedWords(prefixes [][]string, program string, args []string) (longest int) {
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
