package shell

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sentinela/recipes/internal/paths"
)

func mayChangeFiles(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n;|&('\"/", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"-delete", "unlink", "rm", "mv", "cp", "sed", "perl", "truncate", "shred", "chmod", "tee", "sh", "bash"}, word)
	})
}

func (w *walker) maySearch() bool { return w.visit.Search != nil && w.visit.Search() }

// search evaluates an expression of find's for everything under the roots.
func (w *walker) search(roots, expression []string) {
	limit := func(name string, otherwise int) int {
		if i := slices.Index(expression, name); i >= 0 && i+1 < len(expression) {
			if n, err := strconv.Atoi(expression[i+1]); err == nil {
				return n
			}
		}
		return otherwise
	}
	minDepth, maxDepth := limit("-mindepth", 0), limit("-maxdepth", -1)
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var out strings.Builder
	defer func() { w.print(out.String()) }()
	for _, root := range roots {
		start := filepath.Clean(Join(w.dir, root))
		_ = filepath.WalkDir(start, func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil // find goes on past what it cannot read
			}
			below := filepath.ToSlash(strings.TrimPrefix(file, start))
			f, depth := finder{w: w, out: &out, rest: expression, name: strings.TrimSuffix(root, "/") + below, entry: entry}, strings.Count(below, "/")
			if depth >= minDepth {
				f.or(Succeeds)
			}
			switch {
			case !w.spend(1):
				return fs.SkipAll
			case entry.IsDir() && (depth == maxDepth || f.pruned || paths.IsDependencies(entry.Name())):
				return fs.SkipDir
			}
			return nil
		})
	}
}

// matchingFiles answers grep -rl.
func (w *walker) matchingFiles(c *Command) string {
	o := ParseOptions(c.Args[1:], "-e= --include= --exclude= --exclude-dir=")
	if !c.ListsFiles() || !o.Has("-l") || !o.Only("-l -r -R -e -E -F -w -i -n -I -Z -s --null --include --exclude --exclude-dir") {
		return Unknown
	}
	o.Operands = append(o.Values("-e"), o.Operands...)
	tests := []string{"-type", "f"}
	if globs := o.Values("--include"); len(globs) > 0 {
		tests = append(tests, strings.Split("( -name "+strings.Join(globs, " -o -name ")+" )", " ")...)
	}
	for _, glob := range o.Values("--exclude") {
		tests = append(tests, "!", "-name", glob)
	}
	for _, glob := range o.Values("--exclude-dir") {
		tests = append(tests, "!", "-path", "*/"+glob+"/*")
	}
	if c.Name == "rg" {
		tests, o.flags = append(tests, "!", "-name", ".*"), append(o.flags, flag{name: "-E"})
	}
	candidates := w.capture(func() Status {
		w.search(o.After(max(len(o.Values("-e")), 1)), append(tests, "-print"))
		return Succeeds
	})
	expr, valid := grepPattern(o)
	if !valid || len(o.Values("-e")) > 1 {
		expr = regexp.MustCompile("") // any of them may match
	}
	found := slices.DeleteFunc(strings.Split(candidates.text, "\n"), func(name string) bool {
		text, _ := w.readScript(c.Path(name))
		return name == "" || !slices.ContainsFunc(strings.Split(text, "\n"), expr.MatchString)
	})
	return strings.Join(append(found, Unknown), "\n")
}
