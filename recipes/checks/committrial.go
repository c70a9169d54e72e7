package checks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
	"sentinela/internal/worktree"
)

// commitTrial judges a commit that would not hold the working tree as it is, by running the gate's commands again in a
// temporary copy of what it would hold.
//
// A command may also behave differently just because it runs in a copy, which lacks build output. So where the copy and
// the working tree disagree, the command runs once more, in a copy of the working tree. The commit's result counts only
// if that control agrees with the working tree.
type commitTrial struct {
	gate
	worktree.Trial
	commit effects.Commit
}

// failures takes the runs in the working tree, and returns those that fail for the commit, with a note for the model.
func (t commitTrial) failures(runs []gateRun) (failed []gateRun, note string) {
	var inCommit map[string]gateRun
	if t.commit.Replays() || t.matters(runs) {
		inCommit = t.runInCopy(true, runs)
	}
	if inCommit == nil && t.commit.Replays() {
		return nil, "" // The command will stop at a conflict, and the commit that follows is checked.
	}

	disputed := slices.DeleteFunc(slices.Clone(runs), func(run gateRun) bool {
		other, ran := inCommit[run.line]
		return !ran || other.Failed() == run.Failed()
	})
	controls := t.runInCopy(false, disputed)

	for _, run := range runs {
		other, ran := inCommit[run.line]
		control, wasDisputed := controls[run.line]
		switch {
		case wasDisputed && control.Failed() != run.Failed():
			t.reply.Append(t.pass.TellOnce("`" + run.line + "` does not work in a copy of the project, " +
				"so commit-gate judges the working tree in place of the commit."))
		case wasDisputed, ran && other.Failed() && namesAnyFile(run.Output, t.root, t.Differing):
			run = other
			note = t.describe()
		}
		if run.Failed() {
			failed = append(failed, run)
		}
	}
	return failed, note
}

// matters reports whether the files that the commit leaves behind could change the result. To spare most commits a
// second run, a pass is doubted only for a file of a type that the commit holds too.
func (t commitTrial) matters(runs []gateRun) bool {
	return slices.ContainsFunc(t.Differing, func(path string) bool {
		isSameType := func(held string) bool { return filepath.Ext(held) == filepath.Ext(path) }
		return slices.ContainsFunc(runs, gateRun.Failed) || slices.ContainsFunc(t.changed(), isSameType)
	})
}

// runInCopy repeats the runs in a copy, and returns the results by command line. It returns nil if there is no copy.
func (t commitTrial) runInCopy(asCommitted bool, runs []gateRun) map[string]gateRun {
	if len(runs) == 0 {
		return nil
	}
	temporary, err := os.MkdirTemp("", "sentinela-commit-")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(temporary)

	top := t.commit.Repo.Top
	dir := filepath.Join(paths.Physical(temporary), filepath.Base(top))
	if t.Copy(dir, asCommitted) != nil {
		return nil
	}

	inCopy := t.gate
	inCopy.root = dir + strings.TrimPrefix(t.root, top)
	inCopy.subject = "what is staged"
	inCopy.changed = func() (files []string) {
		if asCommitted && t.commit.Replays() {
			files = worktree.Staged(dir)
		}
		for _, path := range t.changed() {
			files = append(files, dir+strings.TrimPrefix(path, top))
		}
		return files
	}

	commands := lists.Map(runs, func(run gateRun) string { return run.line })
	byLine := map[string]gateRun{}
	for _, run := range inCopy.run(commands) {
		run.Output = strings.ReplaceAll(run.Output, dir, top)
		byLine[run.line] = run
	}
	return byLine
}

// describe tells the model why the result is not the one that it would get in the working tree.
func (t commitTrial) describe() string {
	if t.commit.Replays() {
		return "\n\nThat is the result of this " + t.commit.Subcommand + ". Use --no-commit, fix it, and commit."
	}
	return "\n\nThat is what the commit would hold. These files are not staged, or older versions are staged:\n" +
		text.Listing(t.Differing, len(t.Differing), 1000)
}
