package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/repo"
)

// Kind says what a file was to git.
type Kind byte

// The kinds of file.
const (
	Modified   Kind = 'M' // A tracked file with uncommitted changes.
	Untracked  Kind = 'U' // This includes every file of a project that has no repository.
	Overlooked Kind = 'H' // A tracked file whose changes git was told not to look for, as by --assume-unchanged.
	Ignored    Kind = 'I'
	Committed  Kind = 'C' // A tracked file with no changes.
	Absent     Kind = 'D' // A tracked file that was not on disk.
	Outside    Kind = 'O' // A file or folder in no repository and outside the project, which is never saved.
	GitFile    Kind = 'G' // One of the small files of a git folder.
)

// Fate says what a call did to a file.
type Fate string

// The fates. A file that a call took without the user needing to hear of it has none.
const (
	Deleted     Fate = "deleted"
	Reverted    Fate = "reverted"
	Overwritten Fate = "overwritten"
	Unstaged    Fate = "unstaged"
	Changed     Fate = "changed" // This is for a protected file, where any edit counts.
)

// File is one file of a checkpoint, or a folder that the checkpoint left out.
type File struct {
	Path string // The path is absolute, and no folder in it is a link.
	Kind Kind
	Mode fs.FileMode
	Size int64
	// ModTime is in nanoseconds since 1970.
	ModTime int64
	// Sum names the content in the store. It is "" if the content was left out, or is only in git.
	Sum string

	// Head and Index are what the last commit and the index held for a tracked file.
	Head, Index repo.Object
	// ByAgent is set if the agent's calls made all that is uncommitted in the file.
	ByAgent bool
	// Protected is set if a guard forbids changes to the file.
	Protected bool
	// differsFromIndex is set if a tracked file has changes that are not staged.
	differsFromIndex bool
	// conflicted is set if the file has the conflict markers of a merge, so that its text comes from commits.
	conflicted bool
	// recent is set if the file was written so shortly before it was read that a later edit could have the same time.
	recent bool

	// Fate and SumAfter describe a file that a call took. SumAfter is "" if the call left no file there.
	Fate     Fate
	SumAfter string
}

// IsLeftOut reports whether the file or folder was there, but neither the checkpoint nor git has its content.
func (f File) IsLeftOut() bool { return f.Sum == "" && f.Kind != Absent && f.Kind != Committed }

// isScratch reports whether the file is no work of the user's: the agent made it and nobody has staged it, or it is
// empty, a link or an open conflict. Such a file is saved, but its loss is not worth a word.
func (f File) isScratch() bool {
	return f.ByAgent && (f.Kind == Untracked || f.Kind == Ignored) ||
		f.conflicted || f.Mode&fs.ModeSymlink != 0 || f.Size == 0 && !f.Mode.IsDir()
}

// isWorthAWord reports whether the user should be asked before the file is destroyed, or told afterwards. With
// trustsCheckpoint, an ignored file that the checkpoint holds may go without one.
func (f File) isWorthAWord(trustsCheckpoint bool) bool {
	switch {
	case f.Kind == Committed, f.isScratch(), f.ByAgent && f.Fate == Overwritten:
		return false
	case f.Kind == Ignored:
		return f.IsLeftOut() || !trustsCheckpoint && looksValuable(f.Path)
	}
	return true
}

// isStaged reports whether the index held content for the file that the last commit does not have.
func (f File) isStaged() bool { return f.Index.ID != "" && f.Index != f.Head }

// statFile describes the file or symbolic link at path. It reports false for anything else, such as a socket.
func statFile(path string) (File, bool) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return File{Path: path}, false
	}

	// A file system keeps times to a few milliseconds at best, and some keep only every other second.
	precision := 50 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		precision = 2 * time.Second
	}
	return File{
		Path:    path,
		Mode:    info.Mode(),
		Size:    info.Size(),
		ModTime: info.ModTime().UnixNano(),
		recent:  time.Since(info.ModTime()).Abs() < precision,
	}, true
}

// looksLike reports whether two descriptions of a path have the same size and time.
func (f File) looksLike(other File) bool {
	return f.Size == other.Size && f.ModTime == other.ModTime && f.Mode.Type() == other.Mode.Type()
}

// isIntact reports whether the disk still has the file's content at its path. It rarely has to read the file.
func (f File) isIntact() bool {
	if f.Mode.IsDir() {
		_, err := os.Lstat(f.Path)
		return err == nil
	}

	now, found := statFile(f.Path)
	switch {
	case !found || now.Size != f.Size:
		return false
	case f.looksLike(now) && (!f.recent || f.Sum == ""):
		return true
	}
	return f.Sum != "" && sumOnDisk(f.Path) == f.Sum
}

// A list of files is stored as one record for each, with spaces between the fields and a NUL at the end. The path comes
// last, so it may hold any bytes. JSON would spoil names that are not UTF-8, and is slow for thousands of files.
const fieldCount = 13

func encodeFiles(files []File) string {
	var list strings.Builder
	for _, f := range files {
		flags := flag(f.ByAgent, "a") + flag(f.Protected, "p") + flag(f.recent, "r") + flag(f.differsFromIndex, "u") +
			flag(f.conflicted, "c")
		fmt.Fprintf(&list, "%c %d %d %d %s %s %s %s %s %s %s %s %s\x00", f.Kind, f.Mode, f.Size, f.ModTime, f.Sum,
			flags, f.Head.Mode, f.Head.ID, f.Index.Mode, f.Index.ID, f.Fate, f.SumAfter, f.Path)
	}
	return list.String()
}

func flag(isSet bool, letter string) string {
	if isSet {
		return letter
	}
	return ""
}

// loadFiles reads the list of files with a sum.
func (p Project) loadFiles(sum string) ([]File, error) {
	damaged := errors.New("the checkpoint's list of files is missing or damaged; " +
		"choose another from: sentinela restore --list")

	data, err := os.ReadFile(p.blobPath(sum))
	list := string(data)
	if actual, _ := sumOf(strings.NewReader(list)); err != nil || actual != sum {
		return nil, damaged
	}

	files := make([]File, 0, strings.Count(list, "\x00"))
	for record := range strings.SplitSeq(strings.TrimSuffix(list, "\x00"), "\x00") {
		if fields := strings.SplitN(record, " ", fieldCount); len(fields) == fieldCount {
			files = append(files, decodeFile(fields))
		}
	}
	return files, nil
}

func decodeFile(fields []string) File {
	number := func(i int) int64 {
		n, _ := strconv.ParseInt(fields[i], 10, 64) // The list has the sum that it was written with.
		return n
	}

	return File{
		Kind:             Kind(fields[0][0]),
		Mode:             fs.FileMode(number(1)),
		Size:             number(2),
		ModTime:          number(3),
		Sum:              fields[4],
		ByAgent:          strings.Contains(fields[5], "a"),
		Protected:        strings.Contains(fields[5], "p"),
		recent:           strings.Contains(fields[5], "r"),
		conflicted:       strings.Contains(fields[5], "c"),
		differsFromIndex: strings.Contains(fields[5], "u"),
		Head:             repo.Object{Mode: fields[6], ID: fields[7]},
		Index:            repo.Object{Mode: fields[8], ID: fields[9]},
		Fate:             Fate(fields[10]),
		SumAfter:         fields[11],
		Path:             fields[12],
	}
}

func byPath(files []File) map[string]File {
	return lists.Index(files, func(file File) string { return file.Path })
}
