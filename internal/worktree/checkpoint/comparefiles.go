package checkpoint

import (
	"bytes"
	"slices"

	"sentinela/internal/effects/loss"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
)

// fateOf says what the call did to a file, or returns "" if its content is as it was. Most edits show without asking
// git.
func (c *comparison) fateOf(file File) Fate {
	if file.Kind == Absent || file.isIntact() {
		return ""
	}
	now, found := statFile(file.Path)
	if !found {
		return Deleted
	}
	if file.Kind == Committed && !file.Protected {
		return Changed
	}

	before, after := c.savedStart(file), readStart(file.Path)
	// The words of a file that was left out are not known, and a database changes whenever it is used.
	isOpaque := file.Sum == "" || file.Kind == Ignored && bytes.IndexByte(before, 0) >= 0
	// A checkout may have put an older version in the place of an untracked file.
	mayBeCheckedOut := file.Kind == Untracked && c.gitChanged
	switch {
	case isOpaque && (now.Size == 0 || now.Mode.Type() != file.Mode.Type()):
		return Overwritten
	case isOpaque, now.Size < maxComparedSize && isSameText(before, after):
		return Changed
	case file.Kind == Modified && c.isReverted(file, before, after),
		mayBeCheckedOut && hasOnlyLostWords(before, after) && !c.isUncommitted(file.Path):
		return Reverted
	case !isEdit(before, after):
		return Overwritten
	}
	return Changed
}

// isReverted reports whether git has put a modified file back to a committed or a staged version. A file that was
// edited and then committed is clean too, but still has its new words.
func (c *comparison) isReverted(file File, before, after []byte) bool {
	g := c.gitIn(c.ctx, c.repositoryOf(file))
	if file.isStaged() && bytes.Equal(after, g.blob(file.Index.ID)) {
		return true
	}
	isUncommitted := c.isUncommitted(file.Path)
	if isUncommitted && c.nowFiles[file.Path].Index == file.Index {
		return false
	}

	committed := g.blob(file.Head.ID)
	return isSameText(after, committed) || !isUncommitted && addedWords(committed, before).shareIn(after) < editedShare
}

// isUncommitted reports whether the disk now has something at path that the index does not.
func (c *comparison) isUncommitted(path string) bool {
	c.look()
	now, isListed := c.nowFiles[path]
	return isListed && now.Kind != Committed
}

// compareFiles records the suspects that were deleted, reverted or replaced, and whose content is nowhere else.
func (c *comparison) compareFiles(suspects []File, copies []loss.Copy) {
	var gone []File
	for _, file := range suspects {
		switch {
		// A protected file may change only by a checkout of another commit.
		case file.Protected && (file.Kind != Committed || c.isUncommitted(file.Path)):
			c.found.Files = append(c.found.Files, file)
		case file.Kind != Committed:
			gone = append(gone, file)
		}
	}

	for _, file := range c.withoutCopyInNewFile(c.withoutBackup(c.ctx, gone, c.look().Files, true)) {
		isCopied := func(made loss.Copy) bool { return made.Holds(file.Path, file.Kind == Modified) }
		if !file.isWorthAWord(false) || slices.ContainsFunc(copies, isCopied) {
			file.Fate = ""
		}
		c.found.Files = append(c.found.Files, file)
	}

	// A file that was moved over a lost one comes back too, since a restore replaces its only copy.
	listed := byPath(c.found.Files)
	_, replacedBy := lists.Group(c.found.Files, func(file File) string { return file.SumAfter })
	for _, file := range suspects {
		if _, isListed := listed[file.Path]; !isListed && file.Sum != "" && replacedBy[file.Sum] != nil {
			file.Fate = ""
			c.found.Files = append(c.found.Files, file)
		}
	}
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
		committed := c.gitIn(c.ctx, c.repositoryOf(file)).blob(file.Head.ID)
		work := addedWords(committed, c.savedStart(file))
		holdsWork := func(content []byte) bool { return work.shareIn(content) >= copiedShare }
		return len(work) > 0 && slices.ContainsFunc(made, holdsWork)
	})
}

// compareIndex records staged content that has gone from the index and is not in the file either, as after
// git add f; edit f; git reset.
func (c *comparison) compareIndex(r Repository, staged []File) {
	c.look()
	k := c.keepersIn(c.ctx, r)
	for _, file := range staged {
		staging := change{paths.Display(r.Top, file.Path), file.Head.ID, file.Index.ID}
		if c.nowFiles[file.Path].Index != file.Index && !k.keeps(staging, "") {
			file.Fate = Unstaged
			c.addAsItIsNow(file)
		}
	}
}
