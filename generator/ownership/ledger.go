// Package ownership keeps the manifest's [settings] in a settings file that people and the client write to as well.
// A [Ledger] says which values in the file are ours, so that taking one out of the manifest restores what was there.
package ownership

import (
	"maps"
	"slices"

	"sentinela/generator/edit/tree"
)

// Origin is how a value that the manifest asks for came to be in the file.
type Origin string

// The origins.
const (
	Added    Origin = "added"    // we wrote it, and it goes with its line
	Found    Origin = "found"    // it was there already, and stays
	Imported Origin = "imported" // it was there already; it goes with its line, but stays when sentinela leaves
)

// Record is one value or list item that the manifest asks for.
type Record struct {
	tree.Leaf
	Origin Origin
}

// Ledger is what is ours in a settings file. The lock keeps it.
type Ledger struct {
	Records []Record
	// Replaced holds, by key, the exact text of each value that one of ours stands in the place of.
	// A list or table that we were the first to fill counts.
	Replaced map[string]string
}

// WholeFile is the key under which Replaced holds a file that had no keys.
const WholeFile = "."

// ByID returns the records by their leaves.
func (l Ledger) ByID() map[tree.ID]Record {
	records := make(map[tree.ID]Record, len(l.Records))
	for _, record := range l.Records {
		records[record.ID] = record
	}
	return records
}

// keysOf returns the keys that lead to the records of the given origins.
func keysOf(records []Record, origins ...Origin) map[string]bool {
	keys := map[string]bool{}
	for _, record := range records {
		if keys[record.Key] || !slices.Contains(origins, record.Origin) {
			continue
		}
		for _, key := range tree.Prefixes(record.Key) {
			keys[key] = true
		}
	}
	return keys
}

// Union adds what another ledger knows and this one does not. A key may then have a record for each of two values.
func (l Ledger) Union(other Ledger) Ledger {
	union := Ledger{Records: slices.Clone(l.Records), Replaced: map[string]string{}}
	maps.Copy(union.Replaced, other.Replaced)
	maps.Copy(union.Replaced, l.Replaced)

	known := l.ByID()
	for _, record := range other.Records {
		if own, found := known[record.ID]; !found || !tree.Equal(own.Value, record.Value) {
			union.Records = append(union.Records, record)
		}
	}
	return union
}

// Confirmed is for a ledger that may be of another time or branch. It keeps the records that the file bears out, and
// of those none that would delete a value which sentinela did not write.
func (l Ledger) Confirmed(file, wanted *tree.Value) Ledger {
	inFile := file.ByID()
	inManifest := wanted.ByID()

	confirmed := Ledger{Replaced: map[string]string{}}
	for _, r := range l.Records {
		if tree.Equal(inFile[r.ID], r.Value) && (r.Origin == Added || inManifest[r.ID] != nil) {
			confirmed.Records = append(confirmed.Records, r)
		}
	}

	keys := keysOf(confirmed.Records, Added, Imported)
	for key, raw := range l.Replaced {
		if keys[key] || key == WholeFile && len(keys) > 0 {
			confirmed.Replaced[key] = raw
		}
	}
	return confirmed
}

// Adopt returns the leaves of a file that we did not add, and a ledger in which they are imported.
func (l Ledger) Adopt(file *tree.Value) (adopted map[tree.ID]bool, after Ledger) {
	known := l.ByID()
	adopted = map[tree.ID]bool{}
	after.Replaced = maps.Clone(l.Replaced)

	for _, leaf := range file.Leaves() {
		record := known[leaf.ID]
		if record.Origin == Added && tree.Equal(record.Value, leaf.Value) {
			continue
		}
		if record.Origin == Added {
			delete(after.Replaced, leaf.Key) // someone has changed it since, and that value is the one to leave
		}
		adopted[leaf.ID] = true
		after.Records = append(after.Records, Record{leaf, Imported})
	}

	for _, record := range l.Records {
		if !adopted[record.ID] {
			after.Records = append(after.Records, record)
		}
	}
	return adopted, after
}
