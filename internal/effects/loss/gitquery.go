package loss

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/repo"
)

// queryOptions returns the options with which a subcommand only lists, or "".
func queryOptions(subcommand string, o getopt.Options) string {
	switch subcommand {
	case "ls-files":
		return "-z -o --others -m --modified -d --deleted -c --cached -i --ignored " +
			"--exclude-standard --directory --full-name"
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
func (g gitCommand) isCurrent(o getopt.Options) bool {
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
func (g gitCommand) answerDiff(o getopt.Options) (output string, status shell.Status, answered bool) {
	const modelled = "--name-only --quiet --exit-code -z --cached --staged --relative --diff-filter"
	lists := o.Has("--name-only") && g.captured
	if !lists && !o.Has("--quiet") || !o.Only(modelled) {
		return "", shell.Unsure, false
	}

	d := g.diffed(o)
	names := slices.DeleteFunc(d.names, func(name string) bool { return !d.passes(name, o.Value("--diff-filter")) })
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
