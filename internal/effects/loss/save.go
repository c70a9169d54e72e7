package loss

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// maxNamed is how many paths a command names before it takes the folder that holds them all.
const maxNamed = 6

// saveCommand returns a line after which none of the versions would be lost, nor, if more is set, their neighbours.
func saveCommand(d *disk, lost []version, more bool) string {
	var commands, copies []string
	stashed := map[string][]version{}

	for _, v := range lost {
		switch {
		case v.copyOf != "":
			copies = append(copies, v.copyOf)
		case v.commit != "":
			commands = append(commands, d.gitIn(v.repo)+" branch saved/"+v.commit[:8]+" "+v.commit[:12])
		default:
			stashed[v.repo.Top] = append(stashed[v.repo.Top], v)
		}
	}

	slices.Sort(commands)
	commands = slices.Compact(commands)
	for _, top := range slices.Sorted(maps.Keys(stashed)) {
		commands = append(commands, d.stashCommand(stashed[top], more))
	}
	return strings.Join(append(d.copyCommands(copies, more), commands...), " && ")
}

func (d *disk) gitIn(r repo.Repo) string {
	if dir := cmp.Or(r.Top, r.GitDir); dir != d.physical(d.scope.Dir) {
		return "git -C " + d.argument(dir)
	}
	return "git"
}

func (d *disk) stashCommand(versions []version, more bool) string {
	r := versions[0].repo
	command := d.gitIn(r) + " stash push"
	if more || slices.ContainsFunc(versions, func(v version) bool { return v.loss.Kind == Untracked }) {
		command += " -u"
	}

	// With paths, git stash fails on a file that is not in the working tree.
	cannotBeNamed := func(v version) bool { return !paths.Exists(v.path) || v.path != text.Plain(v.path) }
	if !more && len(versions) <= maxNamed && !slices.ContainsFunc(versions, cannotBeNamed) {
		words := []string{command, "--"}
		for _, v := range versions {
			name, _ := relative(r.Top, v.path)
			if strings.HasPrefix(name, ":") {
				name = "./" + name
			}
			words = append(words, shellwords.Quote(name))
		}
		command = strings.Join(words, " ")
	}

	if versions[0].stashDropped {
		command += " && " + d.gitIn(r) + ` branch "saved/$(date +%s)" stash`
	}
	return command
}

func (d *disk) copyCommands(roots []string, more bool) (commands []string) {
	home := d.where().home
	for i, root := range roots {
		if dir := filepath.Dir(root); (d.globbed[dir] || root != text.Plain(root)) && dir != home {
			roots[i] = dir // the pattern would match a copy beside it too, or its name cannot be shown
		}
	}
	slices.Sort(roots)
	roots = slices.Compact(roots)

	if len(roots) > maxNamed || more && len(roots) > 1 {
		common := roots[0]
		for !within(common, roots[len(roots)-1]) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
		if !within(common, home) {
			roots = []string{common}
		}
	}

	for _, root := range roots {
		copied := root + ".saved"
		for n := 2; paths.Exists(copied); n++ {
			copied = root + ".saved" + strconv.Itoa(n)
		}
		commands = append(commands, "cp -Rp "+d.argument(root)+" "+d.argument(copied))
	}
	return commands
}

// argument spells a path for a command that starts where the line does.
func (d *disk) argument(path string) string {
	if name, inside := relative(d.physical(d.scope.Dir), path); inside && name != "" && name[0] != '-' {
		return shellwords.Quote(name)
	}
	return shellwords.Quote(filepath.ToSlash(path))
}

func (d *disk) shown(path string) string { return paths.Display(d.where().project, path) }

// namesakes returns where backups of a file would be, had it or a folder above it been copied under a longer name, as
// with notes.md.bak and docs.old/. It also gives the file of which this one is such a backup.
func (d *disk) namesakes(path, root string) (found []string) {
	last := filepath.Dir(cmp.Or(root, path))
	for at := path; within(last, at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		dir, name := filepath.Split(at)
		below := path[len(at):]

		names := d.names(dir)
		first, _ := slices.BinarySearch(names, name+"\x00")
		for _, other := range names[first:min(len(names), first+10)] {
			if strings.HasPrefix(other, name) && strings.ContainsAny(other[len(name):][:1], ".-_~") {
				found = append(found, dir+other+below)
			}
		}

		if cut := strings.LastIndexAny(name, ".-_~"); cut > 0 {
			found = append(found, dir+name[:cut]+below)
		}
	}
	return found
}
