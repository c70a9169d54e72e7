package rules_test

import (
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/scratch"
)

func TestChangedInATurn(t *testing.T) {
	w := newWorld(t)
	w.Write("src/a.go", "", "CHANGELOG.md", "")
	w.Sh("git add -A; git commit -qm files; echo 'by the user' > src/a.go")
	r := rule(t, "changed = ['src/'] ;; except = ['*_test.go'] ;; unchanged = ['CHANGELOG.md'] ;; deny = 'no'")

	for _, turn := range []struct {
		work string
		want hook.Decision
	}{
		{"true", ""},
		{"echo 1 >> src/a.go", hook.Deny},
		{"echo 2 >> src/a.go; git commit -qam x", hook.Deny},
		{"echo 3 >> src/a.go; echo 3 >> CHANGELOG.md", ""},
		{"echo 4 > src/a_test.go; touch notes", ""},
		{"rm src/a.go", hook.Deny}, // the changelog is uncommitted, but from an earlier turn
	} {
		w.decides(r, "", w.call("UserPromptSubmit", "prompt", "go"))
		w.Sh(turn.work)
		scratch.Equal(t, turn.work, w.run(w.call("Stop"), r).Decision, turn.want)
		scratch.Equal(t, "a second time", w.run(w.call("Stop", "stop_hook_active", "true"), r).Decision, "")
	}
}

func TestChangedInACommit(t *testing.T) {
	w := newWorld(t)
	w.Write("package.json", "", "package-lock.json", "", "a", "")
	w.Sh("git add -A; git commit -qm files; echo 1 | tee package.json package-lock.json a; git init -q ../other; " +
		"touch ../other/package.json")
	r := rule(t, "commands = ['git commit'] ;; unless = ['git --amend'] ;; "+
		"changed = ['package.json'] ;; unchanged = ['package-lock.json'] ;; deny = 'no'")

	w.lines(r, hook.Deny, "git add package.json && git commit -m x\ngit commit -m x a package.json")
	w.lines(r, "", `
		git commit -am x
		git add a && git commit -m x
		git add package.json
		git add package.json && git commit --amend
		git add package.json && git commit --dry-run
		git add package.json "$(pick)" && git commit -m x
		cd ../other && git add -A && git commit -m x`)

	w.Sh("git add package.json")
	w.lines(r, hook.Deny, "git commit -m x")
}
