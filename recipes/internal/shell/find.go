package shell

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// find models the usual searches: tests on name, path, type and depth, joined by -o. Other tests are taken to pass.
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
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var action []string
	if i := slices.IndexFunc(tests, func(a string) bool { return a == "-exec" || a == "-execdir" || a == "-ok" }); i >= 0 {
		tests, action = tests[:i], tests[i+1:]
		if end := slices.IndexFunc(action, func(a string) bool { return a == ";" || a == "+" }); end >= 0 {
			action = action[:end]
		}
	} else if slices.Contains(tests, "-delete") {
		action = []string{"unlink", "{}"}
	}
	// Searching the disk is slow, so it is done only for a visitor that follows files, and for a search that may change some.
	found := []string{Unknown}
	destructive := slices.ContainsFunc(action, func(a string) bool {
		return slices.Contains([]string{"unlink", "rm", "mv", "sed", "perl", "truncate", "shred", "chmod", "tee"}, a)
	}) || action == nil && w.capturing && (strings.Contains(w.line, "rm ") || strings.Contains(w.line, "xargs rm") || strings.Contains(w.line, " -i"))
	if w.visit.Redirect != nil && destructive {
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

func (w *walker) search(roots, tests []string) (found []string) {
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
			if name := strings.TrimSuffix(root, "/") + below; passes(tests, name, entry, below == "") {
				found = append(found, name)
			}
			switch {
			case !w.spend(1):
				return fs.SkipAll
			case entry.IsDir() && (strings.Count(below, "/") == depthLimit || IsDependencies(entry.Name())):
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

func passes(tests []string, name string, entry fs.DirEntry, isRoot bool) bool {
	// Tests before a bracket hold for every alternative inside it.
	outer, all, earlier, negated := true, true, false, false
	for i := range tests {
		holds, value := true, Options{Operands: tests}.Operand(i+1)
		switch tests[i] {
		case "!", "-not":
			negated = true
			continue
		case "(":
			outer, all = outer && all, true
		case ")":
			all, earlier = outer && (earlier || all), false
			outer = true
		case "-o", "-or":
			earlier, all = earlier || all, true
		case "-prune":
			holds = slices.Index(tests[i:], "-o") != 1
		case "-name":
			holds, _ = path.Match(value, entry.Name())
		case "-iname":
			holds, _ = path.Match(strings.ToLower(value), strings.ToLower(entry.Name()))
		case "-path", "-wholename":
			holds, _ = path.Match(strings.ReplaceAll(value, "/", "\x01"), strings.ReplaceAll(name, "/", "\x01"))
		case "-type":
			holds = value == "d" && entry.IsDir() || value == "f" && entry.Type().IsRegular() || value == "l" && entry.Type()&fs.ModeSymlink != 0
		case "-mindepth":
			holds = !isRoot
		case "-empty":
			info, err := entry.Info()
			holds = err == nil && (entry.IsDir() || info.Size() == 0)
		}
		all, negated = all && holds != negated, false
	}
	return outer && (earlier || all)
}
