package checkpoint

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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

		g := git{ctx: context.Background(), dir: r.Top}
		var inexact, ordinary []File
		var blobs strings.Builder
		for _, entry := range text.Records(g.ask("ls-files", "-v", "--stage", "-z")) {
			description, name, _ := strings.Cut(entry, "\t") // The description is "TAG MODE ID STAGE".
			file, found := statFile(filepath.Join(r.Top, name))
			file.Kind = Committed
			_, isListed := listed[file.Path]

			switch {
			case !found || isListed:
			case strings.ContainsAny(description[:1], "hsS"): // These tag assume-unchanged and skip-worktree.
				file.Kind = Overlooked
				inexact = append(inexact, file)
			case isProtected != nil && isProtected(file.Path):
				s.Files = append(s.Files, file)
			case !hasUsualMode(file):
				inexact = append(inexact, file)
			case file.Size <= maxComparedSize:
				ordinary = append(ordinary, file)
				blobs.WriteString(strings.Fields(description)[2] + "\n")
			}
		}

		// Git is asked only about the files on disk, since a partial clone lacks the blobs of the others.
		sizes, _ := g.run(blobs.String(), "cat-file", "--buffer", "--batch-check=%(objectsize)")
		for i, size := range text.Lines(sizes) {
			if size != strconv.FormatInt(ordinary[i].Size, 10) {
				inexact = append(inexact, ordinary[i])
			}
		}
		if len(inexact) <= maxInexactFiles {
			s.Files = append(s.Files, inexact...)
		}
	}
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
