package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/pattern"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
)

// rewrite replaces the matched prefixes in the command line, and tells the model the new line. If a prefix cannot be
// replaced where it stands, as in a script or a variable, the call is denied with a reason that names the replacement.
func (r *Rule) rewrite(pass *engine.Pass, found match) (hook.Reply, error) {
	commands := slices.DeleteFunc(found.commands, func(command *effects.Command) bool {
		return r.isAlreadyRewritten(command, pass.Effects().Commands)
	})
	if len(commands) == 0 {
		return hook.Reply{}, nil
	}

	line, replaced := r.replaceAll(pass.Tool.Command, r.prefixSpans(pass.Tool, commands))
	if !replaced {
		return engine.Deny("Rule %s: use `%s` in place of `%s`. "+
			"It could not be replaced where it stands in this command.",
			pass.Check.Name, r.Rewrite, strings.Join(r.commands(), "` or `")), nil
	}
	if line == pass.Tool.Command {
		return hook.Reply{}, nil
	}

	input, err := sjson.Set(pass.Tool.Input, "command", line)
	told := "Rule " + pass.Check.Name + " rewrote the command to: " + text.Clip(line, 500)
	return hook.Reply{Input: input, Context: told}, err
}

// isAlreadyRewritten reports whether a command already has, among other options, all the words that the rewrite would
// put around its prefix. Examples are `uv run -q --frozen` for the rewrite "uv run --frozen", and `uv run -q pytest`
// for "uv run pytest".
func (r *Rule) isAlreadyRewritten(command *effects.Command, all []*effects.Command) bool {
	count := longestPrefix(r.prefixes(), command.Name, command.Args)
	if count == 0 {
		return false
	}
	matched := strings.Join(append([]string{command.Name}, command.Args[:count-1]...), " ")
	before, after, holds := strings.Cut(" "+r.Rewrite+" ", " "+matched+" ")
	hasWrapper := before == "" || command.Starter != nil && pattern.MatchesAny([]string{before}, command.Starter)
	if !holds || !hasWrapper {
		return false
	}

	own := ownArguments(command, all)
	return !slices.ContainsFunc(strings.Fields(after), func(word string) bool {
		return !strings.HasPrefix(word, "-") || !slices.Contains(own, word)
	})
}

// ownArguments returns a command's arguments, less any command that it starts. For uv in `uv run -q pytest -x`, they
// are "run" and "-q".
func ownArguments(command *effects.Command, all []*effects.Command) []string {
	for _, other := range all {
		if own := len(command.Args) - len(other.Args) - 1; other.Starter == command && own >= 0 {
			return command.Args[:own]
		}
	}
	return command.Args
}

// prefixSpans returns where the matched prefixes stand in the line, the last first, so that replacing one does not move
// the others. It returns nil if one of them stands in a script or a variable.
func (r *Rule) prefixSpans(tool hook.ToolCall, commands []*effects.Command) (prefixSpans []shell.Span) {
	prefixes := r.prefixes()
	for _, command := range commands {
		words := longestPrefix(prefixes, command.Name, command.Args)
		if words == 0 || command.Spans == nil {
			return nil
		}
		prefixSpans = append(prefixSpans, shell.Span{From: command.Spans[0].From, To: command.Spans[words-1].To})
	}
	slices.SortFunc(prefixSpans, func(a, b shell.Span) int { return b.From - a.From })
	prefixSpans = slices.Compact(prefixSpans)

	if tool.Name != "PowerShell" {
		return prefixSpans
	}

	// PowerShell is analysed in a translation, whose offsets are not those of the line. A single match can be found
	// again as text.
	if inText := textSpans(tool.Command, prefixes); len(prefixSpans) == 1 && len(inText) == 1 {
		return inText
	}
	return nil
}

// textSpans returns where the prefixes stand in line as whole words, without parsing it.
func textSpans(line string, prefixes [][]string) (spans []shell.Span) {
	for _, words := range prefixes {
		prefix := regexp.MustCompile(`(?:^|[\s;&|])(` + regexp.QuoteMeta(strings.Join(words, " ")) + `)(?:$|[\s;&|])`)
		for _, found := range prefix.FindAllStringSubmatchIndex(line, -1) {
			spans = append(spans, shell.Span{From: found[2], To: found[3]})
		}
	}
	return spans
}

// replaceAll returns line with the rewrite in place of each span. It reports false if there are no spans, or if a span
// does not hold a prefix to the letter.
func (r *Rule) replaceAll(line string, spans []shell.Span) (string, bool) {
	prefixes := r.prefixes()
	for _, span := range spans {
		if span.To > len(line) {
			return "", false
		}
		words, _ := shellwords.Split(line[span.From:span.To])
		if len(words) == 0 || longestPrefix(prefixes, path.Base(words[0]), words[1:]) != len(words) {
			return "", false
		}

		// A path such as .venv/bin/pip chooses one copy of the program, so it stays unless the rule names that path.
		isChosenCopy := strings.Contains(words[0], "/") &&
			!slices.ContainsFunc(prefixes, func(prefix []string) bool { return prefix[0] == words[0] })
		if !isChosenCopy && !r.standsInReplacement(line, span, strings.Join(words, " ")) {
			line = line[:span.From] + r.Rewrite + line[span.To:]
		}
	}
	return line, len(spans) > 0
}

// standsInReplacement reports whether the text around the span already spells the replacement. With the rewrite "uv run
// pytest", the pytest in `uv run pytest` must not be replaced a second time.
func (r *Rule) standsInReplacement(line string, span shell.Span, matched string) bool {
	before, after, holds := strings.Cut(" "+r.Rewrite+" ", " "+matched+" ")
	hasBefore := strings.HasSuffix(" "+line[:span.From], before+" ")
	hasAfter := after == "" || strings.HasPrefix(line[span.To:]+" ", " "+after)
	return holds && hasBefore && hasAfter
}
