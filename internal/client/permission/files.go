package permission

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/paths"
)

// use is a path that a call reads or changes, as the client sees it.
type use struct {
	path   string
	reads  bool
	writes bool
}

// tools names the kinds of path rule that can object to the use.
func (u use) tools() (names []string) {
	if u.writes {
		names = append(names, "Edit")
	}
	if u.reads {
		names = append(names, "Read")
	}
	return names
}

// fileUse returns the path that a file tool is given.
func (c call) fileUse() (u use, isFileTool bool) {
	switch {
	case c.tool.IsEdit(): // what may not be read may not be edited
		return use{path: c.resolve(c.dir, c.tool.Path), reads: true, writes: true}, true
	case c.tool.Name == "Read":
		return use{path: c.resolve(c.dir, c.input.Get("file_path").Str), reads: true}, true
	case c.tool.Name == "Grep", c.tool.Name == "Glob":
		return use{path: c.resolve(c.dir, c.input.Get("path").Str), reads: true}, true
	}
	return use{}, false
}

// fileObjection returns the path rule of a list that covers a file of the call.
func (c call) fileObjection(list rule.List) (Verdict, bool) {
	var uses []use
	if u, isFileTool := c.fileUse(); isFileTool {
		u.reads = u.reads && (list == rule.Deny || !u.writes)
		uses = append(uses, u)
	} else if list == rule.Deny && !c.line.expands {
		uses = c.line.uses
	}

	for _, u := range uses {
		for _, path := range spellings(u.path) {
			for _, tool := range u.tools() {
				if verdict, found := c.pathRule(list, tool, path); found {
					return verdict, true
				}
			}
		}
	}

	if list == rule.Deny && c.tool.IsEdit() {
		return c.find(list, func(r rule.Rule) bool { return r.Tool == "Read" && r.Pattern == "" })
	}
	return Verdict{}, false
}

// spellings returns a path, and where its symlinks lead.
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
				if i := rule.Decides(group.patterns, name); i >= 0 {
					return verdictOf(group.rules[i], f), true
				}
			}
		}
	}
	return Verdict{}, false
}

// namesUnder returns a path as seen from each folder that an anchor stands for, if it lies there.
func (c call) namesUnder(anchor rule.Anchor, f file, path string) (names []string) {
	var folders []string
	switch anchor {
	case rule.Start:
		folders = slices.Compact([]string{c.start, c.dir}) // after a cd, both count
	case rule.Source:
		folders = []string{f.source}
	case rule.Home:
		folders = []string{c.home}
	case rule.Root: // C:\x is //c/x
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

// fileConsent answers for the use of a file by a file tool.
func (c call) fileConsent(u use) Verdict {
	if u.writes && (isProtected(c.start, u.path) || c.mode == "plan") {
		return noRule(Asks)
	}

	inside := c.inWorkingFolders(u.path)
	verdict, found := c.find(rule.Allow, func(r rule.Rule) bool {
		return c.matches(r) && (r.Bare() || inside) // Write(*) stops at the working folders; Write does not
	})
	if found {
		return verdict
	}
	return c.pathConsent(u)
}

// pathConsent answers for the use of a file by the path rules and the mode alone.
func (c call) pathConsent(u use) Verdict {
	if verdict, found := c.allowsPath("Edit", u.path); found {
		return verdict
	}
	if verdict, found := c.allowsPath("Read", u.path); found && !u.writes {
		return verdict
	}

	if c.inWorkingFolders(u.path) && (!u.writes || c.mode == "acceptEdits") {
		return noRule(Runs)
	}
	return noRule(Asks)
}

// allowsPath needs a rule both for a symlink and for its target.
func (c call) allowsPath(tool, path string) (verdict Verdict, found bool) {
	for _, spelling := range spellings(path) {
		verdict, found = c.pathRule(rule.Allow, tool, spelling)
		if !found {
			break
		}
	}
	return verdict, found
}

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

	protected := strings.Fields(names)
	steps := strings.Split(strings.ToLower(filepath.ToSlash(paths.Shown(start, path))), "/")
	return slices.ContainsFunc(steps, func(step string) bool { return slices.Contains(protected, step) })
}
