package shell

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// find models the usual searches: tests on name, path, type, size, age and depth, joined by -o. Other tests are taken to pass.
func (w *walker) find(c *Command) Status {
	args := c.Args[1:]
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, args[0]) {
		args = args[1:]
	}
	split := slices.IndexFunc(args, func(a string) bool { return strings.HasPrefix(a, "-") || a == "!" || a == "(" })
	if split < 0 {
		split = len(args)
	}
	roots, tests := args[:split], args[split:]
	var action []string
	if i := slices.IndexFunc(tests, func(a string) bool { return a == "-exec" || a == "-execdir" || a == "-ok" }); i >= 0 {
		tests, action = tests[:i], tests[i+1:]
		if end := slices.IndexFunc(action, func(a string) bool { return a == ";" || a == "+" }); end >= 0 {
			action = action[:end]
		}
	} else if slices.Contains(tests, "-delete") {
		action = []string{"unlink", "{}"}
	}
	// Searching the disk is slow, so it is done only where what is found may be changed, or reading it matters.
	found := []string{Unknown}
	if w.visit.Cares != nil && (mayChangeFiles(strings.Join(action, " ")) || w.visit.Reads && (action != nil || w.capturing)) ||
		action == nil && c.ListsFiles() {
		found = w.search(roots, tests)
	}
	for _, name := range found {
		if action == nil {
			w.print(name + "\n")
		} else {
			w.subshell(func() Status { return w.exec(replaced(action, "{}", name), nil) })
		}
	}
	return Likely
}

func mayChangeFiles(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n;|&('\"/", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"unlink", "rm", "mv", "cp", "sed", "perl", "truncate", "shred", "chmod", "tee", "sh", "bash"}, word)
	})
}

// matchingFiles answers grep -rl, for the files that the visitor cares about.
func (w *walker) matchingFiles(c *Command) string {
	o := ParseOptions(c.Args[1:], "--include= --exclude= --exclude-dir=")
	if !c.ListsFiles() || !o.Has("-l") || !o.Only("-l -r -R -E -F -w -i -I -Z -s --null --include --exclude --exclude-dir") {
		return Unknown
	}
	var tests []string
	if globs := o.Values("--include"); len(globs) > 0 {
		tests = strings.Split("( -name "+strings.Join(globs, " -o -name ")+" )", " ")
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
	expr, valid := grepPattern(o)
	found := slices.DeleteFunc(w.search(o.After(1), append(tests, "-type", "f")), func(name string) bool {
		text, _ := w.readScript(c.Path(name))
		return !valid || !expr.MatchString(text)
	})
	return strings.Join(append(found, Unknown), "\n")
}

// search lists the folders that pass the tests, and those of the files that the visitor cares about.
func (w *walker) search(roots, tests []string) (found []string) {
	if len(roots) == 0 {
		roots = []string{"."}
	}
	depthLimit := -1
	if i := slices.Index(tests, "-maxdepth"); i >= 0 && i+1 < len(tests) {
		depthLimit, _ = strconv.Atoi(tests[i+1])
	}
	for _, root := range roots {
		start := filepath.Clean(Join(w.dir, root))
		_ = filepath.WalkDir(start, func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil // find goes on past what it cannot read
			}
			below := filepath.ToSlash(strings.TrimPrefix(file, start))
			name := strings.TrimSuffix(root, "/") + below
			prunes := slices.Index(tests, "-prune")
			if passes(tests, name, entry, below == "") && (entry.IsDir() || w.visit.Cares(file)) {
				found = append(found, name)
			}
			switch {
			case !w.spend(1):
				return fs.SkipAll
			case entry.IsDir() && (strings.Count(below, "/") == depthLimit || IsDependencies(entry.Name()) ||
				prunes > 0 && passes(tests[:prunes], name, entry, false)):
				return fs.SkipDir
			}
			return nil
		})
	}
	return found
}

// IsDependencies reports whether a folder holds installed packages or git's data, which no search of a project enters.
func IsDependencies(name string) bool {
	return slices.Contains([]string{".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__"}, name)
}
