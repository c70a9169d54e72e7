// Package ownership keeps the manifest's [settings] in a settings file that people and the client write to as well.
//
// The unit of ownership is a leaf: a scalar, one item of a list, or an empty container. A [Ledger] has a [Record] for
// each leaf that the manifest asks for, which says whether sentinela added the leaf, found it or imported it. The
// ledger also keeps the exact text of each value that sentinela replaced. It is stored in the lock.
//
// [Reconcile] claims the wanted leaves and releases those that the manifest no longer has. Releasing restores what was
// there before, unless someone has changed the value since, which makes it theirs. [Leave] releases everything.
package ownership

import (
	"maps"
	"slices"

	"sentinela/generator/edit/tree"
	"sentinela/internal/sys/lists"
)

// Origin is how a value that the manifest asks for came to be in the file.
type Origin string

// The origins.
const (
	Added    Origin = "added"    // Sentinela wrote it, and removes it when the manifest drops it.
	Found    Origin = "found"    // It was there already, and always stays.
	Imported Origin = "imported" // It is removed when the manifest drops it, but stays after [Leave].
)

// Record is one value or list item that the manifest asks for.
type Record struct {
	tree.Leaf
	Origin Origin
}

// Ledger records which values in a settings file are sentinela's. The lock stores it.
type Ledger struct {
	Records []Record
	// Replaced holds, by key, the exact text of each value that sentinela replaced. That includes an empty list or
	// table that sentinela was the first to fill.
	Replaced map[string]string
}

// WholeFile is the key under which Replaced holds a file that had no keys.
const WholeFile = "."

// Withheld stands in Replaced for a credential, which only the machine that replaced it can give back.
const Withheld = "withheld"

// ByID returns the records by the IDs of their leaves.
func (l Ledger) ByID() map[tree.ID]Record {
	return lists.Index(l.Records, func(record Record) tree.ID { return record.ID })
}

// Values returns the recorded values as a table.
func (l Ledger) Values() *tree.Value {
	return tree.FromLeaves(lists.Map(l.Records, func(record Record) tree.Leaf { return record.Leaf }))
}

// keysOf returns the keys of the records with the given origins, and every key above those.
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

// Confirmed returns the part of a ledger that is safe to use although the ledger may be from another time or branch. It
// keeps the records whose value the file still has, except any that would delete a value which sentinela did not write.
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

// Adopt imports a file. It returns the leaves that sentinela did not add, and a ledger in which they are [Imported].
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
			// Someone has changed the value since, and the changed value is now the one to leave behind.
			delete(after.Replaced, leaf.Key)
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
