package generator

import (
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/ownership"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/shellwords"
)

// warnOfCommands quotes each command that a layer brings in and that the lock does not have yet, so that no preset or
// git source starts to run something unseen.
func (p *Plan) warnOfCommands(d *draft, ledger ownership.Ledger) {
	known := commandsOf(d.recorded.Instances, d.recorded.Ledger)
	for _, c := range commandsOf(d.joined.Instances, ledger) {
		if from := d.inheritedFrom(c); from != "" && !slices.ContainsFunc(known, c.isSame) {
			p.warn("%s will run a command on this machine, by %s: %q", from, c.where(), c.shown())
			if secrets.Redact(c.line) != c.shown() {
				p.warn("part of that command is hidden as a credential, but could be shell code; read it in the diff")
			}
		}
	}
}

// command is a command line that a recipe's option or a setting causes to be run.
type command struct {
	line     string
	instance string // It is the instance's ID, or "" for a setting.
	option   string // It is the option's name or the setting's key.
	layer    string // It is set only for a setting.
	isTop    bool   // The option is a key at the top of the manifest.
}

// isSame reports whether two commands are the same line under the same key, from whichever layer.
func (c command) isSame(other command) bool {
	return c.line == other.line && c.instance == other.instance && c.option == other.option
}

// where returns the key that holds the command, such as rules.lint.run or settings.statusLine.command.
func (c command) where() string {
	if c.isTop {
		return c.option
	}
	if c.instance == "" {
		return manifest.SettingsKey + "." + c.option
	}
	return c.instance + "." + c.option
}

// shown returns the line with its credentials masked, except for any that could be shell code.
func (c command) shown() string {
	return secrets.Replace(c.line, func(credential string) string {
		if couldHideCommand(credential) {
			return credential
		}
		return secrets.Mask
	})
}

// inheritedFrom names the layer that gives a command, or returns "" if that is the manifest itself.
func (d *draft) inheritedFrom(c command) string {
	layer := d.joined.Layer(c.layer)
	for _, candidate := range d.joined.Layers {
		values, _ := valuesOf(candidate.Instances, c.instance)
		if c.instance != "" && slices.Contains(values[c.option], c.line) {
			layer = candidate
		}
	}

	if layer.Name == layers.Own {
		return ""
	}
	return d.state.layerName(layer)
}

// commandsOf lists the commands in the instances' options and in the ledger's settings.
func commandsOf(instances []engine.Instance, ledger ownership.Ledger) (commands []command) {
	for _, instance := range instances {
		for _, option := range instance.Recipe.Options() {
			if !holdsCommands(instance, option) {
				continue
			}
			for _, line := range instance.Values[option.Name] {
				commands = append(commands, command{line: line, instance: instance.ID(), option: option.Name})
			}
		}
	}

	for _, record := range ledger.Records {
		commands = append(commands, settingCommands(record.Leaf)...)
	}
	return commands
}

// holdsCommands reports whether an option's values are run, or are handed to a program. A rule's "commands" option is
// only a condition.
func holdsCommands(instance engine.Instance, option engine.Option) bool {
	if instance.IsRule() {
		return option.Name == "run" || option.Name == "rewrite"
	}
	return option.Name == "command" || option.Kind == engine.Commands
}

// commandLines returns what the client runs for a setting: a hook, the status line, or a credential helper such as
// apiKeyHelper.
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
				words = append(words, shellwords.Quote(argument.Text))
			}
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}
