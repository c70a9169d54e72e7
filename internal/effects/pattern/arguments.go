package pattern

import (
	"strings"

	"sentinela/internal/effects/shell"
)

// arguments is a command's arguments, sorted into options and words as far as that can be done without knowing every
// program.
type arguments struct {
	syntax  syntax
	words   []word // These are the arguments that are neither options nor sure to be an option's value.
	options []option
}

// word is an argument that may be an operand.
type word struct {
	text       string
	mayBeValue bool // The word may instead belong to the options, so a pattern may skip it.
}

// option is one option that a command is given. A cluster such as -rf gives one for each letter.
type option struct {
	name  string // The name includes its dashes.
	value string // The value is attached to the name, or else is the next argument if that may be a value.
}

// parseArguments sorts a program's arguments. From the subcommand on, it goes by the syntax of that subcommand, so it
// knows that -m takes a value in `git commit -m fix`.
func parseArguments(program string, args []string) arguments {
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

// isOption reports whether arg is an option. It tells --message="a b" and -am"a b" from prose that starts with a dash.
func (a *arguments) isOption(arg string) bool {
	if !isOption(arg) {
		return false
	}
	start := arg
	if space := strings.IndexAny(arg, " \t\n"); space >= 0 {
		start = arg[:space]
	}
	hasValueLetter := arg[1] != '-' && strings.ContainsAny(start, a.syntax.valueLetters)
	return start == arg || strings.Contains(start, "=") || hasValueLetter
}

// addWord adds an argument that is no option. If it follows an option that may take a value, it is recorded as that
// value too.
func (a *arguments) addWord(text string, followsOption bool) {
	if followsOption {
		a.options[len(a.options)-1].value = text
	}

	// These stand where options do: kubectl $FLAGS delete, cargo +nightly publish, make ENV=prod deploy.
	isToolchain := len(a.words) == 0 && strings.HasPrefix(text, "+")
	isVariable := a.syntax.takesVariables && strings.Contains(text, "=")
	likeOption := text == shell.Unknown || isToolchain || isVariable
	a.words = append(a.words, word{text: text, mayBeValue: followsOption || likeOption})
}

// addOption adds an option or a cluster of options, and returns whether the next argument is a value.
func (a *arguments) addOption(arg string) arity {
	// A word with one dash counts as a whole too, since some programs spell long options that way.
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

// find looks for one of a pattern's options. It returns the value, or "", of each time that the option is given, and
// reports whether the option is sure to take a value. A cluster such as -rf is found if each of its letters is given,
// together or apart.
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

// values returns the value, or "", of each given option that matches wanted, which is a name or name=value.
func (a *arguments) values(wanted string) (values []string) {
	name, value, hasValue := strings.Cut(wanted, "=")
	for _, given := range a.options {
		switch {
		case !a.syntax.matchName(name, given.name):
		case hasValue && !matchWord(value, given.value):
		case !hasValue && given.value == "false": // The option is turned off, as in --force=false.
		default:
			values = append(values, given.value)
		}
	}
	return values
}
