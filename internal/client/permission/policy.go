// Package permission tells what Claude Code's permission rules make of a tool call. Start with [Load].
//
// It models client 2.1.358 from experiments, and so reads a command line as the client does, by its syntax alone.
// What the line would really do is the business of package effects.
package permission

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
)

// Policy is the permission settings of one project, from all of its scopes.
type Policy struct {
	start   string // the folder that the client was started in
	home    string
	files   []file // the highest scope first
	folders []string
	mode    string
}

// file is the rules of one settings file.
type file struct {
	scope  settings.Scope
	source string // where a pattern with one leading slash starts
	rules  []rule.Rule
	paths  map[pathKey]pathGroup
}

// pathGroup is the path rules that are read together, like the lines of one .gitignore.
type pathGroup struct {
	rules    []rule.Rule
	patterns []rule.Path
}

type pathKey struct {
	list   rule.List
	tool   string
	anchor rule.Anchor
}

func (f *file) add(r rule.Rule) {
	f.rules = append(f.rules, r)
	if r.IsPath() {
		pattern := r.Path()
		key := pathKey{r.List, r.Tool, pattern.Anchor}
		f.paths[key] = pathGroup{append(f.paths[key].rules, r), append(f.paths[key].patterns, pattern)}
	}
}

// Load reads the local, project and user settings of a client that was started in a folder.
// Like the client, it passes over a file that is absent or invalid. It takes the project to be trusted.
func Load(start string) *Policy {
	home := paths.Home()
	p := &Policy{start: start, home: home, folders: []string{start}}
	for _, dir := range localFolders(start) {
		p.read(settings.Local.Path(dir), settings.Local, start)
	}
	p.read(settings.Project.Path(start), settings.Project, start)
	p.read(settings.User.Path(""), settings.User, settings.UserFolder())
	return p
}

// localFolders lists where local settings are kept: a subfolder or a worktree shares those of the main checkout.
func localFolders(start string) []string {
	repository := repo.Find(start)
	if repository.Top == "" {
		return []string{start}
	}
	return slices.Compact([]string{start, repository.Top, repository.MainCheckout()})
}

func (p *Policy) read(path string, scope settings.Scope, source string) {
	data, err := textfile.ReadBytes(path)
	if err != nil {
		return
	}

	root, faults := settings.Parse(textfile.Decode(data))
	permissions := root.Member("permissions")
	if !permissions.Exists() {
		return
	}
	if slices.ContainsFunc(append(faults, settings.Faults(root)...), func(f settings.Fault) bool { return f.Fatal }) {
		return
	}

	f := file{scope: scope, source: source, paths: map[pathKey]pathGroup{}}
	for _, list := range rule.Lists() {
		for _, entry := range permissions.Member(string(list)).Elements() {
			if r, loaded := rule.Parse(entry.Str, list); loaded {
				f.add(r)
			}
		}
	}
	p.files = append(p.files, f)

	for _, folder := range permissions.Member("additionalDirectories").Elements() {
		p.folders = append(p.folders, p.resolve(p.start, folder.Str))
	}

	mode := permissions.Member("defaultMode").Str
	if scope == settings.User || mode != "auto" && mode != "bypassPermissions" {
		p.mode = cmp.Or(p.mode, mode)
	}
}

// resolve returns the clean path that a name stands for in a folder.
func (p *Policy) resolve(dir, name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = p.home + name[1:]
	}
	return filepath.Clean(paths.Join(dir, name))
}

// find returns the first rule of a list that is accepted, from the highest scope down.
func (p *Policy) find(list rule.List, accepts func(rule.Rule) bool) (Verdict, bool) {
	for _, f := range p.files {
		for _, r := range f.rules {
			if r.List == list && accepts(r) {
				return verdictOf(r, f), true
			}
		}
	}
	return Verdict{}, false
}
