package rules

import (
	"cmp"
	"path/filepath"
	"slices"

	"sentinela/internal/effects"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/worktree"
)

func (r *Rule) isAboutFiles() bool { return len(r.Paths) > 0 || r.Tracked || r.readsEdits() }

// matchFiles looks for one use of a file of which all the conditions hold.
func (m *matcher) matchFiles(found match) (match, bool) {
	call := m.effects()

	var file string
	if m.readsEdits() {
		file, found.detail = m.matchEdits(call)
	} else {
		files := m.touchedFiles(call)
		found.gaps = files.Gaps
		file = m.matchingFile(files)
	}

	found.file = cmp.Or(found.file, file)
	return found, file != ""
}

// touchedFiles returns the file of a file tool, or the files that the rule's own commands would change.
func (m *matcher) touchedFiles(call *effects.Effects) effects.Files {
	if len(call.Commands) == 0 && !m.call.Tool.IsShell() {
		files := call.ReadsAndWrites()
		files.Uses = m.onOurBranches(files.Uses)
		return files
	}

	files := call.Writes()
	if len(m.Commands)+len(m.Unless) > 0 {
		all := byPath(files.Uses)
		isOthers := func(use effects.File) bool { return !m.isByUs(use, all[filepath.Clean(use.Path)]) }
		files.Uses = slices.DeleteFunc(slices.Clone(files.Uses), isOthers)
	}
	files.Uses = m.onOurBranches(files.Uses)
	return files
}

func byPath(uses []effects.File) map[string][]effects.File {
	grouped := map[string][]effects.File{}
	for _, use := range uses {
		path := filepath.Clean(use.Path)
		grouped[path] = append(grouped[path], use)
	}
	return grouped
}

// isByUs goes by the command behind a redirection. The shell's own opening of that file counts only if there is none.
func (m *matcher) isByUs(use effects.File, ofSameFile []effects.File) bool {
	if use.By != nil {
		return m.wants(use.By)
	}
	hasCommand := func(other effects.File) bool { return other.By != nil }
	return len(m.Commands) == 0 && !slices.ContainsFunc(ofSameFile, hasCommand)
}

func (m *matcher) onOurBranches(uses []effects.File) []effects.File {
	if !m.onBranches {
		return uses
	}
	return slices.DeleteFunc(slices.Clone(uses), func(use effects.File) bool { return !m.isOnBranch(use.Branch) })
}

func (m *matcher) matchingFile(files effects.Files) string {
	if len(files.Uses) == 0 {
		return ""
	}

	isOurs := m.pathTest(m.call.Root(), m.Paths)
	return files.Find(m.call.Project, func(path string) bool { return isOurs(path) && m.trackedHolds(path) }).Found
}

// pathTest returns the test for a file that matches the patterns, if there are any, and not except.
func (m *matcher) pathTest(root string, patterns []string) func(path string) bool {
	physical := m.call.Effects().Disk.Physical(root)
	isAmong := func(lines []string, path string) bool {
		return paths.Patterns{Root: root, Lines: lines}.Match(path) ||
			physical != root && paths.Patterns{Root: physical, Lines: lines}.Match(path)
	}
	return func(path string) bool {
		return (len(patterns) == 0 || isAmong(patterns, path)) && !isAmong(m.Except, path)
	}
}

// trackedHolds reports whether git tracks the file or would add it, if the rule asks.
func (m *matcher) trackedHolds(path string) bool {
	if !m.Tracked || m.imagined {
		return true
	}

	path = paths.Physical(path)
	top := repo.Find(filepath.Dir(path)).Top
	return top != "" && !paths.Inside(filepath.Join(top, ".git"), path) &&
		len(worktree.WithoutIgnored(top, []string{path})) > 0
}
