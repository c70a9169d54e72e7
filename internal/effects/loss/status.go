package loss

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// snapshot is the files of a commit, an index or a working tree, by name, as far as they may differ from those of the
// commit that was checked out before the line. A nil file is absent.
type snapshot map[string]*node

// status is a working tree before the line.
type status struct {
	repo       repo.Repo
	head       string   // the id of its commit; "" before the first
	committed  snapshot // the files of head that have been needed so far
	staged     snapshot
	modified   map[string]bool // the files that differ from the index
	untracked  map[string]bool
	conflicts  map[string][]*node // the versions that were being merged
	nested     []string           // the repositories inside it that are not tracked
	submodules []string           // those that have changes
	// canStash is false where git stash refuses: in a conflict, after add -N, and before the first commit.
	canStash bool
}

// names yields the files that hold something that is not in the index.
func (s *status) names() iter.Seq[string] { return maps.Keys(s.modified) }

func (d *disk) status(r repo.Repo) *status {
	if known := d.statuses[r.Top]; known != nil {
		return known
	}

	s := &status{
		repo:      r,
		committed: snapshot{},
		staged:    snapshot{},
		modified:  map[string]bool{},
		untracked: map[string]bool{},
		conflicts: map[string][]*node{},
		canStash:  true,
	}
	d.statuses[r.Top] = s

	answer := d.statusOf(r)
	switch {
	case answer.TimedOut:
		d.fail(errTooSlow)
	case !answer.OK:
		d.fail(fmt.Errorf("cannot read the repository in %s: %s", r.Top, strings.TrimSpace(answer.Stderr)))
	}
	for _, record := range text.Records(answer.Output) {
		s.add(record)
	}
	s.canStash = s.canStash && s.head != ""
	return s
}

func (s *status) add(record string) {
	switch kind, rest, _ := strings.Cut(record, " "); kind {
	case "#":
		if id, found := strings.CutPrefix(rest, "branch.oid "); found && id != "(initial)" {
			s.head = id
		}
	case "?":
		if name, isRepository := strings.CutSuffix(rest, "/"); isRepository {
			s.nested = append(s.nested, name)
			return
		}
		s.modified[rest] = true
		s.untracked[rest] = true
		s.learn(rest, nil)
	case "1":
		if fields := strings.SplitN(rest, " ", 8); len(fields) == 8 {
			s.addChange(fields[7], fields[0], fields[1], fields[5], fields[6])
		}
	case "u":
		if fields := strings.SplitN(rest, " ", 10); len(fields) == 10 && fields[1][0] != 'S' {
			name := fields[9]
			ours := blobOf(&s.repo, fields[7])
			theirs := blobOf(&s.repo, fields[8])
			s.conflicts[name] = []*node{ours, theirs}
			s.committed[name] = ours
			s.staged[name] = &node{}
			s.modified[name] = true
			s.canStash = false
		}
	}
}

func (s *status) addChange(name, state, submodule, committed, staged string) {
	if submodule[0] == 'S' {
		s.submodules = append(s.submodules, name)
		return
	}

	s.committed[name] = blobOf(&s.repo, committed)
	s.staged[name] = blobOf(&s.repo, staged)
	if state[1] != '.' {
		s.modified[name] = true
	}
	if state[1] == 'A' {
		s.staged[name] = &node{}
		s.canStash = false
	}
}

func (s *status) learn(name string, committed *node) {
	if _, known := s.committed[name]; !known {
		s.committed[name] = committed
	}
}

// file returns a snapshot's version of a file.
func (s *status) file(in snapshot, name string) *node {
	if file, differs := in[name]; differs {
		return file
	}
	return s.committed[name]
}

// differing lists, in order, the files in which two snapshots differ.
func (s *status) differing(a, b snapshot) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	names = slices.DeleteFunc(names, func(name string) bool { return same(s.file(a, name), s.file(b, name)) })
	slices.Sort(names)
	return slices.Compact(names)
}

// lookUp makes sure that the committed versions of the files are known.
func (d *disk) lookUp(s *status, names []string) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, known := s.committed[name]
		return known
	})

	if len(names) > 0 && s.head != "" {
		args := append([]string{"--literal-pathspecs", "ls-tree", "-r", "-z", s.head, "--"}, fewOrNone(names)...)
		for _, record := range text.Records(d.git(s.repo, "", args...)) {
			about, name, _ := strings.Cut(record, "\t")
			if _, id, isBlob := strings.Cut(about, " blob "); isBlob {
				s.learn(name, blobOf(&s.repo, id))
			}
		}
	}
	for _, name := range names {
		s.learn(name, nil)
	}
}

// fewOrNone returns the names as pathspecs, unless they might not fit a command line.
func fewOrNone(names []string) []string {
	if len(names) > 100 {
		return nil
	}
	return slices.Sorted(slices.Values(names))
}

func blobOf(r *repo.Repo, id string) *node {
	if strings.Trim(id, "0") == "" {
		return nil
	}
	return &node{blob: id, repo: r}
}

// change is one file of a diff.
type change struct {
	name          string
	before, after *node
}

// diff runs git diff-tree. It leaves out submodules, and makes symlinks files without content.
func (d *disk) diff(r repo.Repo, input string, args ...string) (changes []change) {
	args = append([]string{"--literal-pathspecs", "diff-tree", "-r", "-z", "--no-commit-id", "--no-renames"}, args...)
	for pair := range slices.Chunk(text.Records(d.git(r, input, args...)), 2) {
		fields := strings.Fields(pair[0])
		if len(pair) < 2 || len(fields) < 4 || fields[0] == ":160000" || fields[1] == "160000" {
			continue
		}

		c := change{name: pair[1], before: blobOf(&r, fields[2]), after: blobOf(&r, fields[3])}
		if fields[1] == "120000" {
			c.after.mode = symlink
		}
		changes = append(changes, c)
	}
	return changes
}
