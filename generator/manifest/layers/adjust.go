package layers

import (
	"maps"

	"sentinela/internal/engine"
	"sentinela/internal/sys/wordlist"
)

// These are the options of a rule that say what it does, and those that say neither what nor when.
const (
	actions = "deny ask context message allow rewrite run"
	tuning  = "description mode retries timeout catches passes"
)

// Replaces reports whether a table is a whole rule, with an action and something that says when to take it. Any other
// table adjusts the inherited recipe or rule. Two whole rules are never mixed, since nobody wrote the result.
func Replaces(table engine.Instance) bool {
	saysWhen := false
	for option := range table.Values {
		saysWhen = saysWhen || !wordlist.Has(actions+" "+tuning, option)
	}
	return hasAction(table) && (saysWhen || table.Check().Validate() == nil)
}

func hasAction(table engine.Instance) bool {
	for option := range table.Values {
		if table.IsRule() && wordlist.Has(actions, option) {
			return true
		}
	}
	return false
}

// Kept returns the inherited options that stay in force beside a table which adjusts them. A rule has only one action.
func Kept(inherited engine.Values, table engine.Instance) engine.Values {
	kept := engine.Values{}
	maps.Copy(kept, inherited)
	maps.DeleteFunc(kept, func(option string, _ []string) bool {
		_, isGiven := table.Values[option]
		return isGiven || hasAction(table) && wordlist.Has(actions, option)
	})
	return kept
}

// retired returns the rule with this ID that a preset once had, so that a table which adjusts it outlives an update.
func retired(id string) engine.Values {
	if id != "rules.no-credentials" {
		return nil
	}
	return engine.Values{
		"credentials": {"true"},
		"tracked":     {"true"},
		"deny": {"Keep credentials out of files that git tracks. " +
			"Read this one from the environment, or use a placeholder."},
	}
}
