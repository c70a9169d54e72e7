package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/recipes/internal/effects/shell"
)

type setting struct{ scope, key, value string }

// config is in the order git reads it: the last value wins.
type config []setting

func (c *Call) config() (all config) {
	env := []string{"GIT_CONFIG_PARAMETERS=" + c.parameters}
	for name, value := range c.cmd.Exports() {
		if name != "GIT_CONFIG_PARAMETERS" && (strings.HasPrefix(name, "GIT_CONFIG_") || name == "HOME" || name == "XDG_CONFIG_HOME") {
			env = append(env, name+"="+value)
		}
	}
	slices.Sort(env)
	fields := strings.Split(c.git(env, "config", "--list", "--show-scope", "-z"), "\x00")
	all = make(config, 0, len(fields)/2)
	for i := 0; i+1 < len(fields); i += 2 {
		key, value, hasValue := strings.Cut(fields[i+1], "\n")
		if !hasValue {
			value = "true"
		}
		all = append(all, setting{fields[i], key, value})
	}
	global, _ := c.cmd.Fact("config:global")
	local, _ := c.cmd.Fact("config:" + c.repo().Common)
	c.cmd.Spend((len(all) + len(global) + len(local)) / 64)
	if global+local == "" {
		return all
	}
	for edit := range slices.Chunk(strings.Split(global+local, "\x00")[1:], 4) {
		action, s := edit[0], setting{edit[1], edit[2], edit[3]}
		if action != "add" {
			all = slices.DeleteFunc(all, func(old setting) bool { return old.scope == s.scope && old.key == s.key })
		}
		if action != "unset" {
			all = append(all, s)
		}
	}
	order := []string{"system", "global", "local", "worktree", "command"}
	slices.SortStableFunc(all, func(a, b setting) int { return slices.Index(order, a.scope) - slices.Index(order, b.scope) })
	return all
}

func (all config) values(key string) (values []string) {
	for _, s := range all {
		if s.key == key {
			values = append(values, s.value)
		}
	}
	return values
}

func (all config) last(key string) string {
	if values := all.values(key); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (all config) isOn(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(all.last(key)))
}

func (all config) remotes() (names []string) {
	for _, s := range all {
		if rest, found := strings.CutPrefix(s.key, "remote."); found && strings.HasSuffix(rest, ".url") {
			names = append(names, strings.TrimSuffix(rest, ".url"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// canonical lowers the parts of a key in which git ignores case: all but the middle.
func canonical(key string) string {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first < 0 {
		return key
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// editConfig records a "set", "add" or "unset".
func (c *Call) editConfig(action, scope, key, value string) {
	fact := "config:" + c.repo().Common
	if scope == "global" {
		fact = "config:global"
	}
	edits, _ := c.cmd.Fact(fact)
	c.cmd.Spend(len(edits) / 1024)
	for _, field := range []string{action, scope, canonical(key), value} {
		edits += "\x00" + strings.ReplaceAll(field, "\x00", "")
	}
	c.cmd.Record(fact, edits)
}

// configCommand reads both the older and the newer spelling of git config.
func (c *Call) configCommand() (action string, o shell.Options) {
	o = shell.ParseOptions(c.Args, "-f= --file= --blob= --type= --default= --value= --comment=")
	if slices.Contains([]string{"set", "unset", "get", "list"}, o.Operand(0)) {
		action, o.Operands = o.Operand(0), o.After(1)
	}
	switch {
	case o.Has("-f", "--file", "--blob", "-l", "--list", "--get-regexp", "--get-all"):
		return "other", o
	case o.Has("--add", "--append"):
		return "add", o
	case o.Has("--unset", "--unset-all"):
		return "unset", o
	case action == "" && (o.Has("--get") || len(o.Operands) < 2):
		return "get", o
	}
	return cmp.Or(action, "set"), o
}

func (c *Call) configure() {
	action, o := c.configCommand()
	scope := "local"
	if o.Has("--global", "--system") {
		scope = "global"
	}
	switch {
	case o.Has("--remove-section"):
		for _, s := range c.config() {
			if strings.HasPrefix(s.key, o.Operand(0)+".") {
				c.editConfig("unset", scope, s.key, "")
			}
		}
	case action == "set" || action == "add" || action == "unset":
		c.editConfig(action, scope, o.Operand(0), o.Operand(1))
	}
}

// renameSection copies the keys under from to another section and, unless keep is set, drops the old ones.
func (c *Call) renameSection(from, to string, keep bool) {
	for _, s := range c.config() {
		if rest, found := strings.CutPrefix(s.key, from+"."); found && s.scope == "local" {
			if !keep {
				c.editConfig("unset", "local", s.key, "")
			}
			if to != "" {
				c.editConfig("add", "local", to+"."+rest, s.value)
			}
		}
	}
}

func (c *Call) remote() {
	o := shell.ParseOptions(c.Args, "-t= -m=")
	name := o.Operand(1)
	switch o.Operand(0) {
	case "add":
		c.editConfig("set", "local", "remote."+name+".url", o.Operand(2))
		if o.Has("--mirror") && o.Value("--mirror") != "fetch" {
			c.editConfig("set", "local", "remote."+name+".mirror", "true")
		}
	case "rename", "remove", "rm":
		section := ""
		if o.Operand(0) == "rename" {
			section = "remote." + o.Operand(2)
		}
		c.renameSection("remote."+name, section, false)
		for _, s := range c.config() {
			if strings.HasPrefix(s.key, "branch.") && strings.HasSuffix(s.key, ".remote") && s.value == name {
				c.editConfig("set", "local", s.key, o.Operand(2))
			}
		}
	case "update":
		c.cmd.Record("fetched:"+c.repo().Common, "")
	}
}
