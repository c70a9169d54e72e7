package guards

import (
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

const governs = "ask: governs this agent's hooks"

func withSettings(t testing.TB) *scratch.Project {
	p := scratch.New(t)
	p.Write(".claude/settings.json", "{}", "../home/.sentinela/bin/hook", "", "target/a/b", "",
		"template/.claude/settings.local.json", "{}")
	return p
}

func TestConfigGuardOnFoldersAndOtherTools(t *testing.T) {
	g := guard(withSettings(t), ConfigGuard, nil)

	g.expect("Bash", governs, `
		rm -r .claude
		rm -rf ../project
		mv ~ /tmp/old
		cp -r template/. .
		echo {} > template/.claude/settings.json
		find . -name settings.json | xargs gzip`)
	g.expect("Bash", "ask: changes the hooks", "never-heard-of-it sentinela remove --all\nSentinela.exe undo")
	g.expect("Bash", "", "rm -rf target template; cp -r target/. .; mkdir -p .claude/agents; rm -r ~/.sentinela-old")

	g.expect("PowerShell", governs, `
		Remove-Item -Recurse $HOME\.sentinela
		Remove-Item -Recurse "$env:USERPROFILE\.sentinela"
		Remove-Item -Recurse ~\.sentinela\bin`)
	g.expectTools(governs, `mcp__filesystem__write_file {"path": ".claude/settings.json"}
		mcp__filesystem__move_file {"source": "~/.sentinela", "destination": "x"}`)
	g.expectTools("", `mcp__filesystem__read_file {"path": ".claude/settings.json"}`)
}

func TestConfigGuardSearchesNoFolder(t *testing.T) {
	p := withSettings(t)
	call := enginetest.Bash(t, p.Dir, "rm -rf target")
	call.Effects().Disk.Limit = 1
	enginetest.Run(t, call, guard(p, ConfigGuard, nil).checks...)

	_, err := call.Effects().Disk.ReadDir(p.Dir) // which fails if anything has been read
	scratch.Equal(t, "reading a folder afterwards", err, nil)
}

func TestFolderPastTheLimitIsAskedAbout(t *testing.T) {
	p := withSecrets(t)
	p.Write("big/a/1", "", "big/b/1", "", "big/c/1", "")

	for command, want := range map[string]string{
		"rm -rf big": "holds too many files",
		"find big -name '*.pyc' -delete && ./more": "too many files or steps",
	} {
		call := enginetest.Bash(t, p.Dir, command)
		call.Effects().Disk.Limit = 2
		reply := enginetest.Run(t, call, enginetest.Check(t, ProtectFiles, "protect-files", engine.Values{}))
		p.Has(string(reply.Decision)+" "+reply.Reason, "ask ", want)
	}
}
