package main

import (
	"strings"
	"testing"
)

func TestBriefingInEveryState(t *testing.T) {
	t.Parallel()
	for setup, parts := range map[string][]string{
		"rm -rf .git":                    {"not a git repository"},
		"rm -rf .git; git init -qb new":  {"On branch new, with no commits yet", "!Last commits"},
		"git checkout -q --detach":       {"HEAD is detached at", "First commit"},
		"touch café.txt .git/index.lock": {"?? café.txt"},
		"git branch base; git branch -qu base; for n in 1 2 3; do git commit -qm c$n --allow-empty; done":                                       {"ahead 3, behind 0", "c1", "!First"},
		"git switch -qc a; echo a > f; git add f; git commit -qm a; git switch -q main; echo b > f; git add f; git commit -qm b; ! git merge a": {"A merge is in progress", "AA f"},
		"git commit -qm two --allow-empty; ! git rebase -x false HEAD~":                                                                         {"A rebase is in progress"},
	} {
		w := newWorld(t)
		w.apply("[recipes.briefing]")
		w.sh(setup)
		w.has(w.call("briefing", w.payload("SessionStart", noTool)).context, parts...)
	}
}

func TestBriefingFitsTheCapAndLeavesTheIndexAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.program("gh", `echo "7	Slow start"`)
	w.apply("[recipes.briefing]\nissues = true\ncommands = ['seq 100000', 'echo down; exit 3']")
	w.sh("touch kept; git add kept; touch -t 200001010000 kept; seq -f a-long-name-of-a-file-%g 5000 | xargs touch")
	index := w.read(".git/index")
	briefing := w.call("briefing", w.payload("SessionStart", noTool)).context
	w.has(briefing, "5002 changed files", "Slow start", "100000", "(exit 3):\ndown")
	equal(t, "within the cap", len(briefing) <= 10_000, true)
	equal(t, "the index is as it was", w.read(".git/index") == index, true)
}

func TestTodo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.todo]\nlimit = 4")
	start := w.payload("SessionStart", noTool)
	equal(t, "with no file", w.call("todo", start), answer{})

	const list = "- [ ] café\n\t* [ ] nested\n+ [X] done\n\n1. [ ] numbered\n```\n- [ ] code\n```\n- [a link](x)\n2) [ ] fourth\n- [ ] fifth"
	const want = "todo.md has 5 open items.\n  - café\n  - nested\n  - numbered\n  - fourth\n  … and 1 more\n"
	for _, text := range []string{list, "\uFEFF" + strings.ReplaceAll(list, "\n", "\r\n"), utf16(list)} {
		w.write("todo.md", text)
		equal(t, "answer", w.call("todo", start), answer{context: want, message: "todo.md has 5 open items."})
	}
	for text, want := range map[string]string{
		"# Plans\n- paint": "no checkboxes to count, but 1 line of text.\n  - paint",
		"1. ```\n   - [ ] code\n   ```\n- ~~~old~~~\n[]string\n- [ ] a": "1 open item.\n  - a",
		"# Plans\n## Paint":                           "1 line of text.\n  ## Paint",
		"- [x] sand\n- paint":                         "1 item without a checkbox.\n  - paint",
		"- [/] sand\n- **[ ]** paint":                 "2 open items.\n  - sand\n  - paint",
		"```\n<!--\n```\n- [ ] a\n<!--\n- [ ] b\n-->": "1 open item.",
	} {
		w.write("todo.md", text)
		w.has(w.call("todo", start).context, want)
	}
}

func TestNotifyChoosesItsRoute(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.notify]")
	stop := w.payload("Stop", noTool)
	// The notifier outlives the hook: it ends only once the test has had its answer.
	w.program("notify-send", `echo "$@" > ../banner; while [ -e ../banner ]; do sleep 0.1; done`)
	const banner = "\x1b]777;notify;Claude Code: project;Claude has finished\a"
	w.setenv("SSH_TTY=/dev/pts/0", "DISPLAY=:0")
	equal(t, "under SSH", w.call("notify", stop), answer{terminal: banner + "\a"})
	w.apply("[recipes.notify]\nsound = false")
	equal(t, "without sound", w.call("notify", stop), answer{terminal: banner})
	equal(t, "a banner on the remote desktop", w.exists("../banner"), false)
	linuxOnly(t)
	w.setenv("SSH_TTY=")
	equal(t, "on a desktop", w.call("notify", stop), answer{})
	w.eventually("the banner", func() bool { return strings.Contains(w.read("../banner"), "Claude has finished") })
}
