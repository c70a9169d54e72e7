package doctor

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
)

func scripts(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/scripts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

// install writes a script, and the settings that its header in testdata/scripts.txtar describes.
func (s scratch) install(header, text string) {
	words := append(strings.Fields(header), "", "", "")
	runner := map[string]string{".py": "uv run ", ".js": "node ", ".mjs": "node ", ".ts": "npx tsx "}[path.Ext(words[0])]
	command := runner + `"$CLAUDE_PROJECT_DIR"/.claude/hooks/` + words[0] + " " + words[3]
	s.write(".claude/hooks/"+words[0], text, ".claude/settings.json", hookOn(words[1]+" "+words[2], command))
}

func TestScripts(t *testing.T) {
	s := newScratch(t)
	for _, file := range scripts(t) {
		text := string(file.Data)
		if strings.HasPrefix(file.Name, "lib/") {
			s.write(".claude/hooks/"+file.Name, text)
			continue
		}

		name, _, _ := strings.Cut(file.Name, " ")
		want, says := "", ""
		if before, after, found := strings.Cut(text, " want "); found {
			line := strings.Count(before, "\n") + 1
			want = fmt.Sprint(strings.Fields(after)[0], "@", line)
			says = fmt.Sprintf(".claude/hooks/%s:%d:", name, line)
		}

		t.Run(name, func(t *testing.T) {
			s := scratch{TB: t, root: s.root, project: s.project}
			s.install(file.Name, text)
			defer os.Remove(filepath.Join(s.project, ".claude", "hooks", name))
			s.expect(".", want, says)

			if path.Ext(name) != ".sh" { // as an editor on Windows saves it
				s.install(file.Name, "\uFEFF"+strings.ReplaceAll(strings.ReplaceAll(text, "    ", "\t"), "\n", "\r\n"))
				s.expect(".", want, says)
			}
		})
	}
}

func TestScriptsThatCannotBeFollowed(t *testing.T) {
	s := newScratch(t)
	const dead = "\necho $CLAUDE_FILE_PATH\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("import sys\nsys.exit(1)\n")

	var doubling strings.Builder
	for i := range 11 {
		fmt.Fprintf(&doubling, "f%d() { f%d; f%[2]d; f%[2]d; f%[2]d; }\n", i, i+1)
	}

	for _, c := range []struct{ name, text, codes, says string }{
		{"a.sh", "\x7fELF\x00" + dead, "", "a.sh: note: not checked, since it is binary"},
		{"a.sh", strings.Repeat("# filler\n", 40_000) + dead, "", "note: not checked, since it is larger than 256 KiB"},
		{"a.sh", "if then" + dead, "", "note: not checked, since it could not be read as shell"},
		{"a.sh", doubling.String() + "f0; exit 1", "", "note: not checked, since it is too long"},
		{"a.py", strings.Repeat("(", 10_000), "", "note: not checked, since it has quotes or brackets"},
		{"a.rb", "#!/bin/cat\nexit 1", "", "note: not checked, since it is in a language"},
		{"a.sh", "#!/bin/sh\nf() { f; }; f; \"$0\"", "", ""},
		{"a.py", wide, "exit-1@2", ""},
		{"a.sh", "#!/bin/sh\r\nexit 0\r\n", "missing-program@1", "CRLF"},
	} {
		s.install(c.name+" "+pre, c.text)
		s.expect(".", c.codes, c.says)
	}

	s.check(os.MkdirAll(filepath.Join(s.project, "folder.py"), 0o755))
	s.write(".claude/settings.json", hookOn(pre, `python3 "$CLAUDE_PROJECT_DIR"/folder.py`))
	s.expect(".", "", "note: not checked, since it is not a regular file")
}

func TestSharedScriptIsReportedOnce(t *testing.T) {
	s := newScratch(t)
	s.install("a.sh "+post, "#!/bin/sh\necho Remember the tests for $CLAUDE_FILE_PATH\n")
	const handler = `[{"hooks": [{"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/a.sh"}]}]`
	both := `{"hooks": {"SessionStart": ` + handler + `, "PostToolUse": ` + handler + `}}`
	s.write(".claude/settings.json", both, ".claude/settings.local.json", both)

	if report, err := Inspect(s.project); len(report.Findings) != 1 || report.Findings[0].Code != "unset-variable" {
		t.Errorf("got %+v, %v", report, err)
	}
}

// BenchmarkInspect checks a project with one hook for each script in testdata/scripts.txtar.
func BenchmarkInspect(b *testing.B) {
	s := newScratch(b)
	var handlers []string
	for _, file := range scripts(b) {
		name, _, _ := strings.Cut(file.Name, " ")
		s.write(".claude/hooks/"+name, string(file.Data))

		runner := map[string]string{".sh": "bash", ".py": "python3"}[path.Ext(name)]
		if runner == "" {
			runner = "node"
		}
		command := jsonString(runner + ` "$CLAUDE_PROJECT_DIR"/.claude/hooks/` + name)
		handlers = append(handlers, `{"type": "command", "command": `+command+`}`)
	}
	s.write(".claude/settings.json", `{"hooks": {"PreToolUse": [{"hooks": [`+strings.Join(handlers, ",")+`]}]}}`)

	for b.Loop() {
		_, err := Inspect(s.project)
		s.check(err)
	}
}
