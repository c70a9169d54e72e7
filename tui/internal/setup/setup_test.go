package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/recipes"
)

const (
	settingsFile  = ".claude/settings.json"
	manifestFile  = ".claude/sentinela.toml"
	defaultGuards = "safe push-guard protect-files config-guard work-guard secret-guard data-guard"
)

// project makes a repository in a scratch home, given its files' names and contents in turn.
func project(t *testing.T, files ...string) string {
	t.Helper()
	root := paths.Physical(t.TempDir())
	for _, name := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(name, filepath.Join(root, "home"))
	}
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")

	dir := filepath.Join(root, "my project")
	must(t, exec.Command("git", "init", "-q", "-b", "main", dir).Run())
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(pair[1]), 0o755))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Draft {
	t.Helper()
	d, err := Open(dir, settings.Project)
	must(t, err)
	return d
}

// write carries out the draft's plan, but leaves the test binary out of the home folder.
func write(t *testing.T, d *Draft) {
	t.Helper()
	plan := planOf(t, d)
	plan.Installs = false
	_, err := plan.Apply()
	must(t, err)
	if plan.Local != nil {
		plan.Local.Installs = false
		_, err = plan.Local.Apply()
		must(t, err)
	}
}

func planOf(t *testing.T, d *Draft) *Plans {
	t.Helper()
	plan, err := d.Plan()
	must(t, err)
	return plan
}

func (d *Draft) named(name string) *Item {
	return lists.First(d.Items, func(item *Item) bool { return item.Name == name })
}

func (d *Draft) ofKind(kind Kind) *Item {
	return lists.First(d.Items, func(item *Item) bool { return item.Kind == kind })
}

func (d *Draft) tickedNames() string {
	var names []string
	for _, item := range d.Listed(false) {
		if d.Ticked(item) {
			names = append(names, item.Name)
		}
	}
	return strings.Join(names, " ")
}

func described(t *testing.T, d *Draft) string {
	t.Helper()
	var text []string
	for _, section := range d.Describe(planOf(t, d)) {
		for _, line := range section.Lines {
			text = append(text, string(line.Mark)+" "+line.Name+": "+line.Text)
			text = append(text, line.Details...)
		}
	}
	return strings.Join(text, "\n")
}

// has checks that text holds each part, and none of those that start with "!".
func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("want %q, in:\n%s", part, text)
		}
	}
}

func fill(form *Form, answers ...string) *Form {
	for pair := range slices.Chunk(answers, 2) {
		i := slices.IndexFunc(form.Questions, func(q *Question) bool { return q.Label == pair[0] })
		form.Questions[i].Answer = pair[1]
	}
	return form
}

func hookOn(event, matcher, command string) string {
	return `{"hooks": {"` + event + `": [{"matcher": "` + matcher + `", "hooks": [{"type": "command", "command": "` +
		command + `"}]}]}}`
}

func TestEveryRecipeHasAJobAndAStory(t *testing.T) {
	for _, recipe := range recipes.All() {
		if recipe.Job == "" || recipe.Story == "" {
			t.Errorf("%s needs a Job and a Story", recipe.Name)
		}
		if recipe.Resembles("PostToolUse", "echo done") {
			t.Errorf("%s resembles any hook", recipe.Name)
		}
	}
}

func TestWhatStartsTicked(t *testing.T) {
	withPrettier := func(files ...string) []string {
		return append(files, "package.json", `{"devDependencies": {"prettier": "3"}}`, "node_modules/.bin/prettier", "")
	}

	withHook := func(matcher, script string) []string {
		settings := hookOn("PostToolUse", matcher, `\"$CLAUDE_PROJECT_DIR\"/after.sh`)
		return withPrettier(settingsFile, settings, "after.sh", "#!/bin/sh\n"+script+"\n")
	}

	for _, c := range []struct {
		name         string
		files        []string
		ticked       string
		item, reason string
	}{
		{"an empty project", nil, defaultGuards, "safe", "Recommended"},
		{"a formatter", withPrettier(), defaultGuards + " format", "format", "prettier"},
		{"a formatter that is not installed", []string{"biome.json", "{}"}, defaultGuards, "format", "biome"},
		{"checks", []string{"Makefile", "test:\n\ttrue\n"}, defaultGuards + " stop-gate", "stop-gate", "make test"},
		{
			"a script that formats",
			withHook("Edit", "npx prettier -w ."),
			defaultGuards, "format", "your hook does this: after.sh",
		},
		{
			"a script that only mentions it",
			withHook("Edit", "# not prettier\ndate"),
			defaultGuards + " format", "format", "prettier",
		},
		{
			"a dead hook that would format",
			withHook("edit", "npx prettier -w ."),
			defaultGuards + " format", "format", "prettier",
		},
		{
			"a project that is set up",
			withPrettier(manifestFile, "version = 2\n[recipes.notify]\n"),
			"notify", "format", "prettier",
		},
		{"an empty manifest", []string{manifestFile, "version = 2\n"}, "", "safe", "Recommended"},
		{"a trailing comma", []string{settingsFile, `{"model": "opus",}`}, defaultGuards + " fix", "fix", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := open(t, project(t, c.files...))
			if got := d.tickedNames(); got != c.ticked {
				t.Errorf("ticked: got %q, want %q", got, c.ticked)
			}
			has(t, d.Reason(d.named(c.item)), c.reason)
			planOf(t, d)
		})
	}
}

func TestSecretFilesAreFoundAndProtected(t *testing.T) {
	d := open(t, project(t, ".env", "", ".env.example", "", "api/.env.local", "", "node_modules/x/.env", "",
		"certs/dev.pem", "-----BEGIN EC PRIVATE KEY-----", "certs/ca.pem", "-----BEGIN CERTIFICATE-----"))

	if got := d.Facts[2]; got.Name != "Secret files" || got.Value != ".env, api/.env.local, certs/dev.pem" {
		t.Errorf("found %s", got)
	}
	has(t, described(t, d), "paths: .env, .env.*, credentials.json, config/production.yaml, /certs/dev.pem\n")
	has(t, planOf(t, d).Diff(), `+paths = ["...", "/certs/dev.pem"]`)
}

func TestAFixAndRecipesAreOneWrite(t *testing.T) {
	original := hookOn("PostToolUse", "edit", "true prettier")
	dir := project(t, settingsFile, original, ".prettierrc", "{}", "node_modules/.bin/prettier", "")
	d := open(t, dir)
	has(t, d.tickedNames(), "format", "!fix")

	must(t, d.Toggle(d.ofKind(Fix)))
	has(t, d.tickedNames(), "fix", "!format") // the user's own hook will now run
	has(t, described(t, d), `write "Edit"`, "+ starts running: PostToolUse: true prettier", "+ push-guard")

	changes := planOf(t, d).Changes
	last := changes[len(changes)-1]
	if len(changes) != 3 || string(last.Before) != original {
		t.Fatalf("want 3 files, the settings last; got %d, ending in %s", len(changes), last.Before)
	}
	has(t, string(last.After), `"matcher": "Edit"`, "push-guard")

	write(t, d)
	if again := planOf(t, open(t, dir)); len(again.Changes) > 0 {
		t.Errorf("a second run would change:\n%s", again.Diff())
	}
}

func TestOptions(t *testing.T) {
	dir := project(t, manifestFile, "version = 2\n[recipes.briefing]\ncommits = 5 # ours\ncommands = ['date']\n")
	write(t, open(t, dir))
	d := open(t, dir)
	briefing := d.named("briefing")

	must(t, d.OptionsForm(briefing).Save())
	has(t, planOf(t, d).Diff(), "!@@")

	form := fill(d.OptionsForm(briefing), "issues", yes, "commits", "many")
	err := form.Save()
	has(t, err.Error(), "commits: must be a whole number")
	has(t, form.Questions[form.QuestionAt(err)].Label+planOf(t, d).Diff(), "commits", "!issues")

	must(t, fill(form, "commits", "5", "commands", "").Save())
	has(t, planOf(t, d).Diff(), "+issues = true", "-commands = ['date']", "!+commands", " commits = 5 # ours")
	has(t, described(t, d), "~ briefing", "issues: true", "commands: none", "!commits")
}

func TestRuleFormTriesTheExample(t *testing.T) {
	d := open(t, project(t))
	form := fill(d.RuleForm(), "try", "npm install")
	has(t, form.Try().Text, "give a command")

	fill(form, "commands", "npm install\nnpm i")
	for example, want := range map[string]string{"cd web && npm i x": "deny", "echo 'npm install'": "pass"} {
		if got := fill(form, "try", example).Try(); got.Word != want {
			t.Errorf("%s: got %+v, want %s", example, got, want)
		}
	}
	has(t, form.Save().Error(), "name: must not be empty")

	must(t, fill(form, "try", "npm i -D x", "name", "use-pnpm", "action", "ask", "text", `Say "pnpm".`).Save())
	has(t, planOf(t, d).Diff(), "+[rules.use-pnpm]", `+commands = ["npm install", "npm i"]`, `+ask = 'Say "pnpm".'`,
		`+catches = ["npm i -D x"]`)
	has(t, fill(d.RuleForm(), "name", "use-pnpm").Save().Error(), "there is a rule called use-pnpm")
}

func TestAnotherScope(t *testing.T) {
	dir := project(t)
	write(t, open(t, dir))

	d := open(t, dir)
	must(t, d.Toggle(d.named("notify")))
	must(t, d.Toggle(d.named("work-guard")))
	must(t, fill(d.RuleForm(), "name", "mine", "commands", "sudo", "text", "No.").Save())
	must(t, fill(d.ScopeForm(), "scope", "local").Save())

	if got := d.tickedNames(); got != "notify mine" {
		t.Errorf("ticked: %s", got)
	}
	has(t, d.Reason(d.named("push-guard")), "already on in the project scope")
	has(t, described(t, d), "+ .claude/sentinela.local.toml", "!.claude/settings.json", "!work-guard")
}

func TestAManifestThatWasNeverAppliedShowsInThePreview(t *testing.T) {
	dir := project(t, manifestFile, "version = 2\n[recipes.todo]\n")
	write(t, open(t, dir))
	must(t, os.WriteFile(filepath.Join(dir, manifestFile), []byte("version = 2\n[recipes.notify]\n"), 0o644))

	has(t, described(t, open(t, dir)), "+ notify", "- todo", "!sentinela.toml")
}

func TestEntriesOfAnEarlierFormatAreConverted(t *testing.T) {
	const old = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "~/.sentinela/bin/notify || true"}]}]}}`
	d := open(t, project(t, manifestFile, "version = 1\n[recipes.notify]\n", settingsFile, old))

	must(t, d.Toggle(d.named("work-guard")))
	has(t, planOf(t, d).Diff(), "+version = 2", "+[recipes.work-guard]", "sentinela.lock")
	has(t, described(t, d), "this change converts them", "notify will now", "everyone on the team")
}

func TestThePreviewNamesEachHookOnce(t *testing.T) {
	preview := described(t, open(t, project(t)))
	if strings.Count(preview, "secret-guard") != 1 {
		t.Error(preview)
	}
}
