package checks

import (
	"strings"
	"testing"

	"sentinela/internal/sys/scratch"
)

func TestShellEditsStartTheChecksOncePerBatch(t *testing.T) {
	a := newAgent(t).with(Pytest).with(Typecheck, "command=echo types >> ~/runs", "paths=*.ts")
	a.Program("../bin/pytest", `echo pytest >> ~/runs; echo "$@"`)
	a.Program("../bin/generate", `echo made >> "$1"`)
	a.Write("tests/test_calc.py", "", "tests/test_other.py", "import calculus")
	a.prompt()

	a.Has(a.shell("generate calc.py").Context, "pytest passed", "ran only ./tests/test_calc.py", "!test_other")
	scratch.Equal(t, "after Python", a.runs(), "pytest")
	a.silent("after TypeScript", a.shell("echo 1 > a.ts"))
	scratch.Equal(t, "after TypeScript", a.runs(), "types")
	a.silent("after neither", a.shell("generate notes.md; cat calc.py"))
	scratch.Equal(t, "after neither", a.runs(), "")
}

func TestAWorktreeIsCheckedWithTheMainCheckoutsTools(t *testing.T) {
	for _, cwd := range []string{".", ".claude/worktrees/w"} {
		a := newAgent(t).with(Pytest)
		a.Program(".venv/bin/pytest", `basename "$PWD"`)
		a.Sh("git worktree add -q .claude/worktrees/w")
		a.cwd = a.Path(cwd)
		a.Has(a.edit(".claude/worktrees/w/a.py", "").Context, "passed: w")
	}
}

func TestAToolThatCannotStartIsNotTheAgentsFailure(t *testing.T) {
	a := newAgent(t).with(Pytest).with(Typecheck)
	a.Program("../bin/uv", "echo uv >> ~/runs")
	a.Write("uv.lock", "", "mypy.ini", "[mypy]")
	a.toldUser(a.edit("a.py", ""), "pytest is not installed", "found no checker")
	scratch.Equal(t, "started", a.runs(), "")

	a.Write(".venv/bin/pytest", "#!/moved/python\n")
	a.Sh("chmod +x .venv/bin/pytest")
	a.toldUser(a.edit("a.py", "1"), "pytest could not run")
	a.silent("the second time", a.edit("a.py", "2"))
}

func TestTypeErrorsArePerPackageAndNewOnesComeFirst(t *testing.T) {
	a := newAgent(t).with(Typecheck)
	a.Program("../bin/tsc", "cat errors; exit 2")
	a.Write("pkg/web/tsconfig.json", "{}", "pkg/web/old.ts", "",
		"pkg/web/errors", "old.ts(1,1): error TS1: a\n  more\n")
	a.Has(a.edit("pkg/web/new.ts", "").Context, "\npkg/web/old.ts(1,1): error TS1: a\n  more")

	a.Write("pkg/web/errors",
		"old.ts(7,1): error TS1: a\n  more\nold.ts(8,1): error TS3: c\nnew.ts(1,1): error TS2: b\n")
	fresh, old, _ := strings.Cut(a.edit("pkg/web/new.ts", "1").Context, "Reported before")
	a.Has(fresh, "pkg/web/new.ts(1,1): error TS2: b\npkg/web/old.ts(8,1)", "!TS1")
	a.Has(old, "TS1", "!TS2")
	a.Has(a.edit("pkg/web/new.ts", "2").Context, "no new errors")
}
