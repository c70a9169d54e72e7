package paths

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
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
			doublestar.MatchUnvalidated(line, subject) && (!foldersOnly || !IsFile(path)) {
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
