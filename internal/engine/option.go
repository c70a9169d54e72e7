package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/paths"
)

// Values maps an option's name to its values. An option that is not a list has one.
type Values = map[string][]string

// Kind is the type of an option.
type Kind string

// The kinds of option. Names and Commands are lists; typed on one line, only Names split on commas.
const (
	Text     Kind = "text"
	Path     Kind = "path"
	Number   Kind = "number"
	Switch   Kind = "switch"
	Names    Kind = "names"
	Commands Kind = "commands"
	Table    Kind = "table" // each of its values is "key=value"
)

// MaxNumber is the largest value of a [Number].
const MaxNumber = 86400

// Option describes one field of a recipe's options to the manifest, the flags, the wizard and the reference.
type Option struct {
	Name     string
	Kind     Kind
	Help     string
	Default  []string
	Example  []string
	Choices  []string // the values that a Text may have
	Min      int      // of a Number
	Required bool     // a list that may not be empty
}

// IsList reports whether the option takes several values.
func (o Option) IsList() bool { return o.Kind == Names || o.Kind == Commands || o.Kind == Table }

// Check says what is wrong with one value.
func (o Option) Check(value string) error {
	n, notNumber := strconv.Atoi(value)
	switch {
	case strings.ContainsRune(value, 0) || !utf8.ValidString(value):
		return errors.New("must be UTF-8 text without NUL")
	case strings.TrimSpace(value) == "":
		return errors.New("must not be empty")
	case o.Kind == Number && (notNumber != nil || n < o.Min || n > MaxNumber || value != strconv.Itoa(n)):
		return fmt.Errorf("must be a whole number from %d to %d, not %q", o.Min, MaxNumber, value)
	case o.Kind == Switch && value != "true" && value != "false":
		return fmt.Errorf("must be true or false, not %q", value)
	case o.Kind == Path && !filepath.IsAbs(value) && !filepath.IsLocal(value):
		return fmt.Errorf("must stay inside the project, or be absolute or start with ~/; %q does not", value)
	case o.Kind == Names && !paths.ValidPattern(value):
		return fmt.Errorf("has an unclosed bracket or brace in %q", value)
	case o.Kind == Table:
		return checkRow(value)
	case len(o.Choices) > 0 && !slices.Contains(o.Choices, value):
		return Unknown("value", value, o.Choices)
	}
	return nil
}

// Parse turns what a person typed into checked values. Nothing, for a single value with no default, gives nil.
func (o Option) Parse(typed string) ([]string, error) {
	values := []string{typed}
	switch {
	case o.IsList() && strings.TrimSpace(typed) == "":
		values = []string{}
	case o.Default == nil && typed == "":
		return nil, nil
	case o.Kind == Names:
		values = append([]string{}, SplitNames(typed)...)
	case o.Kind == Switch:
		values[0] = strings.ToLower(typed)
	}
	return values, o.CheckAll(values)
}

// CheckAll says what is wrong with the option's values.
func (o Option) CheckAll(values []string) error {
	if len(values) == 0 && o.Required {
		return errors.New("needs at least one value")
	}
	for _, value := range values {
		if err := o.Check(value); err != nil {
			return err
		}
	}
	return nil
}

// JSON returns values in the option's own type, or nil for none.
func (o Option) JSON(values []string) (encoded json.RawMessage) {
	switch {
	case values == nil:
	case o.Kind == Table:
		encoded = TextTable(values).json()
	case o.IsList():
		encoded, _ = json.Marshal(values)
	case o.Kind == Number || o.Kind == Switch:
		encoded = json.RawMessage(values[0])
	default:
		encoded, _ = json.Marshal(values[0])
	}
	return encoded
}

// SplitNames splits on the commas outside braces.
func SplitNames(typed string) (names []string) {
	depth := 0
	isSeparator := func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r == ',' && depth <= 0
	}

	for name := range strings.FieldsFuncSeq(typed, isSeparator) {
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// OptionError is a fault that one option is to blame for.
type OptionError struct {
	Key string // the option's name; for a row of a table, a dot and the row's key follow
	Err error
}

func (e *OptionError) Error() string { return e.Err.Error() }
func (e *OptionError) Unwrap() error { return e.Err }

// OptionAtFault returns the key of the [OptionError] in err, or "" if there is none.
func OptionAtFault(err error) string {
	if fault, placed := errors.AsType[*OptionError](err); placed {
		return fault.Key
	}
	return ""
}

// Faultf returns an [OptionError].
func Faultf(key, format string, args ...any) error {
	return &OptionError{Key: key, Err: fmt.Errorf(format, args...)}
}

// Unknown returns the error for a name that is none of the valid ones.
func Unknown(what, name string, valid []string) error {
	if near := hook.Nearest(name, valid); near != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, near)
	}
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %q; there are none", what, name)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", what, name, strings.Join(valid, ", "))
}
