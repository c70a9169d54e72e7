package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
)

// editsKey starts the keys of the facts that hold the line's edits to a scope. The name of the setting follows. A fact
// is a string, so it holds the setting's values with a NUL before each.
func (c *Call) editsKey(scope string) string {
	if scope == "global" {
		return "config:global:"
	}
	return c.factKey("config")
}

// editConfig replaces the values of a key in one scope, for [Call.withEdits] to apply. With no values, it unsets the
// key.
func (c *Call) editConfig(scope, key string, values ...string) {
	c.cmd.Record(c.editsKey(scope)+canonicalKey(key), strings.Join(slices.Insert(values, 0, ""), "\x00"))
}

// setConfig is [Call.editConfig] for the repository's own configuration.
func (c *Call) setConfig(key string, values ...string) { c.editConfig("local", key, values...) }

// addConfig gives a key one more value.
func (c *Call) addConfig(scope, key, value string) {
	c.editConfig(scope, key, append(c.config().values(canonicalKey(key)), value)...)
}

// withEdits applies the line's edits so far to the stored configuration.
func (c *Call) withEdits(all config) config {
	for _, scope := range []string{"global", "local"} {
		for key, values := range c.cmd.Facts(c.editsKey(scope)) {
			all = slices.DeleteFunc(all, func(s setting) bool { return s.scope == scope && s.key == key })
			for _, value := range strings.Split(values, "\x00")[1:] {
				all = append(all, setting{scope: scope, key: key, value: value})
			}
		}
	}

	// An edit is appended last, but a global edit must not override a local setting.
	order := []string{"system", "global", "local", "worktree", "command"}
	slices.SortStableFunc(all, func(a, b setting) int {
		return slices.Index(order, a.scope) - slices.Index(order, b.scope)
	})
	return all
}

// configuresOtherFile reports whether "git config" is pointed at a file other than the repository's own.
func (c *Call) configuresOtherFile() bool {
	file := cmp.Or(c.Value("-f", "--file"), c.cmd.Env("GIT_CONFIG"))
	return file != "" && paths.Physical(c.path(file)) != filepath.Join(c.Repo().Common, "config")
}

// configure models the forms of "git config" that change a value.
func (c *Call) configure() {
	key := c.Operand(0)
	scope := "local"
	if c.Has("--global", "--system") {
		scope = "global"
	}
	unsets := c.Has("--unset", "--unset-all")

	switch {
	case c.Has("--blob", "--get", "--get-all", "--get-regexp") || c.configuresOtherFile():
	case c.Has("--remove-section"):
		c.removeSection(scope, key)
	case len(c.Operands) < 2 && !unsets:
	case !shell.Known(key) || strings.HasPrefix(strings.ToLower(key), "include"):
		c.setConfig("push.default", shell.Unknown) // The edit may change where any push lands.
	case unsets:
		c.editConfig(scope, key)
	case c.Has("--add", "--append"):
		c.addConfig(scope, key, c.Operand(1))
	default:
		c.editConfig(scope, key, c.Operand(1))
	}
}

// copySection copies the keys under one section, such as "branch.main", to another.
func (c *Call) copySection(from, to string) {
	for _, s := range c.config() {
		if rest, found := strings.CutPrefix(s.key, from+"."); found && s.scope == "local" {
			c.addConfig("local", to+"."+rest, s.value)
		}
	}
}

// removeSection unsets the keys under a section, such as "remote.origin".
func (c *Call) removeSection(scope, name string) {
	for _, s := range c.config() {
		if strings.HasPrefix(s.key, name+".") {
			c.editConfig(scope, s.key)
		}
	}
}

// remote models the forms of "git remote" that change the configuration or fetch.
func (c *Call) remote() {
	verb := c.Operand(0)
	section := "remote." + c.Operand(1)
	if verb == "update" || c.Has("-f", "--fetch") {
		c.recordEvent(fetched)
	}

	switch verb {
	case "add", "set-url":
		c.setConfig(section+".url", c.Operand(2))
		if c.Has("--mirror") && c.Value("--mirror") != "fetch" {
			c.setConfig(section+".mirror", "true")
		}
	case "rename":
		c.copySection(section, "remote."+c.Operand(2))
		c.removeSection("local", section)
	case "remove", "rm":
		c.removeSection("local", section)
	}
}
