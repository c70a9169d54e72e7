package doctor

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/install"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/version"
	"sentinela/recipes"
)

const runApply = "run: sentinela apply"

// checkOwnHooks tests that the hook program is installed, and answers each of sentinela's entries.
func (c *fileChecker) checkOwnHooks(state *generator.State) {
	c.checkSkipVariable(state)
	if len(state.Entries) == 0 || !c.checkHookProgram(state) {
		return
	}

	checked := map[string]bool{} // The IDs of the instances that have been checked.
	probedRule := map[int]bool{} // The offsets of the handlers in which a rule has been probed.
	for _, entry := range state.Entries {
		// A command that differs in any way from what sentinela writes may do anything, so it is not run.
		h, genuine := entry.Hook()
		if !genuine {
			continue
		}

		// One rule stands for all that share its handler, of which there may be hundreds.
		if !entry.Instance.IsRule() || !probedRule[entry.Start] {
			if err := c.probe(entry, h); err != nil {
				problem := fmt.Sprintf("%s does not work on %s: %v", entry.Instance.Name, h.Event, err)
				c.report("not-installed", Error, entry.Start, problem, runApply)
			}
		}
		probedRule[entry.Start] = probedRule[entry.Start] || entry.Instance.IsRule()

		if !checked[entry.Instance.ID()] {
			checked[entry.Instance.ID()] = true
			c.checkInstance(state, entry)
		}
	}
}

// checkInstances finds what the files themselves do to a recipe or a rule: a key that disarms its entry, a variable
// that turns a guard off for the whole team, and a script that is gone.
func (c *fileChecker) checkInstances(state *generator.State) {
	checked := map[string]bool{} // The IDs of the instances that have been checked.
	for i, entry := range state.Entries {
		firstInHandler := i == 0 || state.Entries[i-1].Start != entry.Start
		if problem := entry.Disarmed(); problem != "" && firstInHandler {
			c.report("hooks-disabled", Error, entry.Start, problem, "delete that key")
		}

		instance := entry.Instance
		if instance.Recipe == nil || checked[instance.ID()] || instance.Validate() != nil {
			continue
		}
		checked[instance.ID()] = true

		c.checkSharedSwitches(instance)
		if problem, fix := c.missingScript(instance); problem != "" {
			c.report("missing-program", Error, entry.Start, problem+", so "+instance.ID()+" cannot run it", fix)
		}
	}
}

// missingScript returns the problem and the fix for a file that a rule or a gate cannot start, or "".
func (c *fileChecker) missingScript(instance engine.Instance) (problem, fix string) {
	commands := instance.Values["run"]
	if isGate(instance) {
		commands = instance.Values["commands"]
	}
	for _, command := range commands {
		if problem, fix = c.firstMissing(command, false); problem != "" {
			break
		}
	}
	return problem, fix
}

// isGate reports whether an instance is a recipe that holds the agent back until the team's commands pass.
func isGate(instance engine.Instance) bool {
	return !instance.IsRule() && strings.HasSuffix(instance.Name, "-gate")
}

// checkSharedSwitches reports a variable in committed settings that turns a guard or a gate off.
func (c *fileChecker) checkSharedSwitches(instance engine.Instance) {
	guardsCalls := instance.Check().IsGuard()
	// A rule on a prompt or at the end of a turn guards no call, but it blocks too.
	blocksOtherwise := len(instance.Values["deny"]) > 0 ||
		len(instance.Values["run"]) > 0 && slices.Contains(instance.Events(), hook.Stop)
	if blocks := guardsCalls || isGate(instance) || blocksOtherwise; !blocks || c.Scope != settings.Project {
		return
	}

	for _, scope := range c.scopes {
		committed := scope.Scope == settings.Project || c.committedOnly
		for _, name := range []string{engine.SkipVariable, engine.OffVariable} {
			variable := scope.Root.Member("env").Member(name)
			if committed && recipes.Catalogue.Skips(variable.String(), instance.ID()) {
				c.add(findingIn(c.Name(scope.Settings), scope.Text, variable.Start, "hooks-disabled", Error,
					instance.Name+" is in "+name+", so it guards nothing for anyone who has this file",
					"take it out; to turn it off for yourself, name it in `off` in .claude/sentinela.local.toml"))
			}
		}
	}
}

// checkHookProgram reports a hook program that is absent or old, or a shell that the hooks lack. It returns whether the
// program is there to be started.
func (c *fileChecker) checkHookProgram(state *generator.State) bool {
	first := state.Entries[0]
	if !state.Installed() {
		c.report("not-installed", Error, first.Start,
			"the hook program in ~/.sentinela/bin is absent or does not start: "+
				"the hooks are off, and guards refuse every call that mentions what they guard", runApply)
		return false
	}

	if installed := install.InstalledVersion(); installed != "" && version.Compare(installed, version.Current) < 0 {
		problem := fmt.Sprintf("the installed hook program is older (%s) than this sentinela (%s), "+
			"so the hooks lack what is new", installed, version.Current)
		c.report("not-installed", Warning, first.Start, problem, runApply)
	}

	instances, _ := state.Instances()
	c.reportMissing(first, generator.MissingShell(instances))
	return true
}

// checkInstance reports a guard that the user's environment skips, and anything that a recipe needs and the project
// lacks.
func (c *fileChecker) checkInstance(state *generator.State, entry generator.Entry) {
	skipped := c.getenv(engine.SkipVariable)
	// The project's own value has been reported as an error.
	isShared := c.Scope == settings.Project && skipped == c.root.Member("env").Member(engine.SkipVariable).Str
	if entry.Instance.Check().IsGuard() && !isShared && state.Skips(skipped, entry.Instance) {
		problem := entry.Instance.Name + " is in " + engine.SkipVariable + ", so it guards nothing for you"
		c.report("hooks-disabled", Warning, entry.Start, problem, "take it out of that variable")
	}
	if reported, _ := c.missingScript(entry.Instance); reported == "" && c.Scope != settings.User {
		c.reportMissing(entry, entry.Instance.Missing(c.Project))
	}
}

// reportMissing reports a warning that is given as two sentences: the problem, then the fix. It does nothing for "".
func (c *fileChecker) reportMissing(entry generator.Entry, sentences string) {
	if sentences != "" {
		problem, fix, _ := strings.Cut(sentences, ". ")
		c.report("not-installed", Warning, entry.Start, problem, fix)
	}
}

// checkHome reports a home folder in which hooks cannot keep their state. The finding is placed at the first of
// sentinela's entries.
func (c *fileChecker) checkHome(first generator.Entry) {
	if err := store.CheckHome(); err != nil {
		c.report("unwritable-home", Warning, first.Start, err.Error(),
			"until then the guards still judge, but no decision is logged and checks forget what they saw")
	}
}

// checkSkipVariable reports the names in SENTINELA_SKIP that turn nothing off. A value that the file sets is reported
// in that file. A value from the shell is reported in the first file that has sentinela's entries.
func (c *fileChecker) checkSkipVariable(state *generator.State) {
	inFile := c.root.Member("env").Member(engine.SkipVariable)
	inShell := os.Getenv(engine.SkipVariable)

	// The variable may name any recipe, whether on or off, and the rules that are on.
	var instances []engine.Instance
	for _, recipe := range recipes.All() {
		instances = append(instances, recipe.With(nil))
	}
	firstWithHooks := ""
	for _, scope := range c.scopes {
		for _, entry := range scope.Entries {
			firstWithHooks = cmp.Or(firstWithHooks, scope.Settings)
			if entry.Instance.Recipe != nil && entry.Instance.IsRule() {
				instances = append(instances, entry.Instance)
			}
		}
	}

	c.checkSkipList(inFile.Str, inFile.Start, instances)
	if firstWithHooks == c.Settings && inShell != inFile.Str {
		c.checkSkipList(inShell, state.Entries[0].Start, instances)
	}
}

// checkSkipList reports, at an offset, each name in a comma-separated list that matches no instance.
func (c *fileChecker) checkSkipList(list string, at int, instances []engine.Instance) {
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		isNamed := func(instance engine.Instance) bool { return recipes.Catalogue.Skips(name, instance.ID()) }
		if name == "" || slices.ContainsFunc(instances, isNamed) {
			continue
		}

		var known []string
		for _, instance := range instances {
			known = append(known, instance.ID(), instance.Name)
		}
		fix := "take it out; `sentinela list` shows the names"
		if near := hook.Nearest(name, known); near != "" {
			fix = "write " + quoted(near)
		}
		problem := engine.SkipVariable + " names " + quoted(name) +
			", which is no recipe and no rule of this project, so it skips nothing"
		c.report("unknown-skip", Warning, at, problem, fix)
	}
}
