package git

import (
	"maps"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/repo"
)

// commitOptions lists those that take a value, and the long ones that an abbreviation may stand for.
const commitOptions = "-m= --message= -F= --file= -C= --reuse-message= -c= --reedit-message= -t= --template= " +
	"--fixup= --squash= --author= --date= --cleanup= --trailer= --pathspec-from-file= " +
	"--all --amend --include --interactive --only --verify --verbose --dry-run --short --porcelain --long"

// Commit is where a git commit would land, and how it is asked for.
type Commit struct {
	Repo    repo.Repo // its fields may be [shell.Unknown]
	Branch  string    // "" on a detached HEAD; it may be [shell.Unknown]
	Options getopt.Options
	// Exports are the variables that the line puts in its environment.
	Exports map[string]string
	// OtherHooks is set if the line points core.hooksPath away from where the stored configuration has it.
	OtherHooks bool
}

// Cwd returns the folder that git would start from.
func (c *Call) Cwd() string { return c.dir }

// Commit returns the commit that the command would make, if it makes one.
func (c *Call) Commit() (Commit, bool) {
	if c.Subcommand != "commit" {
		return Commit{}, false
	}
	options := getopt.Parse(withoutAttachedValues(c.Args), commitOptions)
	if options.Has("--dry-run", "--short", "--porcelain", "--long", "-h", "--help") {
		return Commit{}, false
	}

	commit := Commit{Repo: c.repo(), Options: options, Exports: maps.Collect(c.cmd.Exports())}
	if head := c.head(); head != detached {
		commit.Branch = strings.TrimPrefix(head, heads)
	}
	if c.parameters != "" || redirectsConfig(commit.Exports) {
		stored := strings.TrimSpace(c.git(nil, "config", "core.hooksPath"))
		commit.OtherHooks = c.config().last("core.hookspath") != stored
	}
	return commit, true
}

// withoutAttachedValues shortens -uno and -Skey, whose values would be read as a cluster of options.
func withoutAttachedValues(args []string) []string {
	shortened := make([]string, len(args))
	for i, arg := range args {
		shortened[i] = arg
		if strings.HasPrefix(arg, "-u") || strings.HasPrefix(arg, "-S") {
			shortened[i] = arg[:2]
		}
	}
	return shortened
}

func redirectsConfig(exports map[string]string) bool {
	for name := range exports {
		if bearsOnConfig(name) {
			return true
		}
	}
	return false
}
