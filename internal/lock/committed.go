package lock

import (
	"path/filepath"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// CommittedOn names the branch or commit that is checked out, such as "branch main", if the lock or settings file at
// path is as that commit has it. That is so after a switch, a pull or a commit, and not after tampering, for which the
// result is "". A missing file counts only if some other commit has it, since git does not vouch for an untracked file.
// Nor does it count if the file's history is still as [NoteHistory] found it: "git stash" has then only thrown away a
// protection that was never committed.
func CommittedOn(path string) string {
	r, name := locate(path)
	if r.Top == "" {
		return ""
	}

	// Git may have changed the line endings as it checked the file out, and only Read drops a byte-order mark.
	plain := func(content string) string { return strings.TrimSpace(text.Unix(content)) }
	committed := repo.Query(r.Top, nil, "cat-file", "blob", "HEAD:"+name)
	matches := committed.OK && plain(textfile.Decode([]byte(committed.Output))) == plain(textfile.Read(path))
	if !committed.OK && !committed.TimedOut && !paths.Exists(path) {
		matches = repo.Query(r.Top, nil, "rev-list", "-1", "--branches", "--remotes", "--", name).Output != ""
	}
	if !matches || notedHistory(path).Get() == history(r, name) {
		return ""
	}

	head := repo.ReadLine(filepath.Join(r.GitDir, "HEAD"))
	if branch, found := strings.CutPrefix(head, "ref: refs/heads/"); found {
		return "branch " + text.Plain(branch)
	}
	return "the commit that is checked out"
}

// NoteHistory records where git's history of the file at path stands, at a moment when the file is accepted.
func NoteHistory(path string) {
	if r, name := locate(path); r.Top != "" {
		_ = notedHistory(path).About(r.Top).Set(history(r, name)) // Without it, any committed version is accepted.
	}
}

func notedHistory(path string) store.Text { return store.SharedText("history " + paths.Physical(path)) }

// history identifies the branch that is checked out, and the last commit on it that changed a file.
func history(r repo.Repo, name string) string {
	lastChange := repo.Query(r.Top, nil, "rev-list", "-1", "HEAD", "--", name).Output
	return repo.ReadLine(filepath.Join(r.GitDir, "HEAD")) + " " + lastChange
}

// locate returns the repository that holds path, if any, and git's name for the file.
func locate(path string) (r repo.Repo, name string) {
	path = paths.Physical(path)
	r = repo.Find(filepath.Dir(path))
	name, _ = filepath.Rel(r.Top, path)
	return r, filepath.ToSlash(name)
}
