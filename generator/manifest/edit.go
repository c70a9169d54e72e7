package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/templates"
)

// Editor changes a manifest's text, and keeps its comments and order. After one edit fails, the later ones do nothing,
// so a caller can make several and check Err once.
type Editor struct{ *tomledit.Document }

// Edit starts to edit a text.
func Edit(text string) Editor { return Editor{tomledit.Parse("", text)} }

// Starter returns the text of a new manifest that asks for nothing.
func Starter() string { return templates.Fill("manifest", "version", strconv.Itoa(Version)) }

// Write returns the text of a new manifest with the content of m.
func Write(m Manifest) (string, error) {
	e := Edit(Starter())
	e.SetTop(m.Top)
	for _, key := range ListKeys() {
		e.AddTo(key, m.Lists[key]...)
	}
	e.AddSettings(m.Settings)

	tables := []string{e.Text}
	for _, instance := range m.Instances {
		table, _ := Set("", instance) // Nothing can be in the way in an empty text.
		tables = append(tables, table)
	}
	return strings.Join(tables, ""), e.Err
}

// Set returns the text with the instance in it; see [Editor.SetInstance].
func Set(text string, instance engine.Instance) (string, error) {
	e := Edit(text)
	e.SetInstance(instance)
	return e.Text, e.Err
}

// SetInstance writes an instance's table and values. Options that the instance does not give stay as they are, and so
// do the other rows of an option that is a table. An option whose values are nil is removed.
func (e Editor) SetInstance(instance engine.Instance) {
	for _, option := range instance.Recipe.Options() {
		values, given := instance.Values[option.Name]
		path := append(tablePath(instance), option.Name)

		switch current := e.Root.At(path...); {
		case !given:
		case values == nil, option.Kind == engine.Table && len(values) == 0:
			e.Delete(path...)
		case option.Kind == engine.Table:
			e.Add(path, OptionValue(option, values), tomledit.Compact)
		case current.Is(tree.String) && slices.Equal([]string{current.Text}, values): // A list of one may be a string.
		default:
			e.Set(path, OptionValue(option, values), tomledit.Compact)
		}
	}
	e.EnsureTable(tablePath(instance)...)
}

// AppendOption adds values to a list that the instance's table already has.
func (e Editor) AppendOption(instance engine.Instance, option engine.Option, values []string) {
	path := append(tablePath(instance), option.Name)
	if current := e.Root.At(path...); current.Is(tree.String) {
		earlier, _ := option.Parse(current.Text) // Parse has already accepted the manifest.
		values = append(earlier, values...)
	}
	e.Add(path, OptionValue(option, values), tomledit.Compact)
}

// RemoveInstance deletes an instance's table.
func (e Editor) RemoveInstance(instance engine.Instance) { e.Delete(tablePath(instance)...) }

// RemoveAll deletes everything that the manifest asks for. The version and the strings of [Top] stay.
func (e Editor) RemoveAll() {
	for _, key := range append(ListKeys(), SubfoldersKey, SettingsKey, recipesKey, rulesKey) {
		e.Delete(key)
	}
}

// SetTop sets the keys that top gives, and leaves the others as they are.
func (e Editor) SetTop(top Top) {
	for _, key := range top.Keys() {
		if *key.Value != "" {
			e.Set([]string{key.Name}, key.Tree(), tomledit.Compact)
		}
	}
}

// SetAgents replaces the list of clients.
func (e Editor) SetAgents(agents []hook.Client) {
	e.Set([]string{AgentsKey}, tree.NewStrings(namesOf(agents)...), tomledit.Compact)
}

// AddTo appends items to a list at the top, such as extends or off. A single value there becomes a list.
func (e Editor) AddTo(key string, added ...*tree.Value) {
	if len(added) == 0 {
		return
	}
	if current := e.Root.At(key); !current.Is(tree.List) {
		added = append(items(current), added...)
	}
	e.Add([]string{key}, tree.NewList(added...), tomledit.Compact)
}

// RemoveSource takes a source out of extends.
func (e Editor) RemoveSource(source Source) { e.removeFrom(ExtendsKey, source.isWrittenAs) }

// MoveSource gives a git source in extends another ref. The source keeps its place, on which it depends what wins.
func (e Editor) MoveSource(source Source, ref string) {
	list := slices.Clone(items(e.Root.At(ExtendsKey)))
	at := slices.IndexFunc(list, source.isWrittenAs)
	if at < 0 {
		return
	}
	moved := source
	moved.Ref = ref

	// Changing only the ref's own letters keeps the list's layout and comments.
	start := cmp.Or(list[at].At("ref"), list[at]).Offset
	for _, before := range []string{"#", `"`, "'"} {
		next := Edit(e.Text[:start] + strings.Replace(e.Text[start:], before+source.Ref, before+ref, 1))
		canRespell := source.Ref != "" && ref != "" && cmp.Or(e.Err, next.Err) == nil
		if canRespell && moved.isWrittenAs(items(next.Root.At(ExtendsKey))[at]) {
			*e.Document = *next.Document
			return
		}
	}
	list[at] = moved.Value()
	e.Set([]string{ExtendsKey}, tree.NewList(list...), tomledit.Compact)
}

// RemoveOff takes a name out of off.
func (e Editor) RemoveOff(name string) {
	e.removeFrom(OffKey, func(item *tree.Value) bool {
		written, _ := parseOff(item)
		return written.Name == name
	})
}

// removeFrom deletes the unwanted items of a list at the top, which may be written as a single value.
func (e Editor) removeFrom(key string, unwanted func(*tree.Value) bool) {
	if current := e.Root.At(key); current != nil && !current.Is(tree.List) && unwanted(current) {
		e.Delete(key)
	}
	e.DeleteItems([]string{key}, unwanted, tomledit.Compact)
}

func settingPath(path []string) []string { return append([]string{SettingsKey}, path...) }

// SetSetting replaces the value of a key under [settings].
func (e Editor) SetSetting(path []string, value *tree.Value) {
	e.Set(settingPath(path), value, tomledit.Expanded)
}

// AddSettings adds a table's keys to [settings], and appends its lists to those that are there.
func (e Editor) AddSettings(table *tree.Value) {
	if len(table.Members()) > 0 {
		e.Add(settingPath(nil), table, tomledit.Expanded)
	}
}

// AppendSetting adds the items that a list under [settings] lacks.
func (e Editor) AppendSetting(path []string, list *tree.Value) {
	current := e.Root.At(settingPath(path)...)
	if current != nil && !current.Is(tree.List) {
		e.Failf(current.Offset, "%s is not a list, so nothing can be added to it; set it with =", current.Key)
		return
	}

	missing := tree.Merge(current, list).Children[len(current.Items()):]
	e.Add(settingPath(path), tree.NewList(missing...), tomledit.Expanded)
}

// RemoveSetting takes a key out of [settings] or, if any are given, only these items of its list. The tables that this
// leaves empty go too.
func (e Editor) RemoveSetting(path []string, only ...tree.Leaf) {
	path = settingPath(path)
	if len(only) == 0 {
		e.Delete(path...)
	}

	// An item takes its later copies along, so a first copy stands for all of them, and a second leaves one.
	from := map[string]int{}
	for _, leaf := range slices.Backward(only) {
		from[leaf.Value.Canonical()] = leaf.Item.Repeat
	}
	e.DeleteItems(path, func(item *tree.Value) bool {
		kept, isListed := from[item.Canonical()]
		if kept > 0 {
			from[item.Canonical()]--
		}
		return isListed && kept == 0
	}, tomledit.Expanded)

	for length := len(path) - 1; length > 0; length-- {
		if e.Root.At(path[:length]...).IsEmpty() {
			e.Delete(path[:length]...)
		}
	}
}
