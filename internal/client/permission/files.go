package permission

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// The kinds of access, each named for the tool whose path rules apply to it.
const (
	read = "Read"
	edit = "Edit"
)

// access is a path that a call reads or changes, as the client sees it.
type access struct {
	path, kind string
	redirect   bool // The path is that of a shell's redirection.
}

// fileObjection returns the path rule of a list that covers a file of the call.
func (c call) fileObjection(list rule.List) (verdict Verdict) {
	var accesses []access
	switch {
	// A file that may not be read may not be edited either, and denying the whole Read tool denies every edit.
	case c.tool.IsEdit() && list == rule.Deny:
		accesses = []access{c.file, {path: c.file.path, kind: read}}
		verdict = c.firstRule(list, func(r rule.Rule) bool { return r.Tool == read && r.Pattern == "" })
	case c.file.path != "":
		accesses = []access{c.file}
	// The files of a shell command are checked against deny rules only.
	case list == rule.Deny && !c.line.expands:
		accesses = c.line.accesses
	}

	for _, a := range accesses {
		for _, path := range spellings(a.path) {
			if covering := c.pathRule(list, a.kind, path); covering.Rule != "" {
				return covering
			}
		}
	}
	return verdict
}

// spellings returns a path and, if it differs, the path with its symlinks resolved.
func spellings(path string) []string { return slices.Compact([]string{path, paths.Physical(path)}) }

// pathRule returns the Read or Edit rule of a list that covers a path.
func (c call) pathRule(list rule.List, kind, path string) Verdict {
	for _, f := range c.files {
		var patterns []rule.Path
		for _, r := range f.rules {
			if r.List == list && r.Tool == kind && r.IsPath() {
				patterns = append(patterns, r.Path())
			}
		}

		// The patterns with one anchor are read together, like the lines of one .gitignore.
		anchors, anchored := lists.Group(patterns, func(p rule.Path) rule.Anchor { return p.Anchor })
		for _, anchor := range slices.Sorted(slices.Values(anchors)) {
			for _, name := range c.namesUnder(anchor, f, path) {
				if i := rule.DecidingPattern(anchored[anchor], name); i >= 0 {
					return verdictOf(anchored[anchor][i].Rule, f)
				}
			}
		}
	}
	return Verdict{}
}

// namesUnder returns the path relative to each folder that the anchor stands for, if the path lies in that folder.
func (c call) namesUnder(anchor rule.Anchor, f ruleFile, path string) (names []string) {
	folders := []string{c.start}
	switch {
	case anchor == rule.Start && c.dir != c.start: // After a cd, both folders count.
		folders = append(folders, c.dir)
	case anchor == rule.Source && f.scope == settings.User:
		folders[0] = settings.UserFolder()
	case anchor == rule.Home:
		folders[0] = c.home
	case anchor == rule.Root: // A pattern spells C:\x as //c/x.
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
func (c call) fileApproval() Verdict {
	if c.file.kind == edit && (isProtected(c.start, c.file.path) || c.mode == "plan") {
		return noRule(Asks)
	}

	inside := c.inWorkingFolders(c.file.path)
	wholeTool := c.firstRule(rule.Allow, func(r rule.Rule) bool {
		return c.matches(r) && (r.IsBare() || inside) // Write(*) stops at the working folders, but Write does not.
	})
	return cmp.Or(wholeTool, c.pathApproval(c.file))
}

// pathApproval decides on an access by the path rules and the mode alone. A rule that allows editing a file also allows
// reading it.
func (c call) pathApproval(a access) Verdict {
	for _, kind := range slices.Compact([]string{edit, a.kind}) {
		// A symlink and its target must both be covered.
		target := c.pathRule(rule.Allow, kind, paths.Physical(a.path))
		if target.Rule != "" && c.pathRule(rule.Allow, kind, a.path).Rule != "" {
			return target
		}
	}

	if c.inWorkingFolders(a.path) && (a.kind == read || c.mode == "acceptEdits") {
		return noRule(Runs)
	}
	return noRule(Asks)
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
