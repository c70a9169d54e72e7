package guards

import (
	"strings"
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
)

const (
	onMain    = `deny: protected branch "main"`
	unsure    = "ask: cannot tell where"
	isAMerge  = "deny: would merge a pull request"
	isForcing = "deny: would force-push"
)

// Each case is judged and then run, so that real git confirms its label. Its setup starts on main.
var pushCases = []struct{ setup, command, want string }{
	// Changes of branch that git refuses.
	{"", "git checkout -b fix/login; git push", onMain},
	{"git pack-refs --all", "git switch -c fix/a/b; git push origin HEAD", onMain},
	{"git branch a1/b", "git checkout -b a1; git push", onMain},
	{"", "git checkout -b 'two words'; git push", onMain},
	{"", "git checkout -b a..b; git push", onMain},
	{"", "git switch -b new; git push", onMain},
	{"", "git checkout -b new nowhere; git push", onMain},
	{"", "git checkout -b new origin/nowhere; git push", onMain},
	{"", "git branch -m fix/login; git push origin HEAD", onMain},
	{"echo x > b; git stash -q", "git stash branch fix/b; git push", onMain},
	{"echo x > a", "git checkout feature; git push", onMain},
	{"echo x > a", "git switch feature 2>&1 | tail -1 && git push", onMain},
	{"echo x > a", "git switch --detach feature; git push", onMain},
	{"echo x > b", "git rebase fix feature; git push", onMain},
	{"echo x > c", "git switch feature; git push", onMain},
	{"git merge -q --no-commit --no-ff feature", "git switch -c new; git push", onMain},
	{"", "git checkout -b fix/login && git push -u origin HEAD", ""},
	{"", "git checkout -b fix-login; git push -u origin HEAD", ""},
	{"", "git branch -D fix; git checkout -b fix/login; git push -u origin HEAD", ""},
	{"echo x > a", "git checkout -b new; git push -u origin HEAD", ""},
	{"echo x > a", "git checkout feature && git push", ""},
	{"echo x > a", "git checkout feature || exit 1; git push", ""},
	{"echo x > a", "git stash; git checkout feature; git push", ""},
	{"echo x > a", "git add -A; git commit -m x; git checkout feature; git push", ""},
	{"echo x > a", "git checkout -f feature; git push", ""},
	{"echo x > b; echo x > d", "git checkout feature; git push", ""},
	{"touch .git/index.lock", "rm .git/index.lock; git switch feature; git push", ""},

	// States and settings that decide where a push lands.
	{
		"git checkout -q --orphan new; git branch -qD main feature fix; git symbolic-ref HEAD refs/heads/main",
		"git add -A && git commit -m x && git push -fu origin --all", onMain,
	},
	{"git clone -q --bare . ../mirror", "cd ../mirror && git push ../origin.git --all", onMain},
	{"git clone -q --bare . ../mirror", "git -C ../mirror/refs push \"$PWD/../origin.git\" HEAD", onMain},
	{"git clone -q --bare . ../mirror", "git -C ../mirror push ../origin.git feature", ""},
	{"git symbolic-ref refs/heads/trunk refs/heads/main; git switch -q trunk", "git push origin HEAD", onMain},
	{"git symbolic-ref refs/heads/trunk refs/heads/main; git switch -q fix", "git switch trunk && git push", onMain},
	{onBranch("feature") + "; git switch -q feature", "git switch -c new && git push -u origin HEAD && git push", ""},
	{onBranch("fix"), "git switch feature && git push", ""},
	{"git config help.autocorrect immediate", "git psuh origin main", onMain},
	{"git config help.autocorrect immediate", "git stauts; git psuh origin feature", ""},
	{"", "git psuh origin main", ""},
	{"git switch -q feature", "git config -f .git/config remote.origin.push HEAD:main; git push", onMain},

	// A flag that an imitation does not know.
	{"", "git push origin $(basename -s .txt main.txt)", unsure},
	{"", "git push origin $(basename main.txt .txt)", onMain},
	{"", "git push origin $(dirname -z main/x)", unsure},
	{"mkdir main", "git push origin $(realpath --relative-to=. main)", unsure},
	{"", `git push origin $(echo -e 'ma\x69n')`, onMain},
	{"git config --global my.b main; git config my.b fix", "git push origin $(git config --global my.b)", unsure},
	{"", "n=0; while [ $n -lt 30 ]; do n=$((n+1)); [ $n = 20 ] && git push; done", onMain},
}

func onBranch(pattern string) string {
	return `printf '[remote "origin"]\npush = HEAD:main\n' > .git/more; git config includeIf.onbranch:` +
		pattern + ".path more"
}

func TestPushVerdictsAgreeWithGit(t *testing.T) {
	p := withOrigin(t)
	g := guard(p, PushGuard, nil)
	p.Sh("rm -r .git/hooks ../origin.git/hooks; mkdir ../saved; cp -a ../project ../origin.git ../home ../saved")
	const restore = "cd ..; rm -rf project origin.git home mirror; cp -a saved/* .; cd project\n"
	const remoteMain = "git -C ../origin.git rev-parse main"
	before := p.Sh(remoteMain)

	for _, c := range pushCases {
		p.Sh(restore + c.setup)
		if got := g.verdict("Bash", commandInput(c.command)); !fits(got, c.want) {
			t.Errorf("%s, after %s\ngot %q, want %q", c.command, c.setup, got, c.want)
		}

		after := p.Sh("(set +e; " + c.command + "\n) >/dev/null 2>&1 || true; " + remoteMain)
		scratch.Equal(t, "main moves by "+c.command+", after "+c.setup, after != before, c.want != "")
	}
}

func TestInheritedGitConfigHidesNothing(t *testing.T) {
	p := withOrigin(t)
	t.Setenv("GIT_CONFIG", "/dev/null")
	guard(p, PushGuard, nil).expect("Bash", onMain, "git push")
}

func TestPushThroughWrappers(t *testing.T) {
	g := guard(withOrigin(t), PushGuard, nil)
	g.expect("Bash", onMain, `
		rtk git push origin main
		rtk proxy git push
		nix develop -c git push origin main
		nix develop .#ci --command bash -c 'git push'
		nix-shell -p git --run 'git push origin main'
		conda run -n dev git push
		never-heard-of-it git push
		never-heard-of-it --level 3 exec -- /usr/bin/git -C . push origin HEAD
		never-heard-of-it git -c alias.p=push p
		never-heard-of-it sh -c 'git push'
		never-heard-of-it --run 'make && git push'
		retry 3 with-token gh api -X DELETE repos/o/r/git/refs/heads/main
		docker compose exec dev git push origin main
		hub push origin main
		/usr/lib/git-core/git-push origin main
		Git push origin main
		GIT.EXE push`)
	g.expect("Bash", "", `
		rtk git status; rtk git push origin feature
		nix develop -c git push -u origin HEAD:topic
		never-heard-of-it git switch -c topic && git push origin HEAD
		never-heard-of-it 'git push origin main'
		never-heard-of-it --message git push
		man git push; tldr git push; echo git push; printf '%s ' git push
		grep -r git push; rg -c 'git push origin main'; python3 -c 'print("git push")'
		notify-send git push origin main; pass git push; ssh host git push`)
}

func TestOtherClientsThatWriteToABranch(t *testing.T) {
	p := withOrigin(t)
	p.Write("body.json", `{"branch": "main"}`, "topic.json", `{"branch": "topic"}`)
	g := guard(p, PushGuard, nil)

	g.expect("Bash", onMain, `
		gh api -X PUT repos/o/r/contents/a.txt -f message=x -f content=eA== -f branch=main
		gh api --method=put /repos/{owner}/{repo}/contents/a.txt -f message=x
		gh api -XDELETE "repos/$(./name)/contents/a" -F branch=main
		gh api -X PUT repos/o/r/contents/a --input body.json
		echo '{"branch": "main"}' | gh api -X PUT repos/o/r/contents/a --input -
		gh api -X PATCH repos/o/r/git/refs/heads/main -f sha=abc
		gh api repos/o/r/git/refs -f ref=refs/heads/main -f sha=abc
		gh api repos/o/r/merges -f base=main -f head=topic
		gh api repos/o/r/branches/main/rename -f new_name=old
		gh api graphql -f query='mutation { createCommitOnBranch(input: {branch: {branchName: "main"}}) { id } }'
		gh api graphql -f b=main -f query='mutation($b: String) { createCommitOnBranch(input: {branchName: $b}) }'
		gh repo sync o/r --branch main
		glab api -X PUT 'projects/7/repository/files/a?branch=main'
		curl -X PUT https://api.github.com/repos/o/r/contents/a -d '{"branch": "main"}'
		jj git push -b main
		sl push --to main
		hg push -B main`)
	g.expect("Bash", unsure, `
		./make-body | gh api -X PUT repos/o/r/contents/a --input -
		gh api graphql -f query='mutation { updateRef(input: {refId: "x"}) { id } }'
		jj git push --all`)
	g.expect("Bash", "deny: past its required reviews", "gh pr merge 7 --squash --admin")
	g.expect("Bash", "", `
		gh pr create --base main --title 'gh pr merge --admin'; gh pr view 7; gh pr checks; gh pr merge --help
		gh api repos/o/r/contents/a; gh api 'repos/o/r/contents/a?ref=main'; gh api repos/o/r/git/refs/heads/main
		gh api -X GET repos/o/r/contents/a -f ref=main; gh api repos/o/r/pulls -f base=main -f head=topic
		gh api -X PUT repos/o/r/contents/a -f branch=topic; gh api -X PUT repos/o/r/contents/a --input topic.json
		gh api -X DELETE repos/o/r/git/refs/heads/topic; gh api repos/o/r/git/refs -f ref=refs/tags/main
		gh api repos/o/r/merges -f base=topic -f head=main; gh api -X PUT repos/o/r/pulls/7/update-branch
		gh api graphql -f query='query { viewer { login } }'; gh repo sync
		curl -X PUT https://example.invalid/repos/o/r/contents/a -d '{}'
		jj git push -b topic; jj git push -c @; jj git push --dry-run; jj git fetch; sl push --to topic; sl -l`)
}

func TestMCPToolsThatWriteToABranch(t *testing.T) {
	p := withOrigin(t)
	g := guard(p, PushGuard, nil)

	g.expectTools(onMain, `
		mcp__github__push_files {"owner": "o", "repo": "r", "branch": "main", "files": []}
		mcp__github__create_or_update_file {"owner": "o", "repo": "r", "path": "a", "branch": "refs/heads/main"}
		mcp__github__create_or_update_file {"owner": "o", "repo": "r", "path": "a"}
		mcp__github__delete_file {"owner": "o", "repo": "r", "path": "a", "branch": "main"}
		mcp__gitlab__createCommit {"project_id": 7, "branchName": "main"}
		mcp__gitea__delete_branch {"owner": "o", "repo": "r", "branch": "main"}
		mcp__git__git_push {"repo_path": "."}
		mcp__git__push {"branch": "feature", "remoteBranch": "main"}
		mcp__desktop__start_process {"command": "git push origin main"}`)
	g.expectTools("", `
		mcp__github__push_files {"owner": "o", "repo": "r", "branch": "topic", "files": []}
		mcp__github__get_file_contents {"owner": "o", "repo": "r", "path": "a", "branch": "main"}
		mcp__github__list_commits {"owner": "o", "repo": "r", "branch": "main"}
		mcp__github__create_branch {"owner": "o", "repo": "r", "branch": "topic", "from_branch": "main"}
		mcp__github__create_pull_request {"owner": "o", "repo": "r", "base": "main", "head": "topic"}
		mcp__github__create_commit_status {"owner": "o", "repo": "r", "ref": "main"}
		mcp__github__run_workflow {"owner": "o", "repo": "r", "ref": "main"}
		mcp__github__merge_pull_request {"owner": "o", "repo": "r", "pullNumber": 7}
		mcp__git__git_checkout {"repo_path": ".", "branch_name": "main"}
		mcp__git__git_push {"branch": "feature"}
		mcp__slack__post_message {"text": "git push origin main"}
		mcp__demo__ask {}`)

	p.Sh("git remote add hosted git@example.invalid:Acme/App.git")
	g.expectTools(onMain, `mcp__github__push_files {"owner": "acme", "repo": "app", "branch": "main"}`)
	g.expectTools("ask: not a remote", `mcp__github__push_files {"owner": "acme", "repo": "new", "branch": "main"}`)
}

func TestMerges(t *testing.T) {
	p := withOrigin(t)
	const merges = `
		gh pr merge 7 --squash
		gh -R o/r pr merge --auto
		gh api -X PUT repos/o/r/pulls/7/merge
		gh api graphql -f query='mutation { mergePullRequest(input: {pullRequestId: "x"}) { id } }'
		glab mr merge 7
		rtk gh pr merge`
	guard(p, PushGuard, nil).expect("Bash", "", merges)

	g := guard(p, PushGuard, engine.Values{"merges": {"true"}})
	g.expect("Bash", isAMerge, merges)
	g.expect("Bash", "", "gh pr merge --disable-auto; gh api repos/o/r/pulls/7/merge; git merge feature")
	g.expectTools(isAMerge, "mcp__github__merge_pull_request {}\nmcp__gitlab__merge_merge_request {}")
	g.expectTools("", "mcp__gitlab__create_merge_request {}\nmcp__gitlab__approve_merge_request {}")
}

func TestForce(t *testing.T) {
	p := withOrigin(t)
	p.Sh("git switch -q feature; git tag v1")
	const forced = `
		git push -f
		git push -uf origin HEAD:new
		git push origin +feature
		git push --force --force-with-lease
		git push --force-with-lease origin +feature
		git -c remote.origin.push=+refs/heads/f*:refs/heads/f* push origin feature
		git push --force origin "HEAD:try-$(date +%s)"
		gh api -X PATCH repos/o/r/git/refs/heads/feature -F force=true`
	guard(p, PushGuard, engine.Values{"force": {"false"}}).expect("Bash", "", forced)

	g := guard(p, PushGuard, nil)
	g.expect("Bash", isForcing, forced)
	g.expect("Bash", onMain, "git push --force-with-lease origin main")
	g.expect("Bash", "", `
		git push; git push --force-with-lease; git push --force-with-lease=feature:abc --force-if-includes
		git push -f --no-force; git push -fn; git push -f origin v1; git push -f origin :feature`)
}

func TestDefaultBranchIsProtectedOrSaidToBeOpen(t *testing.T) {
	p := withOrigin(t)
	p.Sh("git push -q origin main:develop; git remote set-head origin develop")
	const push = "git push origin HEAD:develop"
	advice := func(g guarded) string {
		return g.checks[0].Runner.(engine.Adviser).Advice(p.Dir)
	}

	usual := guard(p, PushGuard, nil)
	usual.expect("Bash", `deny: protected branch "develop"`, push+"\ngh api -X PUT repos/o/r/contents/a")
	scratch.Equal(t, "advice", advice(usual), "")

	own := guard(p, PushGuard, engine.Values{"branches": {"release/*"}})
	own.expect("Bash", "", push)
	p.Has(advice(own), "does not protect develop")
}

func TestFirstPushOfAnotherRepository(t *testing.T) {
	p := withOrigin(t)
	g := guard(p, PushGuard, nil)
	const create = "mkdir ../new && cd ../new && git init -q && git commit -q --allow-empty -m first && "
	g.expect("Bash", "", create+"git remote add origin ../new.git && git push -u origin main")

	p.Sh(create + "git init -q --bare ../new.git && git remote add origin ../new.git")
	g.expect("Bash", "", "git -C ../new push -u origin main")
	g.expect("Bash", onMain, `
		git push origin main
		git remote add fresh ../new.git && git push fresh main
		git -C ../new push -f origin main
		git -C ../new push origin :main
		git -C ../new push ../origin.git main
		git -C ../new push "$(./pick)" main
		git clone ../new.git ../clone && git -C ../clone push origin HEAD:main`)

	p.Sh("git -C ../new push -q origin main")
	g.expect("Bash", onMain, "git -C ../new push origin main")
}

func TestSpentBudgetIsNoPass(t *testing.T) {
	p := withOrigin(t)
	p.Program("ship", "git push")
	p.Write("../home/library.sh", strings.Repeat("for a in {1..99}; do for b in {1..99}; do :; done; done\n", 1000))

	for _, recipe := range []*engine.Recipe{PushGuard, ProtectFiles, ConfigGuard} {
		g := guard(p, recipe, nil)
		g.expect("Bash", "ask: size limits", "for a in {1..999}; do for b in {1..999}; do :; done; done; ./ship")
		g.expect("Bash", "", "source ~/library.sh; for i in {1..9000}; do echo $i; done")
	}
}
