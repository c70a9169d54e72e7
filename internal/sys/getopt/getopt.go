// Package getopt reads the arguments of another program as that program would.
//
// The analysis of a command line has to tell options from operands for many programs, without knowing all the options
// of any. So a caller lists only the options that take a value or may be abbreviated, and [Parse] never fails. The
// rules are those of GNU getopt_long: short options may be clustered, as in -rf, options may follow operands, and "--"
// ends the options.
package getopt

import (
	"slices"
	"strings"

	"sentinela/internal/sys/wordlist"
)

// Options is a parsed list of arguments. An Options with only Operands set is a handy way to index any list of words
// without checking its length.
type Options struct {
	Operands []string
	// Dashes is the number of operands before "--", or -1 if there was none.
	Dashes int
	Flags  []Flag
}

// Flag is one option that is given. Its name includes the dashes.
type Flag struct{ Name, Value string }

// Parse reads args. The spec lists options between spaces, with "=" after one that takes a value, and "?" after a short
// one that may have a value in the same word, as in sed -i.bak. A listed long option may be abbreviated, and an option
// that is not listed takes no value. With "+" first in the spec, options end at the first operand.
//
// For example, with the spec "-m= --force", the arguments -am text --fo a are the options -a, -m with the value
// "text" and --force, and the operand "a".
func Parse(args []string, spec string) Options {
	o := Options{Dashes: -1}
	for len(args) > 0 {
		switch arg := args[0]; {
		case arg == "--":
			o.Dashes = len(o.Operands)
			o.Operands = append(o.Operands, args[1:]...)
			return o
		case strings.HasPrefix(arg, "--"):
			args = o.readLong(arg, args[1:], spec)
		case len(arg) > 1 && arg[0] == '-':
			args = o.readCluster(arg, args[1:], spec)
		case strings.HasPrefix(spec, "+"):
			o.Operands = args
			return o
		default:
			o.Operands = append(o.Operands, arg)
			args = args[1:]
		}
	}
	return o
}

// readLong reads an option such as --name=value, and returns the arguments that are left.
func (o *Options) readLong(arg string, rest []string, spec string) []string {
	name, value, attached := strings.Cut(arg, "=")
	name = unabbreviate(name, spec)
	if !attached && wordlist.Has(spec, name+"=") {
		value, rest = Shift(rest)
	}
	o.Flags = append(o.Flags, Flag{name, value})
	return rest
}

// readCluster reads options such as -abc, and returns the arguments that are left.
func (o *Options) readCluster(arg string, rest []string, spec string) []string {
	for i := 1; i < len(arg); i++ {
		name := "-" + arg[i:i+1]
		needsValue := wordlist.Has(spec, name+"=")
		if !needsValue && !wordlist.Has(spec, name+"?") {
			o.Flags = append(o.Flags, Flag{Name: name})
			continue
		}

		value := arg[i+1:]
		if value == "" && needsValue {
			value, rest = Shift(rest)
		}
		o.Flags = append(o.Flags, Flag{name, value})
		break
	}
	return rest
}

// Shift splits off the first of the words, which is "" if there are none.
func Shift(words []string) (first string, rest []string) {
	if len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

// unabbreviate returns the one long option of the spec, or its --no- form, that starts with name. If there is none or
// more than one, it returns name.
func unabbreviate(name, spec string) string {
	var candidates []string
	for option := range strings.FieldsSeq(spec) {
		if !strings.HasPrefix(option, "--") {
			continue
		}

		option = strings.TrimSuffix(option, "=")
		for _, form := range []string{option, "--no" + option[1:]} {
			if form == name {
				return name
			}
			if strings.HasPrefix(form, name) {
				candidates = append(candidates, form)
			}
		}
	}

	if len(candidates) == 1 {
		return candidates[0]
	}
	return name
}

// Has reports whether one of the options is on: given, and not undone by a later --no- form.
func (o Options) Has(names ...string) (on bool) {
	for _, f := range o.Flags {
		rest, isNegation := strings.CutPrefix(f.Name, "--no-")
		switch {
		case slices.Contains(names, f.Name):
			on = true
		case isNegation && slices.Contains(names, "--"+rest):
			on = false
		}
	}
	return on
}

// Values returns the values given to the options, in order.
func (o Options) Values(names ...string) (values []string) {
	for _, f := range o.Flags {
		if slices.Contains(names, f.Name) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Value returns the last value given to one of the options, or "".
func (o Options) Value(names ...string) string {
	if values := o.Values(names...); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operand returns the operand at index i, or "".
func (o Options) Operand(i int) string {
	if i < len(o.Operands) {
		return o.Operands[i]
	}
	return ""
}

// After returns the operands after the first n.
func (o Options) After(n int) []string { return o.Operands[min(n, len(o.Operands)):] }

// Scripts is for programs such as sed and grep, whose first operand is a script or a pattern, unless one of the named
// options gives that. It returns the scripts, and the operands that are left.
func (o Options) Scripts(names ...string) (scripts, rest []string) {
	if scripts = o.Values(names...); scripts != nil {
		return scripts, o.Operands
	}
	return []string{o.Operand(0)}, o.After(1)
}

// Only reports whether every option that is present is among names, which are separated by spaces.
func (o Options) Only(names string) bool {
	return !slices.ContainsFunc(o.Flags, func(f Flag) bool { return !wordlist.Has(names, f.Name) })
}
