package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/loss"
	"sentinela/internal/sys/paths"
)

// Losses is work that a call took, or would take, and that is saved nowhere else.
type Losses struct {
	Files []File
	Refs  []LostRef
	// Repositories holds the tops of the working trees whose git folder goes.
	Repositories []string
}

// IsEmpty reports whether nothing is lost.
func (l Losses) IsEmpty() bool { return len(l.Files)+len(l.Refs)+len(l.Repositories) == 0 }

// LostRef is a ref that reached commits which nothing reaches any more.
type LostRef struct {
	Ref
	Top string // This is the top of its repository.
	// After is where the call left the ref, or "" if the call deleted it.
	After   string `json:",omitempty"`
	Commits int
}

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
	c.copies = copies
	if err := c.run(); err != nil || c.found.IsEmpty() {
		return Losses{}, err
	}

	losses := c.found.worthANotice()
	all := Losses{
		Files:        slices.Concat(c.earlier.Files, c.found.Files),
		Refs:         slices.Concat(c.earlier.Refs, c.found.Refs),
		Repositories: slices.Concat(c.earlier.Repositories, c.found.Repositories),
	}
	list, err := p.saveFiles(all.Files, "")
	if err != nil {
		return losses, err
	}
	checkpoint.Taken = &Taken{
		Files: list, Refs: all.Refs, Repositories: all.Repositories, HoldsLosses: !all.worthANotice().IsEmpty(),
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

func (l Losses) worthANotice() Losses {
	l.Files = slices.DeleteFunc(slices.Clone(l.Files), func(file File) bool { return file.Fate == "" })
	return l
}

// comparison holds a checkpoint's state beside the present one.
type comparison struct {
	*State
	ctx            context.Context
	earlier, found Losses
	copies         []loss.Copy
	gitChanged     bool

	// These are filled in only once something has changed.
	now      *State
	nowFiles map[string]File
}

func (p Project) comparison(ctx context.Context, checkpoint *Checkpoint) (*comparison, error) {
	files, err := p.loadFiles(checkpoint.Files)
	if err != nil {
		return nil, err
	}
	earlier, err := p.TakenBy(checkpoint)
	state := &State{Project: p, Repositories: checkpoint.Repositories, Files: files}
	return &comparison{State: state, ctx: ctx, earlier: earlier}, err
}

func (c *comparison) run() error {
	recorded := byPath(c.earlier.Files)
	var suspects, staged []File
	isChangedGitFile := func(file File) bool { return file.Kind == GitFile && !file.isIntact() }
	c.gitChanged = slices.ContainsFunc(c.Files, isChangedGitFile)
	for _, file := range c.Files {
		_, isRecorded := recorded[file.Path]
		switch {
		case isRecorded || file.Kind == GitFile:
		case file.Kind != Absent && !file.isIntact() && !c.wasEdited(file):
			suspects = append(suspects, file)
		case file.isStaged():
			staged = append(staged, file)
		}
	}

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
		c.compareIndex(r, staged)
	}

	if len(suspects) > 0 {
		c.compareFiles(suspects)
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

// look scans the project as it is now, once.
func (c *comparison) look() *State {
	if c.now == nil {
		var err error
		if c.now, err = c.Look(Options{}); err != nil {
			c.now = &State{Project: c.Project}
		}
		c.nowFiles = byPath(c.now.Files)
	}
	return c.now
}

// addCommittedFiles adds the committed files that went with the lost work, so that a restore gives back a whole folder
// and not only its uncommitted part. Files that differ because the call switched branches are not among them.
func (c *comparison) addCommittedFiles() {
	listed := byPath(slices.Concat(c.earlier.Files, c.found.Files))
	saved := byPath(c.Files)

	for _, r := range c.Repositories {
		movedBack := c.filesOfMovedBranch(r)
		for _, file := range c.treeBeforeCall(r) {
			_, isListed := listed[file.Path]
			if held, isHeld := saved[file.Path]; isHeld {
				isListed = isListed || held.Kind != Committed
				file.Sum, file.Mode, file.Size = held.Sum, held.Mode, held.Size
			}

			_, missing := os.Lstat(file.Path)
			if !isListed && (missing != nil || movedBack[file.Path]) {
				file.SumAfter = sumOnDisk(file.Path)
				c.found.Files = append(c.found.Files, file)
			}
		}
	}
}

// treeBeforeCall returns the files of the commit that was checked out, unless the call has moved on to another commit
// without losing this one.
func (c *comparison) treeBeforeCall(r Repository) []File {
	if r.Head == "" {
		return nil
	}
	if isThere(r) {
		g := c.gitIn(c.ctx, r)
		headIsLost := slices.ContainsFunc(c.found.Refs, func(ref LostRef) bool { return ref.isCheckedOutIn(r) })
		if !headIsLost && g.resolve(HeadRef) != r.Head {
			return nil
		}
		return g.tree(r.Top, r.Head)
	}

	g, remove, err := c.savedGit(c.ctx, r)
	if err != nil {
		return nil
	}
	defer remove()
	return g.tree(r.Top, r.Head)
}

// filesOfMovedBranch returns the paths that changed when the call moved the current branch back, as git reset does.
func (c *comparison) filesOfMovedBranch(r Repository) map[string]bool {
	changed := map[string]bool{}
	for _, ref := range c.found.Refs {
		if g := c.gitIn(c.ctx, r); ref.isCheckedOutIn(r) && g.wasMovedBack(ref) {
			names, _ := g.run("", "diff-tree", "-r", "-z", "--name-only", ref.After, ref.ID)
			for name := range strings.SplitSeq(names, "\x00") {
				changed[filepath.Join(r.Top, name)] = true
			}
		}
	}
	return changed
}
