package migrate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/shellwords"
)

// Differences says, a sentence each, how the instances will behave differently from the entries that they replace.
func Differences(instances []engine.Instance, entries []Entry, scope settings.Scope) (sentences []string) {
	for _, instance := range instances {
		runsIt := func(old Entry) bool { return old.Instance.Recipe != nil && old.Instance.ID() == instance.ID() }
		if !slices.ContainsFunc(entries, runsIt) {
			continue
		}
		for _, difference := range differencesOf(instance) {
			sentences = append(sentences, instance.ID()+" will now "+difference)
		}
	}

	if scope == settings.Project {
		sentences = append(sentences, "everyone on the team now needs sentinela 0.2.0 or later, "+
			"and must run `sentinela apply` once; until then the guards refuse what they guard")
	}
	return sentences
}

func differencesOf(instance engine.Instance) []string {
	const checksMCP = "check the tools of MCP servers too"

	switch instance.Recipe.Name {
	case "push-guard":
		return []string{checksMCP + ", and take main and master together to mean the remote's default branch as well"}
	case "protect-files":
		return []string{checksMCP}
	case "config-guard":
		return []string{checksMCP + ", and watch the lock"}
	case "prettier", "pytest", "typecheck":
		return []string{"run for the files that a shell command changes too"}
	case "stop-gate":
		return []string{"check the work of subagents too, and put the changed files in the place of {files}"}
	case "notify":
		return []string{`notify you when the agent waits for you too; to stop that, set on = ["done"]`}
	case engine.RuleRecipe:
		return differencesOfRule(instance)
	}
	return nil
}

func differencesOfRule(rule engine.Instance) (differences []string) {
	commands := rule.Value("commands")
	staysAPrefix := rule.Value("allow")[0] == "true" || rule.Value("rewrite") != nil
	if i := slices.IndexFunc(commands, matchesMoreAsPattern); i >= 0 && !staysAPrefix {
		differences = append(differences, fmt.Sprintf("match more: %q is found past other options too, "+
			"and an option wherever it stands. To see what that means here, run: sentinela replay", commands[i]))
	}

	// Only a rule that holds its text back has to hear of a compaction, which comes as a second event.
	if slices.Contains(rule.Events()[1:], hook.SessionStart) {
		differences = append(differences, "tell the model once, and again after a compaction")
	}
	if rule.Value("run") != nil && len(commands) > 0 {
		differences = append(differences, "start its script in the working tree that the matched command acts on")
	}
	return differences
}

// matchesMoreAsPattern reports whether a command, which format 1 took as a prefix, now matches more lines. A
// subcommand of git was already found past git's own options.
func matchesMoreAsPattern(command string) bool {
	words, _ := shellwords.Split(command)
	isGitSubcommand := len(words) == 2 && words[0] == "git" && !strings.HasPrefix(words[1], "-")
	return len(words) > 1 && !isGitSubcommand
}

// LostCustomisation says which keys a user has added to the entry or changed in it, or returns "". They are lost with
// the entry, since one entry now serves all the recipes on an event.
func (e Entry) LostCustomisation() string {
	var keys []string
	for _, member := range e.Members() {
		isOurs := slices.Contains([]string{"type", "command", "onFailure"}, member.Key) ||
			member.Key == "timeout" && e.mayHaveWrittenTimeout(int(member.Num))
		if !isOurs {
			keys = append(keys, strconv.Quote(member.Key))
		}
	}
	if e.hasUsersMatcher() {
		keys = append(keys, `"matcher"`)
	}
	if keys == nil {
		return ""
	}

	name := "the notice"
	if e.Instance.Recipe != nil {
		name = e.Instance.ID()
	}
	return fmt.Sprintf("the entry of %s has your own %s, which the one entry for %s does not take over",
		name, strings.Join(keys, " and "), e.EventName())
}

// mayHaveWrittenTimeout reports whether a timeout is one that sentinela chose: the recipe's own, with a margin of
// 10 seconds for a guard and of 15 for any other.
func (e Entry) mayHaveWrittenTimeout(seconds int) bool {
	return slices.ContainsFunc(e.hooks(), func(h engine.Hook) bool {
		margin := 15
		if h.Guard {
			margin = 10
		}
		return seconds == int(h.Timeout.Seconds())+margin
	})
}

// hasUsersMatcher reports whether the entry has a matcher although its recipe needs none. Only there could a user
// keep one, since apply put any other matcher back.
func (e Entry) hasUsersMatcher() bool {
	hooks := e.hooks()
	return len(hooks) > 0 && hooks[0].Matcher == "" && e.Matcher() != "" && e.Matcher() != "*"
}

// hooks returns the hooks that the entry's instance has on the entry's event.
func (e Entry) hooks() []engine.Hook {
	if e.Instance.Recipe == nil {
		return nil
	}
	return slices.DeleteFunc(e.Instance.Check().Hooks(), func(h engine.Hook) bool { return h.Event != e.EventName() })
}
