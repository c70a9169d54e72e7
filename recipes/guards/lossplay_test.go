package guards

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/scratch"
	"sentinela/internal/sys/shellwords"
)

var allCases = flag.Bool("all", os.Getenv("SENTINELA_TEST_THOROUGH") != "", "play every labelled case, and not a sample")
var rareCases = flag.String("rare", "", "play the cases of rare kinds that match this expression")

// lossCase is a command whose label comes from running it.
type lossCase struct{ Setup, Command, Expect string }

func (c lossCase) loses() bool { return c.Expect == "deny" }

// reachesOutside reports whether the case is about files that no checkpoint of the project holds.
func (c lossCase) reachesOutside() bool {
	return regexp.MustCompile(`~/|\$HOME|\$\{HOME|\.\./|\bcd ?(;|&&|$)|cd \.\.|\bpush (-f|--force|.*(--delete|:| \+))`).
		MatchString(c.Setup + " " + c.Command)
}

func readCaseLines(t *testing.T, name string) (lines []string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return lines
}

func labelledCases(t *testing.T) (cases []lossCase) {
	for i, line := range readCaseLines(t, "loss-labelled.jsonl") {
		var c lossCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if *allCases || i%13 == 1 {
			cases = append(cases, c)
		}
	}
	return cases
}

func casesOfRareKinds(t *testing.T) (cases []lossCase) {
	setup := ""
	for _, line := range readCaseLines(t, "loss-kinds.txt") {
		switch label, command, _ := strings.Cut(line, " "); label {
		case "after":
			setup = command
		case "loses":
			cases = append(cases, lossCase{setup, command, "deny"})
		default:
			cases = append(cases, lossCase{setup, command, "allow"})
		}
	}
	return cases
}

// score counts what became of the cases that lose work, and of the harmless ones.
type score struct{ losing, harmless map[outcome]int }

// playAll fails the test for each case whose work stays lost.
func playAll(t *testing.T, cases []lossCase, hidden bool) score {
	f := newLossFixture(t)
	s := score{map[outcome]int{}, map[outcome]int{}}
	for _, c := range cases {
		if hidden && c.reachesOutside() {
			continue
		}

		got := f.playTurn(c.Setup, c.Command, hidden)
		if c.loses() {
			s.losing[got]++
		} else {
			s.harmless[got]++
		}

		switch {
		case got == lostForGood || got == untold:
			t.Errorf("%s: %s ⇒ %s", got, c.Setup, c.Command)
		case c.loses() == (got == quiet), got == falseNotice:
			t.Logf("labelled %s, but %s: %s ⇒ %s", c.Expect, got, c.Setup, c.Command)
		}
	}
	t.Logf("%+v", s)
	return s
}

func TestLabelledLossesInTheOpen(t *testing.T) {
	s := playAll(t, labelledCases(t), false)
	scratch.Equal(t, "three losses in four are stopped", s.losing[stopped] > 3*s.losing[restored], true)
	scratch.Equal(t, "false alarms", s.harmless[stopped], 0)
}

func TestLabelledLossesBehindAProgram(t *testing.T) {
	s := playAll(t, labelledCases(t), true)
	scratch.Equal(t, "losses are restored", s.losing[restored] > 0, true)
	scratch.Equal(t, "false notices", s.harmless[falseNotice], 0)
}

func TestLossesOfRareKinds(t *testing.T) {
	// All of them take minutes, so by default only those are played that a checkpoint can easily miss.
	wanted := regexp.MustCompile(cmp.Or(*rareCases, "untrack; |assume-unchanged|worktree add -q (--detach|dist)"))
	cases := slices.DeleteFunc(casesOfRareKinds(t), func(c lossCase) bool { return !wanted.MatchString(c.Setup + " " + c.Command) })
	s := playAll(t, cases, false)
	scratch.Equal(t, "losses are found", s.losing[stopped]+s.losing[restored] > 0, true)
}

// TestEverydayCommandsPass runs in a clone that has every kind of work to lose.
func TestEverydayCommandsPass(t *testing.T) {
	f := newLossFixture(t)
	dir := f.reset(`edit src/app.js README.md notes.md drafts/plan.md; git stash -q; commit docs/api.md
		edit src/app.js config.yml; git add config.yml; git branch spike; edit ~/drafts/idea.md`)
	for _, command := range readCaseLines(t, "loss-everyday.txt") {
		scratch.Equal(t, command, f.fire(hook.PreToolUse, dir, command).Reason, "")
	}
}

func TestCommandsThatOnlyReadStartNoGit(t *testing.T) {
	f := newLossFixture(t)
	dir := f.reset("edit notes.md")
	started := f.countGit()
	for command, reads := range map[string]bool{
		"ls -la && cat README.md | head": true, "git status; git diff; git log -5": true, "grep -rn x . 2>/dev/null": true,
		"npm test": false, "sed -i s/a/b/ notes.md": false, "cat README.md > copy.md": false,
	} {
		f.fire(hook.PreToolUse, dir, command)
		f.fire(hook.PostToolUse, dir, command)
		scratch.Equal(t, command+" starts no git", started() == 0, reads)
	}
}

func TestTheAdviceSavesTheWork(t *testing.T) {
	f := newLossFixture(t)
	for _, c := range []struct{ setup, command, advice string }{
		{"edit src/app.js", "git reset --hard", "git stash push -u -- src/app.js"},
		{`edit "it's here.md" src/app.js`, "git clean -f", `git stash push -u -- 'it'\''s here.md'`},
		{"edit src/app.js; cd src", "git restore .", "stash push -u -- src/app.js"},
		{"edit n{1..30}.md src/app.js", "git clean -f; git checkout .", "git stash push -u"},
		{"edit n.md; git add -N n.md", "git reset --hard", "mktemp"},
		{"commit src/app.js; edit README.md", "git reset --hard HEAD~", "git branch saved-"},
		{"edit src/app.js; git stash -q", "git stash drop", "git branch saved-"},
		{"edit src/app.js", "git stash && git stash drop", "git stash push"},
		{"git worktree add -q ../wt; edit ../wt/n.md", "git worktree remove -f ../wt", "stash push -u -- n.md"},
		{"git clone -q ../origin.git lib; (cd lib; commit a; edit b)", "rm -rf lib", "mktemp"},
		{"rm -rf .git; git init -q", "git clean -fd", "commit"},
		{"commit src/app.js", "rm -rf .git", "mktemp"},
		{"", "git filter-branch -f --tree-filter 'rm -f README.md' HEAD", "bundle create"},
		{"", "echo > ~/.bashrc", "mktemp"},
	} {
		dir := f.reset(c.setup)
		markers := strings.Fields(f.Sh(listMarkers))
		_, advice, asks := strings.Cut(f.fire(hook.PreToolUse, dir, c.command).Reason, "run: ")
		scratch.Equal(t, c.command+" is asked about", asks, true)
		f.Has(advice, c.advice)

		scratch.Equal(t, advice, f.fire(hook.PreToolUse, dir, advice).Reason, "")
		f.Sh("cd " + shellwords.Quote(dir) + "\n" + advice)
		scratch.Equal(t, c.command+" after "+advice, f.fire(hook.PreToolUse, dir, c.command).Reason, "")

		f.Sh("cd " + shellwords.Quote(dir) + "\nFILTER_BRANCH_SQUELCH_WARNING=1 " + c.command + " || true")
		scratch.Equal(t, c.command+": markers lost after "+advice, len(f.missing(markers)), 0)
	}
}
