package generator

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/text"
)

// Operation is what a [SettingEdit] does, spelt as in --set.
type Operation string

// The operations.
const (
	Assign   Operation = "="  // With no value, it takes the key out.
	Add      Operation = "+=" // It adds the items that a list lacks.
	Subtract Operation = "-=" // It takes items out of a list.
)

// SettingEdit is a change under the manifest's [settings]. An inherited value that it removes is added to the off list.
// It must be valid, as those are that [ParseSetting] returns.
type SettingEdit struct {
	Key       string // It is a dotted path, such as permissions.deny.
	Operation Operation
	JSON      string // It is the value, which for Add and Subtract is a list.
}

// ParseSetting reads a value as a person types it. The client's type for the key decides how: text stays text, a list
// takes one item or a JSON list, and anything else is JSON if it can be.
func ParseSetting(key string, operation Operation, typed string) (SettingEdit, error) {
	edit := SettingEdit{Key: key, Operation: operation}
	path, err := tree.Split(key)
	if err != nil || typed == "" && operation == Assign {
		return edit, err
	}

	shape := shapeAt(path)
	isList := slices.Equal(shape.Types, []string{"array"}) || len(path) == 2 && path[0] == "hooks"
	switch {
	case typed == "":
		return edit, fmt.Errorf("%s takes a value", operation)
	case operation != Assign && len(shape.Types) > 0 && !slices.Contains(shape.Types, "array"):
		return edit, errors.New("is not a list; set it with =")
	case isList || operation != Assign:
		edit.JSON = typedList(typed, path[0] == "permissions").JSON()
	default:
		// The client wants a string under env, so env.CI=1 gives "1" and not a number.
		isText := slices.Equal(shape.Types, []string{"string"}) || len(path) == 2 && path[0] == "env"
		edit.JSON = typedValue(typed, isText, path[len(path)-1] == "command").JSON()
	}

	if holdsNull(tree.ParseJSON(edit.JSON)) {
		return edit, errors.New("a manifest cannot hold null; to take the key out, leave the value empty")
	}
	return edit, nil
}

// IsList reports whether the edit's value is a list.
func (e SettingEdit) IsList() bool { return strings.HasPrefix(e.JSON, "[") }

// shapeAt returns the type that the client expects at a path, or the zero Shape for a key that the client does not
// have.
func shapeAt(path []string) settings.Shape {
	shape := settings.Keys()
	for _, key := range path {
		if shape.Values != nil {
			shape = *shape.Values
		} else {
			shape = shape.Fields[key]
		}
	}
	return shape
}

// typedValue reads what a person typed as JSON if it can, and as a string otherwise. A command keeps its quotes, since
// the shell needs them.
func typedValue(typed string, isText, isCommand bool) *tree.Value {
	if !json.Valid([]byte(typed)) || isCommand {
		return tree.NewString(typed)
	}
	if value := tree.ParseJSON(typed); !isText || value.Is(tree.String) {
		return value
	}
	return tree.NewString(typed)
}

// typedList reads a JSON list or a single item. If splits is set, the text is permission rules, which are split at the
// commas outside their parentheses: "Read,Bash(echo a,b)" is two rules. Other items may hold commas anywhere.
func typedList(typed string, splits bool) *tree.Value {
	value := typedValue(typed, false, false)
	isQuoted := value.Is(tree.String) && value.Text != typed
	switch {
	case value.Is(tree.List):
		return value
	case value.Is(tree.Table), isQuoted:
		return tree.NewList(value)
	case !splits:
		return tree.NewStrings(typed)
	}
	return tree.NewStrings(text.SplitOutside(typed, '(', ')')...)
}

// editSettings makes a request's edits under [settings]. Removing an inherited key also adds it to the off list.
func (d *draft) editSettings(edits []SettingEdit) {
	for _, edit := range edits {
		path, _ := tree.Split(edit.Key)
		switch value := tree.ParseJSON(edit.JSON); {
		case edit.Operation == Add:
			d.editor.AppendSetting(path, value)
		case edit.Operation == Subtract:
			d.subtract(path, value)
		case edit.JSON != "":
			d.editor.SetSetting(path, value)
		default:
			d.editor.RemoveSetting(path)
			if d.inherited.Settings.At(path...) != nil {
				d.turnOff(tree.Join(manifest.SettingsKey, path...))
			}
		}
	}
	d.accept()
}

// holdsNull reports whether a value has a null anywhere in it, which TOML cannot express.
func holdsNull(value *tree.Value) bool {
	return value.Find(func(v *tree.Value) bool { return v.Is(tree.Null) }) != nil
}

// subtract takes items out of a list under [settings]. An inherited item is added to the off list as KEY=ITEM.
func (d *draft) subtract(path []string, list *tree.Value) {
	if list.IsEmpty() {
		return
	}
	key := tree.Join(manifest.SettingsKey, path...)
	d.editor.RemoveSetting(path, list.LeavesAt(key)...)

	for _, item := range list.Children {
		isIn := func(table *tree.Value) bool {
			isItem := func(other *tree.Value) bool { return tree.Equal(item, other) }
			return slices.ContainsFunc(table.At(path...).Items(), isItem)
		}
		if isIn(d.inherited.Settings) && item.Is(tree.String) {
			d.turnOff(key + "=" + item.Text)
		} else if !isIn(d.own.Settings) {
			d.warn("the manifest's %s has no %.200s, so nothing is taken out; to manage what is only in %s, "+
				"run: sentinela import", key, item.JSON(), d.Name(d.Settings))
		}
	}
}
