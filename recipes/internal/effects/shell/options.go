package shell

import (
	"slices"
	"strings"
)

// Options is an argument list read as getopt reads it.
type Options struct {
	Operands []string
	// Dashes is the number of operands before "--", or -1 if there was none.
	Dashes int
	flags  []flag
}

type flag struct{ name, value string }

// ParseOptions reads args. The spec lists options between spaces, with "=" after one that takes a value; listed long
// options may be abbreviated, and an option that is not listed takes no value. With "+" first, options end at the first operand.
func ParseOptions(args []string, spec string) Options {
	o, known := Options{Dashes: -1}, strings.Fields(spec)
	for i := 0; i < len(args); i++ {
		arg := args[i]
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch {
		case arg == "--":
			o.Dashes, o.Operands = len(o.Operands), append(o.Operands, args[i+1:]...)
			return o
		case strings.HasPrefix(arg, "--"):
			name, value, attached := strings.Cut(arg, "=")
			name = unabbreviate(name, known)
			if !attached && slices.Contains(known, name+"=") {
				value = next()
			}
			o.flags = append(o.flags, flag{name, value})
		case len(arg) > 1 && arg[0] == '-':
			for j := 1; j < len(arg); j++ {
				f := flag{name: "-" + arg[j:j+1]}
				if slices.Contains(known, f.name+"=") {
					if f.value, j = arg[j+1:], len(arg); f.value == "" {
						f.value = next()
					}
				}
				o.flags = append(o.flags, f)
			}
		case strings.HasPrefix(spec, "+"):
			o.Operands = args[i:]
			return o
		default:
			o.Operands = append(o.Operands, arg)
		}
	}
	return o
}

func unabbreviate(name string, known []string) string {
	var candidates []string
	for _, option := range known {
		option = strings.TrimSuffix(option, "=")
		for _, form := range []string{option, "--no" + option[1:]} {
			if form == name {
				return name
			}
			if strings.HasPrefix(option, "--") && strings.HasPrefix(form, name) {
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
	for _, f := range o.flags {
		if slices.Contains(names, f.name) {
			on = true
		} else if rest, negated := strings.CutPrefix(f.name, "--no-"); negated && slices.Contains(names, "--"+rest) {
			on = false
		}
	}
	return on
}

// Values returns the values given to the options, in order.
func (o Options) Values(names ...string) (values []string) {
	for _, f := range o.flags {
		if slices.Contains(names, f.name) {
			values = append(values, f.value)
		}
	}
	return values
}

// Value returns the last value given to one of the options.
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

// Only reports whether no options but the given ones, between spaces, are present.
func (o Options) Only(names string) bool {
	return !slices.ContainsFunc(o.flags, func(f flag) bool { return !slices.Contains(strings.Fields(names), f.name) })
}
