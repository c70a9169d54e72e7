package git

import (
	"maps"
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/repo"
)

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
	isPick := c.Subcommand == "cherry-pick" || c.Subcommand == "revert"
	makesNone := c.Has("--abort", "--quit", "--skip", "--no-commit", "--squash", "--ff-only", "-h", "--help",
		"--show-current-patch", "--edit-todo")
	if makesNone || isPick && c.Has("-n") {
		return Commit{}, false
	}

	commit := Commit{Subcommand: c.Subcommand, Source: c.Options, Repo: c.Repo(), Branch: c.branchOrEmpty()}
	source := c.Operand(0)
	switch {
	case isPick || c.Subcommand == "am" || !commit.Replays():
		return commit, true
	case c.Subcommand == "pull":
		source = c.Operand(1)
	case c.Subcommand == "rebase" && len(c.Operands) > 1:
		commit.Branch = c.Operand(1)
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
	if c.Subcommand != "commit" || c.Has("--dry-run", "--short", "--porcelain", "--long", "-h", "--help") {
		return Commit{}, false
	}

	commit := Commit{Subcommand: "commit", Repo: c.Repo(), Branch: c.branchOrEmpty(), Options: c.Options}
	commit.Exports = maps.Collect(c.cmd.Exports())
	redirectsConfig := slices.ContainsFunc(slices.Collect(maps.Keys(commit.Exports)), affectsConfig)
	if c.configParameters != "" || redirectsConfig {
		stored := strings.TrimSpace(c.gitOutput(nil, "config", "core.hooksPath"))
		commit.OverridesHooks = c.config().last("core.hookspath") != stored
	}
	return commit, true
}
