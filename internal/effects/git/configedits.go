package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// configAction is what a "git config" command does, named after its newer subcommands.
type configAction string

const (
	configGet   configAction = "get"
	configSet   configAction = "set"
	configAdd   configAction = "add"
	configUnset configAction = "unset"
	configList  configAction = "list"
)

// editsKey names the fact that holds the line's edits to a scope. A fact is a string, so each edit is four fields
// (action, scope, key and value), with a NUL before every field.
func (c *Call) editsKey(scope string) string {
	if scope == "global" {
		return "config:global"
	}
	return c.factKey("config")
}

// editConfig records one change to the configuration, for [Call.withEdits] to apply.
func (c *Call) editConfig(action configAction, scope, key, value string) {
	edits, _ := c.cmd.Fact(c.editsKey(scope))
	c.cmd.Spend(len(edits) / 1024)

	for _, field := range []string{string(action), scope, canonicalKey(key), value} {
		edits += "\x00" + strings.ReplaceAll(field, "\x00", "")
	}
	c.cmd.Record(c.editsKey(scope), edits)
}

func (c *Call) setConfig(key, value string) { c.editConfig(configSet, "local", key, value) }

func (c *Call) unsetConfig(key string) { c.editConfig(configUnset, "local", key, "") }

// withEdits applies the line's edits so far to the stored configuration.
func (c *Call) withEdits(all config) config {
	global, _ := c.cmd.Fact(c.editsKey("global"))
	local, _ := c.cmd.Fact(c.editsKey("local"))
	edits := global + local
	if edits == "" {
		return all
	}
	c.cmd.Spend(len(edits) / 64)

	for fields := range slices.Chunk(strings.Split(edits, "\x00")[1:], 4) {
		action := configAction(fields[0])
		edited := setting{scope: fields[1], key: fields[2], value: fields[3]}
		if action != configAdd {
			all = slices.DeleteFunc(all, func(s setting) bool { return s.scope == edited.scope && s.key == edited.key })
		}
		if action != configUnset {
			all = append(all, edited)
		}
	}

	// An edit is appended last, but a global edit must not override a local setting.
	order := []string{"system", "global", "local", "worktree", "command"}
	slices.SortStableFunc(all, func(a, b setting) int {
		return slices.Index(order, a.scope) - slices.Index(order, b.scope)
	})
	return all
}

// configCommand reads both spellings of the command: "git config --unset key" and "git config unset key". Every form
// that neither edits this repository's configuration nor gets one value counts as [configList].
func (c *Call) configCommand() (action configAction, o getopt.Options) {
	o = getopt.Parse(c.Args, "-f= --file= --blob= --type= --default= --value= --comment=")
	if wordlist.Has("set unset get list", o.Operand(0)) {
		action = configAction(o.Operand(0))
		o.Operands = o.After(1)
	}

	switch {
	case o.Has("--blob", "-l", "--list", "--get-regexp", "--get-all") || c.configuresOtherFile(o):
		return configList, o
	case o.Has("--add", "--append"):
		return configAdd, o
	case o.Has("--unset", "--unset-all"):
		return configUnset, o
	case action == "" && (o.Has("--get") || len(o.Operands) < 2):
		return configGet, o
	}
	return cmp.Or(action, configSet), o
}

// configuresOtherFile reports whether "git config" is pointed at a file other than the repository's own.
func (c *Call) configuresOtherFile(o getopt.Options) bool {
	file := cmp.Or(o.Value("-f", "--file"), c.cmd.Env("GIT_CONFIG"))
	return file != "" && paths.Physical(c.path(file)) != filepath.Join(c.Repo().Common, "config")
}

// configure models the forms of "git config" that change a value.
func (c *Call) configure() {
	action, o := c.configCommand()
	key := o.Operand(0)
	scope := "local"
	if o.Has("--global", "--system") {
		scope = "global"
	}

	switch {
	case o.Has("--remove-section"):
		for _, s := range c.config() {
			if strings.HasPrefix(s.key, key+".") {
				c.editConfig(configUnset, scope, s.key, "")
			}
		}
	case action == configGet || action == configList:
	case !shell.Known(key) || strings.HasPrefix(strings.ToLower(key), "include"):
		c.setConfig("push.default", shell.Unknown) // The edit may change where any push lands.
	default:
		c.editConfig(action, scope, key, o.Operand(1))
	}
}

// copySection copies the keys under one section, such as "branch.main", to another.
func (c *Call) copySection(from, to string) {
	for _, s := range c.config() {
		if rest, found := strings.CutPrefix(s.key, from+"."); found && s.scope == "local" {
			c.editConfig(configAdd, "local", to+"."+rest, s.value)
		}
	}
}

// removeSection unsets the repository's own keys under a section, such as "remote.origin".
func (c *Call) removeSection(name string) {
	for _, s := range c.config() {
		if strings.HasPrefix(s.key, name+".") && s.scope == "local" {
			c.unsetConfig(s.key)
		}
	}
}

// remote models the forms of "git remote" that change the configuration or fetch.
func (c *Call) remote() {
	o := getopt.Parse(c.Args, "-t= -m=")
	name := o.Operand(1)
	section := "remote." + name

	switch o.Operand(0) {
	case "add":
		c.setConfig(section+".url", o.Operand(2))
		if o.Has("--mirror") && o.Value("--mirror") != "fetch" {
			c.setConfig(section+".mirror", "true")
		}
		if o.Has("-f", "--fetch") {
			c.recordEvent(fetched)
		}
	case "set-url":
		c.setConfig(section+".url", o.Operand(2))
	case "rename":
		c.copySection(section, "remote."+o.Operand(2))
		c.replaceRemote(name, o.Operand(2))
	case "remove", "rm":
		c.replaceRemote(name, "")
	case "update":
		c.recordEvent(fetched)
	}
}

// replaceRemote removes a remote, and points the branches that track it at successor, which may be "".
func (c *Call) replaceRemote(name, successor string) {
	c.removeSection("remote." + name)
	for _, s := range c.config() {
		if strings.HasPrefix(s.key, "branch.") && strings.HasSuffix(s.key, ".remote") && s.value == name {
			c.setConfig(s.key, successor)
		}
	}
}
