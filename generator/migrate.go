package generator

import (
	"fmt"
	"strconv"
	"strings"

	"sentinela/internal/entry"
)

// reviewMigration warns of what the user added to entries of format 1, which go with them, and of rules
// whose meaning changes.
func (p *Plan) reviewMigration(s *State) {
	migrates := false
	for _, e := range s.Entries {
		if e.command.Kind != entry.Companion {
			continue
		}
		migrates = true

		if added := additions(e); len(added) > 0 {
			problem := fmt.Errorf("the entry of %s has your own %s, which the one entry for %s does not take over",
				e.id(), strings.Join(added, " and "), e.Event.Key)
			p.warn("%v", s.errorAt(s.Settings, s.Text, e.Start, problem))
		}
	}

	before, _ := s.Uses() // a manifest that cannot be read as version 1 has no behaviour to change
	for _, use := range before {
		for _, change := range use.ChangesOnMigration() {
			p.warn("%s %s", use.ID(), change)
		}
	}

	if migrates && p.Scope == Project {
		p.warn("everyone on the team now needs sentinela 0.2.0 or later, and must run `sentinela apply` once; " +
			"until then the guards refuse what they guard")
	}
}

// additions names the keys of an entry that are not as we wrote them.
func additions(e Entry) (keys []string) {
	written, genuine := e.Hook()
	for _, member := range e.Members() {
		switch member.Key {
		case "type", "command", "onFailure":
		case "timeout":
			if genuine && member.Num != float64(written.Timeout) {
				keys = append(keys, `"timeout"`)
			}
		default:
			keys = append(keys, strconv.Quote(member.Key))
		}
	}

	if genuine && e.Matcher() != written.Matcher {
		keys = append(keys, `"matcher"`)
	}
	return keys
}
