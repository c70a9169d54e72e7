// Package permission predicts what Claude Code's permission rules make of a tool call.
//
// [Load] reads the rules of every scope into a [Policy]. [Policy.Decide] then follows the client's order: deny rules,
// ask rules, allow rules, and last the client's defaults for the permission mode. Package rule matches a single rule.
// This package adds what the client knows about files, programs and wrappers.
//
// The model is of client 2.1.358, and comes from experiments, which testdata records. It reads a command line as the
// client does, by its syntax alone and with the client's blind spots. What the line would really do is the business of
// package effects.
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
	start   string // The folder that the client was started in.
	home    string
	files   []ruleFile // The scope with the highest precedence comes first.
	folders []string   // The working folders: start and the additionalDirectories.
	mode    string     // The default permission mode.
}

// ruleFile holds the rules of one settings file.
type ruleFile struct {
	scope settings.Scope
	rules []rule.Rule
}

// Load reads the local, project and user settings of a client that was started in a folder.
// Like the client, it passes over a file that is absent or invalid. It takes the project to be trusted.
func Load(start string) *Policy {
	p := &Policy{start: start, home: paths.Home(), folders: []string{start}}
	for _, dir := range localFolders(start) {
		p.read(settings.Local, dir)
	}
	p.read(settings.Project, start)
	p.read(settings.User, start)
	return p
}

// Only returns a policy with just these rules, as if the settings of one scope held them.
func Only(start string, scope settings.Scope, rules []rule.Rule) *Policy {
	return &Policy{start: start, home: paths.Home(), folders: []string{start}, files: []ruleFile{{scope, rules}}}
}

// localFolders lists where local settings are kept: a subfolder or a worktree shares those of the main checkout.
func localFolders(start string) []string {
	repository := repo.Find(start)
	if repository.Top == "" {
		return []string{start}
	}
	return slices.Compact([]string{start, repository.Top, repository.MainCheckout()})
}

// read adds the permissions of a scope's settings in a project. Files must be read from the highest precedence down.
func (p *Policy) read(scope settings.Scope, project string) {
	root, faults := settings.Parse(textfile.Read(scope.Path(project)))
	permissions := root.Member("permissions")
	isFatal := func(f settings.Fault) bool { return f.Fatal }
	if !permissions.Exists() || slices.ContainsFunc(append(faults, settings.Faults(root)...), isFatal) {
		return
	}

	var rules []rule.Rule
	for _, list := range rule.Lists() {
		for _, entry := range permissions.Member(string(list)).Elements() {
			if r, loaded := rule.Parse(entry.Str, list); loaded {
				rules = append(rules, r)
			}
		}
	}
	p.files = append(p.files, ruleFile{scope, rules})

	for _, folder := range permissions.Member("additionalDirectories").Elements() {
		p.folders = append(p.folders, p.resolve(p.start, folder.Str))
	}

	if mode := permissions.Member("defaultMode").Str; !scope.IgnoresMode(mode) {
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

// firstRule returns the verdict of the first rule in a list for which accepts is true, from the highest scope down. The
// verdict is zero if there is no such rule.
func (p *Policy) firstRule(list rule.List, accepts func(rule.Rule) bool) Verdict {
	for _, f := range p.files {
		for _, r := range f.rules {
			if r.List == list && accepts(r) {
				return verdictOf(r, f)
			}
		}
	}
	return Verdict{}
}
