package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/install"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/version"
	"sentinela/recipes"
)

const runApply = "run: sentinela apply"

// checkOwnHooks checks sentinela's entries, and the recipes and rules behind them. Unless only the committed files
// count, it also tests that the hook program is installed, and answers each entry.
func (c *fileChecker) checkOwnHooks() {
	installed := !c.committedOnly && len(c.Entries) > 0 && c.checkHookProgram()
	checked := map[string]bool{} // The IDs of the instances that have been checked.
	probedRule := map[int]bool{} // The offsets of the handlers in which a rule has been probed.

	for _, entry := range c.Entries {
		if problem := entry.Disarmed(); problem != "" {
			c.report("hooks-disabled", Error, entry.Start, problem, "delete that key")
		}
		instance := entry.Instance
		if instance.Recipe == nil || instance.Validate() != nil {
			continue
		}

		// A command that differs in any way from what sentinela writes may do anything, so it is not run.
		h, genuine := entry.Hook()
		runs := installed && genuine
		// One rule stands for all that share its handler, of which there may be hundreds.
		if runs && (!instance.IsRule() || !probedRule[entry.Start]) {
			probedRule[entry.Start] = probedRule[entry.Start] || instance.IsRule()
			if err := c.probe(entry, h); err != nil {
				problem := fmt.Sprintf("%s does not work on %s: %v", instance.Name, h.Event, err)
				c.report("not-installed", Error, entry.Start, problem, runApply)
			}
		}

		if !checked[instance.ID()] {
			checked[instance.ID()] = true
			c.checkInstance(entry, runs)
		}
	}
}

// checkInstance reports a variable that turns a guard off, and a script that is gone. For an entry that runs on this
// machine, it also reports anything else that the recipe needs and the project lacks.
func (c *fileChecker) checkInstance(entry generator.Entry, runs bool) {
	instance := entry.Instance
	c.checkSharedSwitches(instance)

	skipped := c.getenv(engine.SkipVariable)
	// The project's own value has just been reported as an error.
	isShared := c.Scope == settings.Project && skipped == c.skipVariable().Str
	if isSkipped := instance.Check().IsGuard() && c.Skips(skipped, instance); runs && isSkipped && !isShared {
		problem := instance.Name + " is in " + engine.SkipVariable + ", so it guards nothing for you"
		c.report("hooks-disabled", Warning, entry.Start, problem, "take it out of that variable")
	}

	commands := instance.Values["run"]
	if isGate(instance) {
		commands = instance.Values["commands"]
	}
	if problem, fix := c.firstMissing(false, commands...); problem != "" {
		c.report("missing-program", Error, entry.Start, problem+", so "+instance.ID()+" cannot run it", fix)
	} else if runs && c.Scope != settings.User {
		c.reportMissing(entry, instance.Missing(c.Project))
	}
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
				c.reportIn(c.placeIn(scope.Settings, scope.Text, variable.Start), 0, "hooks-disabled", Error,
					instance.Name+" is in "+name+", so it guards nothing for anyone who has this file",
					"take it out; to turn it off for yourself, name it in `off` in .claude/sentinela.local.toml")
			}
		}
	}
}

// checkHookProgram reports a hook program that is absent or old, or a shell that the hooks lack. It returns whether the
// program is there to be started.
func (c *fileChecker) checkHookProgram() bool {
	first := c.Entries[0]
	if !c.Installed() {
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

	instances, _ := c.Instances()
	c.reportMissing(first, generator.MissingShell(instances))
	return true
}

// reportMissing reports a warning that is given as two sentences: the problem, then the fix. It does nothing for "".
func (c *fileChecker) reportMissing(entry generator.Entry, sentences string) {
	if sentences != "" {
		problem, fix, _ := strings.Cut(sentences, ". ")
		c.report("not-installed", Warning, entry.Start, problem, fix)
	}
}

// checkMachine reports what all scopes share: a home folder in which hooks cannot keep their state, and the shell's own
// SENTINELA_SKIP. The findings are placed at the first of sentinela's entries.
func (c *fileChecker) checkMachine() {
	at := c.Entries[0].Start
	if err := store.CheckHome(); err != nil {
		c.report("unwritable-home", Warning, at, err.Error(),
			"until then the guards still judge, but no decision is logged and checks forget what they saw")
	}
	if inShell := os.Getenv(engine.SkipVariable); inShell != c.skipVariable().Str {
		c.checkSkipList(inShell, at)
	}
}

// skipVariable returns the SENTINELA_SKIP that the file itself sets.
func (c *fileChecker) skipVariable() settings.Node {
	return c.Root.Member("env").Member(engine.SkipVariable)
}

// checkSkipList reports, at an offset, each name in a value of SENTINELA_SKIP that is neither a recipe, whether on or
// off, nor a rule that is on.
func (c *fileChecker) checkSkipList(list string, at int) {
	known := lists.Map(recipes.All(), func(recipe *engine.Recipe) string { return recipe.Name })
	for _, scope := range c.scopes {
		for _, entry := range scope.Entries {
			if entry.Instance.Recipe != nil && entry.Instance.IsRule() {
				known = append(known, entry.Instance.ID(), entry.Instance.Name)
			}
		}
	}

	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if name == "" || slices.ContainsFunc(known, func(id string) bool { return recipes.Catalogue.Skips(name, id) }) {
			continue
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
