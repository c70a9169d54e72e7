package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/effects/loss"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
)

// Taken is the stored form of all that a call took, which is more than its [Losses]: it includes the agent's scratch
// files, and the committed files that went with the work.
type Taken struct {
	Files        string // This is the sum of the list of files.
	Refs         []LostRef
	Repositories []string
	// HoldsLosses is set if the user was told of it.
	HoldsLosses bool
}

// Compare finds what has gone since a checkpoint, adds that to its record for a restore, and returns the part that is
// worth a notice. It does not return what an earlier comparison has found. If nothing has changed, it starts no git.
// Copies names what the call was seen to put elsewhere.
func (p Project) Compare(ctx context.Context, checkpoint *Checkpoint, copies []loss.Copy) (Losses, error) {
	c, err := p.comparison(ctx, checkpoint)
	if err != nil {
		return Losses{}, err
	}
	defer os.RemoveAll(c.scratch)
	if err := c.run(copies); err != nil || c.found.IsEmpty() {
		return Losses{}, err
	}

	losses := c.found.worthANotice()
	list, err := p.saveFiles(slices.Concat(c.earlier.Files, c.found.Files), "")
	if err != nil {
		return losses, err
	}
	checkpoint.Taken = &Taken{
		Files:        list,
		Refs:         slices.Concat(c.earlier.Refs, c.found.Refs),
		Repositories: slices.Concat(c.earlier.Repositories, c.found.Repositories),
		HoldsLosses:  checkpoint.HoldsLosses() || !losses.IsEmpty(),
	}
	return losses, p.write(checkpoint)
}

// TakenBy returns all that the call after a checkpoint is recorded to have taken.
func (p Project) TakenBy(checkpoint *Checkpoint) (Losses, error) {
	if checkpoint.Taken == nil {
		return Losses{}, nil
	}
	files, err := p.loadFiles(checkpoint.Taken.Files)
	return Losses{Files: files, Refs: checkpoint.Taken.Refs, Repositories: checkpoint.Taken.Repositories}, err
}

// comparison holds a checkpoint's state beside the present one.
type comparison struct {
	*State
	ctx            context.Context
	earlier, found Losses
	gitChanged     bool
	// scratch is a folder for what git needs on disk. It is made when it is needed, and the caller removes it.
	scratch string

	// These are filled in only once something has changed.
	now      *State
	nowFiles map[string]File
}

func (p Project) comparison(ctx context.Context, checkpoint *Checkpoint) (*comparison, error) {
	files, unreadable := p.loadFiles(checkpoint.Files)
	earlier, err := p.TakenBy(checkpoint)
	state := &State{Project: p, Repositories: checkpoint.Repositories, Files: files}
	scratch := store.TemporaryIn(p.path(blobsFolder))
	return &comparison{State: state, ctx: ctx, earlier: earlier, scratch: scratch}, cmp.Or(unreadable, err)
}

func (c *comparison) run(copies []loss.Copy) error {
	recorded := byPath(c.earlier.Files)
	var suspects, staged []File
	isChangedGitFile := func(file File) bool { return file.Kind == GitFile && !file.isIntact() }
	c.gitChanged = slices.ContainsFunc(c.Files, isChangedGitFile)
	for _, file := range c.Files {
		if _, isRecorded := recorded[file.Path]; isRecorded || file.Kind == GitFile {
			continue
		}
		switch file.Fate = c.fateOf(file); {
		case file.Fate != "" && (file.Fate != Changed || file.Protected):
			file.SumAfter = sumOnDisk(file.Path)
			suspects = append(suspects, file)
		case file.isStaged() && file.differsFromIndex && file.Index.Mode != repo.SubmoduleMode:
			staged = append(staged, file)
		}
	}

	_, stagedIn := lists.Group(staged, c.repositoryOf)
	for _, r := range c.Repositories {
		if !isThere(r) {
			c.compareRemovedRepository(r)
			continue
		}
		if c.gitChanged {
			if err := c.compareRefs(r); err != nil {
				return err
			}
		}
		if len(stagedIn[r]) > 0 {
			c.compareIndex(r, stagedIn[r])
		}
	}

	if len(suspects) > 0 {
		c.compareFiles(suspects, copies)
	}
	if !c.found.worthANotice().IsEmpty() {
		c.addCommittedFiles()
	}
	return nil
}

// isThere reports whether a repository still has its git folder.
func isThere(r Repository) bool {
	return repositoryAt(r.Top).Top != "" && paths.IsDir(filepath.Join(r.Common, "objects"))
}

// look scans the project as it is now, once. A project that cannot be read counts as empty.
func (c *comparison) look() *State {
	if c.now == nil {
		now, _ := c.Look(Options{})
		c.now = cmp.Or(now, &State{})
		c.nowFiles = byPath(c.now.Files)
	}
	return c.now
}

// compareRefs records the branches, tags and stashes whose commits, and whose content, nothing keeps now.
func (c *comparison) compareRefs(r Repository) error {
	saved, unreadable := c.savedGit(r)
	before, err := saved.refs()
	if err := cmp.Or(unreadable, err); err != nil {
		return err
	}
	if r.Branch == "" && r.Head != "" {
		before = append(before, Ref{Name: HeadRef, ID: r.Head})
	}

	k := c.keepersIn(c.ctx, r)
	examined := 0
	for _, ref := range append(before, detachedHeads(saved.dir)...) {
		// A second worktree of one repository would find the same refs again.
		isSame := func(other LostRef) bool { return other.Ref == ref }
		isRecorded := slices.ContainsFunc(c.earlier.Refs, isSame) || slices.ContainsFunc(c.found.Refs, isSame)
		if _, isKept := slices.BinarySearch(k.commits, ref.ID); isKept || isRecorded || !ref.isLocal() {
			continue
		}

		lost := LostRef{Ref: ref, Top: r.Top}
		if ref.Name != StashRef && ref.Name != HeadRef {
			lost.After = k.resolve(ref.Name)
		}
		if examined++; examined <= maxLostRefs {
			lost.Commits = k.lostCommits(lost)
		} else if lost.After == "" {
			lost.Commits = 1 // Only a deleted ref is taken to be lost without a look.
		}
		if lost.Commits > 0 {
			c.found.Refs = append(c.found.Refs, lost)
		}
	}
	return nil
}

// compareRemovedRepository records a repository whose git folder has gone, unless that loses nothing.
func (c *comparison) compareRemovedRepository(r Repository) {
	hasMoved := slices.ContainsFunc(c.look().Repositories, func(other Repository) bool {
		isNew := !slices.ContainsFunc(c.Repositories, func(old Repository) bool { return old.Top == other.Top })
		return isNew && other.Head == r.Head
	})
	if hasMoved || slices.Contains(c.earlier.Repositories, r.Top) {
		return
	}
	if r.Top != c.Root {
		if saved, err := c.savedGit(r); err != nil || !saved.hasOwnCommits(r) {
			return
		}
	}
	c.found.Repositories = append(c.found.Repositories, r.Top)
}

// addCommittedFiles adds the committed files that went with the lost work, so that a restore gives back a whole folder
// and not only its uncommitted part. Those are the missing ones, and those that changed when the call moved the current
// branch back, as git reset does.
func (c *comparison) addCommittedFiles() {
	listed := byPath(slices.Concat(c.earlier.Files, c.found.Files))
	for _, r := range c.Repositories {
		g := c.gitIn(c.ctx, r)
		branch := slices.IndexFunc(c.found.Refs, func(ref LostRef) bool {
			return ref.Top == r.Top && ref.Name == "refs/heads/"+r.Branch
		})
		if branch < 0 && isThere(r) && g.resolve(HeadRef) != r.Head {
			continue // The files differ because the call has moved on to another commit, without losing this one.
		}

		var resetTo map[string]File
		if branch >= 0 && g.wasMovedBack(c.found.Refs[branch]) {
			resetTo = byPath(g.tree(r.Top, c.found.Refs[branch].After))
		}
		for _, file := range c.committedFiles(r) {
			_, isListed := listed[file.Path]
			_, missing := os.Lstat(file.Path)
			wasReset := resetTo != nil && resetTo[file.Path].Head != file.Head
			if !isListed && (missing != nil || wasReset) {
				c.addAsItIsNow(file)
			}
		}
	}
}

// addAsItIsNow records a file as taken, together with what the call has left in its place.
func (c *comparison) addAsItIsNow(file File) {
	file.SumAfter = sumOnDisk(file.Path)
	c.found.Files = append(c.found.Files, file)
}

// committedFiles returns the files of a repository that had no changes at the checkpoint. Only those of which the
// checkpoint has a copy of its own have a sum.
func (c *comparison) committedFiles(r Repository) (files []File) {
	g := c.gitIn(c.ctx, r)
	if !isThere(r) {
		g, _ = c.savedGit(r) // If that fails, git lists nothing.
	}

	saved := byPath(c.Files)
	for _, entry := range text.Records(g.ask("ls-files", "-t", "-z")) {
		if name, isSparse := strings.CutPrefix(entry, "S "); isSparse { // A sparse checkout keeps it off the disk.
			saved[filepath.Join(r.Top, name)] = File{Kind: Absent}
		}
	}
	for _, file := range g.tree(r.Top, r.Head) {
		if held, isHeld := saved[file.Path]; !isHeld || held.Kind == Committed {
			file.Sum, file.Mode, file.Size = held.Sum, held.Mode, held.Size
			files = append(files, file)
		}
	}
	return files
}

// savedGit returns git for a repository as the checkpoint has it, by writing its small files to the scratch folder.
// Git then reads the refs itself, whichever way it stores them.
func (c *comparison) savedGit(r Repository) (git, error) {
	dir := filepath.Join(c.scratch, store.Key(r.Common))
	g := git{ctx: c.ctx, dir: dir, env: []string{
		"GIT_DIR=" + dir,
		"GIT_WORK_TREE=" + dir, // The configuration of a submodule names a working tree that may be gone.
		"GIT_OBJECT_DIRECTORY=" + c.keptObjects(r),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(r.Common, "objects")),
	}}

	for _, file := range c.Files {
		name := paths.Display(r.Common, file.Path)
		isNeeded := filepath.IsLocal(name) && !strings.HasPrefix(name, "hooks/") && !strings.HasPrefix(name, "modules/")
		if file.Kind == GitFile && file.Sum != "" && isNeeded {
			if err := c.extract(file, filepath.Join(dir, name)); err != nil {
				return g, fmt.Errorf("reading the saved refs: %w", err)
			}
		}
	}
	return g, os.MkdirAll(filepath.Join(dir, "refs"), 0o700)
}
