package worktree

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"sentinela/internal/sys/repo"
)

// move is one line of HEAD's reflog.
type move struct {
	offset   int
	from, to string // from is "" where HEAD had no commit
	time     int64
	action   string
}

func reflogPath(r repo.Repo) string { return filepath.Join(r.GitDir, "logs", "HEAD") }

func reflogSize(r repo.Repo) int {
	info, err := os.Stat(reflogPath(r))
	if err != nil {
		return 0
	}
	return int(info.Size())
}

// moves reads HEAD's reflog from an offset on. It is empty where git keeps none, or keeps it in a reftable.
func (s Snapshot) moves(offset int) (moves []move) {
	data, _ := os.ReadFile(reflogPath(repo.Find(s.Top)))
	for line := range strings.Lines(string(data[min(offset, len(data)):])) {
		header, message, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(header); len(fields) > 4 { // from to name <email> time zone
			m := move{offset: offset, to: fields[1]}
			if strings.Trim(fields[0], "0") != "" {
				m.from = fields[0]
			}
			m.time, _ = strconv.ParseInt(fields[len(fields)-2], 10, 64)
			m.action, _, _ = strings.Cut(message, ":")
			moves = append(moves, m)
		}
		offset += len(line)
	}
	return moves
}

func (m move) makesCommit() bool {
	switch m.action {
	case "commit", "commit (initial)", "commit (amend)", "cherry-pick", "revert", "am":
		return true
	}
	return false
}

// committedSince is the set of the files in the commits made here since earlier, or nil if there is no telling.
func (s Snapshot) committedSince(earlier Snapshot) map[string]bool {
	moves := s.moves(earlier.Reflog)
	if len(moves) == 0 {
		return nil
	}

	files := map[string]bool{}
	for i := 0; i < len(moves); i++ {
		if !moves[i].makesCommit() {
			continue
		}

		from := moves[i].from
		for i+1 < len(moves) && moves[i+1].makesCommit() {
			i++
		}
		for path := range s.diff(from, moves[i].to) {
			files[path] = true
		}
	}
	return files
}

// rewound estimates the snapshot that would have been taken at an earlier time.
func (s Snapshot) rewound(then time.Time) Snapshot {
	earlier := empty(s.Top)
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
		earlier.Nested[dir] = nested.rewound(then)
	}
	if !s.InGit {
		return earlier
	}

	for _, m := range s.moves(0) {
		// A worktree's first move only fills it.
		if m.time >= then.Unix() && (m.from != "" || m.makesCommit()) {
			earlier.Head = m.from
			earlier.Reflog = m.offset
			break
		}
	}
	return earlier
}
