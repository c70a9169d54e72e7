package generator

import (
	"fmt"
	"path/filepath"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// CheckLinks refuses an absolute path on which a link that came with a repository leads out of its working tree. A link
// that git does not track is the user's own, and may lead anywhere.
func (t Target) CheckLinks(path string) error {
	actual := paths.Physical(path)
	for link := path; actual != path && link != filepath.Dir(link); link = filepath.Dir(link) {
		if !paths.IsLink(link) {
			continue
		}
		folder := paths.Physical(filepath.Dir(link))
		r := repo.Find(folder)
		staysInside := r.Top != "" && paths.Inside(r.Top, actual) && !isInGitFolder(actual)
		if r.GitDir == "" || staysInside {
			continue
		}

		// If git cannot say whose the link is, it counts as the repository's.
		tracked, answered := repo.Ask(folder, "ls-files", "--", ":(literal,icase)"+filepath.Base(link))
		if tracked != "" || !answered {
			return fmt.Errorf("%s is a link that came with the repository, and leads out of it to %s; delete it or, "+
				"if it is your own, run: git rm --cached %[1]s\nNothing was written", t.Name(link), actual)
		}
	}
	return nil
}

// isInGitFolder reports whether a path is or is under a .git, whose configuration and hooks are no part of a clone.
func isInGitFolder(path string) bool {
	return strings.Contains(strings.ToLower(filepath.ToSlash(path))+"/", "/.git/")
}
