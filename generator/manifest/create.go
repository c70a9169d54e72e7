package manifest

import (
	"strconv"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/templates"
)

// Starter returns the text of a new manifest that asks for nothing.
func Starter(top Top) string {
	lines := []string{templates.Fill("manifest", "version", strconv.Itoa(Version))}
	for _, key := range top.Keys() {
		if *key.Value != "" {
			lines = append(lines, key.Name+" = "+tomledit.Literal(key.Tree())+"\n")
		}
	}
	return strings.Join(lines, "")
}

// IsStarter reports whether a manifest holds nothing of the user's.
func IsStarter(text string) bool {
	return strings.ReplaceAll(text, "\r", "") == Starter(Top{})
}

// Write returns the text of a new manifest with the content of m.
func Write(m Manifest) (string, error) {
	e := Edit(Starter(m.Top)).SetAgents(m.Agents)
	for _, source := range m.Extends {
		e.AddTo(ExtendsKey, source.Value())
	}
	for _, off := range m.Off {
		e.AddTo(OffKey, tree.NewString(off.Name))
	}
	for _, item := range m.Required {
		e.AddTo(RequiredKey, tree.NewString(item.Name))
	}
	for _, item := range m.Files {
		e.AddTo(FilesKey, tree.NewString(item.Name))
	}
	e.AddTo(TolerateKey, tree.NewStrings(m.Tolerate...).Children...)

	start, err := e.AddSettings(m.Settings).Result()
	tables := []string{start}
	for _, instance := range m.Instances {
		table, _ := Set("", instance) // Nothing can be in the way in an empty text.
		tables = append(tables, table)
	}
	return strings.Join(tables, ""), err
}
