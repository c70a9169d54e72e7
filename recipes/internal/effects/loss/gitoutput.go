package loss

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/repo"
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

func (g gitCommand) addRevisions(content *node, o shell.Options) {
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

func (g gitCommand) diffed(o shell.Options) difference {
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
		if revisions = append(revisions, first); isRange {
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

// queryOptions returns the options with which a subcommand only lists, or "".
func queryOptions(subcommand string, o shell.Options) string {
	switch subcommand {
	case "ls-files":
		return "-z -o --others -m --modified -d --deleted -c --cached -i --ignored --exclude-standard --directory --full-name"
	case "status":
		return "--porcelain -s --short -z"
	case "branch":
		if len(o.Operands) == 0 || o.Has("--list", "-l", "--merged", "--no-merged") {
			return "--list -l --merged --no-merged --format --sort -v --no-color -a -r"
		}
	case "for-each-ref":
		return "--format --sort --count --merged --no-merged"
	case "tag":
		if len(o.Operands) == 0 || o.Has("--list", "-l") {
			return "--list -l --sort"
		}
	case "stash", "worktree":
		if o.Operand(0) == "list" {
			return "--porcelain"
		}
	case "merge-base":
		return "--is-ancestor --fork-point"
	}
	return ""
}

// answerGit gives the output of the queries that commonly choose what a line destroys, as long as no earlier step has
// changed the answer: git branch --merged | xargs git branch -D
func (w *world) answerGit(p program) (output string, status shell.Status, answered bool) {
	global := p.options("+ -C=")
	if !global.Only("-C") || !shell.Known(p.dir+strings.Join(p.args, "")) {
		return "", shell.Unsure, false
	}

	p.dir = w.resolve(p.path(global.Value("-C")))
	p.args = global.After(1)
	g := gitCommand{world: w, program: p, subcommand: global.Operand(0), repo: repo.Find(p.dir)}
	if !w.isAsOnDisk(g.repo, p.dir) {
		return "", shell.Unsure, false
	}

	o := p.options("--format= --sort= --count=")
	allowed := queryOptions(g.subcommand, o)
	switch {
	case g.subcommand == "diff":
		return g.answerDiff(o)
	case g.subcommand == "rev-parse" && len(o.Operands) == 1 && o.Only("--short --verify") && p.captured:
		if found := g.revision(o.Operand(0)); found != nil && found.id != "" {
			return found.id + "\n", shell.Succeeds, true
		}
	case allowed != "" && o.Only(allowed) && (p.captured || g.subcommand == "merge-base") && g.isCurrent(o):
		args := append([]string{"-C", p.dir, "-c", "color.ui=never", g.subcommand}, p.args...)
		if last := args[len(args)-1]; last == "--merged" || last == "--no-merged" {
			args = append(args, g.revision("HEAD").anchor())
		}

		output, err := w.disk.try(g.repo, "", args...)
		return strings.ReplaceAll(output, "\x00", "\n"), shell.StatusOf(err == nil), true
	}
	return "", shell.Unsure, false
}

// isCurrent reports whether a query's answer is still what it was before the line.
func (g gitCommand) isCurrent(o shell.Options) bool {
	switch h := g.refs(); g.subcommand {
	case "ls-files", "status":
		// A program that is not modelled may add to the list, but not with work.
		_, touched := g.checkouts[g.repo.Top]
		return !touched && len(g.dropped) == 0
	case "stash":
		return slices.Equal(h.stashes, h.stashesBefore)
	case "branch", "for-each-ref":
		return !h.fetched || !o.Has("-v") && !strings.Contains(o.Value("--format"), "upstream")
	case "merge-base":
		return maps.Equal(h.refs, h.before) && (g.checkouts[g.repo.Top] == nil || g.files().previous == "")
	}
	return true
}

// answerDiff works from the model, since git diff may rewrite the index.
func (g gitCommand) answerDiff(o shell.Options) (output string, status shell.Status, answered bool) {
	lists := o.Has("--name-only") && g.captured
	if !lists && !o.Has("--quiet") || !o.Only("--name-only --quiet --exit-code -z --cached --staged --relative") {
		return "", shell.Unsure, false
	}

	names := g.diffed(o).names
	if !lists {
		if len(names) == 0 && (g.opaque || len(g.dropped) > 0) {
			return "", shell.Unsure, true
		}
		return "", shell.StatusOf(len(names) == 0), true
	}

	if prefix, _ := relative(g.repo.Top, g.dir); o.Has("--relative") && prefix != "" {
		names = pathspec{included: []string{prefix}}.filter(names)
		for i, name := range names {
			names[i] = filepath.ToSlash(name[len(prefix)+1:])
		}
	}
	return asLines(names), shell.Succeeds, true
}
