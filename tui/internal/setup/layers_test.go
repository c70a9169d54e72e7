package setup

import (
	"os"
	"path/filepath"
	"testing"

	"sentinela/generator"
)

func settingsOf(t *testing.T, dir string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, settingsFile))
	must(t, err)
	return string(data)
}

func TestAPresetTicksItsRecipes(t *testing.T) {
	dir := project(t, manifestFile, "version = 2\n")
	d := open(t, dir)
	must(t, d.Toggle(d.named("safe")))
	has(t, d.tickedNames(), "push-guard", "config-guard", "safe")
	has(t, d.Reason(d.named("audit")), "prompt-audit, action-log")
	has(t, d.Reason(d.named("Read(~/.ssh/**)")), "from preset:safe")

	must(t, d.Toggle(d.named("config-guard")))
	has(t, described(t, d), "+ preset:safe", "+ push-guard", "!config-guard", `Adds "Read(~/.ssh/**)"`)
	manifest := changeTo(planOf(t, d), d.State.Manifest).After
	has(t, string(manifest), `"preset:safe"`, `off = ["config-guard"]`, "![recipes")
	write(t, d)

	d = open(t, dir)
	has(t, d.tickedNames(), "push-guard", "!config-guard", "safe")
	has(t, planOf(t, d).Diff(), "!@@")

	must(t, d.Toggle(d.named("Read(~/.netrc)")))
	has(t, described(t, d), `Removes "Read(~/.netrc)" from permissions.deny`, "!import")

	d = open(t, dir)
	must(t, d.Toggle(d.named("safe")))
	must(t, d.Toggle(d.named("push-guard"))) // it went with the preset, and is wanted all the same
	has(t, described(t, d), "- preset:safe", "- protect-files", "!push-guard", "from permissions.deny")
}

func TestAPresetThatIsUntickedAgainLeavesNothing(t *testing.T) {
	d := open(t, project(t, manifestFile, "version = 2\n"))
	listed := len(d.Items)
	must(t, d.Toggle(d.named("safe")))
	must(t, d.Toggle(d.named("safe")))

	if len(d.Items) != listed || d.tickedNames() != "" {
		t.Errorf("%d items, from %d; ticked: %s", len(d.Items), listed, d.tickedNames())
	}
}

func TestUntickingASourceShowsWhatGoesWithIt(t *testing.T) {
	const team = `version = 2
[settings]
model = "opus"
hooks.Stop = [{ hooks = [{ type = "command", command = "date" }] }]
[rules.no-sudo]
commands = ["sudo"]
deny = "No."
`
	dir := project(t, manifestFile, "version = 2\nextends = ['../team.toml']\n", "team.toml", team)
	has(t, described(t, open(t, dir)), `hooks.Stop: "date"`, "Sets settings.model", "+ no-sudo")
	write(t, open(t, dir))

	d := open(t, dir)
	must(t, d.Toggle(d.named("../team.toml")))
	has(t, described(t, d), "from hooks.Stop", "Unsets settings.model", "- no-sudo")

	must(t, d.Toggle(d.named("no-sudo")))
	has(t, planOf(t, d).Diff(), "+[rules.no-sudo]", `+deny = "No."`)
}

func TestImportIsOfferedUntilItIsDone(t *testing.T) {
	if d := open(t, project(t, settingsFile, "{}")); d.ofKind(Import) != nil {
		t.Error("offered for empty settings")
	}

	dir := project(t, settingsFile, `{"model": "opus"}`)
	write(t, open(t, dir))
	before := settingsOf(t, dir)

	d := open(t, dir)
	must(t, d.Toggle(d.ofKind(Import)))
	has(t, planOf(t, d).Diff(), `+model = "opus"`)
	write(t, d)

	if settingsOf(t, dir) != before || open(t, dir).ofKind(Import) != nil {
		t.Errorf("it changed the settings, or is offered again:\n%s", settingsOf(t, dir))
	}
}

func TestPermissionRules(t *testing.T) {
	dir := project(t, manifestFile, "",
		settingsFile, `{"permissions": {"allow": ["Bash(ls)", "Bash(curl *)"]}}`)
	d := open(t, dir)

	form := d.PermissionForm()
	for rule, want := range map[string]string{"Bash(rm -rf": "error", "Write(.env)": "error", "Read(a, b)": "sound"} {
		if got := fill(form, "rule", rule).Try(); got.Word != want {
			t.Errorf("%s: got %+v, want %s", rule, got, want)
		}
	}
	has(t, fill(form, "rule", "Write(.env)").Save().Error(), "Edit(.env)")
	has(t, fill(form, "list", "allow", "rule", "Bash(ls)").Save().Error(), "has it already")

	must(t, fill(form, "list", "deny", "rule", `Bash(echo "a, b")`).Save())
	has(t, d.tickedNames(), "!import")

	must(t, d.Toggle(d.named("Bash(curl *)")))
	has(t, d.Toggle(d.ofKind(Import)).Error(), "only the settings file has Bash(curl *)")
	has(t, described(t, d), "+ import", `Removes "Bash(curl *)" from permissions.allow`, "to permissions.deny")

	write(t, d)
	has(t, settingsOf(t, dir), `"Bash(ls)"`, "!curl", `"Bash(echo \"a, b\")"`)
	has(t, planOf(t, open(t, dir)).Diff(), "!@@")
}

func TestAPermissionRuleIsDescribedByWhatItDoes(t *testing.T) {
	d := open(t, project(t, settingsFile, `{"permissions": {"deny": ["Write(.env)", "Read(*.pem)", "Read(!ca.pem)"]}}`))

	has(t, d.named("Write(.env)").Summary, "Does not work", "Edit(.env)")
	has(t, d.named("Read(*.pem)").Summary, "refuses this")
	has(t, d.named("Read(!ca.pem)").Summary, "An exception")
}

// changeTo returns a plan's change to a file, or the zero Change if there is none.
func changeTo(plan *Plans, path string) generator.Change {
	for _, change := range plan.Changes {
		if change.Path == path {
			return change
		}
	}
	return generator.Change{}
}
