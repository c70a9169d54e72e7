package loss

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
)

// export follows work into a patch, a bundle or an archive.
func (g gitCommand) export() shell.Status {
	o := g.options("-o= --output= --output-directory= --format= --prefix= -n=")
	file := o.Value("--output")
	toFiles := g.subcommand == "bundle" || g.subcommand == "format-patch" && !o.Has("--stdout") || o.Has("-o")
	summary := o.Has("--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "-s") ||
		g.subcommand == "log"
	if o.Has("--quiet", "--exit-code", "--no-index", "-e") {
		return shell.Unsure
	}
	if !g.captured && !toFiles && file == "" || summary && !o.Has("-p", "--patch") {
		return shell.Likely
	}

	content := &node{}
	if g.subcommand == "diff" {
		content.copies = g.diffed(o).versions()
	} else {
		g.addRevisions(content, o)
	}

	switch {
	case toFiles:
		g.exported = append(g.exported, content)
	case file != "":
		g.write(g.path(file), content, true)
	default:
		g.flow = append(g.flow, reading{node: content, whole: true})
	}
	return shell.Likely
}

func (g gitCommand) addRevisions(content *node, o getopt.Options) {
	for _, operand := range o.Operands {
		if revision, name, isFile := strings.Cut(operand, ":"); isFile {
			c := g.files()
			files := c.index
			if revision != "" {
				files = c.filesOf(g.revision(revision))
			}
			g.disk.lookUp(c.status, []string{name})
			content.copies = append(content.copies, c.file(files, name))
			return
		}
	}

	for _, operand := range o.Operands {
		_, end, isRange := strings.Cut(strings.Replace(operand, "...", "..", 1), "..")
		if isRange {
			operand = cmp.Or(end, "HEAD")
		} else if g.subcommand == "format-patch" && !slices.ContainsFunc(g.args, isCount) {
			continue // it names where the patches start
		}
		if found := g.revision(operand); found != nil {
			content.commits = append(content.commits, found)
		}
	}

	if o.Has("--all", "--branches") {
		content.commits = slices.AppendSeq(content.commits, maps.Values(g.refs().refs))
	}
	if len(content.commits) == 0 {
		content.commits = append(content.commits, g.revision("HEAD"))
	}
}

func isCount(arg string) bool { return len(arg) > 1 && strings.TrimRight(arg, "0123456789") == "-" }

// difference is the files that git diff would show.
type difference struct {
	*checkout
	names    []string
	from, to snapshot
}

func (d difference) versions() (versions []*node) {
	for _, name := range d.names {
		versions = append(versions, d.file(d.to, name))
	}
	return versions
}

// passes reports whether a file is of a kind that --diff-filter names, or does not leave out in lower case.
func (d difference) passes(name, filter string) bool {
	kind := "M"
	switch {
	case d.unmerged && d.conflicts[name] != nil:
		kind = "U"
	case d.file(d.to, name) == nil:
		kind = "D"
	case d.file(d.from, name) == nil:
		kind = "A"
	}

	if filter == strings.ToLower(filter) {
		return !strings.Contains(filter, strings.ToLower(kind))
	}
	return strings.Contains(filter, kind)
}

func (g gitCommand) diffed(o getopt.Options) difference {
	c := g.files()

	var revisions []*commit
	paths := o.Operands
	for len(paths) > 0 && len(o.Operands)-len(paths) != o.Dashes && len(revisions) < 2 {
		from, to, isRange := strings.Cut(paths[0], "..")
		first, second := g.revision(cmp.Or(from, "HEAD")), g.revision(cmp.Or(strings.TrimPrefix(to, "."), "HEAD"))
		if first == nil || second == nil {
			break
		}

		if strings.HasPrefix(to, ".") {
			first = c.history.mergeBase(first, second)
		}

		revisions = append(revisions, first)
		if isRange {
			revisions = append(revisions, second)
		}
		paths = paths[1:]
	}

	d := difference{checkout: c, from: c.index, to: c.index}
	if cached := o.Has("--cached", "--staged"); len(revisions) > 1 {
		d.to = c.filesOf(revisions[1])
	} else if cached {
		revisions = append(revisions, c.tip())
	} else {
		d.to = c.working()
		for name := range d.to {
			if c.file(c.index, name) == nil {
				d.to[name] = nil
			}
		}
	}

	if len(revisions) > 0 {
		d.from = c.filesOf(revisions[0])
	}
	d.names = g.pathspec(paths).filter(c.differing(d.from, d.to))
	return d
}
