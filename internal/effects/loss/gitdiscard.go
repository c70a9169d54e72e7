package loss

import (
	"maps"
	"path"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
)

func (g gitCommand) clean() shell.Status {
	o := g.options("-e= --exclude= --force --dry-run --interactive")
	if o.Has("-n", "--dry-run", "-i", "--interactive") {
		return shell.Likely
	}

	force := len(o.Values("-f", "--force"))
	if force == 0 && !g.cleansUnforced() {
		return shell.Fails
	}

	c := g.files()
	spec := g.pathspec(o.Operands)
	if len(spec.included) == 0 {
		spec.included = g.pathspec([]string{"."}).included
	}
	folders := o.Has("-d") || len(o.Operands) > 0

	names, ignored := c.others(c.working())
	if force > 1 && folders {
		names = append(names, c.nested...)
	}

	excluded := paths.Patterns{Root: g.repo.Top, Lines: o.Values("-e", "--exclude")}.Matcher()
	names = slices.DeleteFunc(names, func(name string) bool { return excluded(c.path(name)) != o.Has("-X") })
	if o.Has("-x", "-X") {
		names = append(names, ignored...)
	}

	for _, name := range spec.filter(names) {
		if dir := path.Dir(name); folders || c.path(dir) == g.dir || c.tracks(dir) {
			g.put(c.path(name), nil)
		}
	}
	return shell.Likely
}

func (g gitCommand) cleansUnforced() bool {
	setting, _ := g.disk.try(g.repo, "", "config", "--type=bool", "clean.requireForce")
	return strings.TrimSpace(setting) == "false" || slices.ContainsFunc(g.globalArgs, func(arg string) bool {
		return strings.EqualFold(arg, "clean.requireForce=false")
	})
}

func (g gitCommand) restore() shell.Status {
	o := g.options("-s= --source= --staged --worktree --patch --pathspec-from-file=")
	staged := o.Has("-S", "--staged")
	worktree := o.Has("-W", "--worktree") || !staged

	source := o.Value("-s", "--source")
	if source == "" && staged {
		source = "HEAD"
	}
	return g.restoreFiles(o, restoration{source: source, paths: o.Operands, staged: staged, worktree: worktree})
}

// restoration is what checkout, restore and reset have in common when they are given paths.
type restoration struct {
	source   string // "" for the index
	paths    []string
	staged   bool
	worktree bool
	overlay  bool // files that the source lacks stay
}

func (g gitCommand) restoreFiles(o getopt.Options, r restoration) shell.Status {
	r.paths = operands(o, r.paths)
	if len(r.paths) == 0 || o.Has("-p", "--patch") && !g.confirms {
		return shell.Likely
	}

	c := g.files()
	spec := g.pathspec(r.paths)
	source := maps.Clone(c.index)
	if r.source != "" {
		from := g.destination(r.source)
		if from == nil && r.source != "HEAD" {
			return shell.Fails
		}
		source = c.filesOf(from)
	}

	working := c.working()
	for _, name := range spec.literals() {
		if r.worktree && c.untracked[name] && c.file(source, name) == nil && c.file(c.index, name) == nil {
			return shell.Fails
		}
	}

	for _, name := range spec.filter(slices.Concat(c.differing(source, c.index), c.differing(source, working))) {
		file := c.file(source, name)
		if file == nil && (r.overlay || c.file(c.index, name) == nil) {
			continue
		}

		if r.worktree {
			c.write(name, file)
		}
		if r.staged {
			c.unstage(name, file)
		}
	}
	return shell.Likely
}

// plumbing models checkout-index -f and read-tree --reset.
func (g gitCommand) plumbing() shell.Status {
	switch o := g.options("--prefix= --force --all"); {
	case o.Has("--prefix", "-n", "--dry-run"):
	case g.subcommand == "checkout-index" && o.Has("-f", "--force"):
		if o.Has("-a", "--all") {
			o.Operands = []string{"."}
		}
		return g.restoreFiles(o, restoration{paths: o.Operands, worktree: true})
	case g.subcommand == "read-tree" && o.Has("--reset"):
		all := restoration{source: o.Operand(0), paths: []string{":/"}, staged: true, worktree: o.Has("-u")}
		return g.restoreFiles(o, all)
	}
	return shell.Likely
}

// apply models git diff | git apply -R, which undoes what the patch holds. Other patches only edit files.
func (g gitCommand) apply() shell.Status {
	if o := g.options("--reverse"); !o.Has("-R", "--reverse") || !o.Only("-R --reverse") || len(g.flow) == 0 {
		return g.runOpaque()
	}

	c := g.files()
	patch := g.flow[len(g.flow)-1].node
	g.flow = nil
	for _, name := range c.changed(c.working()) {
		if slices.Contains(patch.copies, c.workingFile(name)) {
			c.write(name, c.file(c.index, name))
		}
	}
	return shell.Likely
}
