package export

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sentinela/generator"
	"sentinela/internal/client/settings"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRequestCheck(t *testing.T) {
	for request, isValid := range map[Request]bool{
		{Dir: "out", Name: "acme-2"}:                   true,
		{Dir: "out", Name: "a", InstalledAt: "/etc/a"}: true,
		{Dir: "out", Name: "a", InstalledAt: `C:\a`}:   true,
		{Dir: "out", Name: "a", InstalledAt: "etc/a"}:  false,
		{Dir: "out", Name: "acMe"}:                     false,
		{Dir: "out", Name: "acme-"}:                    false,
		{Dir: "out"}:                                   false,
		{Name: "acme"}:                                 false,
	} {
		if err := request.Check(); (err == nil) != isValid {
			t.Errorf("%+v gave %v", request, err)
		}
	}
}

func TestAPluginReplacesOnlyItsOwnFiles(t *testing.T) {
	home, project, out := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "CLAUDE") {
			t.Setenv(name, "")
		}
	}
	must(t, os.Mkdir(filepath.Join(project, ".claude"), 0o755))
	target, err := generator.Locate(project, settings.Project)
	must(t, err)

	// The manifest has a hook of the team's own and no recipe, so the export needs no executable.
	plan := func(command string) (*generator.Plan, error) {
		text := `settings.hooks.Stop = [{ hooks = [{ type = "command", command = "` + command + `" }] }]`
		must(t, os.WriteFile(target.Manifest, []byte(text), 0o644))
		state, err := generator.Read(target)
		must(t, err)
		return Plugin(state, Request{Dir: out, Name: "acme"})
	}
	versionAfter := func(command string) string {
		planned, err := plan(command)
		must(t, err)
		_, err = planned.Apply()
		must(t, err)
		data, err := os.ReadFile(filepath.Join(out, ".claude-plugin", "plugin.json"))
		must(t, err)
		return gjson.GetBytes(data, "version").Str
	}

	if first, second := versionAfter("echo one"), versionAfter("echo two"); first == second {
		t.Errorf("the version stayed %q although the hooks changed", first)
	}

	must(t, os.WriteFile(filepath.Join(out, "hooks", "hooks.json"), []byte("{}"), 0o644))
	if _, err := plan("echo three"); err == nil || !strings.Contains(err.Error(), "would be lost") {
		t.Errorf("an edited file gave %v", err)
	}
}
