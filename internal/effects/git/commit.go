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

// Commit describes a command that commits: where the commit would land, and with which options.
type Commit struct {
	// Subcommand is "commit", or one that makes commits out of others, such as "merge" or "cherry-pick".
	Subcommand string
	// Source holds the arguments of such another subcommand. The fields from Options on are then empty.
	Source getopt.Options

	Repo    repo.Repo // Its fields may be [shell.Unknown].
	Branch  string    // It is "" on a detached HEAD, and may be [shell.Unknown].
	Options getopt.Options
	// Exports holds the variables that the line puts in git's environment.
	Exports map[string]string
	// OverridesHooks is set if the line overrides core.hooksPath, as in "git -c core.hooksPath=/dev/null commit".
	OverridesHooks bool
}

// Replays reports whether the commit's content comes from other commits or from patches, and not from the index.
func (commit Commit) Replays() bool {
	return commit.Subcommand != "commit" && !commit.Source.Has("--continue")
}

// commitsFromOthers reports whether a subcommand makes commits out of other commits, or out of patches.
func commitsFromOthers(subcommand string) bool {
	return slices.Contains([]string{"merge", "cherry-pick", "revert", "am", "pull", "rebase"}, subcommand)
}

// commitFromOthers returns the commit of a merge, a cherry-pick or their like. Catching up with the same branch of a
// remote, as "git pull" does, adds nothing of one's own to the branch, and does not count.
func (c *Call) commitFromOthers() (Commit, bool) {
	o := getopt.Parse(withoutAttachedValues(c.Args), "-m= -F= -X= --message= --file= --mainline= --strategy= "+
		"--strategy-option= --onto= --exec= --continue --abort --quit --no-commit --ff --ff-only --squash")
	isPick := c.Subcommand == "cherry-pick" || c.Subcommand == "revert"
	makesNone := o.Has("--abort", "--quit", "--skip", "--no-commit", "--squash", "--ff-only", "-h", "--help",
		"--show-current-patch", "--edit-todo")
	if makesNone || isPick && o.Has("-n") {
		return Commit{}, false
	}

	commit := Commit{Subcommand: c.Subcommand, Source: o, Repo: c.Repo(), Branch: c.branchOrEmpty()}
	source := o.Operand(0)
	switch {
	case isPick || c.Subcommand == "am" || !commit.Replays():
		return commit, true
	case c.Subcommand == "pull":
		source = o.Operand(1)
	case c.Subcommand == "rebase" && len(o.Operands) > 1:
		commit.Branch = o.Operand(1)
	}
	_, onRemote, _ := strings.Cut(source, "/")
	isOwn := slices.Contains([]string{"", "@{u}", "@{upstream}", "FETCH_HEAD", commit.Branch}, source)
	return commit, !isOwn && (onRemote != commit.Branch || onRemote == "" || c.hasRef(heads+source))
}

// Commit returns the commit that the command would make, if it makes one.
func (c *Call) Commit() (Commit, bool) {
	if commitsFromOthers(c.Subcommand) {
		return c.commitFromOthers()
	}
	if c.Subcommand != "commit" {
		return Commit{}, false
	}
	options := getopt.Parse(withoutAttachedValues(c.Args), commitOptions)
	if options.Has("--dry-run", "--short", "--porcelain", "--long", "-h", "--help") {
		return Commit{}, false
	}

	commit := Commit{Subcommand: "commit", Repo: c.Repo(), Branch: c.branchOrEmpty(), Options: options}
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
