package guards

import (
	"os"
	"strings"
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/text"
)

func TestNoFalseAlarmOnEverydayCommands(t *testing.T) {
	data, err := os.ReadFile("testdata/everyday.txt")
	if err != nil {
		t.Fatal(err)
	}

	p := withOrigin(t)
	p.Write(".env", "KEY=x\n", "web/.env.local", "", ".claude/settings.json", "{}", "src/app.js", "// TODO\n",
		"build/server.log", "", "README.md", "")
	p.Program("scripts/check.sh", "set -e; cd \"$(dirname \"$0\")/..\"; rm -rf build; npm test")
	p.Sh("git branch -qD fix; git tag v1.0")

	g := guarded{p, []*engine.Check{
		enginetest.Check(t, PushGuard, PushGuard.Name, engine.Values{"merges": {"true"}, "force": {"true"}}),
		enginetest.Check(t, ProtectFiles, ProtectFiles.Name, nil),
		enginetest.Check(t, ConfigGuard, ConfigGuard.Name, nil),
	}}
	commands := text.Lines(string(data))[1:]
	g.expect("Bash", "", strings.Join(commands, "\n"))
	t.Logf("%d commands", len(commands))
}
