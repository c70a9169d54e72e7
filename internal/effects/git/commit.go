package git

import (
	"maps"
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/repo"
)

// commitOptions lists the options of "git commit" that take a value, and the long ones that may be abbreviated.
const commitOptions = "-m= --message= -F= --file= -C= --reuse-message= -c= --reedit-message= -t= --template= " +
	"--fixup= --squash= --author= --date= --cleanup= --trailer= --pathspec-from-file= " +
	"--all --amend --include --interactive --only --verify --verbose --dry-run --short --porcelain --long"

// Commit describes a "git commit": where it would land, and with which options.
type Commit struct {
	Repo    repo.Repo // Its fields may be [shell.Unknown].
	Branch  string    // It is "" on a detached HEAD, and may be [shell.Unknown].
	Options getopt.Options
	// Exports holds the variables that the line puts in git's environment.
	Exports map[string]string
	// OverridesHooks is set if the line overrides core.hooksPath, as in "git -c core.hooksPath=/dev/null commit".
	OverridesHooks bool
}

// Commit returns the commit that the command would make, if it makes one.
func (c *Call) Commit() (Commit, bool) {
	if c.Subcommand != "commit" {
		return Commit{}, false
	}
	options := getopt.Parse(withoutAttachedValues(c.Args), commitOptions)
	if options.Has("--dry-run", "--short", "--porcelain", "--long", "-h", "--help") {
		return Commit{}, false
	}

	commit := Commit{Repo: c.Repo(), Branch: c.branchOrEmpty(), Options: options}
	commit.Exports = maps.Collect(c.cmd.Exports())
	redirectsConfig := slices.ContainsFunc(slices.Collect(maps.Keys(commit.Exports)), affectsConfig)
	if c.configParameters != "" || redirectsConfig {
		stored := strings.TrimSpace(c.gitOutput(nil, "config", "core.hooksPath"))
		commit.OverridesHooks = c.config().last("core.hookspath") != stored
	}
	return commit, true
}

// withoutAttachedValues shortens -uno and -Skey to -u and -S. Their values would otherwise be read as more options,
// such as the -n that skips hooks.
func withoutAttachedValues(args []string) []string {
	shortened := slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "-u") || strings.HasPrefix(arg, "-S") {
			shortened[i] = arg[:2]
		}
	}
	return shortened
}
