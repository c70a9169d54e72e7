package recipes

import (
	"iter"
	"path/filepath"

	"sentinela/internal/engine/audit"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// DecisionRecords yields what [Decisions] returns, holding one record at a time. It ends after an error.
func DecisionRecords(project string) iter.Seq2[Record, error] {
	project = paths.Physical(project)

	return func(yield func(Record, error) bool) {
		if _, err := store.Home(); err != nil {
			yield(Record{}, err)
			return
		}

		for record, err := range store.Records[Record](store.Resolve("", audit.DecisionLog)) {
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

// Record is one line of a log: of decisions, of prompts or of actions.
type Record audit.Record

// Decisions returns what hooks denied, asked about or failed at in the project, oldest first.
func Decisions(project string) ([]Record, error) { return collect(DecisionRecords(project)) }

// Log returns the records of a recipe that keeps a log of its own, oldest first.
func (u Use) Log(project string) ([]Record, error) { return collect(u.Records(project)) }

func collect(records iter.Seq2[Record, error]) (all []Record, err error) {
	for record, err := range records {
		if err != nil {
			return nil, err
		}
		all = append(all, record)
	}
	return all, nil
}
