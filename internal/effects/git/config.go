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

// setting is one value in git's configuration.
type setting struct {
	scope string // One of system, global, local, worktree and command.
	file  string // The file that holds the setting.
	key   string
	value string
}

// config holds settings in the order in which git reads them, so the last value of a key wins.
type config []setting

// config returns the configuration, with the changes that the line has made so far.
func (c *Call) config() config {
	all := c.readConfig()
	if slices.ContainsFunc(all, setting.dependsOnBranch) && c.head() != c.storedHead() {
		all = c.includeForHead(all)
	}
	all = c.withEdits(all)
	c.cmd.Spend(len(all) / 64)
	return all
}

// readConfig asks git for the stored configuration. Source may hold options that select one file.
func (c *Call) readConfig(source ...string) config {
	args := append([]string{"config", "--list", "--show-scope", "--show-origin", "-z"}, source...)
	fields := strings.Split(c.gitOutput(c.configEnv(), args...), "\x00")

	all := make(config, 0, len(fields)/3)
	for ; len(fields) >= 3; fields = fields[3:] {
		key, value, hasValue := strings.Cut(fields[2], "\n")
		if !hasValue {
			value = "true" // A key with no "=" is a boolean that is on.
		}
		file := strings.TrimPrefix(fields[1], "file:")
		all = append(all, setting{scope: fields[0], file: file, key: key, value: value})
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

// branchInclude starts the key of a section such as [includeIf "onbranch:release/"].
const branchInclude = "includeif.onbranch:"

func (s setting) dependsOnBranch() bool { return strings.HasPrefix(s.key, branchInclude) }

// includeForHead corrects the includes that depend on the branch, after the line has switched branches. Git chose them
// by the HEAD that is on disk.
func (c *Call) includeForHead(stored config) (all config) {
	if !shell.Known(c.head()) {
		// Any of the files may be included, and may change where a push lands.
		return append(stored, setting{scope: "command", key: "push.default", value: shell.Unknown})
	}

	for i := 0; i < len(stored); i++ {
		s := stored[i]
		all = append(all, s)
		if !s.dependsOnBranch() {
			continue
		}

		wasIncluded := s.includesOn(c.storedHead())
		if wasIncluded == s.includesOn(c.head()) {
			continue
		}

		included := c.readConfig("--includes", "--file", s.includedFile())
		if wasIncluded {
			i += len(included) // Git lists the included settings right after the include.
			continue
		}
		for _, added := range included {
			added.scope = s.scope
			all = append(all, added)
		}
	}
	return all
}

// includesOn reports whether an onbranch include applies when HEAD is at a ref.
func (s setting) includesOn(head string) bool {
	pattern := strings.TrimSuffix(strings.TrimPrefix(s.key, branchInclude), ".path")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**/*"
	}
	branch, onBranch := strings.CutPrefix(head, heads)
	return onBranch && doublestar.MatchUnvalidated(pattern, branch)
}

// includedFile returns the path that an include names, which is relative to the file that holds the include.
func (s setting) includedFile() string {
	return shell.Join(filepath.Dir(s.file), paths.ExpandHome(s.value))
}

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
