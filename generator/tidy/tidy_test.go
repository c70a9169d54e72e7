package tidy

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/generator"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/scratch"
)

const token = "ghp_" + "Zx8kQ2mVb7LpR4tYw9NcE3hJ6sDf1GaU5oKi"

func settingsWith(allow, ask, deny []string) string {
	lists := map[string][]string{}
	for name, rules := range map[string][]string{"allow": allow, "ask": ask, "deny": deny} {
		lists[name] = append([]string{}, rules...)
	}
	text, _ := json.MarshalIndent(map[string]map[string][]string{"permissions": lists}, "", "  ")
	return string(text)
}

func inspect(t testing.TB, dir string, scope settings.Scope) (*generator.State, Report) {
	t.Helper()
	target, err := generator.Locate(dir, scope)
	if err != nil {
		t.Fatal(err)
	}
	state, err := generator.Read(target)
	if err != nil {
		t.Fatal(err)
	}
	report, err := Inspect(state)
	if err != nil {
		t.Fatal(err)
	}
	return state, report
}

func removals(report Report) string {
	var found []string
	for _, e := range report.Removable {
		found = append(found, string(e.Kind)+" "+e.Rule)
	}
	return strings.Join(found, "; ")
}

func TestOneEntry(t *testing.T) {
	p := scratch.New(t)
	for kind, rules := range map[Kind][]string{
		Credential: {"Bash(GITHUB_TOKEN=" + token + " gh pr list)", "Bash(PGPASSWORD=m4rmalade psql:*)"},
		Dead:       {"Write(src/**)", "bash(ls)", "Bash(git push origin x)", "Bash(npm publish:*)", "Bash(make * && x *)"},
		OneOff: {
			`Bash(git commit -m "Fix the parser")`, `Bash(git -C web commit -am 'wip':*)`, "Bash(kill -9 48213)",
			"Bash(git commit -m \"$(cat <<'EOF'\nAdd x\n\n* one\nEOF\n)\")", "Bash(done)", "Bash(do echo:*)",
			"Bash(for f in *.go)", "Bash(git show 3fa9c21)", "Bash(gh run view 9912345 --log)",
			"Bash(__NEW_LINE_ab12__ echo x)", `Bash(gh pr create --title "Add x" --body "y")`,
		},
		"": {
			"Bash(git commit -m ':*)", `Bash(git commit -m "*")`, "Bash(git commit -m:*)", "Bash(git commit -m *)",
			"Bash(git commit --amend --no-edit)", `Bash(git commit -m "$(cat <<'EOF':*)`, "Bash(kill -9:*)",
			`Bash(git commit -m "$(cat <<'EOF'` + "\n:*)", "Bash(kill -15 *)", "Bash(lsof -i :3000)", "Bash(docker ps)",
			"Bash(for i in 1 2; do make; done)", "Bash(git checkout 1.2.3)", "Bash(git diff main)", "Bash(gh pr view:*)",
			"Bash(git checkout 20240101)", "Bash(git log -1000000)", "Bash(git checkout 1234567-fix)",
			"Bash(git *)", "Bash(curl -H \"Authorization: Bearer $TOKEN\":*)", "NewTool", "Read(/tmp/**)",
			"Bash(PGPASSWORD=postgres psql:*)", "// Bash(ls)", "Read(!../x)",
		},
	} {
		for _, text := range rules {
			p.Write(".claude/settings.json",
				settingsWith([]string{text}, []string{"Bash(npm publish *)"}, []string{"Bash(git push *)"}))
			want := ""
			if kind != "" {
				want = string(kind) + " " + text
			}
			_, report := inspect(t, p.Path("."), settings.Project)
			scratch.Equal(t, text, removals(report), want)
		}
	}
}

func TestEntriesAgainstEachOther(t *testing.T) {
	p := scratch.New(t)
	for list, want := range map[string]string{
		"Bash(make),Bash(make)":                   "duplicate Bash(make)",
		"Bash(npm test),Bash(npm *)":              "covered Bash(npm test)",
		"Bash(npm:*),Bash(npm *)":                 "covered Bash(npm *)",
		"mcp__a__get,mcp__a,mcp__ab__get":         "covered mcp__a__get",
		"Edit(src/**),Edit(src/a/*.go)":           "covered Edit(src/a/*.go)",
		"Write(*),Write":                          "covered Write(*)",
		"Bash(find *),Bash(find . -delete)":       "",
		"Bash(make *),Bash(make a && ./deploy)":   "",
		"Bash(npm *),Bash(npmx)":                  "",
		"Edit(*.go),Edit(!a*.go),Edit(ab.go)":     "",
		"Edit(ab.go),Edit(!a*.go),Edit(ab.go)":    "",
		"Bash(kill 4821:*),Bash(make),Bash(make)": "one-off Bash(kill 4821:*); duplicate Bash(make)",
	} {
		p.Write(".claude/settings.json", settingsWith(strings.Split(list, ","), nil, nil))
		_, report := inspect(t, p.Path("."), settings.Project)
		scratch.Equal(t, list, removals(report), want)
	}
}

func TestOnlyTheLocalScopeLeansOnOthers(t *testing.T) {
	p := scratch.New(t)
	p.Write("../home/.claude/settings.json", settingsWith([]string{"Bash(go *)", "Edit(/plans/**)"}, nil, nil),
		".claude/settings.json", settingsWith([]string{"Bash(go vet)", "Bash(make *)", "Bash(npm ci)"}, nil, nil),
		".claude/settings.local.json",
		settingsWith([]string{"Bash(go test)", "Bash(make a)", "Bash(npm *)", "Edit(/plans/a)"}, nil, nil))

	for scope, want := range map[settings.Scope]string{
		settings.Local: "covered Bash(go test); covered Bash(make a)", settings.Project: "", settings.User: "",
	} {
		_, report := inspect(t, p.Path("."), scope)
		scratch.Equal(t, string(scope), removals(report), want)
	}
}

func TestWhatIsOnlyListed(t *testing.T) {
	p := scratch.New(t)
	p.Write(".claude/settings.json", settingsWith(strings.Split("Bash(python3:*),Bash(npm run a),Bash(npm run b:*),"+
		"Bash(npm run c),Bash(rm a.o),Bash(rm b.o),Bash(rm c.o),Bash(node a.js),Bash(node b.js),Bash(node c.js)", ","),
		nil, nil))

	_, report := inspect(t, p.Path("."), settings.Project)
	scratch.Equal(t, "report", fmt.Sprint(report.Removable, report.AnyCode, report.Groups),
		"[] [Bash(python3:*)] [{Bash(npm run *) [Bash(npm run a) Bash(npm run b:*) Bash(npm run c)]}]")
}

// Whichever of its findings are taken, a tidy allows no new call and leaves the deny and ask lists as they are. If only
// repeats and covered entries are taken, every call that ran still runs.
func TestTidyNeverWidens(t *testing.T) {
	commands := []string{
		"npm", "npm test", "npm test -- a", "npm run build", "npm test && make", "make", "git push", "git push origin x",
		"git commit -m 'Fix it'", "kill 4821", "find . -delete", "rm a.o", "timeout 5 npm test", "make $X", "done",
	}
	files := []string{"src/a.go", "src/gen/b.go", "docs/a.md", "../outside/a.go"}
	rules := []string{
		"Bash", "Bash(*)", "Bash(find *)", "Bash(* test)", "Bash(git * x)", "bash(make)", "Edit", "Write", "Write(*)",
		"Write(src/**)", "Read", "mcp__a", "mcp__a__*", "mcp__a__get", "WebFetch", "WebFetch(domain:*.a.test)",
		"WebFetch(domain:b.a.test)", "Edit(src/**)", "Edit(src/*.go)", "Edit(*.go)", "Edit(!b.go)", "Edit(!src/*.go)",
		"Edit(/src/gen/b.go)", "Edit(b.go)", "Read(src/**)", "Read(!*.go)", "Read(//**)",
	}
	calls := []hook.ToolCall{{Name: "mcp__a__get"}, {Name: "WebFetch", Input: `{"url":"https://b.a.test/"}`}}
	for _, command := range commands {
		rules = append(rules, "Bash("+command+")", "Bash("+strings.Fields(command)[0]+":*)", "Bash("+command+" *)")
		calls = append(calls, hook.ToolCall{Name: "Bash", Command: command})
	}
	for _, file := range files {
		calls = append(calls, hook.ToolCall{Name: "Write", Path: file},
			hook.ToolCall{Name: "Read", Input: `{"file_path":"` + file + `"}`})
	}

	p := scratch.New(t)
	random := rand.New(rand.NewPCG(24, 1))
	draw := func(most int) (drawn []string) {
		for range random.IntN(most + 1) {
			drawn = append(drawn, rules[random.IntN(len(rules))])
		}
		return drawn
	}

	removed := 0
	for round := range 120 {
		p.Write(".claude/settings.json", settingsWith(draw(5), draw(1), draw(1)),
			".claude/settings.local.json", settingsWith(draw(16), draw(2), draw(2)))
		state, report := inspect(t, p.Path("."), settings.Local)
		before := permission.Load(state.Project)

		onlyRedundant := round%2 == 0
		var chosen []Entry
		for _, e := range report.Removable {
			if redundant := e.Kind == Covered || e.Kind == Duplicate; onlyRedundant && redundant ||
				!onlyRedundant && random.IntN(4) > 0 {
				chosen = append(chosen, e)
			}
		}
		removed += len(chosen)
		tidied, err := Remove(state, chosen).After()
		if err != nil {
			t.Fatal(err)
		}
		p.Write(".claude/settings.local.json", tidied.Text)

		for _, list := range []string{"permissions.deny", "permissions.ask"} {
			scratch.Equal(t, list, tidied.Root.Get(list).Raw, state.Root.Get(list).Raw)
		}
		after := permission.Load(state.Project)
		for _, call := range calls {
			was, is := before.Decide(call, "", "").Outcome, after.Decide(call, "", "").Outcome
			mayNarrow := !onlyRedundant && was == permission.Runs && is == permission.Asks
			if was != is && !mayNarrow {
				t.Fatalf("round %d: %v went from %s to %s by removing %v from\n%s", round, call, was, is, chosen, state.Text)
			}
		}
	}
	if removed < 120 {
		t.Errorf("only %d entries were removed, which shows little", removed)
	}
}

func BenchmarkTidy10000Entries(b *testing.B) {
	dir := b.TempDir()
	b.Setenv("HOME", b.TempDir())
	shapes := []string{
		"Bash(tool%d *)", "Bash(tool%d build --fast)", "Bash(npm run task%d)", `Bash(git commit -m "Change %d")`,
		"Edit(src/part%d/**)", "WebFetch(domain:host%d.test)", "mcp__server%d__get", "Bash(make target%d:*)",
	}
	var allow []string
	for i := range 10_000 {
		allow = append(allow, fmt.Sprintf(shapes[i%len(shapes)], i/len(shapes)))
	}
	path := settings.Project.Path(dir)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(settingsWith(allow, nil, []string{"Bash(rm *)"})), 0o644); err != nil {
		b.Fatal(err)
	}

	for b.Loop() {
		state, report := inspect(b, dir, settings.Project)
		if len(report.Removable) != 2500 || Remove(state, report.Removable).Diff() == "" {
			b.Fatalf("%d entries to remove", len(report.Removable))
		}
	}
}
