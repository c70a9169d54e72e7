package loss

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/repo"
)

// world is the files and repositories at one point of a line.
type world struct {
	tree
	disk      *disk
	histories map[string]*history  // by common git folder
	checkouts map[string]*checkout // by the top of the working tree

	flow []reading // on its way through a pipe or a variable
	// exported is what has been sent where no later step reaches it, such as another machine.
	exported []*node
	// older gives, for a file, the staged or committed versions of which it is a later edit.
	older map[*node][]*node

	opaque        bool // a program has run that may have created any file
	unsure        bool // a step has been applied to everything that its unknown operand may name
	confirms      bool // yes answers the prompts
	scratchFolder bool // mktemp has made a folder
	grepped       bool // grep has listed files
}

func newWorld(disk *disk) *world {
	return &world{
		tree:      tree{roots: map[string]*node{}},
		disk:      disk,
		histories: map[string]*history{},
		checkouts: map[string]*checkout{},
		older:     map[*node][]*node{},
	}
}

func (w *world) runOpaque() shell.Status {
	w.opaque = true
	return shell.Unsure
}

// run applies a program other than git. Its status is [shell.Unsure] if the walk is to go on with the program itself.
func (w *world) run(p program) shell.Status {
	w.read(p)
	if model := fileProgram(p.name); model != nil {
		return model(w, p)
	}
	return shell.Unsure
}

// write puts content in a file, or at its end.
func (w *world) write(path string, content *node, truncate bool) {
	path = w.resolve(path)
	old := w.at(path)

	switch {
	case old != nil && !old.mode.IsRegular():
	case old == nil || truncate:
		w.put(path, content)
	default:
		w.put(path, &node{copies: []*node{old, content}})
	}
}

// hasFolder reports whether a file can be created in dir.
func (w *world) hasFolder(dir string) bool {
	return w.at(dir).isFolder() || w.opaque || !shell.Known(dir) || isScratch(dir)
}

func isScratch(path string) bool {
	return strings.HasPrefix(filepath.ToSlash(path)+"/", shell.TempPrefix)
}

// lacksFolder reports whether a cd is sure to fail, so that what follows it with && does not run where the shell stays.
func (w *world) lacksFolder(cd program) bool {
	name := cd.options("").Operand(0)
	return name != "" && name != "-" && !w.hasFolder(w.resolve(cd.path(name)))
}

// candidates returns the paths that an operand names. One that is partly unknown names all the work that it could.
func (w *world) candidates(p program, operand string) []string {
	path := p.path(operand)
	if dir, name := filepath.Split(path); strings.HasPrefix(name, "!(") && strings.HasSuffix(name, ")") {
		return w.allBut(w.resolve(dir), strings.Split(name[2:len(name)-1], "|"))
	}
	if located := w.locate(path); shell.Known(path) || w.at(located) != nil {
		return []string{located}
	}

	var found []string
	if strings.HasPrefix(path, shell.Unknown) {
		found = w.workEndingIn(p.dir, path)
	} else {
		found = w.glob(filepath.Clean(path))
	}
	w.unsure = w.unsure || len(found) > 0
	return found
}

// allBut expands the extended pattern !(a|b), which the walk leaves as it is.
func (w *world) allBut(dir string, patterns []string) (found []string) {
	for _, name := range w.at(dir).names() {
		matches := func(pattern string) bool { return matchesWildcards(pattern, name) }
		if name[0] != '.' && !slices.ContainsFunc(patterns, matches) {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}

// glob expands a path as if its unknown parts were stars.
func (w *world) glob(pattern string) (found []string) {
	if shell.Known(pattern) {
		return []string{w.resolve(pattern)}
	}

	name := filepath.Base(pattern)
	for _, dir := range w.glob(filepath.Dir(pattern)) {
		for _, entry := range w.at(dir).names() {
			hidden := entry[0] == '.' && name[0] != '.'
			if !hidden && matchesWildcards(name, entry) {
				found = append(found, filepath.Join(dir, entry))
			}
		}
	}
	return found
}

// workEndingIn returns the changed and untracked files around dir that a path with an unknown start may reach.
func (w *world) workEndingIn(dir, pattern string) (found []string) {
	if !shell.Known(dir) {
		dir = w.disk.scope.Dir
	}
	r := repo.Find(w.resolve(dir))
	if r.Top == "" || w.disk.isDisposable(r.Top) {
		return nil
	}

	pattern = strings.TrimRight(filepath.ToSlash(pattern), "/")
	for _, name := range slices.Sorted(w.disk.status(r).names()) {
		if matchesWildcards(pattern, "/"+name) || matchesWildcards(pattern+"/*", "/"+name) {
			found = append(found, filepath.Join(r.Top, name))
		}
	}
	return found
}
