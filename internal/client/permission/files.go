package permission

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// access is a path that a call reads or changes, as the client sees it.
type access struct {
	path   string
	reads  bool
	writes bool
}

// of returns the same kind of access for each of the paths.
func (a access) of(names ...string) (all []access) {
	for _, name := range names {
		all = append(all, access{path: name, reads: a.reads, writes: a.writes})
	}
	return all
}

// ruleTools names the tools whose path rules apply to the access.
func (a access) ruleTools() (names []string) {
	if a.writes {
		names = append(names, "Edit")
	}
	if a.reads {
		names = append(names, "Read")
	}
	return names
}

// fileAccess returns the path that a file tool is given, and what the tool does with it.
func (c call) fileAccess() (a access, isFileTool bool) {
	switch {
	case c.tool.IsEdit(): // A file that may not be read may not be edited either.
		return access{path: c.resolve(c.dir, c.tool.Path), reads: true, writes: true}, true
	case c.tool.Name == "Read":
		return access{path: c.resolve(c.dir, c.input.Get("file_path").Str), reads: true}, true
	case c.tool.Name == "Grep", c.tool.Name == "Glob":
		return access{path: c.resolve(c.dir, c.input.Get("path").Str), reads: true}, true
	}
	return access{}, false
}

// fileObjection returns the path rule of a list that covers a file of the call.
func (c call) fileObjection(list rule.List) (Verdict, bool) {
	var accesses []access
	if a, isFileTool := c.fileAccess(); isFileTool {
		// A Read rule stops an edit only from the deny list.
		a.reads = a.reads && (list == rule.Deny || !a.writes)
		accesses = append(accesses, a)
	} else if list == rule.Deny && !c.line.expands {
		// The files of a shell command are checked against deny rules only.
		accesses = c.line.accesses
	}

	for _, a := range accesses {
		for _, path := range spellings(a.path) {
			for _, tool := range a.ruleTools() {
				if verdict, found := c.pathRule(list, tool, path); found {
					return verdict, true
				}
			}
		}
	}

	// Denying the whole Read tool denies every edit too.
	if list == rule.Deny && c.tool.IsEdit() {
		return c.firstRule(list, func(r rule.Rule) bool { return r.Tool == "Read" && r.Pattern == "" })
	}
	return Verdict{}, false
}

// spellings returns a path and, if it differs, the path with its symlinks resolved.
func spellings(path string) []string { return slices.Compact([]string{path, paths.Physical(path)}) }

// pathRule returns the Read or Edit rule of a list that covers a path.
func (c call) pathRule(list rule.List, tool, path string) (Verdict, bool) {
	for _, f := range c.files {
		for anchor := range rule.Root + 1 {
			group := f.paths[pathKey{list, tool, anchor}]
			if len(group.rules) == 0 {
				continue
			}
			for _, name := range c.namesUnder(anchor, f, path) {
				if i := rule.DecidingPattern(group.patterns, name); i >= 0 {
					return verdictOf(group.rules[i], f), true
				}
			}
		}
	}
	return Verdict{}, false
}

// namesUnder returns the path relative to each folder that the anchor stands for, if the path lies in that folder.
func (c call) namesUnder(anchor rule.Anchor, f ruleFile, path string) (names []string) {
	var folders []string
	switch anchor {
	case rule.Start:
		folders = slices.Compact([]string{c.start, c.dir}) // After a cd, both folders count.
	case rule.Source:
		folders = []string{f.source}
	case rule.Home:
		folders = []string{c.home}
	case rule.Root: // A pattern spells C:\x as //c/x.
		return []string{strings.TrimLeft(strings.Replace(filepath.ToSlash(path), ":/", "/", 1), "/")}
	}

	for _, folder := range folders {
		for _, spelling := range spellings(folder) {
			if name, err := filepath.Rel(spelling, path); err == nil && filepath.IsLocal(name) && name != "." {
				names = append(names, filepath.ToSlash(name))
			}
		}
	}
	return names
}

// fileApproval decides on the call of a file tool.
func (c call) fileApproval(a access) Verdict {
	if a.writes && (isProtected(c.start, a.path) || c.mode == "plan") {
		return noRule(Asks)
	}

	inside := c.inWorkingFolders(a.path)
	verdict, found := c.firstRule(rule.Allow, func(r rule.Rule) bool {
		return c.matches(r) && (r.IsBare() || inside) // Write(*) stops at the working folders, but Write does not.
	})
	if found {
		return verdict
	}
	return c.pathApproval(a)
}

// pathApproval decides on an access by the path rules and the mode alone. A rule that allows editing a file also allows
// reading it.
func (c call) pathApproval(a access) Verdict {
	if verdict, found := c.allowsPath("Edit", a.path); found {
		return verdict
	}
	if verdict, found := c.allowsPath("Read", a.path); found && !a.writes {
		return verdict
	}

	if c.inWorkingFolders(a.path) && (!a.writes || c.mode == "acceptEdits") {
		return noRule(Runs)
	}
	return noRule(Asks)
}

// allowsPath returns the allow rule that covers a path. A symlink and its target must both be covered.
func (c call) allowsPath(tool, path string) (verdict Verdict, found bool) {
	for _, spelling := range spellings(path) {
		verdict, found = c.pathRule(rule.Allow, tool, spelling)
		if !found {
			break
		}
	}
	return verdict, found
}

// inWorkingFolders reports whether a path really lies in the start folder or in an additional directory.
func (c call) inWorkingFolders(path string) bool {
	path = paths.Physical(path)
	return slices.ContainsFunc(c.folders, func(folder string) bool {
		return paths.Inside(paths.Physical(folder), path)
	})
}

// isProtected reports whether the client asks before a change to a file, whatever the allow rules say.
func isProtected(start, path string) bool {
	const names = `.git .claude .vscode .idea .husky .devcontainer .cargo .mcp.json .claude.json .gitconfig .gitmodules
		.bashrc .bash_profile .zshrc .zprofile .profile .envrc .npmrc .yarnrc .ripgreprc .pre-commit-config.yaml`

	steps := strings.Split(strings.ToLower(filepath.ToSlash(paths.Display(start, path))), "/")
	return slices.ContainsFunc(steps, func(step string) bool { return wordlist.Has(names, step) })
}
