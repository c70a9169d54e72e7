package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"sentinela/recipes/internal/shell"
)

// Patterns are lines of a .gitignore file at Root. One without a slash matches that name anywhere, outside Root too.
type Patterns struct {
	Root  string
	Lines []string
}

// fold makes equal the spellings that name one file.
func fold(path string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		path = strings.ToLower(path)
	}
	return norm.NFC.String(path)
}

// ValidPattern reports whether line is a well-formed pattern.
func ValidPattern(line string) bool { return doublestar.ValidatePattern(slashed(line)) }

// slashed reads a backslash as a Windows separator, unless it escapes a character that patterns give a meaning.
func slashed(pattern string) string {
	out := []byte(pattern)
	for i, c := range out {
		if c == '\\' && (i+1 == len(out) || !strings.ContainsRune(`?[]{}!# `, rune(out[i+1]))) {
			out[i] = '/'
		}
	}
	return string(out)
}

// Match reports whether the file at an absolute path, or a folder that holds it, matches. The last matching line decides.
func (p Patterns) Match(path string) (matched bool) {
	relative, err := filepath.Rel(fold(p.Root), fold(path))
	if err != nil {
		relative = "../" + fold(path)
	}
	relative = filepath.ToSlash(relative)
	outside := strings.HasPrefix(relative, "../")
	for _, line := range p.Lines {
		line, negated := strings.CutPrefix(fold(slashed(line)), "!")
		line, foldersOnly := strings.CutSuffix(line, "/")
		subject := relative
		switch {
		case strings.HasPrefix(line, "~/"), filepath.VolumeName(line) != "":
			line, subject = expandHome(line), fold(filepath.ToSlash(path))
		case !strings.Contains(line, "/"):
			line = "**/" + line
		case outside && !strings.HasPrefix(line, "../") && !strings.HasPrefix(line, "**/"):
			continue
		default:
			line = strings.TrimPrefix(strings.TrimPrefix(line, "./"), "/")
		}
		if doublestar.MatchUnvalidated(line+"/**/*", subject) ||
			doublestar.MatchUnvalidated(line, subject) && (!foldersOnly || !isFile(path)) {
			matched = !negated
		}
	}
	return matched
}

func expandHome(line string) string {
	if rest, found := strings.CutPrefix(line, "~/"); found {
		home, _ := os.UserHomeDir()
		return fold(filepath.ToSlash(home)) + "/" + rest
	}
	return line
}

// maxEntries bounds the search of a folder that a command acts on as a whole.
const maxEntries = 100_000

// Find returns a path that the access reaches and that wanted accepts, or "".
// If it gave up on a folder with too many files, complete is false.
func (a Access) Find(project string, wanted func(path string) bool) (found string, complete bool) {
	spelled := filepath.Clean(a.Path)
	actual := spelled
	if dir, name := filepath.Split(a.Path); shell.Known(a.Path) && a.Link && name != "" && name != "." && name != ".." {
		actual = filepath.Join(shell.Physical(dir), name)
	} else if shell.Known(a.Path) {
		actual = shell.Physical(a.Path)
	}
	for _, path := range []string{actual, spelled, filepath.Clean(strings.ReplaceAll(a.Path, `\`, "/"))} {
		if wanted(path) {
			return path, true
		}
	}
	source := a.From
	if a.Tree {
		source = actual
	}
	if source == "" {
		return "", true
	}
	source, entries := filepath.Clean(source), 0
	// Outside the project, a copy of a folder harms only the files that it replaces.
	anyFile := a.Tree || shell.Inside(shell.Physical(project), actual)
	_ = filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case entries > maxEntries:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && shell.IsDependencies(entry.Name()):
			return fs.SkipDir
		default:
			if reached := filepath.Join(actual, path[len(source):]); wanted(reached) && (anyFile || isFile(reached)) {
				found = reached
				return fs.SkipAll
			}
		}
		return nil
	})
	return found, entries <= maxEntries
}
