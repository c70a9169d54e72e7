package generator

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/internal/layers"
	"sentinela/generator/internal/manifest"
	"sentinela/generator/internal/owned"
	"sentinela/generator/internal/tree"
	"sentinela/recipes"
)

// SourceFrom respells a source that was typed in a folder, for a [Request]. A path that leads somewhere from there is
// made to start at the manifest; any other is taken to do so already.
func (t Target) SourceFrom(dir, typed string) (string, error) {
	source, err := manifest.ParseSource(typed)
	if err != nil {
		return "", err
	}

	path := &source.Path
	if source.Git != "" {
		path = &source.Git
	}
	file := *path
	if !filepath.IsAbs(file) {
		file, _ = filepath.Abs(filepath.Join(recipes.RealPath(dir), file)) // on failure it leads nowhere
	} else if t.Scope != Project || source.Git != "" {
		return typed, nil
	}
	if source.Preset != "" || !exists(file) {
		return typed, nil
	}

	file = filepath.Join(recipes.RealPath(filepath.Dir(file)), filepath.Base(file))
	if relative, err := filepath.Rel(filepath.Dir(t.Manifest), file); err == nil {
		*path = filepath.ToSlash(relative)
	}
	return source.String(), nil
}

// offInProject returns the recipes and rules that a local manifest turns off in the project's.
// They do not depend on what that has today, so that a pull causes no drift.
func (d *draft) offInProject() (names []string) {
	for _, off := range d.own.Off {
		if d.state.Scope == Local && off.Key == "" {
			names = append(names, off.Name)
		}
	}
	return names
}

// reviewLayers warns of what the layers bring in, or fail to.
func (p *Plan) reviewLayers(d *draft, ledger owned.Ledger) {
	at := func(offset int, format string, args ...any) {
		p.warn("%v", d.state.errorIn(d.own, offset, fmt.Errorf(format, args...)))
	}

	for _, off := range d.joined.Idle {
		if p.Scope != Local || !p.projectHas(off.Name) {
			at(off.Offset, "off names %q, which nothing here inherits, so it turns nothing off", off.Name)
		}
	}
	for _, source := range d.own.Extends {
		if p.Scope == Project && (filepath.IsAbs(source.Git) || source.IsFile() && layers.IsRooted(source.Path)) {
			at(source.Offset, "this is a path of this machine, in a file that the team shares; start it at the manifest, "+
				"or name a git URL")
		}
	}

	known := commandsOf(d.recorded.Uses, d.recorded.Ledger)
	for _, c := range commandsOf(d.joined.Uses, ledger) {
		if from := d.inheritedFrom(c); from != "" && !slices.ContainsFunc(known, c.isSame) {
			p.warn("%s will run a command on this machine, by %s: %q", from, c.where(), c.shown())
		}
	}
}

func (p *Plan) projectHas(id string) bool {
	target, err := Locate(p.Project, Project)
	if err != nil {
		return false
	}
	project, err := Read(target)
	return err == nil && slices.ContainsFunc(project.Entries, func(e Entry) bool {
		return e.Use.Recipe != nil && e.Use.ID() == id
	})
}

// command is a command line that an option or a setting has run.
type command struct {
	line   string
	use    string // its ID, or "" for a setting
	option string // or the setting's key
	layer  string // of a setting
}

func (c command) isSame(other command) bool {
	return c.line == other.line && c.use == other.use && c.option == other.option
}

func (c command) where() string {
	if c.use == "" {
		return manifest.SettingsKey + "." + c.option
	}
	return c.use + "." + c.option
}

func (c command) shown() string {
	return recipes.ReplaceCredentials(c.line, func(credential string) string {
		if couldHideCommand(credential) {
			return credential
		}
		return recipes.Redacted
	})
}

// inheritedFrom names the layer that gives a command, or returns "" if that is the manifest itself.
func (d *draft) inheritedFrom(c command) string {
	layer := d.joined.Layer(c.layer)
	for _, candidate := range d.joined.Layers {
		if values, _ := valuesOf(candidate.Uses, c.use); c.use != "" && slices.Contains(values[c.option], c.line) {
			layer = candidate
		}
	}

	if layer.Name == layers.Own {
		return ""
	}
	return d.state.layerName(layer)
}

func commandsOf(uses []recipes.Use, ledger owned.Ledger) (commands []command) {
	for _, use := range uses {
		for _, option := range use.Recipe.Options {
			if !runs(use, option) {
				continue
			}
			for _, line := range use.Values[option.Name] {
				commands = append(commands, command{line: line, use: use.ID(), option: option.Name})
			}
		}
	}

	for _, record := range ledger.Records {
		for _, line := range commandLines(record.Leaf) {
			commands = append(commands, command{line: line, option: record.Key, layer: record.Value.Layer})
		}
	}
	return commands
}

// runs reports whether an option's values are started, or handed to a program. A rule's commands are its condition.
func runs(use recipes.Use, option recipes.Option) bool {
	if use.IsRule() {
		return option.Name == "run" || option.Name == "rewrite"
	}
	return option.Name == "command" || option.Kind == recipes.Commands
}

// commandLines finds what the client runs of a setting: a hook, the status line, and the helpers for credentials.
func commandLines(leaf tree.Leaf) (lines []string) {
	isHelper := slices.ContainsFunc([]string{"Helper", "AuthRefresh", "CredentialExport"}, func(end string) bool {
		return strings.HasSuffix(leaf.Key, end)
	})
	if leaf.Value.Is(tree.String) && (isHelper || strings.HasSuffix(leaf.Key, ".command")) {
		return []string{leaf.Value.Text}
	}

	for value := range leaf.Value.All {
		if program := value.At("command"); program.Is(tree.String) {
			words := []string{program.Text}
			for _, argument := range value.At("args").Items() {
				words = append(words, recipes.Quote(argument.Text))
			}
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}
