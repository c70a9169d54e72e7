package pattern

import (
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/wildcard"
)

// arguments is a command's arguments, sorted as far as can be without knowing every program.
type arguments struct {
	syntax  syntax
	words   []word // all that is neither an option nor sure to be an option's value
	options []option
}

type word struct {
	text       string
	mayBeValue bool // of the option before it
}

// option is one option, also of a cluster such as -rf.
type option struct {
	name  string // with its dashes
	value string // attached, or else the next argument if that may be a value
}

func read(program string, args []string) arguments {
	a := arguments{syntax: syntaxOf(program, "")}
	last := takesNothing
	subcommandSeen := false

	for i, arg := range args {
		switch {
		case last == takesValue:
			a.options[len(a.options)-1].value = arg
			last = takesNothing
		case arg == "--":
			a.options = append(a.options, option{name: arg})
			for _, operand := range args[i+1:] {
				a.words = append(a.words, word{text: operand})
			}
			return a
		case a.isOption(arg):
			last = a.addOption(arg)
		default:
			a.addWord(arg, last == mayTakeValue)
			if !subcommandSeen && last == takesNothing {
				a.syntax = syntaxOf(program, arg)
				subcommandSeen = true
			}
			last = takesNothing
		}
	}
	return a
}

// isOption tells --message="a b" and -am"a b" from prose that starts with a dash.
func (a *arguments) isOption(arg string) bool {
	if !isOption(arg) {
		return false
	}
	start := arg
	if space := strings.IndexAny(arg, " \t\n"); space >= 0 {
		start = arg[:space]
	}
	return start == arg || strings.Contains(start, "=") || arg[1] != '-' && strings.ContainsAny(start, a.syntax.valued)
}

func (a *arguments) addWord(text string, followsOption bool) {
	if followsOption {
		a.options[len(a.options)-1].value = text
	}

	// These stand where options do: kubectl $FLAGS delete, cargo +nightly publish, make ENV=prod deploy.
	likeOption := text == shell.Unknown || len(a.words) == 0 && strings.HasPrefix(text, "+") ||
		a.syntax.variables && strings.Contains(text, "=")
	a.words = append(a.words, word{text: text, mayBeValue: followsOption || likeOption})
}

func (a *arguments) addOption(arg string) arity {
	// A word with one dash counts as a whole too, for a program that spells long options so.
	name, value, attached := strings.Cut(arg, "=")
	a.options = append(a.options, option{name: name, value: value})

	if letters, rest := a.syntax.cluster(arg); letters != "" && len(name) > 2 {
		for i := range len(letters) {
			a.options = append(a.options, option{name: "-" + letters[i:i+1]})
		}
		a.options[len(a.options)-1].value = strings.TrimPrefix(rest, "=")
		attached = rest != ""
	}

	if attached {
		return takesNothing
	}
	return a.syntax.arity(a.options[len(a.options)-1].name)
}

// find returns a value, or "", for each time that a pattern's option is given, and whether it is sure to take one.
func (a *arguments) find(wanted string) (values []string, needsValue bool) {
	values = a.values(wanted)
	letters, rest := a.syntax.cluster(wanted)
	if values != nil || len(letters) < 2 || rest != "" {
		return values, a.syntax.arity(wanted) == takesValue
	}

	for i := range len(letters) {
		values = a.values("-" + letters[i:i+1])
		if values == nil {
			break
		}
	}
	return values, false
}

func (a *arguments) values(wanted string) (values []string) {
	name, value, hasValue := strings.Cut(wanted, "=")
	for _, given := range a.options {
		switch {
		case !wildcard.Match(name, given.name) && (!a.syntax.longOnly || !wildcard.Match(undashed(name), undashed(given.name))):
		case hasValue && !matchWord(value, given.value):
		case !hasValue && given.value == "false": // --force=false
		default:
			values = append(values, given.value)
		}
	}
	return values
}

func undashed(name string) string { return strings.TrimLeft(name, "-") }
