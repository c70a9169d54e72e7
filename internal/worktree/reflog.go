package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// reflogEntry is one line of HEAD's reflog, which records one move of HEAD.
type reflogEntry struct {
	offset   int    // Where the line starts in the file.
	from, to string // The ids of the commits. From is "" if HEAD had no commit.
	time     int64  // In Unix seconds.
	action   string // The message up to its colon, such as "commit (amend)" or "checkout".
}

// reflogText returns HEAD's reflog as its file holds it. A reftable has no such file, so git is asked for the entries.
func reflogText(r repo.Repo) []byte {
	if !r.UsesReftable() {
		data, _ := os.ReadFile(filepath.Join(r.GitDir, "logs", "HEAD"))
		return data
	}

	out, _ := repo.Ask(r.Top, "log", "-g", "--no-show-signature", "--date=unix", "--format=%H - - %gd -%x09%gs", "HEAD")
	var data []byte
	from := "0"
	for _, line := range slices.Backward(text.Lines(out)) {
		// The time is printed as HEAD@{1700000000}.
		data = fmt.Appendln(data, from, strings.NewReplacer("HEAD@{", "", "} -\t", " -\t").Replace(line))
		from, _, _ = strings.Cut(line, " ")
	}
	return data
}

// readReflog reads HEAD's reflog from a byte offset on. It returns nothing if git keeps no reflog.
func (s Snapshot) readReflog(offset int) (entries []reflogEntry) {
	data := reflogText(repo.Find(s.Top))
	for line := range strings.Lines(string(data[min(offset, len(data)):])) {
		header, message, _ := strings.Cut(line, "\t")
		// The header has the form "from to name <email> time zone", and the name may have spaces.
		if fields := strings.Fields(header); len(fields) > 4 {
			entry := reflogEntry{offset: offset, to: fields[1]}
			if strings.Trim(fields[0], "0") != "" {
				entry.from = fields[0]
			}
			entry.time, _ = strconv.ParseInt(fields[len(fields)-2], 10, 64)
			entry.action, _, _ = strings.Cut(message, ":")
			entries = append(entries, entry)
		}
		offset += len(line)
	}
	return entries
}

// makesCommit reports whether HEAD moved to a commit that was created in this working tree.
func (entry reflogEntry) makesCommit() bool {
	actions := []string{"commit", "commit (initial)", "commit (amend)", "cherry-pick", "revert", "am"}
	return slices.Contains(actions, entry.action)
}

// committedSince returns the set of the files in the commits made in this working tree since an earlier snapshot. It
// returns nil if the reflog does not say.
func (s Snapshot) committedSince(earlier Snapshot) map[string]bool {
	entries := s.readReflog(earlier.Reflog)
	if len(entries) == 0 {
		return nil
	}

	files := map[string]bool{}
	for i := 0; i < len(entries); i++ {
		if !entries[i].makesCommit() {
			continue
		}

		// One diff covers a whole run of commits.
		from := entries[i].from
		for i+1 < len(entries) && entries[i+1].makesCommit() {
			i++
		}
		for path := range s.diff(from, entries[i].to) {
			files[path] = true
		}
	}
	return files
}

// estimateAt estimates the snapshot that would have been taken at an earlier time. A dirty file that has not been
// modified since was dirty then too, and the reflog gives the commit.
func (s Snapshot) estimateAt(then time.Time) Snapshot {
	earlier := newSnapshot(s.Top)
	earlier.Taken = then
	earlier.Head = s.Head
	earlier.Reflog = s.Reflog
	if then.IsZero() {
		return earlier
	}

	for path, state := range s.Dirty {
		if state != (State{}) && state.Modified < then.UnixNano() {
			earlier.Dirty[path] = state
		}
	}
	for dir, nested := range s.Nested {
		earlier.Nested[dir] = nested.estimateAt(then)
	}
	if !s.InGit {
		return earlier
	}

	for _, entry := range s.readReflog(0) {
		// The first entry of a new worktree has no old commit, and only fills the folder, so it is not a change.
		if entry.time >= then.Unix() && (entry.from != "" || entry.makesCommit()) {
			earlier.Head = entry.from
			earlier.Reflog = entry.offset
			break
		}
	}
	return earlier
}
