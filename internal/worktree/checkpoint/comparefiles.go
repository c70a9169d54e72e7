package checkpoint

import (
	"bytes"
	"slices"
	"strings"

	"sentinela/internal/effects/loss"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// wasEdited reports whether a file has changed in a way that loses nothing, where that shows without asking git.
func (c *comparison) wasEdited(file File) bool {
	now, found := statFile(file.Path)
	if !found || file.Protected || now.Mode.Type() != file.Mode.Type() {
		return false
	}
	if file.Kind == Committed || file.Sum == "" {
		return now.Size > 0 || file.Kind == Committed
	}

	before, after := readStart(c.blobPath(file.Sum)), readStart(file.Path)
	switch {
	case file.Kind == Ignored && bytes.IndexByte(before, 0) >= 0: // A database changes whenever it is used.
		return now.Size > 0
	case slices.Equal(strings.Fields(string(before)), strings.Fields(string(after))):
		return now.Size < maxComparedSize || file.Kind != Modified
	case file.Kind == Modified: // Only git can tell an edit from a return to the committed text.
		return false
	case file.Kind == Untracked && c.gitChanged: // A checkout may have put an older version in its place.
		return false
	}
	return wordsOf(before).shareIn(after) >= editedShare
}

// compareFiles records the suspects that were deleted, reverted or replaced, and whose content is nowhere else.
func (c *comparison) compareFiles(suspects []File) {
	sums := map[string]bool{}
	for _, file := range c.look().Files {
		sums[file.Sum] = file.Kind != GitFile && file.Sum != ""
	}

	var gone []File
	for _, file := range suspects {
		file.SumAfter = sumOnDisk(file.Path)
		file.Fate = c.fateOf(file)
		switch {
		case file.Protected && c.isChangedByHand(file):
			c.found.Files = append(c.found.Files, file)
		case file.Fate != "" && file.Fate != Changed && file.Kind != Committed && !sums[file.Sum]:
			gone = append(gone, file)
		}
	}

	gone = c.withoutCopyInGit(gone, func(r Repository) (keepers, func(File) string) {
		return c.keepersIn(c.ctx, r), func(file File) string { return c.blobPath(file.Sum) }
	})
	for _, file := range c.withoutCopyInNewFile(gone) {
		isCopied := func(made loss.Copy) bool { return made.Holds(file.Path, file.Kind == Modified) }
		if !file.isWorthANotice() || slices.ContainsFunc(c.copies, isCopied) {
			file.Fate = ""
		}
		c.found.Files = append(c.found.Files, file)
	}
	c.addMovedFiles(suspects)
}

// addMovedFiles adds the files that were moved over a lost one. A restore would otherwise replace their only copy.
func (c *comparison) addMovedFiles(suspects []File) {
	listed := byPath(c.found.Files)
	replacements := map[string]bool{}
	for _, file := range c.found.Files {
		replacements[file.SumAfter] = file.SumAfter != ""
	}

	for _, file := range suspects {
		if _, isListed := listed[file.Path]; !isListed && replacements[file.Sum] {
			file.SumAfter = sumOnDisk(file.Path)
			c.found.Files = append(c.found.Files, file)
		}
	}
}

// isChangedByHand reports whether a protected file changed by anything but a checkout of another commit.
func (c *comparison) isChangedByHand(file File) bool {
	return file.Kind != Committed || c.isUncommitted(file.Path)
}

// isUncommitted reports whether the disk now has something at path that the index does not.
func (c *comparison) isUncommitted(path string) bool {
	now, isListed := c.nowFiles[path]
	return isListed && now.Kind != Committed
}

func (c *comparison) fateOf(file File) Fate {
	switch {
	case file.SumAfter == "":
		return Deleted
	case file.Kind == Modified && c.isReverted(file):
		return Reverted
	case file.Kind == Untracked && !c.isUncommitted(file.Path) && c.hasOnlyLostWords(file):
		return Reverted
	case file.Sum == "" || wordsOf(readStart(c.blobPath(file.Sum))).shareIn(readStart(file.Path)) < editedShare:
		return Overwritten
	}
	return Changed
}

// hasOnlyLostWords reports whether a file has fewer words than it had, and no new one.
func (c *comparison) hasOnlyLostWords(file File) bool {
	before, now := readStart(c.blobPath(file.Sum)), readStart(file.Path)
	return wordsOf(now).shareIn(before) == 1 && wordsOf(before).shareIn(now) < 1
}

// isReverted reports whether git has put a modified file back to a committed or a staged version. A file that was
// edited and then committed is clean too, but still has its new words.
func (c *comparison) isReverted(file File) bool {
	r, _ := c.repositoryOf(file.Path)
	g := c.gitIn(c.ctx, r)
	now := readStart(file.Path)
	if file.isStaged() && bytes.Equal(now, g.blob(file.Index.ID)) {
		return true
	}
	if c.isUncommitted(file.Path) && c.nowFiles[file.Path].Index == file.Index {
		return false
	}

	committed := g.blob(file.Head.ID)
	added := wordsOf(readStart(c.blobPath(file.Sum))).without(wordsOf(committed))
	sameText := slices.Equal(strings.Fields(string(now)), strings.Fields(string(committed)))
	return sameText || added.shareIn(now) < editedShare && !c.isUncommitted(file.Path)
}

func (f File) isWorthANotice() bool {
	switch {
	case f.isScratch(), f.ByAgent && f.Fate == Overwritten:
		return false
	case f.Kind == Ignored:
		return f.IsLeftOut() || looksValuable(f.Path)
	}
	return true
}

// withoutCopyInNewFile drops the files whose work is in a file that the call made, such as a patch, or the same file
// under another name and with an edit.
func (c *comparison) withoutCopyInNewFile(files []File) []File {
	const maxFiles = 20

	before := byPath(c.Files)
	var made [][]byte
	for _, file := range c.look().Files {
		_, existed := before[file.Path]
		if !existed && file.Kind != GitFile && len(made) < maxFiles && len(files) <= maxFiles {
			made = append(made, readStart(file.Path))
		}
	}

	return slices.DeleteFunc(files, func(file File) bool {
		if len(made) == 0 || file.Sum == "" || file.Size >= maxComparedSize {
			return false
		}
		work := wordsOf(readStart(c.blobPath(file.Sum)))
		if r, found := c.repositoryOf(file.Path); found && file.Kind == Modified {
			work = work.without(wordsOf(c.gitIn(c.ctx, r).blob(file.Head.ID)))
		}
		holdsWork := func(content []byte) bool { return work.shareIn(content) >= copiedShare }
		return len(work) > 0 && slices.ContainsFunc(made, holdsWork)
	})
}

// compareIndex records staged content that has gone from the index and is not in the file either, as after
// git add f; edit f; git reset.
func (c *comparison) compareIndex(r Repository, staged []File) {
	staged = slices.DeleteFunc(slices.Clone(staged), func(file File) bool {
		holder, _ := c.repositoryOf(file.Path)
		return holder.Top != r.Top || !file.differsFromIndex || file.Index.Mode == repo.SubmoduleMode
	})
	if len(staged) == 0 {
		return
	}

	c.look()
	k := c.keepersIn(c.ctx, r)
	for _, file := range staged {
		if c.nowFiles[file.Path].Index == file.Index || k.holding([]string{file.Index.ID})[file.Index.ID] {
			continue
		}
		if !k.keepsWordsOf(change{paths.Display(r.Top, file.Path), file.Head.ID, file.Index.ID}, "") {
			file.Fate, file.SumAfter = Unstaged, sumOnDisk(file.Path)
			c.found.Files = append(c.found.Files, file)
		}
	}
}
