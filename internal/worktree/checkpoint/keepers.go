package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// Work is lost when its content is nowhere else. This file answers that question for files and for commits, both
// after a call and before one.

// keepers is what still holds content in one repository once the call is over.
type keepers struct {
	git
	top string
	// commits holds the ids of the refs, the stashes and HEAD.
	commits []string
	// index and workingTree are set if those keep their content too.
	index, workingTree bool
}

// keepersIn returns all that holds content in a repository now.
func (p Project) keepersIn(ctx context.Context, r Repository) keepers {
	g := p.gitIn(ctx, r)
	refs, _ := g.refs()
	heads := append(detachedHeads(r.Common), g.resolve(HeadRef))
	return keepers{git: g, top: r.Top, commits: idsOf(refs, heads...), index: true, workingTree: true}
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

// holding returns those of the blobs that a recent commit, a stash or the index has.
func (k keepers) holding(blobs []string) map[string]bool {
	const recentCommits = "--max-count=500"

	held := make(map[string]bool, len(blobs))
	for _, id := range blobs {
		held[id] = false
	}
	args := []string{"rev-list", "--objects", "--no-object-names", "--missing=allow-any", recentCommits, "--stdin"}
	if k.index {
		args = append(args, "--indexed-objects")
	}

	// The listing has a line for every file of the repository, so it is read as it comes.
	listing, writer := io.Pipe()
	go func() { writer.CloseWithError(k.command(strings.Join(k.commits, "\n"), args...).Stream(writer)) }()
	for lines := bufio.NewScanner(listing); lines.Scan(); {
		if _, wanted := held[string(lines.Bytes())]; wanted {
			held[lines.Text()] = true
		}
	}
	return held
}

// withoutCopyInGit drops the files whose content a commit, a stash or the index has. For each repository, keepersOf
// gives what counts as keeping, and the path at which a file's content can be read.
func (s *State) withoutCopyInGit(
	files []File, keepersOf func(Repository) (keepers, func(File) string),
) (unsaved []File) {
	byTop := map[string][]File{}
	for _, file := range files {
		r, inRepository := s.repositoryOf(file.Path)
		if inRepository && file.Sum != "" && !file.isScratch() {
			byTop[r.Top] = append(byTop[r.Top], file)
		} else {
			unsaved = append(unsaved, file)
		}
	}

	for _, r := range s.Repositories {
		files := byTop[r.Top]
		if len(files) > 0 && isThere(r) {
			k, source := keepersOf(r)
			files = k.withoutCopyInGit(files, source)
		}
		unsaved = append(unsaved, files...)
	}
	return unsaved
}

// withoutCopyInGit returns the files whose content git does not have. Source gives the path that has a file's content.
func (k keepers) withoutCopyInGit(files []File, source func(File) string) []File {
	const maxFiltered = 50
	if len(files) == 0 {
		return nil
	}

	var sources strings.Builder
	for _, file := range files {
		sources.WriteString(quoteForGit(source(file)) + "\n")
	}
	output, _ := k.run(sources.String(), "hash-object", "--no-filters", "--stdin-paths")
	ids := text.Lines(output)
	if len(ids) != len(files) {
		ids = make([]string, len(files))
	}

	// Git stores a file after its filters and line-ending settings. Finding that id takes a process for each file.
	converted := make([]string, len(files))
	for i, file := range files[:min(len(files), maxFiltered)] {
		id, _ := k.run("", "hash-object", "--path="+paths.Display(k.top, file.Path), source(file))
		converted[i] = strings.TrimSpace(id)
	}

	held := k.holding(slices.Concat(ids, converted))
	var unsaved []File
	for i, file := range files {
		if !held[ids[i]] && !held[converted[i]] {
			unsaved = append(unsaved, file)
		}
	}
	return unsaved
}

// quoteForGit writes a path as git reads it from a line of standard input.
func quoteForGit(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(path) + `"`
}

// change is what some commits did to one path, as the blobs before the first of them and after the last.
type change struct{ path, before, after string }

// lostCommits counts the commits that only tip reaches, or returns 0 if what they changed is kept elsewhere. That is
// so after an amend, a rebase, a squash or a stash that was applied. Successor is the ref's new commit, if it has one.
func (k keepers) lostCommits(tip, successor string) int {
	count, changes := k.changesOnlyIn(tip)
	if len(changes) == 0 {
		return 0
	}

	var blobs []string
	for _, c := range changes {
		blobs = append(blobs, c.after)
	}
	held := k.holding(blobs)

	for _, c := range changes {
		if !held[c.after] && !k.keepsWordsOf(c, successor) && k.ctx.Err() == nil {
			return count
		}
	}
	return 0
}

// changesOnlyIn returns the number of commits that tip reaches and no keeper does, and their changes.
func (k keepers) changesOnlyIn(tip string) (commits int, changes []change) {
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

// keepsWordsOf reports whether the words that a change added are in the same file now, or in the successor's.
func (k keepers) keepsWordsOf(c change, successor string) bool {
	work := k.blob(c.after)
	var onDisk []byte
	if k.workingTree {
		onDisk = readStart(filepath.Join(k.top, c.path))
	}
	if bytes.Equal(work, onDisk) {
		return true
	}

	added := wordsOf(work).without(wordsOf(k.blob(c.before)))
	if len(added) == 0 { // The change only deleted or moved text.
		return false
	}
	if added.shareIn(onDisk) >= editedShare {
		return true
	}
	hasLaterCommit := successor != "" || k.workingTree
	return hasLaterCommit && added.shareIn(k.blob(cmp.Or(successor, HeadRef)+":"+c.path)) >= editedShare
}
