package git

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

type setting struct {
	scope string
	file  string // that it was read from
	key   string
	value string
}

// config is in the order git reads it: the last value wins.
type config []setting

// config returns the configuration as the line has left it.
func (c *Call) config() config {
	all := c.readConfig()
	if slices.ContainsFunc(all, setting.dependsOnBranch) && c.head() != c.storedHead() {
		all = c.includeForHead(all)
	}
	c.cmd.Spend(len(all) / 64)
	return c.withEdits(all)
}

func (c *Call) readConfig(source ...string) config {
	args := append([]string{"config", "--list", "--show-scope", "--show-origin", "-z"}, source...)
	fields := strings.Split(c.git(c.configEnv(), args...), "\x00")

	all := make(config, 0, len(fields)/3)
	for ; len(fields) >= 3; fields = fields[3:] {
		key, value, hasValue := strings.Cut(fields[2], "\n")
		if !hasValue {
			value = "true"
		}
		file := strings.TrimPrefix(fields[1], "file:")
		all = append(all, setting{scope: fields[0], file: file, key: key, value: value})
	}
	return all
}

// configEnv lists the variables by which the line changes what configuration git reads.
func (c *Call) configEnv() []string {
	env := []string{"GIT_CONFIG_PARAMETERS=" + c.parameters}
	for name, value := range c.cmd.Exports() {
		if bearsOnConfig(name) && name != "GIT_CONFIG_PARAMETERS" {
			env = append(env, name+"="+value)
		}
	}
	slices.Sort(env)
	return env
}

func bearsOnConfig(variable string) bool {
	return strings.HasPrefix(variable, "GIT_CONFIG_") || variable == "HOME" || variable == "XDG_CONFIG_HOME"
}

const branchInclude = "includeif.onbranch:"

func (s setting) dependsOnBranch() bool { return strings.HasPrefix(s.key, branchInclude) }

// includeForHead redoes the includes that depend on the branch, since git chose them by the HEAD that is on disk.
func (c *Call) includeForHead(stored config) (all config) {
	if !shell.Known(c.head()) {
		return append(stored, setting{scope: "command", key: "push.default", value: shell.Unknown})
	}

	for i := 0; i < len(stored); i++ {
		s := stored[i]
		all = append(all, s)
		if !s.dependsOnBranch() {
			continue
		}

		was := s.includesOn(c.storedHead())
		if was == s.includesOn(c.head()) {
			continue
		}

		included := c.readConfig("--includes", "--file", s.includedFile())
		if was {
			i += len(included) // git lists them right after the include
			continue
		}
		for _, added := range included {
			added.scope = s.scope
			all = append(all, added)
		}
	}
	return all
}

func (s setting) includesOn(head string) bool {
	pattern := strings.TrimSuffix(strings.TrimPrefix(s.key, branchInclude), ".path")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**/*"
	}
	branch, onBranch := strings.CutPrefix(head, heads)
	return onBranch && doublestar.MatchUnvalidated(pattern, branch)
}

func (s setting) includedFile() string {
	return shell.Join(filepath.Dir(s.file), paths.ExpandHome(s.value))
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
	return wordlist.Has("true yes on 1", strings.ToLower(all.last(key)))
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
	first := strings.IndexByte(key, '.')
	last := strings.LastIndexByte(key, '.')
	if first < 0 {
		return key
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}
