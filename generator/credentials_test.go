package generator

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/generator/lockfile"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/repo"
)

const (
	aToken       = "ghp_" + "x7Kq2LmV9aRt4ZpW1cYb8NdE5sHu3JfG6oTi"
	tokenInEnv   = `{"env": {"GH": "` + aToken + `"}}`
	ruleForToken = `Bash(curl -H 'Authorization: Bearer ` + aToken + `':*)`
)

func TestAReplacedCredentialStaysOnThisMachine(t *testing.T) {
	s := newScratch(t)
	s.write(s.Settings, tokenInEnv)
	s.has(s.apply(`settings.env.GH = ""`), "!rotate")
	s.has(s.read(s.Lock), "withheld env.GH", "!ghp_")

	// This is the lock that an earlier release wrote.
	s.onAnotherMachine()
	s.hasNoDrift()
	s.replace(s.Lock, "withheld env.GH = true", `was env.GH = "`+aToken+`"`)
	s.has(s.do(Request{}), "rotate it", "!ghp_")
	s.has(s.read(s.Lock), "!ghp_")
	s.do(Request{RemoveAll: true})
	s.holds(s.Settings, tokenInEnv)

	s.apply(`settings.env.GH = ""`)
	s.onAnotherMachine()
	s.do(Request{RemoveAll: true})
	s.has(s.read(s.Settings), "!GH", "!withheld")
}

func TestImportLeavesCredentialsWhereTheyAre(t *testing.T) {
	for _, scope := range []settings.Scope{settings.Project, settings.Local} {
		s := newScratch(t).in(scope)
		text := `{"env": {"GH": "` + aToken + `", "DB_PASSWORD": "swordfish", "DB": "postgres://postgres:postgres@db"},
			"permissions": {"allow": ["Bash(ls)", "` + ruleForToken + `"]}}`
		s.write(s.Settings, text)
		s.has(s.do(Request{Import: true}), "env.GH holds", "env.DB_PASSWORD holds", "permissions.allow holds")
		s.has(s.read(s.Manifest)+s.read(s.Lock), "!ghp_", "!swordfish", "postgres:postgres", "Bash(ls)")
		s.holds(s.Settings, text)
	}
}

func TestACredentialInTheManifestStaysOutOfTheLock(t *testing.T) {
	s := newScratch(t)
	const rest = "settings.model = 'opus'\n"
	manifest := rest + `settings.env.GH = "` + aToken + "\"\nsettings.permissions.allow = [\"" + ruleForToken + `"]`
	s.has(s.apply(manifest), "env.GH, in .claude/sentinela.toml, holds a credential", "rotate")
	s.has(s.read(s.Lock), "!ghp_")
	s.has(s.read(s.Settings), `"GH": "ghp_`, "Bearer ghp_")
	s.apply(rest)
	s.has(s.read(s.Settings), "!ghp_")

	s.apply(manifest)
	s.must(os.Remove(s.Manifest))
	s.do(Request{})
	s.has(s.read(s.Manifest), "opus", "!ghp_", "!REDACTED")
	s.has(s.read(s.Settings), `"GH": "ghp_`, "Bearer ghp_")
}

func TestCopyingACredentialIsRefused(t *testing.T) {
	s := newScratch(t)
	s.refuses(Request{Settings: []SettingEdit{{"env.GH", Assign, `"` + aToken + `"`}}}, "copies none into", "!ghp_")
	s.do(Request{Settings: []SettingEdit{{"env.GH", Assign, `"${GH_TOKEN}"`}}})
	for _, user := range []string{"me:" + aToken, aToken, "me:hunter22"} {
		s.refuses(Request{Extends: []string{"https://" + user + "@example.invalid/a.git"}}, "credential helper", "!"+user)
	}

	s.write(s.Manifest, "version = 2\n[recipes.stop-gate]\ncommands = ['check --token "+aToken+"']")
	s.refuses(Request{}, "stop-gate.commands", "copies none into .claude/sentinela.lock")
}

func TestASourcesCredentialLeavesAnEarlierLock(t *testing.T) {
	s := newScratch(t)
	s.write("policy/sentinela.toml", "version = 2\nsettings.model = 'opus'\n")
	s.commit("policy")
	const public, private = "https://example.invalid/a.git", "https://me:" + aToken + "@example.invalid/a.git"
	_, err := s.git(".", "config", "--global", "url."+s.path("policy")+".insteadOf", private)
	s.must(err)
	s.apply(`extends = ["` + private + `"]`)
	clean := s.read(s.Lock)
	s.has(clean, public, "!ghp_")

	s.must(os.RemoveAll(s.path("policy")))
	s.write(s.Lock, strings.ReplaceAll(clean, public, private))
	s.has(s.do(Request{}), "rotate it", "!ghp_")
	s.holds(s.Lock, clean)
}

func TestOnlyTheUsersOwnLinkLeadsOutOfTheRepository(t *testing.T) {
	for link, target := range map[string]string{
		".claude/sentinela.lock": "../../outside/file",
		".claude/sentinela.toml": "../.git/new",
		".claude":                "../outside",
	} {
		s := newScratch(t)
		s.write("outside/file", "")
		s.commit("project")
		s.must(os.MkdirAll(filepath.Dir(s.path("project/"+link)), 0o755))
		s.must(os.Symlink(target, s.path("project/"+link)))
		request := Request{Settings: []SettingEdit{{"model", Assign, `"opus"`}}}
		_, err := s.plan(request)
		s.must(err)

		s.commit("project")
		s.refuses(request, link+" is a link that came with the repository")
	}

	s := newScratch(t)
	s.write("project/config/README", "")
	s.must(os.Symlink("config", s.path("project/.claude")))
	s.commit("project")
	s.apply("settings.model = 'opus'")
	s.has(s.read("project/config/settings.json"), "opus")
}

func TestGitOpensNoRepositoryThatCameWithAClone(t *testing.T) {
	s := newScratch(t)
	s.commit("project")
	for dir, opens := range map[string]bool{"project/.claude": false, "own.git": true, "project/.git/modules/a": true} {
		_, err := s.git(".", "init", "-q", "--bare", dir)
		s.must(err)
		_, asked := repo.Ask(s.path(dir+"/refs"), "rev-parse", "--git-dir")
		if queried := repo.Query(s.path(dir), nil, "rev-parse", "--git-dir").OK; asked != opens || queried != opens {
			t.Errorf("%s: git opened it: %v and %v", dir, asked, queried)
		}
	}

	_, err := s.git("project", "config", "core.fsmonitor", "touch ran; false")
	s.must(err)
	repo.Ask(s.Project, "status")
	s.holds("project/ran", absent)
}

func TestUndoRefusesADamagedBackup(t *testing.T) {
	for _, hasSums := range []bool{true, false} {
		s := newScratch(t)
		s.write(s.Settings, `{"model": "haiku"}`)
		plan, err := s.plan(Request{Settings: []SettingEdit{{"model", Assign, `"opus"`}}})
		s.must(err)
		s.must(plan.write())
		if record := filepath.Join(s.backups()[0], recordName); !hasSums {
			s.write(record, strings.ReplaceAll(s.read(record), `"sum"`, `"other"`))
		}
		_, err = Undo(s.Target)
		s.must(err)

		s.write(filepath.Join(s.backups()[0], "settings.json"), "")
		if _, err := Undo(s.Target); err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("an empty copy gave %v", err)
		}
	}
}

func TestApplySaysWhenAPresetHasMore(t *testing.T) {
	s := newScratch(t)
	s.has(s.apply(`extends = ["preset:safe"]`), "!sentinela update")

	state, err := Read(s.Target)
	s.must(err)
	joined, err := state.Layers()
	s.must(err)
	joined.Pins[0].Files = []layers.File{{Text: "version = 2\n[recipes.push-guard]\n"}}
	s.write(s.Lock, lockfile.Encode(joined, state.recorded().Ledger).String())
	s.has(s.do(Request{}), "pins an older preset:safe", "run: sentinela update")

	state, err = Read(s.Target)
	s.must(err)
	s.has(strings.Join(state.PresetUpdates(), ""), "pins an older preset:safe")
	s.has(s.do(Request{Update: true}), "!sentinela update")
}
