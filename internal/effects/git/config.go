package git

import (
	"slices"
	"strings"

	"sentinela/internal/sys/wordlist"
)

// setting is one value in git's configuration.
type setting struct {
	scope string // One of system, global, local, worktree and command.
	key   string
	value string
}

// config holds settings in the order in which git reads them, so the last value of a key wins.
type config []setting

// config returns the configuration, with the changes that the line has made so far.
func (c *Call) config() config {
	all := c.readConfig()
	if slices.ContainsFunc(all, setting.dependsOnBranch) && c.head() != c.storedHead() {
		all = c.readConfig("--no-includes") // Git chose the includes by the HEAD that is on disk.
	}
	all = c.withEdits(all)
	c.cmd.Spend(len(all) / 64)
	return all
}

// readConfig asks git for the stored configuration. The options are those of "git config".
func (c *Call) readConfig(options ...string) config {
	args := append([]string{"config", "--list", "--show-scope", "-z"}, options...)
	fields := strings.Split(c.gitOutput(c.configEnv(), args...), "\x00")

	all := make(config, 0, len(fields)/2)
	for ; len(fields) >= 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true" // A key with no "=" is a boolean that is on.
		}
		all = append(all, setting{scope: fields[0], key: key, value: value})
	}
	return all
}

// configEnv lists the NAME=value pairs by which the line changes which configuration git reads. They are sorted, since
// they are part of a key in the [Cache].
func (c *Call) configEnv() []string {
	env := []string{"GIT_CONFIG_PARAMETERS=" + c.configParameters}
	for name, value := range c.cmd.Exports() {
		if affectsConfig(name) && name != "GIT_CONFIG_PARAMETERS" {
			env = append(env, name+"="+value)
		}
	}
	slices.Sort(env)
	return env
}

// affectsConfig reports whether an environment variable changes which configuration git reads.
func affectsConfig(variable string) bool {
	return strings.HasPrefix(variable, "GIT_CONFIG_") || variable == "HOME" || variable == "XDG_CONFIG_HOME"
}

// dependsOnBranch reports whether a setting is in a section such as [includeIf "onbranch:release/"].
func (s setting) dependsOnBranch() bool { return strings.HasPrefix(s.key, "includeif.onbranch:") }

// values returns every value of a key, which must be spelled as [canonicalKey] returns it.
func (all config) values(key string) (values []string) {
	for _, s := range all {
		if s.key == key {
			values = append(values, s.value)
		}
	}
	return values
}

// last returns the value of a key that takes effect, or "".
func (all config) last(key string) string {
	if values := all.values(key); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (all config) isOn(key string) bool {
	return wordlist.Has("true yes on 1", strings.ToLower(all.last(key)))
}

// remotes returns the sorted names of the remotes that have a URL.
func (all config) remotes() (names []string) {
	for _, s := range all {
		if rest, found := strings.CutPrefix(s.key, "remote."); found && strings.HasSuffix(rest, ".url") {
			names = append(names, strings.TrimSuffix(rest, ".url"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// canonicalKey puts the parts of a key in which git ignores case into lower case. For example,
// "Branch.Topic.pushRemote" becomes "branch.Topic.pushremote".
func canonicalKey(key string) string {
	first := strings.IndexByte(key, '.')
	last := strings.LastIndexByte(key, '.')
	if first < 0 {
		return key
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}
