package checkpoint

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

const (
	// maxIndexSize is that of an index with about 30,000 files. Above it, looking at every file would be felt.
	maxIndexSize = 3 << 20
	// maxInexactFiles is how many committed files are saved. Where there are more, as with core.autocrlf on Windows,
	// they all went through one conversion, which a checkout repeats.
	maxInexactFiles = 1000
)

// addInexactFiles adds the committed files that a checkout would not give back exactly, and the protected ones. Git
// calls a notebook unchanged although a filter has stripped its outputs, and does not know that a file is private.
func (s *State) addInexactFiles(isProtected func(path string) bool) {
	listed := byPath(s.Files)
	for _, r := range s.Repositories {
		if index, err := os.Stat(filepath.Join(r.GitDir, "index")); err != nil || index.Size() > maxIndexSize {
			continue
		}

		var inexact []File
		for _, tracked := range trackedFiles(r.Repo) {
			file, found := statFile(filepath.Join(r.Top, tracked.name))
			file.Kind = Committed
			_, isListed := listed[file.Path]

			switch {
			case !found || isListed:
			case tracked.isOverlooked:
				file.Kind = Overlooked
				inexact = append(inexact, file)
			case isProtected != nil && isProtected(file.Path):
				s.Files = append(s.Files, file)
			case file.Size != tracked.size && file.Size <= maxComparedSize, !hasUsualMode(file):
				inexact = append(inexact, file)
			}
		}
		if len(inexact) <= maxInexactFiles {
			s.Files = append(s.Files, inexact...)
		}
	}
}

// trackedFile is an entry of the index.
type trackedFile struct {
	name         string
	size         int64 // This is the size of its blob.
	isOverlooked bool
}

func trackedFiles(r repo.Repo) (files []trackedFile) {
	g := git{ctx: context.Background(), dir: r.Top}
	listing, _ := g.run("", "ls-files", "-v", "--stage", "-z")
	entries := text.Records(listing) // Each is "TAG MODE ID STAGE\tNAME".

	var ids strings.Builder
	for _, entry := range entries {
		ids.WriteString(strings.SplitN(entry, " ", 4)[2] + "\n")
	}
	output, _ := g.run(ids.String(), "cat-file", "--buffer", "--batch-check=%(objectsize)")

	sizes := text.Lines(output)
	for i, entry := range entries[:min(len(entries), len(sizes))] {
		_, name, _ := strings.Cut(entry, "\t")
		if size, err := strconv.ParseInt(sizes[i], 10, 64); err == nil {
			isOverlooked := strings.ContainsAny(entry[:1], "hsS") // These tag assume-unchanged and skip-worktree.
			files = append(files, trackedFile{name: name, size: size, isOverlooked: isOverlooked})
		}
	}
	return files
}

// hasUsualMode reports whether a checkout under one of the usual umasks would give the file its mode.
func hasUsualMode(file File) bool {
	return file.Mode&fs.ModeSymlink != 0 || slices.Contains([]fs.FileMode{0o644, 0o755, 0o664, 0o775, 0o666}, file.Mode)
}

// carryOver keeps the committed files that the prompt's checkpoint found to be inexact. It adds the files that have
// been committed since, which may be inexact too.
func (s *State) carryOver(earlier []File) {
	listed := byPath(s.Files)
	carried := 0
	for _, old := range earlier {
		if _, isListed := listed[old.Path]; isListed || old.Kind == GitFile || old.Kind == Ignored {
			continue
		}

		file, found := statFile(old.Path)
		wasInexact := old.Kind == Committed || old.Kind == Overlooked
		if found && (wasInexact || file.looksLike(old) && carried < maxInexactFiles) {
			file.Kind = Committed
			if old.Kind == Overlooked {
				file.Kind = Overlooked
			}
			s.Files = append(s.Files, file)
			carried++
		}
	}
}
