package doctor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/sys/paths"
)

// scratch is a project and a home, with a PATH that holds only stand-ins.
type scratch struct {
	testing.TB
	root, project string
}

func newScratch(t testing.TB) scratch {
	root := paths.Physical(t.TempDir())
	s := scratch{TB: t, root: root, project: filepath.Join(root, "project")}
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")

	s.write("../home/.keep", "", ".claude/.keep", "")
	for name := range strings.FieldsSeq("sh bash cat grep head tail tee jq git node python3 uv npm npx make timeout bun") {
		s.write("../bin/"+name, "#!/bin/sh\nexit 1\n")
	}
	t.Setenv("PATH", filepath.Join(root, "bin"))
	return s
}

// write creates executable files, given names and contents in turn.
func (s scratch) write(pairs ...string) {
	s.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(s.project, pair[0])
		s.check(os.MkdirAll(filepath.Dir(path), 0o755))
		s.check(os.WriteFile(path, []byte(pair[1]), 0o755))
	}
}

func (s scratch) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// hookOn returns settings with one hook. on is an event, and then perhaps a space and a matcher.
func hookOn(on, command string, fields ...string) string {
	event, matcher, _ := strings.Cut(on, " ")
	handler := strings.Join(append([]string{`"type": "command", "command": ` + jsonString(command)}, fields...), ", ")
	return fmt.Sprintf(`{"hooks": {%q: [{"matcher": %s, "hooks": [{%s}]}]}}`, event, jsonString(matcher), handler)
}

// expect examines a folder. want lists the codes, each with @line if it is not in the settings, and says is a part
// of what doctor must tell.
func (s scratch) expect(dir, want, says string) {
	s.Helper()
	report, err := Inspect(filepath.Join(s.project, dir))
	s.check(err)

	var codes []string
	var told strings.Builder
	for _, f := range report.Findings {
		code := f.Code
		if !strings.Contains(f.File, ".claude/settings.") {
			code += fmt.Sprint("@", f.Line)
		}
		codes = append(codes, code)
		fmt.Fprintf(&told, "%s:%d:%d: %s: %s\n", f.File, f.Line, f.Column, f.Severity, f.Message)
	}
	for _, note := range report.Notes {
		fmt.Fprintf(&told, "%s: note: %s\n", note.File, note.Message)
	}

	slices.Sort(codes)
	if got := strings.Join(slices.Compact(codes), " "); got != want || !strings.Contains(told.String(), says) {
		s.Errorf("got %q, want %q and %q, in:\n%s", got, want, says, &told)
	}
	if len(report.Notes) > 0 && !strings.Contains(says, "note") {
		s.Errorf("a note was not expected:\n%s", &told)
	}
}
