package recipes

import (
	"iter"
	"path/filepath"

	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/store"
)

// DecisionRecords yields what [Decisions] returns, holding one record at a time. It ends after an error.
func DecisionRecords(project string) iter.Seq2[Record, error] {
	project = paths.Physical(project)

	return func(yield func(Record, error) bool) {
		path, err := store.Home("logs", "decisions.jsonl")
		if err != nil {
			yield(Record{}, err)
			return
		}

		for record, err := range store.Records[Record](path) {
			if (err != nil || paths.Inside(project, record.Project)) && !yield(record, err) {
				return
			}
		}
	}
}

// Records yields what [Use.Log] returns, holding one record at a time. It ends after an error.
func (u Use) Records(project string) iter.Seq2[Record, error] {
	return store.Records[Record](store.Resolve(project, filepath.ToSlash(u.Value("path")[0])))
}

// CheckHome says why hooks could not keep their state under ~/.sentinela now, as on a read-only or full disk.
func CheckHome() error { return store.CheckHome() }
