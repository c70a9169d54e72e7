package shell

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
)

// foundFile is a file that find has come to.
type foundFile struct {
	name   string      // This is the name as find prints it.
	base   string      // This is the last part of the name.
	path   string      // This is where the file is on the disk.
	entry  fs.DirEntry // This is nil for a file that is unknown.
	depth  int
	pruned bool // The action -prune keeps find out of this folder.
}

// search evaluates the expression for everything under the roots.
func (f *finder) search() {
	for _, root := range f.roots {
		start := Join(f.w.dir, root)
		if !Known(start) {
			f.expression(&foundFile{name: Unknown}, Succeeds)
			continue
		}

		// With "/." added, a root that is a link resolves to the folder that it leads to.
		if f.followsRoots {
			start += "/."
		}
		start = f.w.visit.Disk.PhysicalEntry(start)
		if info, err := os.Lstat(start); err == nil {
			f.visit(&foundFile{name: root, base: path.Base(root), path: start, entry: fs.FileInfoToDirEntry(info)})
		}
	}
}

// visit evaluates the expression for a file and for everything under it. It does not enter folders of dependencies,
// such as node_modules, unless one is a root.
func (f *finder) visit(file *foundFile) {
	if !f.w.spend(1) {
		return
	}
	if f.followsLinks && file.entry.Type() == fs.ModeSymlink {
		followLink(file)
	}
	if file.depth >= f.minDepth {
		f.expression(file, Succeeds)
	}

	isSkipped := file.depth > 0 && paths.IsDependencyFolder(file.base)
	mayDescend := file.entry.IsDir() && file.depth != f.maxDepth
	if !mayDescend || file.pruned || isSkipped {
		return
	}

	entries, _ := f.w.readDir(file.path) // The real find also goes on past a folder that it cannot read.
	folder := strings.TrimSuffix(file.name, "/") + "/"
	for _, entry := range entries {
		f.visit(&foundFile{
			name:  folder + entry.Name(),
			base:  entry.Name(),
			path:  paths.Child(file.path, entry.Name()),
			entry: entry,
			depth: file.depth + 1,
		})
	}
}

// followLink puts a link's target in its place, unless that leads in a circle.
func followLink(file *foundFile) {
	const deepest = 64 // Two links may each lead to the other's folder.
	target := paths.Physical(file.path)
	info, err := os.Stat(target)
	if err != nil || paths.Inside(target, file.path) || file.depth > deepest {
		return
	}

	file.path = target
	file.entry = fs.FileInfoToDirEntry(info)
}

// grepFiles models grep -rl and rg -l. The list ends in something unknown, since no search enters dependencies.
func (w *walker) grepFiles(c *Command) {
	const modelled = "-l -r -R -e -E -F -w -i -n -I -Z -s --null --include --exclude --exclude-dir"
	defer w.print(Unknown)

	args := c.Args[1:]
	if c.Name == "rg" { // By default, rg reads extended expressions and skips hidden files.
		args = append([]string{"-E", "--exclude=.*"}, args...)
	}
	options := getopt.Parse(args, "-e= --include= --exclude= --exclude-dir=")
	if !options.Has("-l") || !options.Only(modelled) || !c.ListsFiles() {
		return
	}

	patterns, roots := options.Scripts("-e")
	candidates := w.newFinder(slices.Concat([]string{"-H"}, roots, grepFilters(options)))
	candidates.search()

	expr := grepPattern(patterns, options)
	c.PrintFiles(slices.DeleteFunc(candidates.printed, func(name string) bool {
		return expr != nil && !w.mayMatch(c.Path(name), expr)
	}))
}

// grepFilters translates grep's --include, --exclude and --exclude-dir into tests for find.
func grepFilters(options getopt.Options) []string {
	tests := []string{"-type", "f"}
	if globs := options.Values("--include"); len(globs) > 0 {
		tests = append(tests, "(", "-false")
		for _, glob := range globs {
			tests = append(tests, "-o", "-name", glob)
		}
		tests = append(tests, ")")
	}

	for _, glob := range options.Values("--exclude") {
		tests = append(tests, "!", "-name", glob)
	}
	for _, glob := range options.Values("--exclude-dir") {
		tests = append(tests, "!", "-path", "*/"+glob+"/*")
	}
	return tests
}

// mayMatch reports whether a file has a match, or is too large to tell.
func (w *walker) mayMatch(path string, expr *regexp.Regexp) bool {
	if !w.spend(2) {
		return true
	}

	text, found := w.readScript(path)
	if !found && text == "" {
		info, err := os.Stat(path)
		return err != nil || info.Size() > 0
	}
	w.spend(len(text) / 4096)
	return expr.MatchString(text)
}
