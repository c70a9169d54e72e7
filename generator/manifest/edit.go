package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/engine"
)

// Editor changes a manifest's text, and keeps its comments and order. After one edit fails, the later ones do nothing,
// so a caller can chain edits and check once:
//
//	text, err := manifest.Edit(text).RemoveOff(id).SetInstance(instance).Result()
type Editor struct {
	document *tomledit.Document
	err      error
}

// Edit starts to edit a text.
func Edit(text string) *Editor {
	document, err := tomledit.Parse("", text)
	if err != nil {
		document = &tomledit.Document{Text: text}
	}
	return &Editor{document, err}
}

// Result returns the text so far, and the first fault, whose offset is in that text.
func (e *Editor) Result() (string, error) { return e.document.Text, e.err }

// do makes an edit, unless an earlier one has failed.
func (e *Editor) do(edit func(*tomledit.Document) error) *Editor {
	if e.err == nil {
		e.err = edit(e.document)
	}
	return e
}

// Set returns the text with the instance in it; see [Editor.SetInstance].
func Set(text string, instance engine.Instance) (string, error) {
	return Edit(text).SetInstance(instance).Result()
}

// SetInstance writes an instance's table and values. Options that the instance does not give stay as they are, and so
// do the other rows of an option that is a table. An option whose values are nil is removed.
func (e *Editor) SetInstance(instance engine.Instance) *Editor {
	table := tablePath(instance)
	for _, option := range instance.Recipe.Options() {
		if values, given := instance.Values[option.Name]; given {
			e.do(func(d *tomledit.Document) error { return setOption(d, table, option, values) })
		}
	}
	return e.do(func(d *tomledit.Document) error { return d.EnsureTable(table...) })
}

func setOption(d *tomledit.Document, table []string, option engine.Option, values []string) error {
	path := append(slices.Clip(table), option.Name)
	if values == nil || option.Kind == engine.Table && len(values) == 0 {
		return d.Delete(path...)
	}
	if option.Kind == engine.Table {
		return d.Add(path, OptionValue(option, values), tomledit.Compact)
	}

	if current := d.Root.At(path...); current.Is(tree.String) && slices.Equal([]string{current.Text}, values) {
		return nil // A list of one item may be written as that string.
	}
	return d.Set(path, OptionValue(option, values), tomledit.Compact)
}

// AppendOption adds values to a list that the instance's table already has.
func (e *Editor) AppendOption(instance engine.Instance, option engine.Option, values []string) *Editor {
	return e.do(func(d *tomledit.Document) error {
		path := append(tablePath(instance), option.Name)
		if current := d.Root.At(path...); current.Is(tree.String) {
			earlier, _ := option.Parse(current.Text) // Parse has already accepted the manifest.
			values = append(earlier, values...)
		}
		return d.Add(path, OptionValue(option, values), tomledit.Compact)
	})
}

// RemoveInstance deletes an instance's table.
func (e *Editor) RemoveInstance(instance engine.Instance) *Editor {
	return e.do(func(d *tomledit.Document) error { return d.Delete(tablePath(instance)...) })
}

// GuardSubfolders sets subfolders = true.
func (e *Editor) GuardSubfolders() *Editor {
	return e.do(func(d *tomledit.Document) error {
		return d.Set([]string{SubfoldersKey}, tree.ParseJSON("true"), tomledit.Compact)
	})
}

// RemoveAll deletes everything that the manifest asks for. The version and the strings of [Top] stay.
func (e *Editor) RemoveAll() *Editor {
	lists := []string{AgentsKey, ExtendsKey, OffKey, RequiredKey, FilesKey, TolerateKey}
	for _, key := range append(lists, SubfoldersKey, SettingsKey, recipesKey, rulesKey) {
		e.do(func(d *tomledit.Document) error { return d.Delete(key) })
	}
	return e
}

// AddTo appends items to a list at the top, such as extends or off. A single value there becomes a list.
func (e *Editor) AddTo(key string, added ...*tree.Value) *Editor {
	return e.do(func(d *tomledit.Document) error {
		if len(added) == 0 {
			return nil
		}
		if current := d.Root.At(key); !current.Is(tree.List) {
			added = append(items(current), added...)
		}
		return d.Add([]string{key}, tree.NewList(added...), tomledit.Compact)
	})
}

// RemoveSource takes a source out of extends.
func (e *Editor) RemoveSource(source Source) *Editor {
	return e.removeFrom(ExtendsKey, source.isWrittenAs)
}

// MoveSource gives a git source in extends another ref. The source keeps its place, on which it depends what wins.
func (e *Editor) MoveSource(source Source, ref string) *Editor {
	return e.do(func(d *tomledit.Document) error {
		list := slices.Clone(items(d.Root.At(ExtendsKey)))
		at := slices.IndexFunc(list, source.isWrittenAs)
		moved := source
		moved.Ref = ref

		// Changing only the ref's own letters keeps the list's layout and comments.
		start := cmp.Or(list[at].At("ref"), list[at]).Offset
		if source.Ref != "" && ref != "" {
			spell := func(before string) []string { return []string{before + source.Ref, before + ref} }
			for _, pair := range [][]string{spell("#"), spell(`"`), spell("'")} {
				next, err := tomledit.Parse("", d.Text[:start]+strings.Replace(d.Text[start:], pair[0], pair[1], 1))
				if err == nil && moved.isWrittenAs(items(next.Root.At(ExtendsKey))[at]) {
					*d = *next
					return nil
				}
			}
		}
		list[at] = moved.Value()
		return d.Set([]string{ExtendsKey}, tree.NewList(list...), tomledit.Compact)
	})
}

// RemoveOff takes a name out of off.
func (e *Editor) RemoveOff(name string) *Editor {
	return e.removeFrom(OffKey, func(item *tree.Value) bool {
		written, _ := ParseOff(item.Text)
		return written.Name == name
	})
}

// removeFrom deletes the unwanted items of a list at the top, which may be written as a single value.
func (e *Editor) removeFrom(key string, unwanted func(*tree.Value) bool) *Editor {
	return e.do(func(d *tomledit.Document) error {
		if current := d.Root.At(key); current != nil && !current.Is(tree.List) && unwanted(current) {
			return d.Delete(key)
		}
		return d.DeleteItems([]string{key}, unwanted, tomledit.Compact)
	})
}

func settingPath(path []string) []string { return append([]string{SettingsKey}, path...) }

// SetSetting replaces the value of a key under [settings].
func (e *Editor) SetSetting(path []string, value *tree.Value) *Editor {
	return e.do(func(d *tomledit.Document) error { return d.Set(settingPath(path), value, tomledit.Expanded) })
}

// AddSettings adds a table's keys to [settings], and appends its lists to those that are there.
func (e *Editor) AddSettings(table *tree.Value) *Editor {
	return e.do(func(d *tomledit.Document) error {
		if len(table.Members()) == 0 {
			return nil
		}
		return d.Add(settingPath(nil), table, tomledit.Expanded)
	})
}

// AppendSetting adds the items that a list under [settings] lacks.
func (e *Editor) AppendSetting(path []string, list *tree.Value) *Editor {
	return e.do(func(d *tomledit.Document) error {
		current := d.Root.At(settingPath(path)...)
		if current != nil && !current.Is(tree.List) {
			return faultAt(current,
				fmt.Errorf("%s is not a list, so nothing can be added to it; set it with =", current.Key))
		}

		missing := tree.Merge(current, list).Children[len(current.Items()):]
		return d.Add(settingPath(path), tree.NewList(missing...), tomledit.Expanded)
	})
}

// RemoveSetting takes a key out of [settings] or, if any are given, only these items of its list.
func (e *Editor) RemoveSetting(path []string, only ...*tree.Value) *Editor {
	unwanted := map[string]bool{}
	for _, item := range only {
		unwanted[item.Canonical()] = true
	}

	path = settingPath(path)
	e.do(func(d *tomledit.Document) error {
		if len(only) == 0 {
			return d.Delete(path...)
		}
		return d.DeleteItems(path, func(item *tree.Value) bool { return unwanted[item.Canonical()] }, tomledit.Expanded)
	})

	// The tables that are now empty go too, innermost first.
	for length := len(path) - 1; length > 0; length-- {
		if e.document.Root.At(path[:length]...).IsEmpty() {
			e.do(func(d *tomledit.Document) error { return d.Delete(path[:length]...) })
		}
	}
	return e
}
