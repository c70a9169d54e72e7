package transcript

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"sentinela/internal/sys/jsonl"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Session is where the client recorded one session.
type Session struct {
	// Files holds the main transcript and then the subagents' transcripts, whose calls the main one lacks.
	Files []string
	// Start is the folder that the client was started in.
	Start string
	// Root is the project's folder in the checkout that holds Start: the project itself, or its copy in a worktree.
	Root     string
	Modified time.Time
}

// Find lists, oldest first, the sessions that were started in a project, in a folder under it or in one of its
// worktrees. configDir is the client's folder, such as ~/.claude. What cannot be read is left out.
func Find(configDir, project string) []Session {
	roots := checkouts(paths.Physical(project))
	projects := filepath.Join(configDir, "projects")

	var sessions []Session
	for _, name := range paths.Names(projects) {
		if !slices.ContainsFunc(roots, func(root string) bool { return mayBeUnder(root, name) }) {
			continue
		}

		for _, file := range transcriptsIn(filepath.Join(projects, name)) {
			// The client gives a/b and a-b the same folder name, so the start folder is read from the transcript.
			start := startFolder(file)
			if start == "" && name == folderName(roots[0]) {
				start = roots[0]
			}

			root := rootOf(roots, start)
			info, err := os.Stat(file)
			if root == "" || err != nil {
				continue
			}

			subagents := transcriptsIn(filepath.Join(strings.TrimSuffix(file, ".jsonl"), "subagents"))
			files := append([]string{file}, subagents...)
			sessions = append(sessions, Session{Files: files, Start: start, Root: root, Modified: info.ModTime()})
		}
	}

	slices.SortStableFunc(sessions, func(a, b Session) int { return a.Modified.Compare(b.Modified) })
	return sessions
}

// checkouts returns the project's folder in each working tree of its repository.
func checkouts(project string) []string {
	roots := []string{project}
	r := repo.Find(project)
	below, err := filepath.Rel(r.Top, project)
	if r.Top == "" || err != nil {
		return roots
	}

	roots = append(roots, filepath.Join(r.MainCheckout(), below))
	for _, linked := range r.LinkedWorktrees() {
		roots = append(roots, filepath.Join(paths.Physical(linked.Top), below))
	}
	return roots
}

// rootOf returns the innermost root that holds dir, or "".
func rootOf(roots []string, dir string) string {
	found := ""
	for _, root := range roots {
		if paths.Inside(root, dir) && len(root) > len(found) {
			found = root
		}
	}

	// Git forgets a worktree that the client has removed, but a path under .claude/worktrees still shows its root.
	worktrees := filepath.Join(found, ".claude", "worktrees")
	if below, err := filepath.Rel(worktrees, dir); found != "" && err == nil && filepath.IsLocal(below) {
		name, _, _ := strings.Cut(filepath.ToSlash(below), "/")
		return filepath.Join(worktrees, name)
	}
	return found
}

// folderName returns the name of the folder that holds the transcripts of sessions started in dir. The client writes a
// dash for each UTF-16 unit that is not an ASCII letter or digit, so /home/me/app becomes -home-me-app. It cuts a long
// name and adds a hash, which is left out here.
func folderName(dir string) string {
	const maxName = 200

	name := utf16.Encode([]rune(dir))
	for i, unit := range name {
		if r := rune(unit); r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			name[i] = '-'
		}
	}
	return string(utf16.Decode(name[:min(len(name), maxName)]))
}

// mayBeUnder reports whether name could be the [folderName] of root, or of a folder under root.
func mayBeUnder(root, name string) bool {
	return strings.HasPrefix(strings.ToLower(name)+"-", strings.ToLower(folderName(root))+"-")
}

// transcriptsIn returns the paths of the .jsonl files directly in dir.
func transcriptsIn(dir string) (files []string) {
	for _, name := range paths.Names(dir) {
		if file := filepath.Join(dir, name); strings.HasSuffix(name, ".jsonl") && paths.IsFile(file) {
			files = append(files, file)
		}
	}
	return files
}

// startFolder returns the first working folder that a transcript records.
func startFolder(path string) string {
	for line := range jsonl.FileLines(path, MaxRecord) {
		if cwd := Decode(line).Cwd; cwd != "" {
			return paths.Physical(cwd)
		}
	}
	return ""
}
