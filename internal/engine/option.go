package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
)

// Values maps an option's name to its values, as text. An option that is not a list has exactly one value.
type Values = map[string][]string

// Kind is the type of an option.
type Kind string

// The kinds of option. Names, Commands and Table are lists. When a list is typed on one line, only Names is split at
// commas.
const (
	Text     Kind = "text"
	Path     Kind = "path"
	Number   Kind = "number"
	Switch   Kind = "switch"
	Names    Kind = "names"
	Commands Kind = "commands"
	Table    Kind = "table" // Each value is one row, written "key=value".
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
	Choices  []string // If set, these are the only values that a Text may have.
	Min      int      // It is the smallest value of a Number.
	Required bool     // The list may not be empty.

	index []int // It leads to the field, as in [reflect.Value.FieldByIndex].
}

// IsList reports whether the option takes several values.
func (o Option) IsList() bool { return o.Kind == Names || o.Kind == Commands || o.Kind == Table }

// Check returns an error if value is not valid as the option's value, or as one item of its list. The message is meant
// to follow the option's name, as in "must not be empty".
func (o Option) Check(value string) error {
	switch key, entry, isRow := strings.Cut(value, "="); {
	case strings.ContainsRune(value, 0) || !utf8.ValidString(value):
		return errors.New("must be UTF-8 text without NUL")
	case strings.TrimSpace(value) == "":
		return errors.New("must not be empty")
	case o.Kind == Number && !o.acceptsNumber(value):
		return fmt.Errorf("must be a whole number from %d to %d, not %q", o.Min, MaxNumber, value)
	case o.Kind == Switch && value != "true" && value != "false":
		return fmt.Errorf("must be true or false, not %q", value)
	case o.Kind == Path && !filepath.IsAbs(value) && !filepath.IsLocal(value):
		return fmt.Errorf("must stay inside the project, or be absolute or start with ~/; %q does not", value)
	case o.Kind == Names && !paths.ValidPattern(value):
		return fmt.Errorf("has an unclosed bracket or brace in %q", value)
	case o.Kind == Table && (!isRow || key == ""):
		return fmt.Errorf("takes FIELD=VALUE; %q is not that", value)
	case o.Kind == Table && entry == "":
		return errors.New(key + " must not be empty")
	case len(o.Choices) > 0 && !slices.Contains(o.Choices, value):
		return Unknown("value", value, o.Choices)
	}
	return nil
}

// acceptsNumber reports whether value is a number in the option's range, in its plain spelling: "7", but not "07".
func (o Option) acceptsNumber(value string) bool {
	n, _ := strconv.Atoi(value)
	return value == strconv.Itoa(n) && n >= o.Min && n <= MaxNumber
}

// Parse turns the text that a person typed into checked values. Empty text gives an empty list for a list, and nil,
// which means "not given", for a single value that has no default.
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

// CheckAll returns the first error of [Option.Check] among the values, or an error if a required list is empty.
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

// JSON encodes values as the option's own type: a string, number, boolean, array or object. Nil values give nil.
func (o Option) JSON(values []string) (encoded json.RawMessage) {
	switch {
	case values == nil:
	case o.Kind == Table:
		encoded, _ = json.Marshal(maps.Collect(TextTable(values).All()))
	case o.IsList():
		encoded, _ = json.Marshal(values)
	case o.Kind == Number || o.Kind == Switch:
		encoded = json.RawMessage(values[0])
	default:
		encoded, _ = json.Marshal(values[0])
	}
	return encoded
}

// SplitNames splits a list at the commas outside braces, and drops blank items: "*.{js,ts}, docs" has two names.
func SplitNames(typed string) []string { return text.SplitOutside(typed, '{', '}') }

// OptionError is an error that one option causes, so that apply can point at that option's line in the manifest.
type OptionError struct {
	Key string // It is the option's name or, for a row of a table, "option.key".
	Err error
}

func (e *OptionError) Error() string { return e.Err.Error() }
func (e *OptionError) Unwrap() error { return e.Err }

// OptionAtFault returns the key of the [OptionError] in err, or "" if there is none.
func OptionAtFault(err error) string {
	if fault, found := errors.AsType[*OptionError](err); found {
		return fault.Key
	}
	return ""
}

// Faultf returns an [OptionError] for the option with this key, with a formatted message.
func Faultf(key, format string, args ...any) error {
	return &OptionError{Key: key, Err: fmt.Errorf(format, args...)}
}

// Unknown returns the error for a name that is not among the valid ones. It suggests the nearest name, or else lists
// them all. What is the kind of name, such as "recipe".
func Unknown(what, name string, valid []string) error {
	if near := hook.Nearest(name, valid); near != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, near)
	}
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %q; there are none", what, name)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", what, name, strings.Join(valid, ", "))
}

// Pick returns the item with a name, or else the error of [Unknown].
func Pick[T any](kind, name string, items []T, nameOf func(T) string) (T, error) {
	item, found := lists.Find(items, func(item T) bool { return nameOf(item) == name })
	if !found {
		return item, Unknown(kind, name, lists.Map(items, nameOf))
	}
	return item, nil
}
