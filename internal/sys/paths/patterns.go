package paths

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"sentinela/internal/sys/lists"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Patterns match paths as the lines of a .gitignore file in Root would. A line may also start with "~/", "../" or a
// drive, to name files outside Root, or with "**/", to match anywhere.
type Patterns struct {
	Root  string
	Lines []string
	// Confined keeps a line without a slash, such as ".env", from matching that name outside Root.
	Confined bool
}

// ValidPattern reports whether line is a well-formed pattern.
func ValidPattern(line string) bool { return doublestar.ValidatePattern(withSlashes(line)) }

// Match reports whether the patterns match the file at an absolute path, or a folder that holds the file. The last line
// that matches decides, so "!" can make an exception.
func (p Patterns) Match(path string) bool { return p.Matcher()(path) }

// Matcher returns a function like [Patterns.Match] that is quicker for many paths.
func (p Patterns) Matcher() func(path string) bool {
	literals := lists.Map(p.Lines, func(line string) string { return foldCase(longestLiteral(line)) })
	return func(path string) bool { return p.match(path, literals) }
}

// match applies the lines to a path. Literals holds the [longestLiteral] of each line.
func (p Patterns) match(path string, literals []string) (matched bool) {
	lowered := foldCase(path)
	for i, line := range p.Lines {
		if !strings.Contains(lowered, literals[i]) {
			continue // This cheap test rules out nearly every file of a large folder.
		}

		line, negated := strings.CutPrefix(normalize(withSlashes(line)), "!")
		line, foldersOnly := strings.CutSuffix(line, "/")
		glob, subject, reaches := p.anchor(line, normalize(path), negated)
		if !reaches {
			continue
		}

		isInside := doublestar.MatchUnvalidated(glob+"/**/*", subject)
		isItself := !isInside && doublestar.MatchUnvalidated(glob, subject)
		if isInside || isItself && (!foldersOnly || !IsFile(path)) {
			matched = !negated
		}
	}
	return matched
}

// anchor rewrites a line as a glob, and a path as the subject for that glob, so that both start from the same folder.
// Reaches is false if the line cannot apply where the path is.
func (p Patterns) anchor(line, path string, negated bool) (glob, subject string, reaches bool) {
	if strings.HasPrefix(line, "~/") || filepath.VolumeName(line) != "" {
		return normalize(ExpandHome(line)), filepath.ToSlash(path), true
	}

	relative, err := filepath.Rel(normalize(p.Root), path)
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

// longestLiteral returns text that every path which matches the line must contain, such as ".pem" for "**/*.pem". It
// may be empty.
func longestLiteral(line string) (longest string) {
	// Alternatives, a class or an escape end the search. So does an accent, which may change the letter before it.
	endsSearch := func(r rune) bool { return strings.ContainsRune(`{[\`, r) || r > unicode.MaxASCII }
	if end := strings.IndexFunc(line, endsSearch); end > 0 && line[end] > unicode.MaxASCII {
		line = line[:end-1]
	} else if end >= 0 {
		line = line[:end]
	}

	isSpecial := func(r rune) bool { return strings.ContainsRune("*?/!~:", r) }
	for piece := range strings.FieldsFuncSeq(line, isSpecial) {
		if len(piece) > len(longest) && piece != "." && piece != ".." { // These two need not appear in the path.
			longest = piece
		}
	}
	return longest
}

// normalize gives one spelling to the paths that name the same file, by letter case and by Unicode composition.
func normalize(path string) string { return norm.NFC.String(foldCase(path)) }

// foldCase puts a path in lower case on the systems whose file names usually ignore case.
func foldCase(path string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(path)
	}
	return path
}

// withSlashes turns the backslashes of a Windows path into slashes. It keeps a backslash that escapes a special
// character, as in `\[id\].js`.
func withSlashes(pattern string) string {
	out := []byte(pattern)
	for i, c := range out {
		if c == '\\' && (i+1 == len(out) || !strings.ContainsRune(`?[]{}!# `, rune(out[i+1]))) {
			out[i] = '/'
		}
	}
	return string(out)
}
