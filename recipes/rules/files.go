package rules

import (
	"cmp"
	"path/filepath"
	"slices"

	"sentinela/internal/effects"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
	"sentinela/internal/worktree"
)

// isAboutFiles reports whether a condition looks at the files that a call touches.
func (r *Rule) isAboutFiles() bool {
	return len(r.Paths) > 0 || r.Tracked || r.isAboutAddedLines() || r.narrowsFiles() && !r.namesChanges()
}

// matchFiles looks for one file of which all the conditions on files hold, and adds it to found.
func (e *evaluator) matchFiles(found match) (match, bool) {
	call := e.effects()

	var file string
	if e.isAboutAddedLines() {
		file, found.detail = e.matchEdits(call)
	} else {
		files := e.touchedFiles(call)
		found.gaps = files.Gaps
		file = e.matchingFile(files)
	}

	found.file = cmp.Or(found.file, file)
	return found, file != ""
}

// touchedFiles returns the file that a file tool reads or writes, or the files that the selected commands of a shell
// line would change. Files on other branches than the rule's are left out.
func (e *evaluator) touchedFiles(call *effects.Effects) effects.Files {
	files := call.Writes()
	switch {
	case len(call.Commands) == 0 && !e.call.Tool.IsShell():
		files = call.ReadsAndWrites()
	case len(e.commands())+len(e.Unless) > 0:
		all := byPath(files.Accesses)
		files = without(files, func(use effects.File) bool {
			return !e.isBySelectedCommand(use, all[filepath.Clean(use.Path)])
		})
	}

	if e.checksBranches {
		return without(files, func(use effects.File) bool { return !e.isOnBranch(use.Branch) })
	}
	return files
}

// without returns the files less some of their uses. The original, which all the rules share, stays as it is.
func without(files effects.Files, isUnwanted func(effects.File) bool) effects.Files {
	files.Accesses = slices.DeleteFunc(slices.Clone(files.Accesses), isUnwanted)
	return files
}

// byPath groups the uses of files by their cleaned paths.
func byPath(uses []effects.File) map[string][]effects.File {
	_, grouped := lists.Group(uses, func(use effects.File) string { return filepath.Clean(use.Path) })
	return grouped
}

// isBySelectedCommand reports whether a command that the rule selects makes this use of a file.
//
// In `echo x > file` the file is used twice: the shell opens it, and echo writes to it. The command decides. The
// shell's use counts only if no command uses the same file, and the rule has no commands.
func (e *evaluator) isBySelectedCommand(use effects.File, ofSameFile []effects.File) bool {
	if use.By != nil {
		return e.selects(use.By)
	}
	hasCommand := func(other effects.File) bool { return other.By != nil }
	return len(e.commands()) == 0 && !slices.ContainsFunc(ofSameFile, hasCommand)
}

// matchingFile returns the first of the files that meets the conditions, or "". It also looks inside a
// folder that the call acts on as a whole, as `rm -r src` does.
func (e *evaluator) matchingFile(files effects.Files) string {
	if len(files.Accesses) == 0 {
		return ""
	}

	if e.narrowsFiles() { // These programs make no file of the agent's own.
		files = without(files, func(use effects.File) bool {
			return use.By != nil && wordlist.Has("rm rmdir unlink mkdir git", use.By.Name)
		})
	}
	matches := e.fileFilter()
	return files.Find(e.call.Project, func(_ effects.File, path string) bool { return matches(path) }).Found
}

// fileFilter returns a function that reports whether a file meets every condition but those on its content.
func (e *evaluator) fileFilter() func(path string) bool {
	root := e.call.Root()
	inPaths := e.pathFilter(root, e.Paths)
	return func(path string) bool { return inPaths(path) && e.matchTracked(path) && e.matchOnDisk(root, path) }
}

// pathFilter returns a function that reports whether a path matches the patterns and does not match except. With no
// patterns, every path matches. The root may be reached through a symlink, so both of its spellings are tried.
func (e *evaluator) pathFilter(root string, patterns []string) func(path string) bool {
	physical := e.call.Effects().Disk.Physical(root)
	isAmong := func(lines []string, path string) bool {
		return paths.Patterns{Root: root, Lines: lines}.Match(path) ||
			physical != root && paths.Patterns{Root: physical, Lines: lines}.Match(path)
	}
	return func(path string) bool {
		return (len(patterns) == 0 || isAmong(patterns, path)) && !isAmong(e.Except, path)
	}
}

// matchTracked tests the condition tracked: git must track the file, or be willing to add it.
func (e *evaluator) matchTracked(path string) bool {
	return !e.Tracked || e.isExample || worktree.MayBeCommitted(paths.Physical(path))
}
