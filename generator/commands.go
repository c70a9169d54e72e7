package generator

import (
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/shellwords"
)

// command is a command line that a recipe's option or a setting causes to be run.
type command struct {
	key  string // It says what holds the line, such as rules.lint.run or settings.statusLine.command.
	line string
}

// warnOfCommands quotes each command that a layer brings in and that the lock does not have yet, so that no preset or
// git source starts to run something unseen.
func (d *draft) warnOfCommands() {
	from := map[command]*layers.Layer{}
	for _, layer := range d.joined.Layers {
		for _, c := range commandsOf(layer.Instances, layer.Settings) {
			from[c] = layer
		}
	}
	for _, c := range commandsOf(d.recorded.Instances, d.recorded.Ledger.Values()) {
		delete(from, c)
	}

	for _, c := range commandsOf(d.joined.Instances, d.joined.Settings) {
		if layer := from[c]; layer != nil && layer != d.own {
			d.warn("%s will run a command on this machine, by %s: %q", layer.Shown, c.key, c.shown())
			if secrets.Redact(c.line) != c.shown() {
				d.warn("part of that command is hidden as a credential, but could be shell code; read it in the diff")
			}
		}
	}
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

// HasCommands reports whether the instances' options or a table of settings hold a command line of the user's own.
func HasCommands(instances []engine.Instance, values *tree.Value) bool {
	return len(commandsOf(instances, values)) > 0
}

// commandsOf lists the commands in the instances' options and in a table of settings.
func commandsOf(instances []engine.Instance, values *tree.Value) (commands []command) {
	for _, instance := range instances {
		for _, option := range instance.Recipe.Options() {
			for _, line := range instance.Values[option.Name] {
				if holdsCommands(instance, option) {
					commands = append(commands, command{instance.ID() + "." + option.Name, line})
				}
			}
		}
	}

	for _, leaf := range values.Leaves() {
		for _, line := range commandLines(leaf) {
			commands = append(commands, command{manifest.SettingsKey + "." + leaf.Key, line})
		}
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
