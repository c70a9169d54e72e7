// Package pattern matches commands as people read them. The pattern "git push --force" matches
// `git -C web push origin --force`, and "rm -rf" matches `rm -f -r build`.
//
// A pattern is a program, operands and options. The operands must be the command's first ones, in order, and the
// options may stand anywhere. A star in a word stands for any text, the word * for any one operand, and ** for any
// number of them.
//
// The difficulty is that a command does not show which of its options take a value: in `tool -x build`, "build" may be
// the subcommand or the value of -x. The package knows the options of a few common programs (see syntaxOf). For any
// other option it tries both readings, and the pattern matches if either one does.
//
// [MayMatch] rules most commands out before a pattern is parsed, and [Pattern.Expression] approximates a pattern for
// grep, on machines without sentinela.
package pattern

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wildcard"
)

const (
	maxWords = 60 // The limit gives an indexSet a fixed size.

	anyWord  = "*"
	anyWords = "**"
)

// Pattern is a program, operands that follow it in order, and options that may stand anywhere.
type Pattern struct {
	program   string   // It is "" for a pattern that starts with an option, such as "--dry-run".
	variables []string // These stand before the program, as NAME=value.
	operands  []string
	options   []wantedOption
}

// wantedOption is an option that a pattern asks for.
type wantedOption struct {
	word string
	// nextOperand is the index of the operand right after the option, or -1 if there is none. That operand may be the
	// option's value, as "prod" is in "kubectl -n prod delete".
	nextOperand int
}

// Words splits text into words as a shell does. It reports false if text is empty or more than literal words. A
// no-break space, which comes with text copied from a web page, counts as a space.
func Words(text string) (words []string, ok bool) {
	words, ok = shellwords.Split(strings.ReplaceAll(text, "\u00a0", " "))
	return words, ok && len(words) > 0
}

// Parse reads a pattern. Its error is the rest of a sentence that starts with the pattern, such as "has more than 60
// words".
func Parse(text string) (Pattern, error) {
	words, ok := Words(text)
	switch {
	case !ok:
		return Pattern{}, errors.New(`must be plain words, such as "npm i", without pipes, variables or redirections`)
	case len(words) > maxWords:
		return Pattern{}, fmt.Errorf("has more than %d words", maxWords)
	case strings.HasSuffix(text, ":*") && (len(words) <= 2 || isOption(words[len(words)-1])):
		// "git push:*" is a permission rule's syntax, but "npm run db:*" is a sound pattern for the scripts' names.
		return Pattern{}, errors.New("ends in :*, as a permission rule would; here a command needs no ending")
	}

	var p Pattern
	for len(words) > 0 && isAssignment(words[0]) {
		p.variables = append(p.variables, words[0])
		words = words[1:]
	}
	if len(words) == 0 || p.variables != nil && isOption(words[0]) {
		words = append([]string{anyWord}, words...)
	}
	if !isOption(words[0]) {
		p.program = path.Base(words[0])
		words = words[1:]
	}
	if slices.Index(words, anyWord) == len(words)-1 && len(words) > 0 { // "ls *" is meant to match a bare ls too.
		words = words[:len(words)-1]
	}

	optionsEnded := false
	for i, word := range words {
		if optionsEnded || !isOption(word) {
			p.operands = append(p.operands, word)
			continue
		}

		optionsEnded = word == "--"
		option := wantedOption{word: word, nextOperand: -1}
		precedesOperand := i+1 < len(words) && !isOption(words[i+1])
		if precedesOperand && !optionsEnded && !strings.Contains(word, "=") {
			option.nextOperand = len(p.operands)
		}
		p.options = append(p.options, option)
	}
	return p, nil
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

func isAssignment(word string) bool {
	name, _, hasValue := strings.Cut(word, "=")
	return hasValue && isLiteralWord(name)
}

// withHome expands a tilde in a pattern's word, as the shell has done in the command.
func withHome(word string) string {
	if word == "~" {
		return strings.TrimSuffix(paths.ExpandHome("~/"), "/")
	}
	return paths.ExpandHome(word)
}

// HasProgram reports whether the pattern names a program, and is more than options.
func (p Pattern) HasProgram() bool { return p.program != "" }

// Program returns the pattern's program, or "" if it has none.
func (p Pattern) Program() string { return p.program }

// HasVariables reports whether the pattern starts with variables, as "CI=1 npm test" does. [Pattern.Match] passes over
// them, because a command does not carry its environment.
func (p Pattern) HasVariables() bool { return p.variables != nil }

// MatchVariables reports whether each of the pattern's variables has its value in an environment.
func (p Pattern) MatchVariables(env func(name string) string) bool {
	return !slices.ContainsFunc(p.variables, func(variable string) bool {
		name, wanted, _ := strings.Cut(variable, "=")
		return !wildcard.Match(wanted, env(name)) || wanted != "" && env(name) == ""
	})
}

// WithOperand returns a pattern that asks for one more operand, of any text.
func (p Pattern) WithOperand() Pattern {
	p.operands = append(slices.Clip(p.operands), anyWord)
	return p
}

// Names reports whether one of the pattern's operands matches a word.
func (p Pattern) Names(word string) bool {
	return slices.ContainsFunc(p.operands, func(wanted string) bool { return matchWord(wanted, word) })
}

// Keyword returns text that a matching command is likely to hold: the start of the pattern, up to an option or a star.
// For "git push --force" it is "git push".
func (p Pattern) Keyword() string {
	words := p.operands
	if len(p.options) > 0 && p.options[0].nextOperand >= 0 {
		words = words[:p.options[0].nextOperand]
	}

	keyword, _, _ := strings.Cut(p.program+" "+strings.Join(words, " "), "*")
	return strings.TrimSpace(keyword)
}

// MayMatch reports false only if the pattern in text cannot match the command, because it is for another program or
// subcommand. It does not parse the pattern, and so costs little on the many calls that a rule is not about.
func MayMatch(text string, command *effects.Command) bool {
	program, rest, _ := strings.Cut(text, " ")
	if !isLiteralWord(program) {
		return true
	}
	if program != command.Name && (program != "git" || command.Git == nil) {
		return false
	}

	next, _, _ := strings.Cut(rest, " ")
	return !isLiteralWord(next) || slices.Contains(command.Args, next) || slices.Contains(command.Git, next)
}

// isLiteralWord reports whether a word is no option, and has no character that a pattern or a shell treats specially.
func isLiteralWord(word string) bool {
	for i := range len(word) {
		if !isWordCharacter(word[i]) && (word[i] != '-' || i == 0) {
			return false
		}
	}
	return word != ""
}

// Match reports whether the pattern matches the command. A git command is also tried with its alias expanded.
func (p Pattern) Match(command *effects.Command) bool {
	return p.matchAs(command.Name, command.Args) || command.Git != nil && p.matchAs("git", command.Git)
}

// MatchesAny reports whether one of the patterns matches the command. An invalid pattern matches nothing.
func MatchesAny(patterns []string, command *effects.Command) bool {
	return slices.ContainsFunc(patterns, func(text string) bool {
		parsed, err := Parse(text)
		return err == nil && parsed.Match(command)
	})
}

// MatchAnyCase matches a command as PowerShell reads it. Case does not count, and each of the pattern's words may
// stand anywhere, since parameters have no order.
func (p Pattern) MatchAnyCase(program string, args []string) bool {
	wanted := slices.Clone(p.operands)
	for _, option := range p.options {
		wanted = append(wanted, option.word)
	}
	return strings.EqualFold(p.program, program) && !slices.ContainsFunc(wanted, func(word string) bool {
		matches := func(arg string) bool { return matchWord(strings.ToLower(word), strings.ToLower(arg)) }
		return !slices.ContainsFunc(args, matches)
	})
}

// matchAs matches the pattern against one spelling of a command: first the program, then the options, and then the
// operands.
func (p Pattern) matchAs(program string, args []string) bool {
	if p.program != "" && !wildcard.Match(p.program, program) {
		return false
	}
	if len(p.operands)+len(p.options) == 0 {
		return true
	}

	call := parseArguments(program, args)
	var values indexSet
	for _, option := range p.options {
		given, takesValue := call.find(option.word)
		if len(given) == 0 {
			return false
		}
		if option.nextOperand < 0 {
			continue
		}

		// With the pattern "kubectl -n prod", `kubectl -nprod` has the operand as the option's value, and `kubectl -n
		// dev` cannot match, since -n is sure to take a value.
		isWanted := func(value string) bool { return value != "" && matchWord(p.operands[option.nextOperand], value) }
		switch {
		case slices.ContainsFunc(given, isWanted):
			values[option.nextOperand] = true
		case takesValue:
			return false
		}
	}
	return p.matchOperands(call.words, values)
}

// matchOperands reports whether the words start with the pattern's operands. The operands that are marked in optional
// have been found as the values of options, and need not come again.
//
// A word after an unknown option may be that option's value or an operand, so every reading is followed at once, as in
// a nondeterministic automaton. In reached, i is marked if some reading has matched the first i operands.
func (p Pattern) matchOperands(words []word, optional indexSet) bool {
	reached := indexSet{0: true}
	for ; ; words = words[1:] {
		var next indexSet
		for i, wanted := range p.operands {
			if !reached[i] {
				continue
			}

			reached[i+1] = reached[i+1] || optional[i] || wanted == anyWords
			if len(words) > 0 {
				next[i] = next[i] || words[0].mayBeValue || wanted == anyWords
				next[i+1] = matchWord(wanted, words[0].text)
			}
		}

		if reached[len(p.operands)] || next == (indexSet{}) {
			return reached[len(p.operands)]
		}
		reached = next
	}
}

// indexSet is a set of indexes into a pattern's operands.
type indexSet [maxWords + 1]bool

// matchWord reports whether one word of a pattern matches an argument. A star does not reach into quoted prose:
// "*prod*" does not match the argument "fix the prod build". The exceptions are a word that has a space itself, and a
// word that is only stars.
func matchWord(wanted, text string) bool {
	if wanted == anyWord || wanted == anyWords {
		return true
	}
	wanted = withHome(wanted)
	return (hasSpace(wanted) || !hasSpace(text)) && wildcard.Match(wanted, text)
}

func hasSpace(text string) bool { return strings.ContainsAny(text, " \t\n") }
