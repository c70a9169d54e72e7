package loss

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"

	"sentinela/internal/sys/scratch"
)

var relabel = flag.Bool("rerun", false, "also run the cases of kinds.txt, to check their labels")

func readLines(t *testing.T, name string) (lines []string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}

	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// TestLabelled has cases whose labels come from running them.
func TestLabelled(t *testing.T) {
	f := newFixture(t)
	type labelled struct{ ID, Setup, Command, Expect string }

	bySetup := map[string][]labelled{}
	for _, line := range readLines(t, "labelled.jsonl") {
		var c labelled
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		bySetup[c.Setup] = append(bySetup[c.Setup], c)
	}

	for setup, cases := range bySetup {
		dir := f.reset(setup)
		for _, c := range cases {
			scratch.Equal(t, c.ID+" loses work", len(f.find(dir, c.Command).Losses) > 0, c.Expect == "deny")
		}
	}
}

// TestKinds has, under each setup, commands that lose work and their harmless neighbours.
func TestKinds(t *testing.T) {
	f := newFixture(t)
	_, noRsync := exec.LookPath("rsync")

	var setup, dir string
	for _, line := range readLines(t, "kinds.txt") {
		label, command, _ := strings.Cut(line, " ")
		command = strings.ReplaceAll(strings.TrimSpace(command), "⏎", "\n")

		switch {
		case label == "after":
			setup = command
			dir = f.reset(setup)
		case *relabel && (noRsync == nil || !strings.Contains(command, "rsync")):
			scratch.Equal(t, setup+" ⇒ "+command+" really loses work", f.compare(setup, command), label == "loses")
		default:
			scratch.Equal(t, setup+" ⇒ "+command+" loses work", len(f.find(dir, command).Losses) > 0, label == "loses")
		}
	}
}

const busy = `edit src/app.js README.md notes.md drafts/plan.md; git stash -q; commit docs/api.md
edit src/app.js config.yml; git add config.yml; git branch spike; edit ~/drafts/idea.md`

// TestEverydayCommands runs in a clone that has every kind of work to lose.
func TestEverydayCommands(t *testing.T) {
	f := newFixture(t)
	dir := f.reset(busy)
	started := f.countGit()

	for _, line := range readLines(t, "everyday.txt") {
		command, mayAsk := strings.CutPrefix(strings.ReplaceAll(line, "⏎", "\n"), "looks: ")
		call := effects.Analyze(hook.ToolCall{Name: "Bash", Command: command}, dir)
		started() // what the shared analysis has asked is not this guard's cost

		if report, err := Find(t.Context(), call, Scope{Project: dir, Dir: dir}); len(report.Losses) > 0 || err != nil {
			t.Errorf("false alarm on %s: %+v, %v", command, report.Losses, err)
		}
		if count := started(); count > 0 && !mayAsk {
			t.Errorf("%s started git %d times", command, count)
		}
	}
}

func TestSavingFirstKeepsTheWork(t *testing.T) {
	f := newFixture(t)
	for _, c := range [][3]string{
		{"edit src/app.js", "git reset --hard", "git stash push -- src/app.js"},
		{`edit "it's here.md" src/app.js`, "git clean -f", `git stash push -u -- 'it'\''s here.md'`},
		{"edit src/app.js; cd src", "git restore .", "stash push -- src/app.js"},
		{"edit n{1..30}.md src/app.js", "git clean -f; git checkout .", "git stash push -u"},
		{"edit n.md; git add n.md; rm n.md", "git reset", "git stash push"},
		{"edit n.md; git add -N n.md", "git reset --hard", "cp -Rp n.md n.md.saved"},
		{"commit src/app.js; edit README.md", "git reset --hard HEAD~", "git branch saved/"},
		{"edit src/app.js; git stash -q", "git stash drop", "git branch saved/"},
		{"edit src/app.js", "git stash && git stash drop", `git branch "saved/$(date +%s)" stash`},
		{"git worktree add -q ../wt; edit ../wt/n.md", "git worktree remove -f ../wt", "stash push -u -- n.md"},
		{"git clone -q ../origin.git lib; (cd lib; commit a; edit b)", "rm -rf lib", "cp -Rp lib lib.saved"},
		{"commit src/app.js; git checkout -q HEAD~ -- src", "rm -rf .git", "cp -Rp .git .git.saved"},
		{"", "echo > ~/.bashrc", ".bashrc.saved"},
		{"junk ~/notes.saved/a", "rm ~/notes/*", "notes.saved2"},
	} {
		setup, command, want := c[0], c[1], c[2]
		dir := f.reset(setup)
		save := f.find(dir, command).Save
		f.Has(save, want)

		lost, output := f.run(dir, save+" && echo saved")
		f.Has(output, "saved\n")
		scratch.Equal(t, command+": losses after "+save, len(f.find(dir, command).Losses), 0)

		lostAfter, _ := f.run(dir, command)
		scratch.Equal(t, command+": markers lost after "+save, len(lost)+len(lostAfter), 0)
	}
}

func TestUnknownTargets(t *testing.T) {
	f := newFixture(t)
	clean := []string{
		`rm "$(./pick)"`, `./list | xargs rm -f`, `rm -rf src/$(./pick)`, `git checkout -- $(./pick)`,
		`cd "$(./pick)" && git reset --hard`, `git branch -D $(./pick)`, `cd $(./pick) && rm -rf *`,
	}

	dir := f.reset("")
	for _, command := range clean {
		scratch.Equal(t, command+" with nothing to lose", len(f.find(dir, command).Losses), 0)
	}

	dir = f.reset("git switch -qc spike; commit a; git switch -q feature; edit src/app.js")
	for _, command := range clean {
		report := f.find(dir, command)
		scratch.Equal(t, command+" may lose work", len(report.Losses) == 1 && report.Unsure, true)
	}
	for _, command := range []string{`rm "$(./pick).tmp"`, `rm -rf docs/$(./pick)`, `git branch -d $(./pick)`} {
		scratch.Equal(t, command+" cannot reach the work", len(f.find(dir, command).Losses), 0)
	}
}

func TestLoopsThatForkForEachFile(t *testing.T) {
	f := newFixture(t)
	dir := f.reset("junk many/{100..300}; git add many; git commit -qm many")
	const loop = `for f in many/*; do grep -q x "$f" && rm "$f"; done`
	scratch.Equal(t, "losses among committed files", len(f.find(dir, loop).Losses), 0)

	f.Write(dir+"/many/299", "changed")
	scratch.Equal(t, "losses with one changed", len(f.find(dir, loop).Losses), 1)

	forks := `for f in many/1* many/20*; do if grep -q x "$f"; then rm "$f"; else mv "$f" "$f.old"; fi; done`
	call := effects.Analyze(hook.ToolCall{Name: "Bash", Command: forks}, dir)
	_, err := Find(t.Context(), call, Scope{Project: dir, Dir: dir})
	scratch.Equal(t, "past the limit it is no pass", errors.Is(err, errTooBranched) || errors.Is(err, errTooSlow), true)
}

func TestProjectWithoutGit(t *testing.T) {
	f := newFixture(t)
	dir := f.reset("rm -rf .git; junk .venv/pyvenv.cfg src/__pycache__/a.pyc")
	scratch.Equal(t, "installed files", len(f.find(dir, "rm -rf node_modules .venv src/__pycache__").Losses), 0)
	scratch.Equal(t, "sources", f.find(dir, "rm -r docs").Save, "cp -Rp docs docs.saved")
}

func TestNothingIsRunOrWritten(t *testing.T) {
	f := newFixture(t)
	dir := f.reset(busy + `
		git config core.fsmonitor 'touch "$PLAY/ran"'; git config diff.external 'touch "$PLAY/ran"'; touch src/util.js`)

	const listing = `cd "$PLAY"; find . -type f -exec cksum {} + | sort`
	before := f.Sh(listing)
	for _, command := range []string{
		"touch ran; git stash -u; git stash clear; git reset --hard main",
		"git diff --name-only | xargs rm; git status -s | cut -c4- | xargs rm -r",
		"git diff --output=ran && git branch new | xargs git branch -D; rm -rf .git $(touch ran)",
	} {
		scratch.Equal(t, command+" loses work", len(f.find(dir, command).Losses) > 0, true)
	}
	scratch.Equal(t, "the files", f.Sh(listing), before)
}
