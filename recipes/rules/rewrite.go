package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
)

func (r *Rule) rewrite(pass *engine.Pass, m match) (hook.Reply, error) {
	commands := slices.DeleteFunc(m.commands, func(command *effects.Command) bool {
		return r.hasNewWords(command, pass.Effects().Commands)
	})
	if len(commands) == 0 {
		return hook.Reply{}, nil
	}

	line, replaced := r.replaceAll(pass.Tool.Command, r.spans(pass.Tool, commands))
	if !replaced {
		return engine.Deny("Rule %s: use `%s` in place of `%s`. "+
			"It could not be replaced where it stands in this command.",
			pass.Check.Name, r.Rewrite, strings.Join(r.Commands, "` or `")), nil
	}
	if line == pass.Tool.Command {
		return hook.Reply{}, nil
	}

	input, err := sjson.Set(pass.Tool.Input, "command", line)
	told := "Rule " + pass.Check.Name + " rewrote the command to: " + text.Clip(line, 500)
	return hook.Reply{Input: input, Context: told}, err
}

// hasNewWords reports whether a command has, among other options, all that the rewrite would put around it:
// uv run -q --frozen for "uv run --frozen", or uv run -q pytest for "uv run pytest".
func (r *Rule) hasNewWords(command *effects.Command, all []*effects.Command) bool {
	count := matchedWords(r.prefixes(), command.Name, command.Args)
	if count == 0 {
		return false
	}
	matched := strings.Join(append([]string{command.Name}, command.Args[:count-1]...), " ")
	before, after, holds := strings.Cut(" "+r.Rewrite+" ", " "+matched+" ")
	if !holds || before != "" && (command.Starter == nil || !matches(before, command.Starter)) {
		return false
	}

	own := ownArguments(command, all)
	return !slices.ContainsFunc(strings.Fields(after), func(word string) bool {
		return !strings.HasPrefix(word, "-") || !slices.Contains(own, word)
	})
}

// ownArguments leaves out the command that a wrapper starts.
func ownArguments(command *effects.Command, all []*effects.Command) []string {
	for _, other := range all {
		if own := len(command.Args) - len(other.Args) - 1; other.Starter == command && own >= 0 {
			return command.Args[:own]
		}
	}
	return command.Args
}

// spans returns where the matched prefixes stand, last first, or nil if one stands in a script or a variable.
func (r *Rule) spans(tool hook.ToolCall, commands []*effects.Command) (spans []shell.Span) {
	prefixes := r.prefixes()
	for _, command := range commands {
		words := matchedWords(prefixes, command.Name, command.Args)
		if words == 0 || command.Spans == nil {
			return nil
		}
		spans = append(spans, shell.Span{From: command.Spans[0].From, To: command.Spans[words-1].To})
	}
	slices.SortFunc(spans, func(a, b shell.Span) int { return b.From - a.From })
	spans = slices.Compact(spans)

	if tool.Name != "PowerShell" {
		return spans
	}
	// The analysis reads a translation, so its offsets are not the line's. A single match can be found again as text.
	if inText := textSpans(tool.Command, prefixes); len(spans) == 1 && len(inText) == 1 {
		return inText
	}
	return nil
}

func textSpans(line string, prefixes [][]string) (spans []shell.Span) {
	for _, words := range prefixes {
		prefix := regexp.MustCompile(`(?:^|[\s;&|])(` + regexp.QuoteMeta(strings.Join(words, " ")) + `)(?:$|[\s;&|])`)
		for _, found := range prefix.FindAllStringSubmatchIndex(line, -1) {
			spans = append(spans, shell.Span{From: found[2], To: found[3]})
		}
	}
	return spans
}

// replaceAll reports false if a span does not hold a prefix to the letter.
func (r *Rule) replaceAll(line string, spans []shell.Span) (string, bool) {
	prefixes := r.prefixes()
	for _, span := range spans {
		if span.To > len(line) {
			return "", false
		}
		words, _ := shellwords.Split(line[span.From:span.To])
		if len(words) == 0 || matchedWords(prefixes, path.Base(words[0]), words[1:]) != len(words) {
			return "", false
		}

		// A program given by its path is a choice of one copy, such as a virtual environment's.
		byPath := strings.Contains(words[0], "/") &&
			!slices.ContainsFunc(prefixes, func(prefix []string) bool { return prefix[0] == words[0] })
		if !byPath && !r.isInNewForm(line, span, strings.Join(words, " ")) {
			line = line[:span.From] + r.Rewrite + line[span.To:]
		}
	}
	return line, len(spans) > 0
}

// isInNewForm reports whether the matched words already stand inside a replacement that holds them: `uv run pytest`.
func (r *Rule) isInNewForm(line string, span shell.Span, matched string) bool {
	before, after, holds := strings.Cut(" "+r.Rewrite+" ", " "+matched+" ")
	return holds &&
		strings.HasSuffix(" "+line[:span.From], before+" ") &&
		(after == "" || strings.HasPrefix(line[span.To:]+" ", " "+after))
}
