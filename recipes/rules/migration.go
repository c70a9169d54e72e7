package rules

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/engine"
)

// ChangesInFormat2 says how a rule of format 1 will behave once its manifest is migrated, where that differs.
func (r *Rule) ChangesInFormat2() (changes []string) {
	if i := slices.IndexFunc(r.prefixes(), widens); i >= 0 && !r.isStrict(engine.Format2) {
		changes = append(changes, fmt.Sprintf("will now match more: %q is found past other options too, "+
			"and an option wherever it stands. To see what that means here, run: sentinela replay", r.Commands[i]))
	}
	if r.tellsOnce(engine.Format2) {
		changes = append(changes, "will now tell the model once, and again after a compaction")
	}
	if r.Script != "" && len(r.Commands) > 0 {
		changes = append(changes, "will now start its script in the working tree that the matched command acts on")
	}
	return changes
}

// widens reports whether a prefix matches more as a pattern. Git's subcommand is found past its options already.
func widens(prefix []string) bool {
	isGitSubcommand := len(prefix) == 2 && prefix[0] == "git" && !strings.HasPrefix(prefix[1], "-")
	return len(prefix) > 1 && !isGitSubcommand
}
