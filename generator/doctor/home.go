package doctor

import (
	"sentinela/generator"
	"sentinela/internal/sys/store"
)

// home reports, at the first of our entries, a home folder in which hooks cannot keep their state.
func (e *exam) home(first generator.Entry) {
	if err := store.CheckHome(); err != nil {
		e.report("unwritable-home", Warning, first.Start, err.Error(),
			"until then the guards still judge, but no decision is logged and checks forget what they saw")
	}
}
