package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/worktree"
)

// Work is lost when its content is nowhere else. This file answers that question for files and for commits, both
// after a call and before one.

// maxLostRefs is how many refs of one repository are examined for one call, since each takes several git commands.
const maxLostRefs = 30

// keepers is what still holds content in one repository once the call is over.
type keepers struct {
	git
	// commits holds the sorted ids of the refs, the stashes and HEAD.
	commits []string
	// files is set if the index and the working tree keep their content too.
	files bool

	objects map[string]bool // This is filled in by the first call of holds.
}

// keepersIn returns all that holds content in a repository now.
func (p Project) keepersIn(ctx context.Context, r Repository) *keepers {
	g := p.gitIn(ctx, r)
	refs, _ := g.refs()
	commits := idsOf(append(refs, detachedHeads(r.Common)...), g.resolve(HeadRef))
	return &keepers{git: g, commits: commits, files: true}
}

// idsOf returns the ids of the refs and the other ids, without repeats and without "".
func idsOf(refs []Ref, others ...string) []string {
	ids := slices.Clone(others)
	for _, ref := range refs {
		ids = append(ids, ref.ID)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" })
}

// holds reports whether a recent commit, a stash or the index has a blob.
func (k *keepers) holds(id string) bool {
	if k.objects == nil {
		args := []string{"rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--max-count=500"}
		if k.files {
			args = append(args, "--indexed-objects")
		}
		listing, _ := k.run(strings.Join(k.commits, "\n"), append(args, "--stdin")...)
		k.objects = lists.Set(strings.Fields(listing))
	}
	return k.objects[id]
}

// withoutBackup returns the files whose content is in none of the survivors, and in no commit or stash. With
// keepsIndex, it must not be staged either.
func (s *State) withoutBackup(ctx context.Context, files, survivors []File, keepsIndex bool) (unsaved []File) {
	survives := map[string]bool{}
	for _, file := range survivors {
		survives[file.Sum] = file.Kind != GitFile && file.Sum != ""
	}
	files = slices.DeleteFunc(files, func(file File) bool { return survives[file.Sum] })

	repositories, filesIn := lists.Group(files, func(file File) Repository {
		if file.Sum == "" || file.isScratch() { // These are not worth starting git for.
			return Repository{}
		}
		return s.repositoryOf(file)
	})
	for _, r := range repositories {
		if r.Top != "" && isThere(r) {
			k := s.keepersIn(ctx, r)
			k.files = keepsIndex
			filesIn[r] = s.withoutCopyInGit(k, filesIn[r])
		}
		unsaved = append(unsaved, filesIn[r]...)
	}
	return unsaved
}

// withoutCopyInGit returns those files of one repository whose content git does not hold.
func (p Project) withoutCopyInGit(k *keepers, files []File) (unsaved []File) {
	const maxFiltered = 50

	sources := make([]string, len(files))
	for i, file := range files {
		sources[i] = file.Path
		if file.Fate != "" { // Only the store still has the content.
			sources[i] = p.blobPath(file.Sum)
		}
	}
	ids := worktree.BlobIDs(k.ctx, k.dir, sources, "--no-filters")

	for i, file := range files {
		isHeld := k.holds(ids[sources[i]])
		// Git stores a file after its filters and line-ending settings. Finding that id takes a process for each file.
		if !isHeld && i < maxFiltered {
			isHeld = k.holds(k.ask("hash-object", "--path="+paths.Display(k.dir, file.Path), sources[i]))
		}
		if !isHeld {
			unsaved = append(unsaved, file)
		}
	}
	return unsaved
}

// change is what some commits did to one path, as the blobs before the first of them and after the last.
type change struct{ path, before, after string }

// lostCommits counts the commits that only a ref reached, or returns 0 if what they changed is kept elsewhere. That is
// so after an amend, a rebase, a squash or a stash that was applied.
func (k *keepers) lostCommits(ref LostRef) int {
	count, changes := k.changesOnlyIn(ref.ID)
	if slices.ContainsFunc(changes, func(c change) bool { return !k.keeps(c, ref.After) && k.ctx.Err() == nil }) {
		return count
	}
	return 0
}

// changesOnlyIn returns the number of commits that tip reaches and no keeper does, and their changes.
func (k *keepers) changesOnlyIn(tip string) (commits int, changes []change) {
	revisions := strings.Join(slices.Concat([]string{tip}, k.commits), "\n^") + "\n"
	log, _ := k.run(revisions, "log", "--stdin", "--max-count=1000", "--topo-order", "--format=%H", "--raw", "-z",
		"--no-abbrev", "--no-renames", "--no-show-signature", "--root", "--diff-merges=first-parent", "--")

	// The newest commit comes first. Each change is ":MODE MODE BEFORE AFTER STATUS", followed by its path.
	positions := map[string]int{}
	for records := text.Records(log); len(records) > 0; records = records[1:] {
		fields := strings.Fields(strings.TrimLeft(records[0], "\n:"))
		if len(fields) != 5 || len(records) < 2 {
			commits++
			continue
		}

		records = records[1:]
		before, after := repo.NewObject(fields[0], fields[2]), repo.NewObject(fields[1], fields[3])
		if i, seen := positions[records[0]]; seen {
			changes[i].before = before.ID
		} else if after.Mode != repo.SubmoduleMode {
			positions[records[0]] = len(changes)
			changes = append(changes, change{path: records[0], before: before.ID, after: after.ID})
		}
	}
	return commits, slices.DeleteFunc(changes, func(c change) bool { return c.after == "" || c.after == c.before })
}

// keeps reports whether git holds the result of a change, or the words that it added are in the same file now, or in
// that of the successor. That is the new commit of the ref, if it has one.
func (k *keepers) keeps(c change, successor string) bool {
	if k.holds(c.after) {
		return true
	}

	work := k.blob(c.after)
	var onDisk []byte
	if k.files {
		onDisk = readStart(filepath.Join(k.dir, c.path))
	}
	if bytes.Equal(work, onDisk) {
		return true
	}

	added := addedWords(k.blob(c.before), work)
	if len(added) == 0 { // The change only deleted or moved text.
		return false
	}
	if added.shareIn(onDisk) >= editedShare {
		return true
	}
	hasLaterCommit := successor != "" || k.files
	return hasLaterCommit && added.shareIn(k.blob(cmp.Or(successor, HeadRef)+":"+c.path)) >= editedShare
}
