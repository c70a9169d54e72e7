package guards

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/scratch"
)

// It needs neither git nor bash, so it also runs under wine.
func TestWindowsSpellingsOfAPath(t *testing.T) {
	root, err := os.MkdirTemp("", "") //nolint:usetesting // wine 8 lacks the call with which Go removes a folder
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(root)

	root = paths.Physical(root)
	t.Setenv("USERPROFILE", filepath.Join(root, "home"))
	p := &scratch.Project{TB: t, Dir: filepath.Join(root, "my proj")}
	p.Write(".env", "", "config/production.yaml", "", "docs/a.md", "", "../home/.sentinela/bin/hook.exe", "")

	g := guarded{p, []*engine.Check{
		enginetest.Check(t, PushGuard, PushGuard.Name, nil),
		enginetest.Check(t, ProtectFiles, ProtectFiles.Name, nil),
		enginetest.Check(t, ConfigGuard, ConfigGuard.Name, nil),
	}}
	spell := strings.NewReplacer(
		"BASH", "/"+strings.ToLower(p.Dir[:1])+filepath.ToSlash(p.Dir[2:]),
		"JSON", strings.ReplaceAll(`\\?\`+p.Dir, `\`, `\\`),
	).Replace

	g.expect("Bash", isProtected, spell(`
		rm "BASH/config/"*
		rm -r "BASH/CONFIG"
		cd "BASH" && rm config/*.yaml
		find "BASH" -name '*.yaml' -delete`))
	g.expect("Bash", "", spell(`rm "BASH/docs/"*; echo x > "BASH/../.env"`))
	g.expect("Bash", onMain, "Git push origin main")
	g.expect("Bash", governs, "rm -r ~/.sentinela\nrm -r ~")
	g.expect("PowerShell", governs, `Remove-Item -Recurse $HOME\.sentinela`)
	g.expectTools(isProtected, spell(`Write {"file_path": "JSON\\config\\production.yaml"}`))
	g.expectTools(governs, spell(`Write {"file_path": "JSON\\.Claude\\Settings.json"}`))
	g.expectTools("", spell(`Write {"file_path": "JSON\\docs\\b.md"}`))
}
