package guards

import (
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
)

func TestTheSafePresetObjectsToAtMostOneEverydayCommandIn200(t *testing.T) {
	commands := append(examplesIn(t, "everyday.txt"), examplesIn(t, "everyday-more.txt")...)

	p := withOrigin(t)
	p.Write(".gitignore", ".env\n.env.local\nbuild\n", ".env", "PORT=3000\nTOKEN="+madeUpToken+"\n",
		".env.example", "TOKEN=\n", "web/.env.local", "", ".claude/settings.json", "{}", "src/app.js", "// TODO\n",
		"build/server.log", "", "README.md", "", "db/seed.sql", "insert into users values (1);\n")
	p.Program("scripts/check.sh", "set -e; cd \"$(dirname \"$0\")/..\"; rm -rf build; npm test")
	p.Sh("git add .; git commit -qm project; git branch -qD fix; git tag v1.0")

	g := guarded{Project: p}
	for _, recipe := range []*engine.Recipe{PushGuard, ProtectFiles, ConfigGuard, WorkGuard, SecretGuard, DataGuard} {
		g.checks = append(g.checks, enginetest.Check(t, recipe, recipe.Name, nil))
	}

	objections := 0
	for _, command := range commands {
		if verdict := g.verdict("Bash", commandInput(command)); verdict != "" {
			objections++
			t.Logf("%s\n%s", command, verdict)
		}
	}
	t.Logf("%d objections to %d commands", objections, len(commands))
	if objections*200 > len(commands) {
		t.Error("that is more than 1 in 200")
	}
}
