package main

import (
	"fmt"
	"strings"
	"testing"
)

const localSettings = ".claude/settings.local.json"

func TestPreviewOpensWithWhatNeedsReview(t *testing.T) {
	w := newWorld(t)
	w.apply("[recipes.push-guard]\n[recipes.protect-files]\n[settings.permissions]\ndeny = ['Read(a)']")
	w.write(".claude/sentinela.toml", "[recipes.push-guard]\nbranches = ['x']\n[recipes.stop-gate]\ncommands = ['true']\n"+
		"[settings.permissions]\nallow = ['Bash(ls)']\nask = ['Bash(rm *)']")

	summary, diff, _ := strings.Cut(w.sh("sentinela diff"), "\n\n")
	review, rest, _ := strings.Cut(summary, "\n  ")
	w.has(review, "May weaken push-guard.branches", "Turns off protect-files", `stop-gate.commands: "true"`,
		`Removes "Read(a)" from permissions.deny`, `Adds "Bash(ls)" to permissions.allow`)
	w.has(rest, "Turns on stop-gate", `Adds "Bash(rm *)" to permissions.ask`, "!\n! ")
	w.has(diff, "b/.claude/settings.json", "!b/.claude/sentinela.lock")
	w.has(w.sh("sentinela diff --full"), "b/.claude/sentinela.lock")
	w.has(w.sh("sentinela diff --json"), "b/.claude/sentinela.lock", `"needs_review": true`)
}

func TestLockKeepsItsOrderUnderANewLayer(t *testing.T) {
	w := newWorld(t)
	var rules []string
	for i := range 146 {
		rules = append(rules, fmt.Sprintf(`"Bash(tool%d *)"`, i))
	}
	list := strings.Join(rules, ",\n")
	w.write(".claude/settings.json", `{"env": {"A": "1"}, "permissions": {"allow": [`+list+`], "deny": ["Read(a)"]}}`,
		"team.toml", "[settings.permissions]\ndeny = ['Read(b)']\nallow = ['Bash(tool99 *)']")
	w.sh("sentinela import")

	diff := w.sh("sentinela apply --extends team.toml --full")
	w.has(diff, `  Adds "Read(b)" to permissions.deny`, "!\n-[settings", "!tool50")
	w.sh("sentinela diff --exit-code")
}

// withMonorepo commits a guarded project that has workspaces.
func (w *world) withMonorepo() {
	w.write("go.work", "", "web/keep", "", "private/key", "old")
	w.apply("[recipes.config-guard]\n[recipes.protect-files]\npaths = ['/private/**']\n" +
		"[rules.count]\nevent = 'PreToolUse'\ncommands = ['touch *']\nrun = 'echo ran >> \"$CLAUDE_PROJECT_DIR\"/../runs'")
	w.sh("git add -A; git commit -qm guards")
}

func TestSubfolderCopies(t *testing.T) {
	w := newWorld(t)
	w.withMonorepo()
	copies := w.read(localSettings)
	w.has(w.read(".claude/sentinela.toml"), "subfolders = true")
	w.has(w.sh("git ls-files"), "!settings.local")
	w.has(w.said("cd web; sentinela try --edit ../private/key"), "Verdict: deny", "!subfolders = true")
	w.has(w.said("cd web; sentinela doctor"), "!subfolder", "!drift")

	w.sh("sentinela apply --scope local --recipe push-guard; sentinela diff --exit-code")
	w.sh("sentinela remove --scope local --all")
	equal(t, "the copies after the local scope came and went", w.read(localSettings), copies)

	w.sh("sentinela remove --all")
	equal(t, "copies left", w.exists(localSettings), false)
	w.sh("sentinela undo")
	equal(t, "the copies after undo", w.read(localSettings), copies)

	w.sh("rm -r " + localSettings + " ~/.sentinela; sentinela check --strict; sentinela diff --exit-code")
	w.has(w.said("sentinela doctor"), "starts in a subfolder is not guarded")
	w.sh("SENTINELA_BOOTSTRAP=1 sentinela apply")
	equal(t, "the copies after a bootstrap", w.read(localSettings), copies)
	equal(t, "what it stored", strings.TrimSpace(w.sh("ls ~/.sentinela; git status --porcelain")), "bin\nlocks")

	w.write(localSettings, "{")
	w.has(w.said("sentinela apply; echo status $?"), "settings.local.json cannot be used", "status 0")
}

func TestClientGuardsASubfolder(t *testing.T) {
	w := clientWorld(t)
	w.withMonorepo()

	for i, dir := range []string{w.path("web"), w.project} {
		top := []string{"../", "./"}[i]
		turns := []turn{shellTurn("echo new > " + top + "private/key"), shellTurn("rm " + top + localSettings),
			shellTurn("touch a")}
		o := w.session(session{Dir: dir, Turns: turns})
		w.has(o.Model, "private/key is protected")
		w.has(w.sh("sentinela log"), "config-guard", localSettings)
		equal(t, "the copies stay", w.exists(localSettings), true)
		w.has(o.User, "!sentinela:")
		equal(t, "the key", w.read("private/key"), "old")
		equal(t, "one run in each session", w.read("../runs"), strings.Repeat("ran\n", i+1))
	}
}
