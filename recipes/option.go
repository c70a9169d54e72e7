package recipes

import (
	"encoding/json"
	"errors"
	"iter"

	"sentinela/internal/engine"
)

// These types are declared here, and are no aliases of the engine's, so that the exported API does not depend on it.

// Values maps an option's name to its values. An option that is not a list has one.
type Values map[string][]string

// Kind is the type of an option.
type Kind string

// The kinds of option. Names and Commands are lists; typed on one line, only Names split on commas.
const (
	Text     = Kind(engine.Text)
	Path     = Kind(engine.Path)
	Number   = Kind(engine.Number)
	Switch   = Kind(engine.Switch)
	Names    = Kind(engine.Names)
	Commands = Kind(engine.Commands)
	Table    = Kind(engine.Table) // a list, of which each value is "key=value"
)

// Rows yields the keys and values of a [Table].
func Rows(values []string) iter.Seq2[string, string] { return engine.TextTable(values).All() }

// OptionAtFault returns the key that an error of [Use.Check] is about, or "". That of a table's row is "option.key".
func OptionAtFault(err error) string {
	if fault, placed := errors.AsType[*engine.OptionError](err); placed {
		return fault.Key
	}
	return ""
}

// MaxNumber is the largest value of a [Number].
const MaxNumber = engine.MaxNumber

// Option is one setting of a recipe.
type Option struct {
	Name     string
	Kind     Kind
	Help     string
	Default  []string
	Example  []string
	Choices  []string // the values that a Text may have
	Min      int      // of a Number
	Required bool     // a list that may not be empty
	Since    int      // the first format of manifest that has it, if not 1
}

func optionsOf(declared *engine.Recipe) (options []Option) {
	for _, o := range declared.Options() {
		options = append(options, Option{
			Name:     o.Name,
			Kind:     Kind(o.Kind),
			Help:     o.Help,
			Default:  o.Default,
			Example:  o.Example,
			Choices:  o.Choices,
			Min:      o.Min,
			Required: o.Required,
			Since:    o.Since,
		})
	}
	return options
}

func (o Option) declared() engine.Option {
	return engine.Option{
		Kind: engine.Kind(o.Kind), Default: o.Default, Choices: o.Choices, Min: o.Min, Required: o.Required,
	}
}

// IsList reports whether the option takes several values.
func (o Option) IsList() bool { return o.declared().IsList() }

// Check says what is wrong with one value.
func (o Option) Check(value string) error { return o.declared().Check(value) }

// CheckAll says what is wrong with the option's values.
func (o Option) CheckAll(values []string) error { return o.declared().CheckAll(values) }

// Parse turns what a person typed into checked values. Nothing, for a single value with no default, gives nil.
func (o Option) Parse(typed string) ([]string, error) { return o.declared().Parse(typed) }

// JSON returns values in the option's own type, or nil for none.
func (o Option) JSON(values []string) json.RawMessage { return o.declared().JSON(values) }
