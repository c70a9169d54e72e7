package manifest

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sentinela/generator/edit/tree"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/recipes"
)

// The keys of the lists at the top of a manifest.
const (
	AgentsKey   = "agents"   // It lists the clients that the team uses.
	ExtendsKey  = "extends"  // It lists the manifests to build on.
	OffKey      = "off"      // It lists what is inherited and not wanted.
	RequiredKey = "required" // It lists the recipes and rules that no other layer may weaken.
	FilesKey    = "files"    // It lists what travels with the layer.
	TolerateKey = "tolerate" // It lists the rules and keys that are written although the client skips them.
)

// ListKeys returns the keys of the lists, in the order in which they are written.
func ListKeys() []string {
	return []string{AgentsKey, ExtendsKey, OffKey, RequiredKey, FilesKey, TolerateKey}
}

// readList reads one of the lists.
func (m *Manifest) readList(list *tree.Value) error {
	if list.Key == AgentsKey && len(items(list)) == 0 {
		return faultAt(list, notAList(AgentsKey))
	}
	for _, item := range items(list) {
		if err := m.ReadItem(list.Key, item); err != nil {
			return faultAt(item, err)
		}
	}
	return nil
}

// ReadItem checks one item of the list at key, as a manifest or a lock has it, and adds it in its plain form.
func (m *Manifest) ReadItem(key string, item *tree.Value) (err error) {
	if !item.Is(tree.String) && key != ExtendsKey {
		return notAList(key)
	}

	plain := tree.NewString(item.Text)
	switch key {
	case AgentsKey:
		var agent hook.Client
		agent, err = ParseAgent(item.Text)
		m.Agents = append(m.Agents, agent)
		plain.Text = string(agent)
	case ExtendsKey:
		var source Source
		source, err = sourceOf(item)
		source.Offset = item.Offset
		m.Extends = append(m.Extends, source)
		plain = source.Public().Value()
	case OffKey:
		var off Off
		if off, err = parseOff(item); m.TurnsOff(off.Name) {
			return err
		}
		m.Off = append(m.Off, off)
		plain.Text = off.Name
	case RequiredKey:
		plain.Text, err = parseID(item.Text, "required takes a recipe or rules.NAME")
	case FilesKey:
		plain.Text, err = ParseFile(item.Text)
	}

	plain.Offset = item.Offset
	m.Lists[key] = append(m.Lists[key], plain)
	return err
}

func notAList(key string) error {
	switch key {
	case AgentsKey:
		return errors.New(`agents must be a list of names, such as ["claude", "codex"]`)
	case OffKey:
		return errors.New(`off must be a list of strings, such as ["notify", "rules.friday"]`)
	case TolerateKey:
		return errors.New("tolerate must be a list of strings, each a permission rule or a key")
	}
	return errors.New(key + " must be a list of strings")
}

// items returns the items of a list. A single value counts as a list of one, as in extends = "preset:safe".
func items(value *tree.Value) []*tree.Value {
	if value == nil || value.Is(tree.List) {
		return value.Items()
	}
	return []*tree.Value{value}
}

// Names returns the items of the list at key as a set.
func (m Manifest) Names(key string) map[string]bool {
	return tree.Texts(m.Lists[key])
}

// AgentNames lists the values of [AgentsKey].
func AgentNames() []string { return namesOf(hook.Clients()) }

func namesOf(agents []hook.Client) []string {
	return lists.Map(agents, func(agent hook.Client) string { return string(agent) })
}

// ParseAgent returns the client with a name such as "codex", whatever its case.
func ParseAgent(name string) (hook.Client, error) {
	agent := hook.Client(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(hook.Clients(), agent) {
		return "", engine.Unknown("agent", name, AgentNames())
	}
	return agent, nil
}

// Off is one item of the off list, which names something inherited that the manifest does not want.
type Off struct {
	Name   string // It is as written or, for a recipe or rule, the ID.
	Offset int

	// These are set for a setting, "settings.KEY", and for one item of its list, "settings.KEY=ITEM".
	Key, Item string
}

// TurnsOff reports whether the off list has a name.
func (m Manifest) TurnsOff(name string) bool {
	return slices.ContainsFunc(m.Off, func(off Off) bool { return off.Name == name })
}

func parseOff(written *tree.Value) (Off, error) {
	name := written.Text
	setting, isSetting := strings.CutPrefix(name, SettingsKey+".")
	if !isSetting {
		id, err := parseID(name, "off takes a recipe, rules.NAME or settings.KEY")
		return Off{Name: id, Offset: written.Offset}, err
	}

	key, item, hasItem := strings.Cut(setting, "=")
	path, err := tree.Split(key)
	if hasItem && item == "" {
		err = fmt.Errorf("%q names no item; write one after the equals sign, or leave that out for the whole key", name)
	}
	return Off{Name: name, Offset: written.Offset, Key: tree.Join("", path...), Item: item}, err
}

// parseID returns the ID of the recipe or rule that a name in a list stands for. Its error starts with the usage.
func parseID(name, usage string) (string, error) {
	instance, err := recipes.Find(strings.TrimPrefix(name, recipesKey+"."))
	if err != nil {
		return "", fmt.Errorf("%s: %w", usage, err)
	}
	return instance.ID(), nil
}

// ParseFile cleans a name in files. It refuses one that could lead a write out of the folder for the copies, or that
// git would take for a repository.
func ParseFile(written string) (string, error) {
	name := path.Clean(written)
	staysInside := InRepository(name) && filepath.IsLocal(name) && name != "."
	isGits := slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
	if !staysInside || isGits || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("%q is not a file in or below this manifest's folder; "+
			`write a path such as "scripts/check.sh"`, written)
	}
	return name, nil
}
