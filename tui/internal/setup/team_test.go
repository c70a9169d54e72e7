package setup

import (
	"os"
	"path/filepath"
	"testing"

	"sentinela/generator"
)

func TestBootstrapIsProposedWhereTheProjectDependsOnSentinela(t *testing.T) {
	const depends = `{"devDependencies": {"sentinela": "0.3.0"}}`
	has(t, open(t, project(t, "package.json", `{"name": "sentinela"}`)).tickedNames(), "!bootstrap")
	has(t, planOf(t, open(t, project(t, "package.json", depends, "yarn.lock", ""))).Diff(), "yarn run sentinela apply")

	dir := project(t, "package.json", depends)
	d := open(t, dir)
	has(t, planOf(t, d).Diff(), `+bootstrap = "npx --no sentinela apply"`, `+install_hint = "Run npm install`)
	write(t, d)
	has(t, settingsOf(t, dir), "npx --no sentinela apply")
	if d = open(t, dir); d.ofKind(Bootstrap) != nil || len(planOf(t, d).Changes) > 0 {
		t.Errorf("it is offered again, or a second run would change:\n%s", planOf(t, d).Diff())
	}
}

func TestOtherAgentsAreTickedAndUnticked(t *testing.T) {
	dir := project(t)
	d := open(t, dir)
	must(t, d.Toggle(d.named("codex")))
	must(t, d.Toggle(d.named("copilot")))
	has(t, described(t, d), "+ .codex/hooks.json", "in Copilot CLI, ")
	write(t, d)

	d = open(t, dir)
	must(t, d.Toggle(d.named("codex")))
	has(t, described(t, d), "- codex", "- .codex/hooks.json", "!- copilot")
}

func TestARequiredRecipeStaysTicked(t *testing.T) {
	d := open(t, project(t, manifestFile, "version = 2\nextends = ['../team.toml']\n",
		"team.toml", "version = 2\nrequired = ['push-guard']\n[recipes.push-guard]\n[recipes.todo]\n"))
	has(t, d.Toggle(d.named("push-guard")).Error(), "required by the policy")
	must(t, d.Toggle(d.named("todo")))
	has(t, d.tickedNames(), "push-guard", "!todo")
}

func TestASwapTakesTheOldHookOut(t *testing.T) {
	dir := project(t, settingsFile, hookOn("PreToolUse", "bash", "./no-push.sh"), manifestFile, "version = 2\n",
		"no-push.sh", "#!/bin/sh\ngrep -qE 'git push.*(main|master|staging)' && exit 2\n")
	d := open(t, dir)
	has(t, d.tickedNames(), "!no-push.sh", "!push-guard")

	must(t, d.Toggle(d.ofKind(Fix)))
	must(t, d.Toggle(d.ofKind(Swap)))
	has(t, d.Toggle(d.named("push-guard")).Error(), "replaces a hook")
	has(t, described(t, d), "+ push-guard", "staging", "- no-push.sh: Takes your hook out")
	write(t, d)
	has(t, settingsOf(t, dir), "push-guard", "!no-push.sh")
}

func TestTidyingAndSharingCanBeUndone(t *testing.T) {
	const localFile = ".claude/settings.local.json"
	const personal = `{"permissions": {"allow": ["Bash(make test)", "Bash(kill 48213)", "Bash(date)"]}}`
	dir := project(t, manifestFile, "version = 2\n", localFile, personal,
		settingsFile, `{"permissions": {"allow": ["Bash(npm *)", "Bash(npm test)", "Bash(python *)"]}}`)
	local := func() string {
		data, err := os.ReadFile(filepath.Join(dir, localFile))
		must(t, err)
		return string(data)
	}

	d := open(t, dir)
	has(t, planOf(t, d).Diff(), "!settings.local.json", "!npm test")
	has(t, d.Reason(d.named("Bash(npm test)")), "Bash(npm *) allows it too")
	has(t, d.Reason(d.named("Bash(python *)")), "any code")

	d.TickRemovals()
	must(t, d.Toggle(d.named("Bash(make test)")))
	write(t, d)
	has(t, settingsOf(t, dir), "Bash(make test)", "Bash(npm *)", "!npm test", "!date")
	has(t, local(), "Bash(date)", "!make test", "!kill")

	undo, err := generator.Undo(d.local.Target)
	must(t, err)
	undo.Installs = false
	_, err = undo.Apply()
	must(t, err)
	has(t, local(), personal)
}

func TestSubfoldersAreGuardedInAMonorepo(t *testing.T) {
	has(t, planOf(t, open(t, project(t, "package.json", "{}"))).Diff(), "!subfolders")

	dir := project(t, "package.json", `{"workspaces": ["web"], "devDependencies": {"sentinela": "0.3.0"}}`,
		"web/package.json", "{}", ".claude/settings.local.json", `{"permissions": {"allow": ["Bash(kill 48213)"]}}`)
	d := open(t, dir)
	d.TickRemovals()
	has(t, described(t, d), "subfolders = true")
	write(t, d)

	local, err := os.ReadFile(filepath.Join(dir, ".claude/settings.local.json"))
	must(t, err)
	has(t, string(local), "push-guard", "!kill 48213")
}
