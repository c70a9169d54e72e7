package loss

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// integrate models the commands that bring in other commits. It takes them to meet no conflict.
func (g gitCommand) integrate() shell.Status {
	o := g.options("-m= --message= -F= -s= --strategy= -X= --strategy-option= --onto= --exec= " +
		"--abort --skip --continue --squash --no-commit --ff-only")

	switch {
	case o.Has("--abort", "--skip"):
		return g.abandon(o.Has("--abort"))
	case o.Has("--continue", "--quit"):
		return shell.Likely
	case g.subcommand == "merge":
		return g.merge(o)
	case g.subcommand == "cherry-pick":
		return g.cherryPick(o)
	case g.subcommand == "rebase" && o.Has("--onto"):
		return g.rebaseOnto(o)
	}
	return shell.Likely // a rebase keeps the content, under other ids
}

// abandon models --abort and --skip, which discard what has been done about a conflict.
func (g gitCommand) abandon(abort bool) shell.Status {
	marks := map[string][]string{
		"merge":       {"MERGE_HEAD"},
		"cherry-pick": {"CHERRY_PICK_HEAD"},
		"revert":      {"REVERT_HEAD"},
		"rebase":      {"rebase-merge", "rebase-apply"},
		"am":          {"rebase-apply"},
	}[g.subcommand]

	at := slices.IndexFunc(marks, func(mark string) bool { return paths.Exists(filepath.Join(g.repo.GitDir, mark)) })
	if at < 0 {
		return shell.Unlikely
	}

	c := g.files()
	c.unmerged = false
	if g.subcommand != "rebase" {
		return statusOf(c.resetMerge(c.filesOf(c.tip())))
	}

	branch := repo.ReadLine(filepath.Join(g.repo.GitDir, marks[at], "head-name"))
	original := c.history.refs[branch]
	if abort && original != nil {
		c.switchTo(branch, original)
	}
	c.overwrite(c.filesOf(c.tip()), everything)

	// After --skip, the branch gets only the commits that follow the one which conflicted.
	if skipped := g.revision("REBASE_HEAD"); !abort && original != nil && skipped != nil {
		c.switchTo(branch, c.tip())
		c.bring(c.filesOf(skipped), c.filesOf(original), true)
		c.moveTip(c.newCommit(c.index))
	}
	return shell.Likely
}

func (g gitCommand) merge(o getopt.Options) shell.Status {
	c := g.files()
	other := g.revision(cmp.Or(o.Operand(0), "@{upstream}"))
	switch {
	case other == nil:
		return shell.Unsure
	case c.history.contains(c.tip(), other):
		return shell.Likely
	}

	forward := c.history.contains(other, c.tip())
	base := c.history.mergeBase(c.tip(), other)
	if !forward && o.Has("--ff-only") || !c.bring(c.filesOf(base), c.filesOf(other), true) {
		return shell.Fails
	}

	switch {
	case o.Has("--squash"):
	case forward && !o.Has("--no-ff"):
		c.moveTip(other)
	case !o.Has("--no-commit"):
		c.moveTip(c.newCommit(c.index, other))
	}
	return shell.Likely
}

func (g gitCommand) cherryPick(o getopt.Options) shell.Status {
	c := g.files()
	for _, operand := range o.Operands {
		from, to, isRange := strings.Cut(operand, "..")
		picked := g.revision(operand)
		base := c.history.ancestor(picked, "~")
		if isRange {
			picked = g.revision(cmp.Or(to, "HEAD"))
			base = c.history.mergeBase(g.revision(cmp.Or(from, "HEAD")), picked)
		}

		if picked == nil || base == nil {
			return shell.Unsure
		}
		if !c.bring(c.filesOf(base), c.filesOf(picked), true) {
			return shell.Fails
		}
		if !o.Has("-n", "--no-commit") {
			c.moveTip(c.newCommit(c.index))
		}
	}
	return shell.Likely
}

// rebaseOnto models the rebase that leaves commits out: those between the new base and the old.
func (g gitCommand) rebaseOnto(o getopt.Options) shell.Status {
	c := g.files()
	onto := g.revision(o.Value("--onto"))
	upstream := g.revision(cmp.Or(o.Operand(0), "@{upstream}"))
	ref := c.history.fullName(g.repo.Top, cmp.Or(o.Operand(1), "HEAD"))
	if onto == nil || upstream == nil || ref != c.branch() {
		return shell.Likely
	}

	old := c.filesOf(c.tip())
	if len(c.differing(old, c.index)) > 0 || len(c.changed(c.working())) > 0 {
		return shell.Unlikely
	}

	base := c.filesOf(c.history.mergeBase(upstream, c.tip()))
	c.overwrite(c.filesOf(onto), everything)
	c.moveTip(onto)
	c.bring(base, old, true)
	c.moveTip(c.newCommit(c.index))
	return shell.Likely
}

func (g gitCommand) fetch() shell.Status {
	o := g.options("--depth= --force")
	h := g.refs()
	h.fetched = true

	for _, refspec := range o.After(1) {
		source, branch, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		ref := heads + strings.TrimPrefix(branch, heads)
		fetched := g.revision(o.Operand(0) + "/" + source)
		forced := o.Has("-f", "--force") || strings.HasPrefix(refspec, "+")
		if forced && fetched != nil && h.refs[ref] != nil && !h.isCheckedOut(ref) {
			h.set(ref, fetched)
		}
	}
	return shell.Unsure
}
