package checks

import (
	"testing"

	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/scratch"
)

// logFiles is a formatter that rewrites its files, and logs their names.
const logFiles = `for f; do [ -f "$f" ] && echo >> "$f" && echo "${f#./}" >> ~/runs; done; true`

func TestShellEditsAreFormatted(t *testing.T) {
	a := newAgent(t).with(Format, "commands=*.txt: tidy")
	a.Program("../bin/tidy", logFiles)
	a.Program("../bin/generate", `echo made >> "$1"`)
	a.Write("a.txt", "1", "sub/b.txt", "1", "users.txt", "1", ".gitignore", "out/")
	a.Sh("git add . && git commit -qm x && git switch -qc other && echo 9 > a.txt && git commit -qam y; git switch -q main")
	a.Write("users.txt", "the user's work")
	a.prompt()

	for _, step := range [][2]string{
		{"git switch -q other", ""},
		{"ls; cat a.txt > /dev/null", ""},
		{"echo 2 > a.txt", "a.txt"},
		{"generate new.txt", "new.txt"},
		{"generate other.md", ""},
		{"grep -q 1 sub/b.txt && perl -pi -e s/1/2/ sub/b.txt", "sub/b.txt"},
		{"mv new.txt moved.txt", "moved.txt"},
		{"git stash -q; generate other.md; git stash pop -q", ""},
		{"git stash -q", ""},
		{"git stash pop -q", ""},
		{"mkdir out; generate out/x.txt; echo > ../outside.txt", ""},
		{"generate a.txt; git commit -qm z a.txt", ""},
	} {
		a.silent(step[0], a.shell(step[0]))
		scratch.Equal(t, step[0], a.runs(), step[1])
	}

	a.edit("a.txt", "by Write")
	a.other().edit("theirs.txt", "by another agent")
	a.runs()
	a.Sh("echo saved >> users.txt; touch -t 200001010000 users.txt")
	a.shell("generate other.md")
	scratch.Equal(t, "what others wrote, or was formatted already", a.runs(), "")

	a.Sh("generate sub/b.txt")
	a.cwd = a.Path("sub")
	a.send("PostToolUseFailure", "tool_name", `"Bash"`, "tool_input.command", `"cd sub && generate b.txt && false"`)
	scratch.Equal(t, "a line that failed, in another folder", a.runs(), "sub/b.txt")
}

func TestConflictsAreLeftAlone(t *testing.T) {
	a := newAgent(t).with(Prettier)
	a.Program("../bin/prettier", logFiles)
	for content, want := range map[string]string{
		"<<<<<<< HEAD\r\na\r\n=======\r\nb\r\n>>>>>>> other\r\n": "",
		"a\n=======\nb\n>>>>>>> other\n":                         "",
		"Heading\n=======\n\n> quoted\n\n`<<<<<<< HEAD`\n":       "log.md",
	} {
		a.edit("log.md", content)
		scratch.Equal(t, content, a.runs(), want)
	}
}

func TestFormatAndPrettierFormatOnce(t *testing.T) {
	for _, when := range []string{"edit", "stop"} {
		a := newAgent(t).with(Format, "when="+when).with(Prettier)
		a.Program("../bin/prettier", logFiles)
		a.Write(".prettierrc", "")
		for _, content := range []string{"1", "2"} {
			a.edit("a.js", content)
			a.stop()
			scratch.Equal(t, "at "+when, a.runs(), "a.js")
		}
	}
}

func TestFormatAtStop(t *testing.T) {
	a := newAgent(t).with(Format, "when=stop", "commands=*.txt: tidy {files} && true")
	a.Program("../bin/tidy", logFiles)
	a.prompt()
	a.edit("-a $(b).txt", "1")
	a.shell("echo 1 > b.txt")
	a.stop("background_tasks", `[{"id": "1", "type": "subagent", "status": "running"}]`)
	scratch.Equal(t, "during the turn", a.runs(), "")

	a.stop()
	a.stop()
	scratch.Equal(t, "at its end", a.runs(), "-a $(b).txt b.txt")
}

func TestFormatterFailuresGoToWhoCanFixThem(t *testing.T) {
	a := newAgent(t).with(Format, "commands=*.a: no-such-formatter", "commands=*.b: echo bad; false")
	a.Write("biome.json", "{}", "ruff.toml", "")
	a.Program(".venv/bin/ruff", "echo 'Failed to parse ruff.toml'; exit 2")

	for name, want := range map[string]string{
		"x.a": "could not run", "x.ts": "biome is not installed", "x.py": "ruff could not run: Failed to parse",
	} {
		a.toldUser(a.edit(name, "1"), want)
		a.silent("the second time", a.edit(name, "2"))
	}
	a.Has(a.edit("x.b", "").Context, "failed on x.b:\nbad")
}

func TestFormatRefusesAnEntryWithoutAGlob(t *testing.T) {
	p := scratch.New(t)
	for _, entry := range []string{"terraform fmt", "*.tf:", "npm run fmt:all"} {
		check := Format.New("format", engine.Format2)
		check.Set("commands", []string{entry})
		p.Has(check.Validate().Error(), "must be a glob, a colon and a command")
	}
}

func TestToolsOfAPackageAreNotCalledMissing(t *testing.T) {
	p := scratch.New(t)
	p.Write("apps/web/package.json", `{"devDependencies": {"prettier": "3"}}`, "apps/web/tsconfig.json", "{}")
	p.Has((&format{}).Missing("format", p.Dir), "prettier is not installed")
	p.Has((&prettier{}).Missing("prettier", p.Dir), "prettier is not installed")

	p.Program("apps/web/node_modules/.bin/prettier", "")
	p.Program("apps/web/node_modules/.bin/tsc", "")
	for _, recipe := range []engine.Dependent{&format{}, &prettier{}, &typecheck{}} {
		scratch.Equal(t, "missing", recipe.Missing("", p.Dir), "")
	}
}
