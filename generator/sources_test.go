package generator

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"sentinela/generator/lockfile"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

func instanceOf(id string, values engine.Values) []engine.Instance {
	instance, _ := recipes.Find(id)
	instance.Values = values
	return []engine.Instance{instance}
}

const platform = `extends = ["base.toml"]
install_hint = "ask the platform team"
[settings]
model = "sonnet"
env = { A = "platform", B = "platform" }
permissions.deny = ["Read(platform)", "Read(both)"]
[recipes.protect-files]
paths = ["...", "platform"]
reads = true
[recipes.notify]
[rules.friday]
prompt = "deploy"
message = "Friday?"
[rules.prod]
commands = ["kubectl"]
ask = "Sure?"
`

const service = `extends = ["../../platform/agents.toml", "../../platform/late.toml"]
off = ["notify", "rules.friday", "settings.env.B", "settings.permissions.deny=Read(platform)"]
[settings]
permissions.deny = ["Read(both)", "...", "Read(own)"]
[recipes.protect-files]
paths = ["*.pem", "..."]
[recipes.push-guard]
branches = ["...", "dev"]
[rules.prod]
commands = ["helm"]
deny = "No."
`

func withPlatform(t *testing.T) *scratch {
	s := newScratch(t)
	s.write("platform/base.toml", "version = 1\n[recipes.protect-files]\npaths = ['base']")
	s.write("platform/agents.toml", "\uFEFF"+strings.ReplaceAll(platform, "\n", "\r\n"))
	s.write("platform/late.toml", "extends = 'base.toml'\nsettings.model = 'opus'")
	return s
}

func TestLayers(t *testing.T) {
	s := withPlatform(t)
	s.has(s.apply(service), "!sentinela.toml")
	s.has(s.read(s.Lock), `paths = ["*.pem", "base", "platform"]`, "reads = true", `branches = ["main", "master", "dev"]`,
		"!notify]", "!friday]", "!Sure?", "ask the platform team", "!"+s.root)

	state, err := Read(s.Target)
	s.must(err)
	joined, err := state.Layers()
	s.must(err)
	s.has(joined.Settings.JSON(), `{"model": "opus", "env": {"A": "platform"}, "permissions": {"deny": ["Read(both)", "Read(own)"]}}`)
	s.has(lockfile.Checks(joined).String(), "[rules.prod]", "![apply]")
	s.has(fmt.Sprint(joined.From("protect-files")), "base.toml", "agents.toml .claude/sentinela.toml]", "!late")
}

func TestALostManifestIsRebuiltFromTheLock(t *testing.T) {
	s := withPlatform(t)
	s.apply(service)
	settings := s.read(s.Settings)

	s.must(os.Remove(s.Manifest))
	s.do(Request{})
	s.holds(s.Settings, settings)
	lists, _, _ := strings.Cut(service, "[settings]")
	s.has(s.read(s.Manifest), lists, `paths = ["*.pem", "..."]`, "Read(own)",
		`deny = "No."`, "!reads", "!model", "!install_hint")
}

func TestEditsOfWhatIsInherited(t *testing.T) {
	s := withPlatform(t)
	s.apply(`extends = ["../../platform/agents.toml"]` + "\n")
	start := s.read(s.Manifest)

	s.do(Request{Remove: []string{"notify", "friday"}})
	s.holds(s.Manifest, start+`off = ["notify", "rules.friday"]`+"\n")
	s.do(Request{Set: slices.Concat(instanceOf("notify", nil), instanceOf("rules.friday", nil), instanceOf("rules.prod", nil))})
	s.holds(s.Manifest, start)

	s.do(Request{Set: instanceOf("rules.prod", engine.Values{"ask": {"Really?"}})})
	s.has(s.read(s.Manifest), `commands = ["kubectl"]`, "Really?")
	s.do(Request{Append: instanceOf("protect-files", engine.Values{"paths": {"base", "a"}})})
	s.do(Request{Append: instanceOf("protect-files", engine.Values{"paths": {"b"}})})
	s.has(s.read(s.Manifest), `paths = ["...", "a", "b"]`)
	s.has(s.do(Request{Set: instanceOf("protect-files", engine.Values{"paths": {"base"}})}), "paths drops platform,")

	s.do(Request{Settings: []SettingEdit{{"model", Assign, ""}, {"permissions.deny", Subtract, `["Read(both)"]`}}})
	s.has(s.read(s.Settings), "!model", "!Read(both)", "Read(platform)")

	s.must(os.RemoveAll(s.path("platform"))) // a source that is gone can still be dropped
	s.has(s.do(Request{RemoveExtends: []string{"../../platform/agents.toml"}}), `off names "settings.model"`)
}

func TestEveryPresetAppliesWithoutAWarning(t *testing.T) {
	s := newScratch(t)
	if warnings := s.do(Request{Extends: []string{"preset:safe", "preset:session", "preset:audit"}}); warnings != "" {
		t.Error(warnings)
	}
	s.has(s.read(s.Settings), "Read(~/.ssh/**)", "push-guard", "briefing", "action-log")
	s.do(Request{RemoveAll: true})
	s.holds(s.Settings, absent)
}

func TestOnlyUpdateMovesAPinnedPresetOrDefault(t *testing.T) {
	s := newScratch(t)
	s.apply("extends = ['preset:audit']\nrecipes.push-guard.branches = ['...']")

	// This is the lock of a version whose preset and default were other ones.
	older, _, _ := strings.Cut(s.read(s.Lock), "sum = ")
	older += "sum = \"9b8746007883c10f\"\nline = \"[recipes.todo]\"\n[end]\n"
	s.write(s.Lock, strings.ReplaceAll(older, "master", "trunk"))
	s.do(Request{})
	s.has(s.read(s.Lock), "[recipes.todo]\n", "!action-log", "trunk")

	s.do(Request{Update: true})
	s.has(s.read(s.Lock), "!todo", "action-log", "!trunk")
}

func withPolicy(t *testing.T) *scratch {
	s := newScratch(t)
	s.write("policy/teams/web.toml", "extends = ['../base.toml']\n[rules.lint]\nevent = 'Stop'\nrun = 'make lint'\n")
	s.write("policy/base.toml", "[settings]\nmodel = 'one'\napiKeyHelper = 'get-key'\n")
	s.commit("policy")
	return s
}

const fromPolicy = "extends = [{ git = '../../policy', ref = 'main', path = 'teams/web.toml' }]\n"

func TestAGitSourceIsPinned(t *testing.T) {
	s := withPolicy(t)
	commit, _ := s.git("policy", "rev-parse", "HEAD")
	s.has(s.apply(fromPolicy), `../../policy#main:teams/web.toml will run a command on this machine, by rules.lint.run: "make lint"`,
		`base.toml will run a command on this machine, by settings.apiKeyHelper: "get-key"`)
	s.has(s.read(s.Lock), commit, "!"+s.root)

	s.replace("policy/base.toml", "one", "two")
	s.commit("policy")
	s.onAnotherMachine()
	s.hasNoDrift()

	// A pin whose lines are damaged is fetched again, at its own commit.
	s.replace(s.Lock, `line = "model = 'one'"`, `line = "model = 'mixed'"`)
	s.do(Request{})
	s.has(s.read(s.Settings), `"one"`)

	s.must(os.Rename(s.path("policy"), s.path("away")))
	s.hasNoDrift()
	s.replace(s.Lock, "[end]", "<<<<<<< ours\n=======\n>>>>>>> theirs\n[end]")
	s.onAnotherMachine()
	s.do(Request{})
	s.refuses(Request{Update: true}, "sentinela.toml:2:12: cannot fetch main from ../../policy")

	s.must(os.Rename(s.path("away"), s.path("policy")))
	s.has(s.do(Request{Update: true}), "!will run")
	s.has(s.read(s.Settings), `"two"`)
}

func TestReportsNeverFetch(t *testing.T) {
	s := withPolicy(t)
	s.write(s.Manifest, "version = 2\n"+fromPolicy)
	state, err := Read(s.Target)
	s.must(err)

	state.Offline = true
	_, err = state.Layers()
	s.has(fmt.Sprint(err), "not in the lock yet")
}

func TestBadLayersAreRefused(t *testing.T) {
	s := withPolicy(t)
	s.write("policy/up.toml", "extends = ['../project/README']")
	s.write("policy/rooted.toml", "extends = ['~/own.toml']")
	s.write("policy/loop.toml", "extends = ['./loop.toml']")
	s.write("policy/sibling.toml", "extends = [{ git = '../project' }]")
	s.write("policy/bad.toml", "\n[settings]\nmodel = 5")
	s.commit("policy")

	s.write("project/a.toml", "extends = ['.claude/sentinela.toml']")
	s.write("project/rule.toml", "\n[rules.x]\ncommands = ['a']")
	s.write("project/newer.toml", "requires = '99.0.0'")
	s.write("project/large.toml", strings.Repeat("#"+strings.Repeat(" ", 1022)+"\n", 2100))
	for i := range 9 {
		s.write(fmt.Sprintf("project/deep%d.toml", i), fmt.Sprintf("extends = ['deep%d.toml']", i+1))
	}
	s.write("project/deep9.toml", "")

	policy := func(rest string) string { return "{ git = '../../policy', " + rest + " }" }
	for source, want := range map[string]string{
		`'../a.toml'`:                               "a.toml:1:12: this is a cycle: sentinela.toml extends ../a.toml extends sentinela.toml",
		`'gone.toml'`:                               `sentinela.toml:2:12: there is no file "gone.toml"`,
		`'safe'`:                                    `write "preset:safe"`,
		`'preset:sfe'`:                              `did you mean "safe"`,
		`'..'`:                                      "not a regular file",
		`''`:                                        "must not be empty",
		`5`:                                         "write a source as",
		`'../rule.toml'`:                            "rule.toml:2:8: rules.x cannot work",
		`'../newer.toml'`:                           "newer.toml:1:1: this manifest requires sentinela 99.0.0",
		`'../deep1.toml'`:                           "the limit is 8 levels",
		`'../large.toml', '../large.toml'`:          "the limit is 4 MiB together",
		strings.Repeat(`'../deep9.toml', `, 65):     "the limit is 64",
		`{ git = '--upload-pack=false' }`:           "is not a repository",
		`{ git = 'ext::false' }`:                    "is not a repository",
		`{ git = '../../nowhere' }`:                 "cannot fetch HEAD from ../../nowhere",
		policy(`ref = '--upload-pack=false'`):       "is not a ref",
		policy(`ref = 'main:refs/heads/x'`):         "is not a ref",
		policy(`ref = 'v9'`):                        "cannot fetch v9",
		policy(`branch = 'main'`):                   `unknown key of a git source "branch"`,
		policy(`path = '../project/README'`):        "leaves the repository",
		policy(`path = 'up.toml'`):                  "up.toml:1:12: the path \"../project/README\" leaves the repository",
		policy(`path = 'rooted.toml'`):              "leaves the repository",
		policy(`path = 'sibling.toml'`):             "leaves the repository",
		policy(`path = 'loop.toml'`):                "this is a cycle",
		policy(`path = 'teams'`):                    "is a folder or a link",
		policy(`ref = 'main'`):                      "has no file sentinela.toml at main",
		policy(`ref = 'main', path = './bad.toml'`): `../../policy#main:bad.toml:3:1: "model" must be a string`,
	} {
		s.write(s.Manifest, "version = 2\nextends = ["+source+"]")
		s.refuses(Request{}, want)
	}

	s.apply("extends = ['../deep2.toml']")
	s.write(s.Manifest, "version = 2\noff = ['notfy']")
	s.refuses(Request{}, "sentinela.toml:2:8", `did you mean "notify"`)
}

func TestLocalOffLeavesTheUsersOwnSkipsAlone(t *testing.T) {
	project := newScratch(t)
	project.apply("[recipes.notify]")

	s := project.in(settings.Local)
	const own = `{"env": {"SENTINELA_SKIP": "todo"}}`
	s.write(s.Settings, own)
	s.has(s.apply("off = ['notify', 'rules.typo']"), `off names "rules.typo"`, `!"notify"`)
	s.holds(s.Settings, `{"env": {"SENTINELA_SKIP": "todo", "SENTINELA_OFF": "notify,rules.typo"}}`)

	s.must(os.Remove(s.Manifest))
	s.do(Request{})
	s.has(s.read(s.Manifest), "off = ", "!SENTINELA_OFF")
	s.apply("")
	s.holds(s.Settings, own)
}
