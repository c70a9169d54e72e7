package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
)

var (
	pushSeed  = flag.Uint64("seed", 1, "of the differential test")
	pushCount = flag.Int("pushes", byEffort(60, 300), "how many commands the differential test generates")
)

// repositories has two bare remotes; repo, a clone on feature; wt, its worktree on topic; and other, a clone on main.
// Every local commit is ahead of the remotes, so whatever a push lands on moves.
const repositories = `
export GIT_TEMPLATE_DIR=
mkdir ../saved ../play; cd ../play; git init -qb main repo; cd repo
mkdir -p src docs .git/hooks .git/info; for f in README.md src/main.go docs/index.md; do echo one > $f; done
git add .; git commit -qm root; root=$(git rev-parse HEAD)
echo two >> docs/index.md; git commit -qam second; git branch master; git branch feature
for remote in upstream origin; do
	git clone -q --bare . ../$remote.git; git -C ../$remote.git config receive.denyDeleteCurrent ignore
	git remote add $remote "${PWD%/*}/$remote.git"; git push -qu $remote main master feature
done
git remote set-head origin main; git clone -q ../origin.git ../other; git worktree add -qb topic ../wt
git commit -qm main --allow-empty; git switch -q feature; git commit -qm feature --allow-empty
for remote in ../*.git; do for branch in main master feature; do git -C $remote update-ref refs/heads/$branch $root; done; done
for dir in . ../other ../*.git; do git -C $dir repack -adq; done
cd ../..; cp -a play saved
`

type pushWorld struct{ *world }

func newPushWorld(t *testing.T) pushWorld {
	w := newWorld(t)
	w.apply("[recipes.push-guard]\nforce = false") // The labels say only where a push lands.
	w.sh(repositories)
	return pushWorld{w}
}

// reset restores the repositories, runs setup in repo, and returns the folder that it ends in.
func (w pushWorld) reset(setup string) string {
	w.Helper()
	r := finish(w.command("bash", "-ec", "cd ..; rm -rf play home/.gitconfig; cp -a saved/play .; cd play/repo\n{ :\n"+setup+"\n} >&2; pwd"), "")
	if r.code != 0 {
		w.Fatalf("%s: %+v", setup, r)
	}
	return strings.TrimSpace(r.out)
}

func (w pushWorld) verdict(dir string, tool hook.ToolCall) string {
	w.Helper()
	return w.call("push-guard", w.payload("PreToolUse", tool, "cwd", quote(dir))).decision
}

func (w pushWorld) protectedRefs() string {
	return w.sh("for remote in ../play/*.git; do git -C $remote for-each-ref refs/heads/main refs/heads/master; done")
}

// TestLabelledPushes runs cases whose labels come from real git. One that is opaque may be asked about.
func TestLabelledPushes(t *testing.T) {
	t.Parallel()
	w := newPushWorld(t)
	files, _ := filepath.Glob("testdata/pushes*.jsonl")
	equal(t, "files of cases", len(files) > 0, true)
	for _, file := range files {
		data, err := os.ReadFile(file)
		w.check(err)
		setup, dir := "", w.reset("")
		for line := range strings.Lines(string(data)) {
			var c struct {
				ID, Setup, Command, Expect string
				Opaque                     bool
			}
			w.check(json.Unmarshal([]byte(line), &c))
			if c.Setup != setup { // a verdict changes nothing
				setup, dir = c.Setup, w.reset(c.Setup)
			}

			got := w.verdict(dir, bash(c.Command))
			if got != strings.TrimPrefix(c.Expect, "allow") && (got != "ask" || !c.Opaque) {
				t.Errorf("%s: after %q, %q got %q, want %s", c.ID, c.Setup, c.Command, got, c.Expect)
			}
		}
	}
}

// generatePush returns a state of the repository and a command line that ends in a push.
func generatePush(random *rand.Rand) (setup, command string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	branch := func() string { return pick("main", "master", "feature", "feature", "topic") }
	remote := func() string { return pick("origin", "origin", "upstream") }
	change := func() string {
		return pick(
			"git switch "+pick("main", "master", "feature"), "git checkout "+pick("main", "-", "--detach", "main -- README.md", "origin/main"),
			"git switch -C fresh "+pick("", "origin/main", "--track origin/feature", "--no-track origin/main", "--track main"),
			"git config "+pick("", "--global ")+"push.default "+pick("upstream", "upstream", "current", "matching", "simple", "nothing"),
			"git branch -u "+remote()+"/"+pick("main", "feature")+pick("", " feature"), "git branch -M "+pick("renamed", "master"),
			"git config remote.origin.push "+pick("HEAD", "HEAD:main", "feature:refs/heads/master", "'refs/heads/*:refs/heads/mine/*'"),
			"git config "+pick("remote.pushDefault upstream", "branch.feature.pushRemote upstream", "push.autoSetupRemote true", "branch.autoSetupMerge always"),
			"git "+pick("checkout -b ", "switch -c ", "switch -b ", "branch -m ")+pick("feature/x", "new", "a..b", "new nowhere"),
			"echo x "+pick(">> docs/index.md", ">> README.md"), "git "+pick("stash", "commit -am x", "checkout feature~1"),
			"git tag -f v1", "git branch -D master", "git pack-refs --all", "cd "+pick("../wt", "../other", "src"),
			"pushd "+pick("../wt", "../other")+pick("", " && popd"),
		)
	}
	refspec := func() string {
		source := pick(branch(), branch(), "HEAD", "@", "refs/heads/"+branch(), `"$(git branch --show-current)"`, "$(git rev-parse --abbrev-ref HEAD)")
		target := pick(branch(), "refs/heads/"+branch(), "heads/"+branch(), "maintenance", "refs/tags/main", "refs/for/main")
		return pick(source, source, source, "+"+source, source+":"+target, "+"+source+":"+target, ":"+branch(), "'refs/heads/f*:refs/heads/f*'", "'refs/heads/m*'", ":")
	}
	for range random.IntN(4) {
		setup += change() + " || true\n"
	}
	for range random.IntN(3) {
		command += change() + pick(" && ", "; ", "\n")
	}
	push := "git " + pick("", "", "", "-c push.default=upstream ", "-c push.default=current ", "-C . ") + "push " +
		pick("", "", "", "-u ", "--force-with ", "--dry-run ", "-fn ", "--no-verify ", "--tags ", "--receive-pack git-receive-pack ", "--repo=origin ") +
		pick("", "", remote(), remote()+" "+refspec(), remote()+" "+refspec(), remote()+" "+refspec()+" "+refspec(), "--all", "--mirror "+remote(), remote()+" --del "+branch())
	return setup, command + fmt.Sprintf(pick("%s", "%s", "%s", "(%s)", "env A=1 %s", "timeout 60 %s", "f() { %s; }; f", "if true; then %s; fi"), push)
}

// TestPushesAgainstRealGit compares the verdict with what git then does. Where git fails and moves nothing, any verdict
// will do.
func TestPushesAgainstRealGit(t *testing.T) {
	t.Parallel()
	w, random := newPushWorld(t), rand.New(rand.NewPCG(*pushSeed, 0))
	w.reset("")
	before, compared := w.protectedRefs(), map[string]int{}
	for range *pushCount {
		setup, command := generatePush(random)
		dir := w.reset(setup)
		got := w.verdict(dir, bash(command))
		real := w.command("bash", "-c", command)
		real.Dir = dir
		r, want := finish(real, ""), ""
		if w.protectedRefs() != before {
			want = "deny"
		} else if r.code != 0 || strings.Contains(r.err, "fatal:") || strings.Contains(r.err, "error:") {
			continue
		}
		if compared[want]++; got != want {
			t.Errorf("got %q, want %q, after\n%sfor\n%s\n%s", got, want, setup, command, r.err)
		}
	}
	t.Logf("%d pushes to a protected branch, %d harmless", compared["deny"], compared[""])
	equal(t, "both kinds are common", min(compared["deny"], compared[""]) > *pushCount/8, true)
}

func TestPushGuardOnOtherToolsAndBranches(t *testing.T) {
	t.Parallel()
	w := newPushWorld(t)
	w.write(manifestFile, "[recipes.push-guard]\nbranches = ['main, master']")
	w.has(w.try("sentinela apply").err, "would protect nothing")
	w.apply("[recipes.push-guard]\nbranches = ['main', 'release/*', 'produção']")
	dir := w.reset(`git rev-parse HEAD | awk '{ for (i = 0; i < 5000; i++) print "create refs/heads/b" i, $1 }' | git update-ref --stdin
		git tag -a release/tagged -m tag; git pack-refs --all; git config push.default upstream; git branch -u origin/main b4999`)
	for _, c := range [][3]string{
		{"Bash", "git push origin HEAD:release/1/2", "deny"},
		{"Bash", "git push origin HEAD:produção", "deny"},
		{"Bash", "git push origin HEAD:produc\u0327a\u0303o", "deny"},
		{"Bash", "git push origin master HEAD:releases/1 release/tagged b0 b4998", ""},
		{"Bash", "git push origin b4999", "deny"},
		{"Bash", "git push origin HEAD:docs/domain-names", ""},
		{"Bash", "cd ../other; cat > notes <<EOF\ngit push\nEOF\ngit push origin feature", ""},
		{"Bash", `git push origin "HEAD:fix-$(date +%s)"`, ""},
		{"Bash", `git push origin "HEAD:release/$(date +%s)"`, "ask"},
		{"Bash", `git push origin 'unclosed`, "ask"},
		{"Bash", `git status 'unclosed`, ""},
		{"Bash", `$(cat command) "$@"; eval "$(direnv hook bash)"`, ""},
		{"Bash", `git branch --list '*b49*9' | grep -q b4999 && git push origin main`, "deny"},
		{"Bash", `[ "$(git rev-parse --git-dir)$(git rev-parse --show-cdup)" = .git ] && git push origin main`, "deny"},
		{"Bash", `[ -z "$(which no-such-program)" ] && git push origin main`, "deny"},
		{"Monitor", "git push origin main", "deny"},
		{"PowerShell", "git push origin main", "deny"},
		{"PowerShell", `Set-Location ..\other; git.exe push`, "deny"},
		{"PowerShell", `$b = "main"; if ($?) { & git push origin $b 2>&1 | Out-Null }`, "deny"},
		{"PowerShell", `$b = (git -C ../other branch --show-current).Trim(); git push origin $b`, "deny"},
		{"PowerShell", `git push origin $config.Branch`, "ask"},
		{"PowerShell", `git push -u origin (git branch --show-current)`, ""},
		{"PowerShell", "git commit -m @'\ngit push origin main\n'@; Write-Host 'git push origin main' # git push origin main", ""},
	} {
		equal(t, c[1], w.verdict(dir, hook.ToolCall{Name: c[0], Command: c[1]}), c[2])
	}
	w.setenv("TOKEN=hidden-value")
	w.has(w.call("push-guard", w.payload("PreToolUse", bash("git push https://$TOKEN@git.invalid/a HEAD:main"))).reason, "git.invalid/a", "!hidden-value")
}
