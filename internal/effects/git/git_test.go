package git

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/scratch"
)

// newClone returns a project on main, with the branch topic, whose upstream is origin/main.
func newClone(t *testing.T) *scratch.Project {
	p := scratch.New(t)
	p.Sh(`git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main
		git branch -q --track topic origin/main; git tag v1; git config alias.p push`)
	return p
}

// simulate walks a line, and shows each of its git commands to see.
func simulate(p *scratch.Project, line string, see func(*Call)) {
	cache := &Cache{}
	shell.Walk(line, p.Dir, shell.Visitor{
		Disk:    &paths.Disk{},
		Command: func(cmd *shell.Command) (shell.Status, bool) { return Simulate(cmd, cache, see) },
	})
}

func TestPush(t *testing.T) {
	p := newClone(t)
	for line, want := range map[string]string{
		"git push":                                   "[main] forced []",
		"git p origin +topic:release":                "[release] forced [release]",
		"git push --all":                             "[main topic] forced []",
		"git push origin :old":                       "[old] forced [] deletes",
		"git push origin v1":                         "[] forced []",
		"git push --dry-run":                         "[] forced []",
		"git switch topic && git push":               "[] forced []",
		"git branch -m new; git push -f origin HEAD": "[new] forced [new]",
		"git config push.default upstream; git push origin topic":           "[main] forced []",
		"git switch -c new && git push origin $(git branch --show-current)": "[new] forced []",
		"git worktree add ../next && git -C ../next push origin HEAD":       "[next] forced []",
	} {
		var got string
		simulate(p, line, func(call *Call) {
			if push, isPush := call.Push(); isPush {
				got = fmt.Sprint(push.Branches, " forced ", push.Forced)
				if push.Deletes {
					got += " deletes"
				}
			}
		})
		scratch.Equal(t, line, got, want)
	}
}

func TestCommit(t *testing.T) {
	p := newClone(t)
	for line, want := range map[string]string{
		"git commit -uno":                        "main false",
		"git commit -aSmy-key --dry-run":         "",
		"git commit --dry-run":                   "",
		"git switch topic && git commit":         "topic false",
		"git checkout --detach && git commit":    " false",
		"git -c core.hooksPath=/dev/null commit": "main true",
	} {
		var got string
		simulate(p, line, func(call *Call) {
			if commit, isCommit := call.Commit(); isCommit {
				got = fmt.Sprint(commit.Branch, " ", commit.OverridesHooks)
			}
		})
		scratch.Equal(t, line, got, want)
	}
}

func TestChanges(t *testing.T) {
	p := scratch.New(t)
	p.Sh(`echo ignored > .gitignore; touch clean edited; git add .; git commit -qm files
		echo more > edited; touch new ignored`)
	for line, want := range map[string]string{
		"git reset --hard":            "edited",
		"git reset":                   "",
		"git checkout -- clean":       "clean",
		"git restore --staged edited": "",
		"git stash -u":                "edited new",
		"git stash --all":             "edited ignored new",
		"git clean -f":                "new",
		"git clean -fX":               "ignored",
	} {
		var files []string
		simulate(p, line, func(call *Call) { files = call.Changes() })
		slices.Sort(files)
		scratch.Equal(t, line, p.Names(files), want)
	}
}

func TestIsPacked(t *testing.T) {
	p := scratch.New(t)
	ref := func(i int) string { return fmt.Sprintf("refs/tags/v%04d", i) }
	id := strings.Repeat("a", 40)
	var packed strings.Builder
	for i := 0; i < 1000; i += 2 {
		fmt.Fprintf(&packed, "%s %s\n^%s\n", id, ref(i), id)
	}
	p.Write(".git/packed-refs", packed.String())
	simulate(p, "git status", func(call *Call) {
		for i := range 1000 {
			scratch.Equal(t, ref(i), call.isStored(ref(i)), i%2 == 0)
		}
	})
}
