package generator

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"sentinela/generator/edit/tree"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

const theirs = `{
	"model": "sonn\u0065t",
	"env": { },
	"permissions": {
		"deny": ["Bash(sudo *)"]
	}
}
`

const ours = `[settings]
model = "opus"
env.CI = "1"
permissions.deny = ["Bash(sudo *)", "Read(./secrets/**)"]
`

func TestTakingALineOutRestoresWhatWasThere(t *testing.T) {
	const hook = "[[settings.hooks.Stop]]\nhooks = [{ type = 'command', command = 'beep' }]\n"
	for name, c := range map[string]struct{ original, manifest string }{
		"values and items":      {theirs, ours},
		"no file":               {absent, ours},
		"empty file":            {"", ours},
		"empty object":          {"\uFEFF{ }\r\n", ours + "[recipes.notify]"},
		"CRLF":                  {strings.ReplaceAll(theirs, "\n", "\r\n"), ours},
		"hooks beside entries":  {theirs, hook + "[recipes.notify]"},
		"value of another type": {"{\"x\": {\n  \"a\": 1\n}}", "settings.x = 2"},
		"odd keys":              {`{"a.b": 1, "": 2}`, `settings = { "a.b" = 3, "" = 4, "c = d from e" = [5], refuse = 6 }`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			if c.original != absent {
				s.write(s.Settings, c.original)
			}
			s.apply(c.manifest)
			if s.read(s.Settings) == c.original {
				t.Fatal("nothing was applied")
			}

			s.onAnotherMachine()
			s.apply("")
			s.holds(s.Settings, c.original)
			s.holds(s.Lock, absent)
		})
	}
}

func TestAnEmptiedListOrTableIsNoSetting(t *testing.T) {
	s := newScratch(t)
	s.write(s.Settings, `{"a": 1}`)
	s.apply("[settings.env]\nCI = '1'\n[settings.permissions]\ndeny = ['Read(x)']")
	s.apply("[settings.env]\n[settings.permissions]\ndeny = []")
	s.holds(s.Settings, `{"a": 1}`)

	s.apply("settings.availableModels = []") // here it means something
	s.holds(s.Settings, `{"a": 1, "availableModels": []}`)
}

func TestWhatOthersAddIsTheirs(t *testing.T) {
	s := newScratch(t)
	s.apply(ours + "[[settings.hooks.Stop]]\nhooks = [{ type = 'command', command = 'beep' }]")
	s.replace(s.Settings, `"deny": [`, `"allow": ["Bash(ls)"], "deny": ["Read(mine)",`)
	s.replace(s.Settings, `"hooks": [`, `"hooks": [{"type": "command", "command": "mine"},`)
	s.hasNoDrift()

	s.replace(s.Settings, `"opus"`, `"haiku"`)
	s.apply("")
	want := `{"model": "haiku", "permissions": {"allow": ["Bash(ls)"], "deny": ["Read(mine)"]}, ` +
		`"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}`
	s.has(tree.ParseJSON(s.read(s.Settings)).JSON(), want)
}

func TestDriftIsRepairedInPlace(t *testing.T) {
	s := newScratch(t)
	s.write(s.Settings, theirs)
	s.apply("settings.model = 'opus'\nsettings.permissions.deny = ['Read(.env*)', 'Read(!.env.example)']")
	applied, locked := s.read(s.Settings), s.read(s.Lock)

	s.replace(s.Settings, ` "Read(.env*)",`, "")
	s.replace(s.Settings, `"opus"`, "5")
	s.do(Request{})
	s.holds(s.Settings, applied)
	s.holds(s.Lock, locked)
}

func TestOwnershipOutlastsDamageToTheLock(t *testing.T) {
	cutShort := func(s *scratch) { s.replace(s.Lock, "[end]", "") }
	lose := func(s *scratch) { s.must(os.Remove(s.Lock)) }
	for name, damage := range map[string]func(*scratch){
		"missing":              lose,
		"garbled":              func(s *scratch) { s.write(s.Lock, "\x00\x00") },
		"cut, in a clone":      func(s *scratch) { s.onAnotherMachine(); cutShort(s) },
		"deleted from a clone": func(s *scratch) { s.commit("project"); s.onAnotherMachine(); lose(s) },
		"saved by an editor": func(s *scratch) {
			s.onAnotherMachine()
			s.write(s.Lock, strings.TrimSpace(strings.Replace(s.read(s.Lock), "\n", " \r\n\t\n", 4)))
			s.hasNoDrift()
		},
		"saved on Windows": func(s *scratch) {
			s.onAnotherMachine()
			s.write(s.Lock, "\uFEFF"+strings.ReplaceAll(s.read(s.Lock), "\n", "\r\n"))
			s.hasNoDrift()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.write(s.Settings, theirs)
			s.apply(ours)
			damage(s)
			s.apply("")
			s.holds(s.Settings, theirs)
		})
	}
}

func TestACopyOfAnOldLockDeletesNothingOfTheUsers(t *testing.T) {
	s := newScratch(t)
	s.write(s.Settings, theirs)
	s.do(Request{Import: true})
	s.must(os.Remove(s.Lock))

	s.apply("")
	s.holds(s.Settings, theirs)
}

func TestBranchesMerge(t *testing.T) {
	const base = "[settings.permissions]\ndeny = [\n'Read(a)',\n# deny\n]\n\n\n[settings.env]\n# env\nA = '1'\n"
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(base) }
	for name, c := range map[string]struct {
		left, right, merged string
		conflicts           bool
	}{
		"apart":    {edit("# deny", "'Read(b)'"), edit("# env", "B = '2'"), edit("# deny", "'Read(b)'", "# env", "B = '2'"), false},
		"one list": {edit("# deny", "'Read(b)'"), edit("# deny", "'Read(c)'"), edit("# deny", "'Read(b)', 'Read(c)'"), true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.write(s.Settings, theirs)
			s.apply(base)
			s.commit("project")
			for branch, manifest := range map[string]string{"left": c.left, "right": c.right} {
				_, err := s.git("project", "checkout", "-qb", branch, "main")
				s.must(err)
				s.apply(manifest)
				s.commit("project")
			}

			_, _ = s.git("project", "checkout", "-q", "left")
			out, _ := s.git("project", "merge", "right")
			if strings.Contains(s.read(s.Lock), "<<<<<<<") != c.conflicts {
				t.Fatal(out)
			}
			if c.conflicts { // both sides are kept in the settings, and the lock is left as it is
				_, _ = s.git("project", "checkout", "--ours", s.Settings)
				s.replace(s.Settings, `"Read(b)"`, `"Read(b)", "Read(c)"`)
			}

			s.onAnotherMachine()
			s.apply(c.merged)
			s.do(Request{RemoveAll: true})
			s.holds(s.Settings, theirs)
		})
	}
}

func TestValuesThatTheClientWouldNotLoadAreRefused(t *testing.T) {
	s := newScratch(t)
	for manifest, want := range map[string]string{
		"[settings]\n\nmodel = 5":                                      `sentinela.toml:4:1: "model" must be a string, or Claude Code ignores`,
		"[settings.permissions]\ndeny = [\n'Read(a)',\n'Bash(rm -rf']": `sentinela.toml:5:1: Claude Code skips the deny rule`,
		"[settings.permissions]\ndefaultMode = 'ask'":                  `tolerate = ["permissions.defaultMode"]`,
		"[settings.statusLine]\ncommand = 'x'":                         `sentinela.toml:2:11: "statusLine" must be an object with`,
		"[[settings.hooks.Stop]]\ncommand = 'x'":                       `sentinela.toml:2:18:`,
		"tolerate = ['model']\nsettings.model = 5":                     `"model" must be a string`,
		"settings.day = 2024-01-01":                                    `sentinela.toml:2:10: JSON has no value like 2024-01-01`,
		"[settings]\nextends = ['preset:safe']":                        `extends belongs at the top`,
		"model = 'opus'":                                               `put it under [settings]`,
		"settings" + strings.Repeat(".a", 200) + " = 1":                `the limit is 100 levels`,
		"[[settings.hooks.Stop]]\nhooks = [{ type = 'command', command = '~/.sentinela/bin/notify || true' }]": "own entries",
	} {
		s.write(s.Manifest, "version = 2\n"+manifest)
		s.refuses(Request{}, want)
	}

	s.write(s.Manifest, "version = 2\n"+ours)
	s.write(s.Settings, `{"model": 5}`)
	s.refuses(Request{}, `settings.json:1:2: "model" must be a string`)
}

func TestSoundValuesPassAndDoubtfulOnesWarn(t *testing.T) {
	s := newScratch(t)
	s.write(s.Settings, `{"statusLine": {"type": "command", "command": "x"}, "permissions": {"allow": ["bash("]}}`)
	s.has(s.apply("settings.statusLine.padding = 1\nsettings.permissions.allow = ['Bash(ls)']"), "!sentinela.toml")
	s.has(s.apply("settings.permisions.deny = ['Read(x)']"), `sentinela.toml:2:10:`, `did you mean "permissions"?`)
	s.has(s.apply("tolerate = ['Future(']\nsettings.permissions.deny = ['Future(']"), "skips the deny rule")
}

func TestARemovalThatWouldLoseTheFileIsRefused(t *testing.T) {
	s := newScratch(t)
	s.apply("settings.statusLine = { type = 'command', command = 'x' }")
	s.replace(s.Settings, `"type"`, `"padding": 1, "type"`)
	s.refuses(Request{RemoveAll: true}, "ignores all of it", "statusLine")
}

const handWritten = `{
  "$schema": "https://example.invalid/schema.json",
  "model": "sonnet",
  "big": 12345678901234567890.50,
  "env": {"A.B": "it's \"é\"\n\\"},
  "permissions": {"allow": ["Bash(ls)", "Bash(rm", "Bash(ls)"], "ask": []},
  "hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "npx prettier -w ."}]}]},
  "mixed": [1, [true], {"a": {}}]
}`

func TestImport(t *testing.T) {
	s := newScratch(t)
	s.write(s.Settings, handWritten)
	s.has(s.do(Request{Import: true}), "the recipe prettier could", "!A.B")
	s.holds(s.Settings, handWritten)
	manifest := s.read(s.Manifest)
	s.do(Request{Import: true})
	s.holds(s.Manifest, manifest)

	other := newScratch(t)
	other.write(other.Manifest, manifest)
	other.do(Request{})
	if !tree.Equal(tree.ParseJSON(other.read(other.Settings)), tree.ParseJSON(handWritten)) {
		t.Errorf("regenerated as\n%s", other.read(other.Settings))
	}

	s.replace(s.Manifest, "  \"Bash(rm\",\n", "")
	s.replace(s.Manifest, "sonnet", "opus")
	s.do(Request{Extends: []string{"preset:safe"}})
	s.has(s.read(s.Settings), `"opus"`, `["Bash(ls)", "Bash(ls)"]`)
	s.do(Request{RemoveAll: true})
	s.holds(s.Settings, strings.Replace(handWritten, ` "Bash(rm",`, "", 1))
	s.holds(s.Manifest, absent)
}

func TestImportTakesOnlyWhatIsNotOurs(t *testing.T) {
	s := newScratch(t)
	s.apply("extends = ['preset:safe']\n[settings]\nmodel = 'opus' # why\n")
	s.replace(s.Settings, `"deny": [`, `"deny": ["Read(mine)",`)
	s.replace(s.Settings, `"opus"`, `"haiku", "gone": null`)
	s.replace(s.Settings, `"hooks": [`, `"hooks": [{"type": "command", "command": "mine"},`)
	edited := s.read(s.Settings)

	s.has(s.do(Request{Import: true}), "cannot hold this value of gone")
	s.holds(s.Settings, edited)
	s.has(s.read(s.Manifest), `model = "haiku" # why`, "Read(mine)", `command = "mine"`, "!.env", "!sentinela/bin")
}

func TestImportLeavesTheSettingsAloneWhileChangesWait(t *testing.T) {
	s := newScratch(t)
	s.write(s.Settings, theirs)
	s.must(os.Chmod(s.Settings, 0o600))
	s.write(s.Manifest, "version = 2\n[recipes.notify]")

	plan, err := s.plan(Request{Import: true})
	s.must(err)
	s.has(strings.Join(plan.Warnings, ""), "run: sentinela apply")
	for _, change := range plan.Changes {
		if change.Path == s.Settings || change.Mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s changes, with mode %o", change.Path, change.Mode)
		}
	}
}

func TestParseSetting(t *testing.T) {
	for typed, want := range map[string]string{
		`model = opus`:                            `"opus"`,
		`model = "4"`:                             `"4"`,
		`env.CI = 1`:                              `"1"`,
		`env.CI = ""`:                             `""`,
		`env.CI = `:                               ``,
		`cleanupPeriodDays = 7`:                   `7`,
		`future = true`:                           `true`,
		`enabledPlugins.a@b = false`:              `false`,
		`statusLine.command = "$HOME/a b"`:        `"\"$HOME/a b\""`,
		`permissions.deny = Bash(a,b), Read(c)`:   `["Bash(a,b)", "Read(c)"]`,
		`permissions.deny += ["Read(c)"]`:         `["Read(c)"]`,
		`companyAnnouncements += Hello, everyone`: `["Hello, everyone"]`,
		`hooks.Stop = {"hooks":[]}`:               `[{"hooks": []}]`,
		`model += opus`:                           `is not a list; set it with =`,
		`a..b = 1`:                                `"a..b" is not a key`,
	} {
		parts := strings.SplitN(typed, " ", 3)
		edit, err := ParseSetting(parts[0], Operation(parts[1]), parts[2])
		if err == nil && edit.JSON != want || err != nil && (want == "" || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s gave %s (%v), want %s", typed, edit.JSON, err, want)
		}
	}
}

func manyRules(count int) string {
	rules := make([]string, count)
	for i := range rules {
		rules[i] = fmt.Sprintf(`"Bash(tool-%d run *)"`, i)
	}
	return "{\"permissions\": {\"allow\": [\n" + strings.Join(rules, ",\n") + "\n]}}"
}

func BenchmarkManyPermissions(b *testing.B) {
	for _, count := range []int{1_000, 10_000, 40_000} {
		s := newScratch(b)
		measure := func(name string, request Request) {
			b.Run(fmt.Sprintf("%s/%d", name, count), func(b *testing.B) {
				for b.Loop() {
					plan, err := s.plan(request)
					if err != nil || plan.Diff() == "" {
						b.Fatalf("no change: %v", err)
					}
				}
			})
		}

		s.write(s.Settings, manyRules(count))
		measure("import", Request{Import: true})
		s.do(Request{Import: true})
		measure("add", Request{Set: []engine.Instance{recipes.Catalogue.Find("notify").With(nil)}})
		s.write(s.Settings, "{}")
		measure("apply", Request{})
	}
}

func TestRecipeForAHandWrittenHook(t *testing.T) {
	for hook, want := range map[string]string{
		"PostToolUse npx prettier -w .":          "prettier",
		"PostToolUse gofmt -w .":                 "format",
		"PostToolUse hooks/format-on-edit.sh":    "format",
		"PreToolUse node hooks/protect-files.js": "protect-files",
		"PreToolUse hooks/block-main-push.sh":    "push-guard",
		"PreToolUse hooks/commit-gate.sh":        "commit-gate",
		"Stop npm test":                          "stop-gate",

		"PreToolUse hooks/validate-commit-msg.sh": "",
		"PreToolUse node -p process.env.HOME":     "",
		"Notification date >> notification.log":   "",
		"SessionStart npx prettier --version":     "",
	} {
		event, command, _ := strings.Cut(hook, " ")
		hooks := fmt.Sprintf(`{%q: [{"hooks": [{"type": "command", "command": %q}]}]}`, event, command)
		if got := RecipeFor(settings.Handlers(settings.Root(hooks))[0]); got != want {
			t.Errorf("%s: got %q, want %q", hook, got, want)
		}
	}
}
