package transcript

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Session is where the client recorded one session.
type Session struct {
	// Files are the main transcript and then those of its subagents, whose calls the main one lacks.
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

	var reader Reader
	var sessions []Session
	for _, name := range paths.Names(projects) {
		if !slices.ContainsFunc(roots, func(root string) bool { return mayBeUnder(root, name) }) {
			continue
		}

		for _, file := range transcriptsIn(filepath.Join(projects, name)) {
			// Folder names collide (a/b and a-b), so the transcript has the last word.
			start := startFolder(&reader, file)
			if start == "" && name == folderName(roots[0]) {
				start = roots[0]
			}

			root := rootOf(roots, start)
			info, err := os.Stat(file)
			if root == "" || err != nil {
				continue
			}

			sessions = append(sessions, Session{Files: Files(file), Start: start, Root: root, Modified: info.ModTime()})
		}
	}

	slices.SortStableFunc(sessions, func(a, b Session) int { return a.Modified.Compare(b.Modified) })
	return sessions
}

// Files returns a session's main transcript and then those of its subagents.
func Files(main string) []string {
	subagents := transcriptsIn(filepath.Join(strings.TrimSuffix(main, ".jsonl"), "subagents"))
	return append([]string{main}, subagents...)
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
	for _, name := range paths.Names(filepath.Join(r.Common, "worktrees")) {
		data := filepath.Join(r.Common, "worktrees", name)
		if link := repo.ReadLine(filepath.Join(data, "gitdir")); link != "" {
			top := filepath.Dir(paths.Physical(paths.Join(data, link)))
			roots = append(roots, filepath.Join(top, below))
		}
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

	// Git forgets a worktree that the client has removed, but its place gives it away.
	worktrees := filepath.Join(found, ".claude", "worktrees")
	if below, err := filepath.Rel(worktrees, dir); found != "" && err == nil && filepath.IsLocal(below) {
		name, _, _ := strings.Cut(filepath.ToSlash(below), "/")
		return filepath.Join(worktrees, name)
	}
	return found
}

// folderName is the client's name for a start folder: a dash for each UTF-16 unit that is no ASCII letter or digit.
// A long name is cut, and the hash that the client then adds is left out here.
func folderName(dir string) string {
	const maxName = 200

	var name []byte
	for _, unit := range utf16.Encode([]rune(dir)) {
		if '0' <= unit && unit <= '9' || 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	return string(name[:min(len(name), maxName)])
}

// mayBeUnder reports whether the client would give this name to root, or to a folder under it.
func mayBeUnder(root, name string) bool {
	return strings.HasPrefix(strings.ToLower(name)+"-", strings.ToLower(folderName(root))+"-")
}

func transcriptsIn(dir string) []string {
	var files []string
	for _, name := range paths.Names(dir) {
		if file := filepath.Join(dir, name); strings.HasSuffix(name, ".jsonl") && paths.IsFile(file) {
			files = append(files, file)
		}
	}
	return files
}

// startFolder returns the first working folder that a transcript records.
func startFolder(reader *Reader, path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()

	for record := range reader.Records(file) {
		if cwd := gjson.GetBytes(record, "cwd").Str; cwd != "" {
			return paths.Physical(cwd)
		}
	}
	return ""
}
