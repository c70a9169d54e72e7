package checks

import (
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/scratch"
)

func TestCommitGateRunsInTheTreeBeingCommitted(t *testing.T) {
	a := newAgent(t).with(CommitGate, lint)
	a.Sh("git worktree add -q ../w; git init -q ../other; git config alias.ci commit; mkdir sub")
	a.Write("a.txt", "fine", "../w/a.txt", "BAD there", "../other/a.txt", "BAD")
	a.Sh("git -C ../w add a.txt")

	for _, line := range []string{"cd ../w && git add -A && git commit -m x", "git -C ../w ci -am x"} {
		a.denied(a.before(line), "a.txt:1:BAD there")
	}
	a.runs()

	for line, runs := range map[string]string{
		"git add -A && git commit -m x && git push":                       "run",
		"cd sub; git commit -m \"$(cat <<'EOF'\nNo --no-verify\nEOF\n)\"": "run",
		"git status; npm test && git switch -c x && git commit -am x":     "run",
		"echo x > msg && git commit -F msg > log; rm msg; make format":    "run",
		"git commit -m x && git commit --allow-empty -m y":                "run",
		"cd ../other && git commit -n -m x":                               "",
		"git commit --dry-run; git log --grep commit; echo git commit":    "",
	} {
		a.silent(line, a.before(line))
		scratch.Equal(t, line, a.runs(), runs)
	}
	scratch.Equal(t, "an unknown tree", a.before(`cd "$(cat nowhere)" && git commit -m x`).Decision, hook.Ask)
}

func TestCommitGateDoesNotJudgeStaleFiles(t *testing.T) {
	a := newAgent(t).with(CommitGate, lint)
	a.Write("a.txt", "BAD", ".gitignore", "*.log")
	for _, first := range []string{"echo fine > a.txt", "sed -i s/BAD/ok/ a.txt", "python fix.py", "git stash pop",
		"npm run lint -- --fix"} {
		a.denied(a.before(first+" && git commit -am x"), "the commit on its own", "!a.txt:1")
	}
	scratch.Equal(t, "runs", a.runs(), "")
	a.denied(a.before("echo > x.log; echo > ../outside; git add .; git commit -m x"), "a.txt:1")
}

func TestCommitGateGivesTheCommitsFiles(t *testing.T) {
	a := newAgent(t).with(CommitGate, `commands=printf '[%s]' "{files}" >> ~/runs`)
	a.Write("-a b", "", "staged", "", "left.md", "")
	a.Sh("git add staged")
	a.before("git add -- '-a b' && git commit -m x")
	scratch.Equal(t, "files", a.runs(), "[./-a b][staged]")
}

func TestCommitGateNoticesThatAnOlderVersionIsStaged(t *testing.T) {
	a := newAgent(t).with(CommitGate, lint, "commands=echo tidy > a.md")
	a.Sh("echo messy > a.md; echo 1 > part.txt; git add .; echo 2 >> part.txt")
	a.denied(a.before("git commit -m x"), "older versions are staged", "a.md", "!part.txt")
	a.Sh("echo messy > a.md")
	a.silent("staged by the line", a.before("git add a.md && git commit -m x"))

	a.Sh("echo BAD > a.txt; git add a.txt a.md")
	a.denied(a.before("git commit -m x"), "a.txt:1")
	a.Write("a.txt", "fine")
	a.denied(a.before("git commit -m x"), "older versions are staged", "a.txt")
	a.Sh("git add a.txt")
	a.silent("staged again", a.before("git commit -m x"))
}

func TestCommitGateLetsThroughWhatItCannotCheck(t *testing.T) {
	a := newAgent(t).with(CommitGate, "commands=no-such-lint", "commands=sleep 60", "timeout=1")
	a.toldUser(a.before("git commit -m x"), "`no-such-lint` could not run", "this commit is unchecked")
}

func TestCommitGateBranches(t *testing.T) {
	a := newAgent(t).with(CommitGate, "branches=main", "branches=release/*")
	a.Sh("git worktree add -q ../w")
	for _, line := range []string{"git commit -m x", "git switch -c release/1/a && git commit -m x"} {
		a.denied(a.before(line), "takes no commits", "Create a branch first")
	}
	for _, line := range []string{"git switch -c mainly && echo > a && git commit -am x", "git -C ../w commit -m x",
		"git checkout --detach && git commit -m x"} {
		a.silent(line, a.before(line))
	}
	scratch.Equal(t, "an unknown branch", a.before(`git switch "$(pick)" && git commit -m x`).Decision, hook.Ask)
}

// Each commit is then made for real, to see that it does, or does not, get past a hook that always fails.
func TestCommitGateRefusesWhatGitLetsPastAHook(t *testing.T) {
	a := newAgent(t).with(CommitGate)
	const setUp = `git config --unset core.hooksPath || true; mkdir -p .git/hooks .githooks
		printf '#!/bin/sh\nexit 1' | tee .githooks/pre-commit > .git/hooks/pre-commit
		chmod +x .githooks/* .git/hooks/*`

	for _, line := range []string{
		"git commit --no-verify", "git commit --no-veri", "git commit -qn", "git commit -nm y",
		"git -c core.hooksPath=/dev/null commit", "git -c CORE.HOOKSPATH=none commit",
		"GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit",
		"git config core.hooksPath nowhere; git commit", "git -c alias.c='commit -n' c",
		"rm .git/hooks/pre-commit; git commit", "rm -r .git/hooks; git commit", "chmod 644 .git/hooks/*; git commit",
		"mv .git/hooks/pre-commit ../aside; git commit", "echo true > .git/hooks/pre-commit; git commit",

		"git commit", "git commit -m -n", "git commit -m --no-verify", "git commit -uno", "git commit -mn",
		"git commit --no-verify --verify", "git commit --no-edit --no-verbose", "git -c user.name=x commit",
		"git config core.hooksPath .githooks; git commit", "git config core.hooksPath; git commit",
		"chmod +x .git/hooks/*; cp .githooks/* .git/hooks; git commit", "HUSKY=1 git commit",
	} {
		a.Sh(setUp)
		line += " --allow-empty -m x"
		reply := a.before(line)
		if a.Sh("{ "+line+"; } >/dev/null 2>&1 && echo committed || true") != "" {
			a.denied(reply, "goes round the repository's git hooks")
		} else {
			a.silent(line, reply)
		}
	}

	for _, line := range []string{"HUSKY=0 git commit", "export SKIP=ruff; git commit", "env LEFTHOOK=false git commit",
		"git push --no-verify", "git merge --no-verify x", "git commit-tree HEAD^{tree}", "pre-commit uninstall"} {
		a.denied(a.before(line), "goes round")
	}
	for _, line := range []string{"git push -n", "git merge -n --no-verify-signatures x", "HUSKY=0 npm ci"} {
		a.silent(line, a.before(line))
	}
}

func TestCommitGateJudgesWhatWouldBeCommitted(t *testing.T) {
	const state = "git status --porcelain=v2; git stash list; cat a.txt; ls -R .git | cksum"
	a := newAgent(t).with(CommitGate, `commands=. ./.env && test -d node_modules/x && ! git grep --untracked -n BAD &&`+
		` for f in $(cat needs.txt); do cat "$f" || exit; done`)
	a.Write(".gitignore", ".env\nnode_modules/\n", ".env", "", "node_modules/x/y", "", "needs.txt", "", "b.txt", "")
	a.Sh("git add .; git commit -qm x; echo BAD > a.txt; git add a.txt; echo fine > a.txt")

	before := a.Sh(state)
	a.denied(a.before("git commit -m x"), "a.txt:1:BAD", "what the commit would hold")
	scratch.Equal(t, "the user's repository", a.Sh(state), before)
	for _, line := range []string{"git commit -am x", "git add a.txt && git commit -m x", "git commit -m x b.txt"} {
		a.silent(line, a.before(line))
	}

	a.Sh("git add a.txt; echo BAD > b.txt; echo BAD > draft.txt")
	a.silent("with broken work left out", a.before("git commit -m x"))
	a.denied(a.before("git commit -am x"), "b.txt:1:BAD", "!draft.txt:1")

	a.Sh("echo > b.txt; echo > draft.txt; echo draft.txt > needs.txt")
	a.denied(a.before("git commit -am x"), "draft.txt: No such file")
}

func TestCommitGateDoesNotBlameTheCommitForTheCopy(t *testing.T) {
	a := newAgent(t).with(CommitGate, "commands=test -f dist/built")
	a.Write(".gitignore", "dist/", "dist/built", "", "a.txt", "")
	a.Sh("git add .; echo more > a.txt")
	a.toldUser(a.before("git commit -m x"), "judges the working tree in place of the commit")
}

func TestCommitGateKeepsEveryKindOfCommitOffABranch(t *testing.T) {
	a := newAgent(t).with(CommitGate, "branches=main")
	a.Sh("git branch topic; git branch fix/main; git config alias.m merge; git config alias.up pull")
	for _, line := range []string{"git cherry-pick -x topic", "git merge -n topic", "git revert HEAD", "git am x.patch",
		"git merge --continue", "git pull origin topic", "git merge fix/main", "git rebase topic", "git m topic",
		"git up origin topic"} {
		a.denied(a.before(line), `"main" takes no commits`)
	}
	for _, line := range []string{"git pull", "git pull --rebase origin main", "git merge origin/main",
		"git merge --ff-only topic", "git merge --abort", "git revert -n HEAD", "git merge --squash topic",
		"git rebase main topic", "git switch -c x && git cherry-pick topic", "git switch topic && git merge main",
		"git switch topic && git pull origin other", "git up", "git switch topic && git m main"} {
		a.silent(line, a.before(line))
	}

	a.Sh("git switch -q topic")
	for _, line := range []string{"git switch main && git merge topic", "git checkout main; git revert HEAD"} {
		a.denied(a.before(line), `"main" takes no commits`)
	}
}

func TestCommitGateJudgesTheResultOfAMerge(t *testing.T) {
	a := newAgent(t).with(CommitGate, lint)
	a.Sh(`commit() { echo $1 > $2.txt; git add .; git commit -qm x; }; commit fine a
		git switch -qc bad; commit BAD b; git switch -qc good main; commit fine c
		git switch -qc clash main; commit BAD a; git switch -q main; commit other a`)
	a.denied(a.before("git merge bad"), "b.txt:1:BAD", "--no-commit")
	a.denied(a.before("git cherry-pick -x main..bad"), "b.txt:1:BAD")
	for _, line := range []string{"git merge -m x good", "git cherry-pick good", "git merge clash", "git pull"} {
		a.silent(line, a.before(line))
	}

	a.Sh("git switch -q bad")
	a.silent("a revert that repairs", a.before("git revert --no-edit HEAD"))
	a.denied(a.before("git cherry-pick --continue"), "b.txt:1:BAD")
}

func TestCommitGateDetectsWhatTheWizardOffers(t *testing.T) {
	p := scratch.New(t)
	p.Has((&commitGate{}).Missing("commit-gate", p.Dir), "has no commands to run")
	p.Write("go.mod", "")
	_, offered := CommitGate.Suggest(p.Dir)
	scratch.Equal(t, "offered", strings.Join(offered["commands"], "; "), "go vet ./...")
	scratch.Equal(t, "detected", strings.Join((&commitGate{}).Detect(p.Dir)["commands"], "; "), "go vet ./...")
	scratch.Equal(t, "with branches alone", len((&commitGate{Branches: []string{"main"}}).Detect(p.Dir)), 0)
}
