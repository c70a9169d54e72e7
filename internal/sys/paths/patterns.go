package paths

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Patterns are lines of a .gitignore file at Root. A line may also start with "~/", "../" or a drive, to name files
// outside Root, or with "**/", to match anywhere.
type Patterns struct {
	Root  string
	Lines []string
	// Confined keeps a line without a slash from matching that name outside Root.
	Confined bool
}

// ValidPattern reports whether line is a well-formed pattern.
func ValidPattern(line string) bool { return doublestar.ValidatePattern(slashed(line)) }

// Match reports whether the file at an absolute path, or a folder that holds it, matches.
// The last matching line decides.
func (p Patterns) Match(path string) bool { return p.Matcher()(path) }

// Matcher returns [Patterns.Match] for a caller that has many paths.
func (p Patterns) Matcher() func(path string) bool {
	literals := make([]string, len(p.Lines))
	for i, line := range p.Lines {
		literals[i] = foldCase(longestLiteral(line))
	}
	return func(path string) bool { return p.match(path, literals) }
}

func (p Patterns) match(path string, literals []string) (matched bool) {
	lowered := foldCase(path)
	for i, line := range p.Lines {
		if !strings.Contains(lowered, literals[i]) {
			continue // as for nearly every file of a large folder
		}

		line, negated := strings.CutPrefix(fold(slashed(line)), "!")
		line, foldersOnly := strings.CutSuffix(line, "/")
		glob, subject, reaches := p.anchor(line, fold(path), negated)
		if !reaches {
			continue
		}

		isInside := doublestar.MatchUnvalidated(glob+"/**/*", subject)
		if isInside || doublestar.MatchUnvalidated(glob, subject) && (!foldersOnly || !IsFile(path)) {
			matched = !negated
		}
	}
	return matched
}

// anchor spells a line and a path from the same folder, and reports whether the line can reach the path at all.
func (p Patterns) anchor(line, path string, negated bool) (glob, subject string, reaches bool) {
	if strings.HasPrefix(line, "~/") || filepath.VolumeName(line) != "" {
		return fold(ExpandHome(line)), filepath.ToSlash(path), true
	}

	relative, err := filepath.Rel(fold(p.Root), path)
	if err != nil {
		relative = "../" + path
	}
	relative = filepath.ToSlash(relative)
	outside := strings.HasPrefix(relative, "../")

	if !strings.Contains(line, "/") {
		// A path that is not absolute starts in an unknown folder, which may be Root.
		elsewhere := outside && (filepath.IsAbs(path) || os.IsPathSeparator(path[0]))
		return "**/" + line, relative, negated || !p.Confined || !elsewhere
	}
	reaches = !outside || strings.HasPrefix(line, "../") || strings.HasPrefix(line, "**/")
	return strings.TrimPrefix(strings.TrimPrefix(line, "./"), "/"), relative, reaches
}

// longestLiteral returns text that every path which matches the line holds. It may be empty.
func longestLiteral(line string) (longest string) {
	start := 0
	nesting := 0
	for i := 0; i <= len(line); i++ {
		if i < len(line) && isLiteral(line[i]) {
			continue
		}

		piece := line[start:i]
		if nesting == 0 && len(piece) > len(longest) && piece != "." && piece != ".." {
			longest = piece
		}
		start = i + 1

		switch {
		case i == len(line):
		case line[i] == '[', line[i] == '\\', line[i] >= utf8.RuneSelf:
			return strings.TrimRight(longest, asciiLetters) // an accent that follows may join the last letter
		case line[i] == '{':
			nesting++
		case line[i] == '}':
			nesting--
		}
	}
	return longest
}

const asciiLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func isLiteral(c byte) bool {
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
	return isLetter || '0' <= c && c <= '9' || c == '.' || c == '-' || c == '_'
}

// fold makes equal the spellings that name one file.
func fold(path string) string { return norm.NFC.String(foldCase(path)) }

func foldCase(path string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(path)
	}
	return path
}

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
