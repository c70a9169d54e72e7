package git

import (
	"slices"

	"sentinela/internal/sys/repo"
)

// Status returns git's answer to [repo.FullStatus], which all the checks of a call share.
func (cache *Cache) Status(r repo.Repo) repo.Answer {
	answer, _ := cache.ask(r, nil, repo.FullStatus().Args())
	return answer
}

// wholeStatus lists the changes in the whole working tree, and reports whether git succeeded.
func (c *Call) wholeStatus() ([]repo.StatusEntry, bool) {
	answer := c.cache.Status(c.Repo())
	if answer.TimedOut {
		c.cmd.GiveUp()
	}
	isIgnored := func(entry repo.StatusEntry) bool { return entry.Kind == repo.Ignored }
	return slices.DeleteFunc(repo.ParseStatus(answer.Output).Entries, isIgnored), answer.OK
}

// statusScope says which files a status lists besides the modified ones.
type statusScope int

const (
	trackedOnly statusScope = iota
	withUntracked
	withIgnored // Untracked files are listed too.
)

// changedFiles returns the absolute paths of the changed files that the pathspecs match.
func (c *Call) changedFiles(pathspecs []string, wanted statusScope) (found []string) {
	pathspecs = c.absolutePathspecs(pathspecs)
	isWholeTree := len(pathspecs) == 0 || slices.Equal(pathspecs, []string{c.Repo().Top})

	var entries []repo.StatusEntry
	if isWholeTree && wanted != withIgnored {
		entries, _ = c.wholeStatus()
	} else {
		options := repo.StatusOptions{Untracked: repo.UntrackedAll, Pathspecs: pathspecs}
		switch wanted {
		case trackedOnly:
			options.Untracked = repo.UntrackedNo
		case withIgnored:
			options.Ignored = true
		}
		entries = repo.ParseStatus(c.gitOutput(nil, options.Args()...)).Entries
	}

	for _, entry := range entries {
		if wanted != trackedOnly || entry.IsTracked() {
			found = append(found, c.treePath(entry.Path))
		}
	}
	return found
}
