package loss

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/sys/scratch"
)

// functions are for setups. Work is followed by markers: edit appends a line with a new one, and junk one without.
const functions = `
append() { case $1 in */*) mkdir -p -- "${1%/*}";; esac; echo "$2" >> "$1"; }
edit() {
	local file n
	for file; do read -r n < "$PLAY/count"; echo $((n + 1)) > "$PLAY/count"; append "$file" "old text WORK$n"; done
}
junk() { local file; for file; do append "$file" "junk in $file"; done; }
commit() { edit "$@"; git add -- "$@"; git commit -qm "Update $1"; }
`

// start is a clean clone on feature, one commit ahead of main and fully pushed, beside a home and a temporary folder.
const start = `
mkdir -p "$PLAY"/{home,tmp,bin}; cd "$PLAY"; echo 1000 > count
printf '#!/bin/sh\necho ok\n' > bin/npm; chmod +x bin/npm
printf '[user]\nname = test\nemail = test@example.invalid\n' > home/.gitconfig
printf '[init]\ndefaultBranch = main\ntemplateDir =\n' >> home/.gitconfig
edit home/.bashrc home/notes/todo.md; junk home/.cache/tool/index tmp/scratch/out.txt

git init -q repo; cd repo; mkdir .git/info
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
	find . -name objects -prune -o -type f -exec gzip -cdf -- {} +
	for objects in $(find . -name objects -prune); do
		export GIT_DIR=${objects%/*}
		git rev-list --objects --no-object-names --all --indexed-objects $(git rev-list -g refs/stash --) |
			git cat-file --batch
	done
} 2>/dev/null | grep -ao 'WORK[0-9]*' || true
`

type fixture struct {
	*scratch.Project
	play string
}

func newFixture(t testing.TB) fixture {
	p := scratch.New(t)
	f := fixture{Project: p, play: p.Path("../play")}

	t.Setenv("PLAY", f.play)
	t.Setenv("HOME", filepath.Join(f.play, "home"))
	t.Setenv("TMPDIR", filepath.Join(f.play, "tmp"))
	t.Setenv("PATH", filepath.Join(f.play, "bin")+":"+os.Getenv("PATH"))
	t.Setenv("GIT_EDITOR", "true")
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	t.Setenv("GIT_AUTHOR_DATE", "2024-01-01T00:00:00Z") // so that a setup makes the same commits each time
	t.Setenv("GIT_COMMITTER_DATE", "2024-01-01T00:00:00Z")

	p.Sh(functions + start)
	return f
}

// reset restores the fixture, runs setup in the clone, and returns the folder that it ends in.
func (f fixture) reset(setup string) (dir string) {
	f.Helper()
	const restore = `rm -rf "$PLAY"; cp -a "$PLAY.saved" "$PLAY"; cd "$PLAY/repo"`
	output := f.Sh(functions + restore + "\n" + setup + "\necho; pwd -P")
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return lines[len(lines)-1]
}

func (f fixture) find(dir, command string) Report {
	f.Helper()
	call := effects.Analyze(hook.ToolCall{Name: "Bash", Command: command}, dir)
	report, err := Find(f.Context(), call, Scope{Project: filepath.Join(f.play, "repo"), Dir: dir})
	if err != nil {
		f.Errorf("%s: %v", command, err)
	}
	return report
}

// run really runs a command, and returns the markers that it lost.
func (f fixture) run(dir, command string) (lost []string, output string) {
	f.Helper()
	before := strings.Fields(f.Sh(listMarkers))

	cmd := exec.Command("bash", "-c", command)
	cmd.Dir = dir
	printed, _ := cmd.CombinedOutput()

	after := strings.Fields(f.Sh(listMarkers))
	isKept := func(marker string) bool { return slices.Contains(after, marker) }
	return slices.DeleteFunc(before, isKept), string(printed)
}

// compare checks the verdict on a command against what it then really does, and reports whether it lost work.
func (f fixture) compare(setup, command string) (loses bool) {
	f.Helper()
	dir := f.reset(setup)
	report := f.find(dir, command)
	lost, output := f.run(dir, command)

	switch {
	case len(lost) > 0 && len(report.Losses) == 0:
		f.Errorf("missed the loss of %s\n%s ⇒ %s\n%.300s", lost[0], setup, command, output)
	case len(lost) == 0 && len(report.Losses) > 0:
		f.Errorf("false alarm about %s\n%s ⇒ %s\n%.300s", filepath.Base(report.Losses[0].Name), setup, command, output)
	}
	return len(lost) > 0
}

// countGit makes the returned function tell how often git has been started since it was last called.
func (f fixture) countGit() func() int {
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
