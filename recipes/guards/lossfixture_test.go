package guards

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
	"sentinela/internal/worktree/checkpoint"
)

// markerFunctions are for setups. Work is followed by markers: edit appends a line with a new one, and junk one
// without.
const markerFunctions = `
append() { case $1 in */*) mkdir -p -- "${1%/*}";; esac; echo "$2" >> "$1"; }
edit() {
	local file n
	for file; do read -r n < "$PLAY/count"; echo $((n + 1)) > "$PLAY/count"; append "$file" "old text WORK$n"; done
}
junk() { local file; for file; do append "$file" "junk in $file"; done; }
commit() { edit "$@"; git add -- "$@"; git commit -qm "Update $1"; }
`

// lossSetup makes a clean clone on feature, one commit ahead of main and fully pushed, beside a home and a temporary
// folder.
const lossSetup = `
mkdir -p "$PLAY"/{home,tmp,bin}; cd "$PLAY"; echo 1000 > count
printf '#!/bin/sh\necho ok\n' > bin/npm; chmod +x bin/npm
printf '[user]\nname = test\nemail = test@example.invalid\n' > home/.gitconfig
printf '[init]\ndefaultBranch = main\ntemplateDir =\n' >> home/.gitconfig
edit home/.bashrc home/notes/todo.md; junk home/.cache/tool/index tmp/scratch/out.txt

git init -q repo; cd repo; mkdir .git/info; edit .git/description
printf '%s\n' node_modules/ dist/ coverage/ __pycache__/ '*.log' > .gitignore
junk node_modules/pkg/index.js dist/bundle.js debug.log; git add .gitignore
commit README.md config.yml src/app.js src/util.js src/legacy/old.js docs/guide.md docs/api.md tests/app.test.js
commit README.md; git switch -qc feature; commit src/feature.js

git init -q --bare ../origin.git; git remote add origin "$PLAY/origin.git"
git push -qu origin main feature; git remote set-head origin main
git repack -adnq; git -C ../origin.git repack -adnq
cp -a "$PLAY" "$PLAY.saved"
`

// listMarkers prints those that are in any file, or that a ref, a HEAD, a stash or an index reaches.
const listMarkers = `
cd "$PLAY"
{
	find . -name objects -prune -o -name .sentinela -prune -o -type f -exec gzip -cdf -- {} +
	for objects in $(find . -name .sentinela -prune -o -name objects -prune -print); do
		export GIT_DIR=${objects%/*}
		git rev-list --objects --no-object-names --all --indexed-objects $(git rev-list -g refs/stash --) |
			git cat-file --batch
	done
} 2>/dev/null | grep -ao 'WORK[0-9]*' || true
`

// lossFixture is a clone in which commands really run, with work-guard around them.
type lossFixture struct {
	*scratch.Project
	play string
}

func newLossFixture(t testing.TB) lossFixture {
	p := scratch.New(t)
	f := lossFixture{Project: p, play: p.Path("../play")}

	t.Setenv("PLAY", f.play)
	t.Setenv("HOME", filepath.Join(f.play, "home"))
	t.Setenv("TMPDIR", filepath.Join(f.play, "tmp"))
	t.Setenv("PATH", filepath.Join(f.play, "bin")+":"+os.Getenv("PATH"))
	t.Setenv("GIT_EDITOR", "true")
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	t.Setenv("GIT_AUTHOR_DATE", "2024-01-01T00:00:00Z") // so that a setup makes the same commits each time
	t.Setenv("GIT_COMMITTER_DATE", "2024-01-01T00:00:00Z")

	p.Sh(markerFunctions + lossSetup)
	return f
}

// reset restores the fixture, runs setup in the clone, and returns the folder that it ends in.
func (f lossFixture) reset(setup string) (dir string) {
	f.Helper()
	const restore = `rm -rf "$PLAY"; cp -a "$PLAY.saved" "$PLAY"; cd "$PLAY/repo"`
	output := f.Sh(markerFunctions + restore + "\n" + setup + "\necho; pwd -P")
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return lines[len(lines)-1]
}

// countGit makes the returned function tell how often git has been started since it was last called.
func (f lossFixture) countGit() func() int {
	git, _ := exec.LookPath("git")
	calls := f.Path("../calls")
	f.Program("../counting/git", `echo "$*" >> "$CALLS"; exec `+git+` "$@"`)
	f.Setenv("CALLS", calls)
	f.Setenv("PATH", f.Path("../counting")+":"+os.Getenv("PATH"))

	return func() int {
		defer os.Remove(calls)
		return strings.Count(f.Read(calls), "\n")
	}
}

// fire sends work-guard one event of the session in the clone.
func (f lossFixture) fire(event hook.EventName, dir, command string) hook.Reply {
	f.Helper()
	call := enginetest.Call(f, filepath.Join(f.play, "repo"), event,
		"cwd", dir, "tool_name", "Bash", "tool_input.command", command, "tool_use_id", "call")
	return enginetest.Run(f, call, enginetest.Check(f, WorkGuard, WorkGuard.Name, nil))
}

func (f lossFixture) missing(markers []string) []string {
	now := strings.Fields(f.Sh(listMarkers))
	return slices.DeleteFunc(slices.Clone(markers), func(marker string) bool { return slices.Contains(now, marker) })
}

// outcome is what became of one command.
type outcome string

const (
	stopped     outcome = "stopped"
	quiet       outcome = "quiet"
	falseNotice outcome = "a false notice"
	restored    outcome = "restored"
	untold      outcome = "restored but untold"
	lostForGood outcome = "lost"
)

// playTurn runs a command as one turn, unless the guard objects, and restores if work has gone. With hidden, the guard
// is shown only the name of a program that it cannot read.
func (f lossFixture) playTurn(setup, command string, hidden bool) outcome {
	f.Helper()
	dir, shown := f.reset(setup), command
	if hidden {
		shown = "chores"
	}
	markers := strings.Fields(f.Sh(listMarkers))

	f.fire(hook.UserPromptSubmit, dir, "")
	if f.fire(hook.PreToolUse, dir, shown).Decision != "" {
		return stopped
	}
	cmd := exec.Command("bash", "-c", command)
	cmd.Dir = dir
	_ = cmd.Run() // Many of the commands are meant to fail part of the way.
	told := strings.Contains(f.fire(hook.PostToolUse, dir, shown).Message, "sentinela restore")

	switch isLost := len(f.missing(markers)) > 0; {
	case !isLost && told:
		return falseNotice
	case !isLost:
		return quiet
	}

	if _, _, err := checkpoint.Restore(checkpoint.Find(filepath.Join(f.play, "repo")).Latest(), checkpoint.Request{}); err != nil {
		f.Errorf("restoring after %s: %v", command, err)
	}
	switch {
	case len(f.missing(markers)) > 0:
		return lostForGood
	case told:
		return restored
	}
	return untold
}
