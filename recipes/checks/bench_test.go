package checks

import (
	"fmt"
	"os/exec"
	"testing"
)

// BenchmarkLargeRepository times our own share of each check, with tools that do nothing, beside git status.
func BenchmarkLargeRepository(b *testing.B) {
	a := newAgent(b)
	for i := range 50_000 {
		a.Write(fmt.Sprintf("pkg%d/sub%d/mod%d.py", i%100, i%1000, i), "x = 1\n")
	}
	for i := range 200 {
		a.Write(fmt.Sprintf("tests/test_mod%d.py", i), fmt.Sprintf("import mod%d\n", i))
	}
	a.Write("ruff.toml", "")
	for _, tool := range []string{"ruff", "pytest", "mypy", "generate"} {
		a.Program("../bin/"+tool, "")
	}
	a.Sh("git add . && git -c gc.auto=0 commit -qm all && sleep 1 && git status")

	const file = "pkg1/sub1/mod1.py"
	var edits int
	next := func() string {
		edits++
		return fmt.Sprint("x = ", edits)
	}

	b.Run("git status", func(b *testing.B) {
		for b.Loop() {
			if err := exec.Command("git", "-C", a.Dir, "status").Run(); err != nil {
				b.Fatal(err)
			}
		}
	})
	measure := func(name string, on *agent, step func()) {
		on.prompt()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
		})
		on.checks = nil
	}

	measure("prompt", a.with(Format).with(Pytest).with(StopGate, "commands=true"),
		func() { a.send("UserPromptSubmit") })
	measure("format", a.with(Format), func() { a.edit(file, next()) })
	measure("format after a command", a.with(Format), func() {
		a.Write(file, next())
		a.finished("Bash", `{"command": "generate"}`)
	})
	measure("pytest", a.with(Pytest), func() { a.edit(file, next()) })
	measure("typecheck", a.with(Typecheck), func() { a.edit(file, next()) })
	measure("stop-gate", a.with(StopGate, "commands=true"), func() {
		a.Write(file, next())
		a.stop()
	})
	measure("commit-gate", a.with(CommitGate, "commands=true {files}"),
		func() { a.before("git add -A && git commit -m x") })
}
