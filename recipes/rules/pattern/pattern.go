// Package pattern matches a command as people read it: "git push --force" is also git -C web push origin --force.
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
	maxWords = 60 // so that a set of places among them fits in one integer

	anyWord  = "*"
	anyWords = "**"
)

// Pattern is a program, plain words that follow it in order, and options that may stand anywhere.
type Pattern struct {
	program string // "" for a pattern that is only options
	plain   []string
	options []wantedOption
}

type wantedOption struct {
	word string
	// next is the index of the plain word that follows it, which may be its value, or -1.
	next int
}

// Words splits a command that is only literal words.
func Words(text string) (words []string, ok bool) {
	words, ok = shellwords.Split(strings.ReplaceAll(text, "\u00a0", " "))
	return words, ok && len(words) > 0
}

// Parse reads a pattern.
func Parse(text string) (Pattern, error) {
	words, ok := Words(text)
	switch {
	case !ok:
		return Pattern{}, errors.New(`must be plain words, such as "npm i", without pipes, variables or redirections`)
	case len(words) > maxWords:
		return Pattern{}, fmt.Errorf("has more than %d words", maxWords)
	case strings.HasSuffix(text, ":*") && (len(words) <= 2 || isOption(words[len(words)-1])): // npm run db:* is sound
		return Pattern{}, errors.New("ends in :*, as a permission rule would; here a command needs no ending")
	}

	var p Pattern
	if !isOption(words[0]) {
		p.program = path.Base(words[0])
		words = words[1:]
	}
	if slices.Index(words, anyWord) == len(words)-1 && len(words) > 0 { // "ls *" is meant for a bare ls too
		words = words[:len(words)-1]
	}

	optionsEnded := false
	for i, word := range words {
		if optionsEnded || !isOption(word) {
			p.plain = append(p.plain, word)
			continue
		}

		optionsEnded = word == "--"
		option := wantedOption{word: word, next: -1}
		if !optionsEnded && i+1 < len(words) && !isOption(words[i+1]) && !strings.Contains(word, "=") {
			option.next = len(p.plain)
		}
		p.options = append(p.options, option)
	}
	return p, nil
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// withHome expands a tilde, as the shell has done in the command.
func withHome(word string) string {
	if word == "~" {
		return strings.TrimSuffix(paths.ExpandHome("~/"), "/")
	}
	return paths.ExpandHome(word)
}

// HasProgram reports whether the pattern names a program, and is more than options.
func (p Pattern) HasProgram() bool { return p.program != "" }

// IsProgram reports whether the pattern names a program and no more.
func (p Pattern) IsProgram() bool { return len(p.plain)+len(p.options) == 0 }

// Keyword returns text that a matching command is likely to hold: its start, up to an option or a star.
func (p Pattern) Keyword() string {
	words := p.plain
	if len(p.options) > 0 && p.options[0].next >= 0 {
		words = words[:p.options[0].next]
	}

	keyword, _, _ := strings.Cut(p.program+" "+strings.Join(words, " "), "*")
	return strings.TrimSpace(keyword)
}

// MayMatch rules out, without parsing it, a pattern for another program or subcommand.
func MayMatch(text string, command *effects.Command) bool {
	program, rest, _ := strings.Cut(text, " ")
	if !isSimple(program) {
		return true
	}
	if program != command.Name && (program != "git" || command.Git == nil) {
		return false
	}

	next, _, _ := strings.Cut(rest, " ")
	return !isSimple(next) || slices.Contains(command.Args, next) || slices.Contains(command.Git, next)
}

// isSimple reports whether a word is no option, and stands for nothing but itself.
func isSimple(word string) bool {
	for i := range len(word) {
		if !isWordCharacter(word[i]) && (word[i] != '-' || i == 0) {
			return false
		}
	}
	return word != ""
}

// Match reports whether the command is one of those that the pattern means.
func (p Pattern) Match(command *effects.Command) bool {
	return p.matchAs(command.Name, command.Args) ||
		command.Git != nil && p.matchAs("git", command.Git) // behind an alias
}

func (p Pattern) matchAs(program string, args []string) bool {
	if p.program != "" && !wildcard.Match(p.program, program) {
		return false
	}
	if p.IsProgram() {
		return true
	}

	call := read(program, args)
	var values places
	for _, option := range p.options {
		given, takesValue := call.find(option.word)
		if len(given) == 0 {
			return false
		}
		if option.next < 0 {
			continue
		}

		isWanted := func(value string) bool { return value != "" && matchWord(p.plain[option.next], value) }
		switch {
		case slices.ContainsFunc(given, isWanted):
			values.add(option.next)
		case takesValue:
			return false
		}
	}
	return p.matchPlain(call.words, values)
}

// places is a set of indexes into a pattern's plain words.
type places uint64

func (p *places) add(i int)     { *p |= 1 << i }
func (p places) has(i int) bool { return p&(1<<i) != 0 }

// matchPlain follows every reading of the words at once, since a word after an unknown option may be its value or not.
// The pattern's optional words have been found as the values of its options.
func (p Pattern) matchPlain(words []word, optional places) bool {
	reached := p.skipOptional(1, optional)
	for _, word := range words {
		if reached == 0 || reached.has(len(p.plain)) {
			break
		}

		var next places
		for i, wanted := range p.plain {
			if reached.has(i) && (word.mayBeValue || wanted == anyWords) {
				next.add(i)
			}
			if reached.has(i) && matchWord(wanted, word.text) {
				next.add(i + 1)
			}
		}
		reached = p.skipOptional(next, optional)
	}
	return reached.has(len(p.plain))
}

func (p Pattern) skipOptional(reached, optional places) places {
	for i, wanted := range p.plain {
		if reached.has(i) && (optional.has(i) || wanted == anyWords) {
			reached.add(i + 1)
		}
	}
	return reached
}

// matchWord keeps a star from reaching into quoted prose, unless the pattern's word is prose too or any word will do.
func matchWord(wanted, text string) bool {
	if wanted == anyWord || wanted == anyWords {
		return true
	}
	wanted = withHome(wanted)
	return (hasSpace(wanted) || !hasSpace(text)) && wildcard.Match(wanted, text)
}

func hasSpace(text string) bool { return strings.ContainsAny(text, " \t\n") }
