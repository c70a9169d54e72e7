package loss

import (
	"os"
	"slices"
	"strings"
	"time"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
)

// answer gives the output of the programs that commonly make a list of files to remove, where it is exact.
func (w *world) answer(p program) (output string, answered bool) {
	writes := slices.ContainsFunc(p.redirects, func(r shell.Redirect) bool { return r.Write })
	if !p.captured || writes || !shell.Known(p.dir+strings.Join(p.args, "")) {
		return "", false
	}

	switch o := p.options(""); {
	case p.name == "ls" && o.Only("-1 -A -d -t -r") && !w.opaque:
		return w.list(p, o)
	case (p.name == "sort" || p.name == "uniq") && o.Only("-u") && len(o.Operands) == 0 && shell.Known(p.input):
		lines := slices.Collect(strings.Lines(p.input))
		if p.name == "sort" {
			slices.Sort(lines)
		}
		return strings.Join(lines, ""), true
	case p.name == "cat" && len(p.args) == 1 && !w.opaque:
		if file := w.at(w.resolve(p.path(p.args[0]))); file.isFile() && file.origin != "" {
			content := w.disk.content(file)
			return content.text, content.isText
		}
	}
	return "", false
}

func (w *world) list(ls program, o getopt.Options) (output string, answered bool) {
	names := slices.Clone(o.Operands)
	isFolder := func(name string) bool { return w.at(w.resolve(ls.path(name))).isFolder() && !o.Has("-d") }

	switch {
	case len(names) == 0 || len(names) == 1 && isFolder(names[0]):
		ls.dir = ls.path(o.Operand(0))
		names = w.at(w.resolve(ls.dir)).names()
		names = slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' && !o.Has("-A") })
	case slices.ContainsFunc(names, isFolder):
		return "", false
	}

	slices.Sort(names)
	if o.Has("-t") {
		modified := map[string]time.Time{}
		for _, name := range names {
			if info, err := os.Lstat(ls.path(name)); err == nil {
				modified[name] = info.ModTime()
			}
		}
		slices.SortStableFunc(names, func(a, b string) int { return modified[b].Compare(modified[a]) })
	}
	if o.Has("-r") {
		slices.Reverse(names)
	}
	return asLines(names), true
}

func asLines(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, "\n") + "\n"
}

// decide gives the status of the tests that commonly stand before a removal, where the files tell it.
func (w *world) decide(p program) shell.Status {
	if !slices.Contains([]string{"test", "[", "cmp", "diff"}, p.name) || w.opaque {
		return shell.Unsure
	}

	args := slices.DeleteFunc(slices.Clone(p.args), func(arg string) bool { return arg == "]" })
	o := getopt.Parse(args, "")
	files := w.existing(p, o.Operands)
	isOnDisk := func(n *node) bool { return n.isFile() && n.origin != "" }

	switch compares := p.name == "cmp" || p.name == "diff"; {
	case len(files) != len(o.Operands):
	case compares && len(files) == 2 && o.Only("-s -q") && isOnDisk(files[0]) && isOnDisk(files[1]):
		return shell.StatusOf(w.disk.equal(files[0], files[1]))
	case !compares && len(files) == 1 && len(args) == 2 && args[0] == "-s" && isOnDisk(files[0]):
		return shell.StatusOf(w.disk.content(files[0]).size > 0)
	}
	return shell.Unsure
}
