package guards

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// sharesRepository reports whether two folders are in checkouts of one repository.
func sharesRepository(project, dir string) bool {
	return isSameRepository(repo.Find(project), repo.Find(dir))
}

func isSameRepository(a, b repo.Repo) bool {
	return a.Common != "" && b.Common != "" && paths.Physical(a.Common) == paths.Physical(b.Common)
}

// startsOtherRepository reports whether a push is the first of a new repository, to a remote that is not the
// project's. No pull request is possible yet, and without force git overwrites nothing.
func startsOtherRepository(project string, push effects.Push) bool {
	if !push.First || len(push.Forced) > 0 || push.Deletes || !shell.Known(push.URL) {
		return false
	}

	own := repo.Find(project)
	return !isSameRepository(own, push.Repo) && !slices.Contains(remotePlaces(own), placeOf(push.URL, push.Repo.Top))
}

// namesOtherProject reports whether a call to a forge names a repository that the project, which is on a forge too,
// does not have as a remote. It may be a new one.
func namesOtherProject(project string, push effects.Push) bool {
	name := strings.ToLower(push.Project)
	if !strings.Contains(name, "/") || strings.ContainsAny(name, "{:") || !shell.Known(name) { // gh fills in {owner}
		return false
	}

	hosted := slices.DeleteFunc(remotePlaces(repo.Find(project)), filepath.IsAbs)
	return len(hosted) > 0 && !slices.Contains(hosted, placeOf("https://host/"+name, ""))
}

// remotePlaces returns [placeOf] each of a repository's remotes.
func remotePlaces(r repo.Repo) (places []string) {
	if r.Top == "" {
		return nil
	}

	answer := repo.Query(r.Top, nil, "config", "--get-regexp", `^remote\..*\.(push)?url$`)
	for _, line := range text.Lines(answer.Output) {
		_, url, _ := strings.Cut(line, " ")
		places = append(places, placeOf(url, r.Top))
	}
	return places
}

// placeOf makes equal the URLs of one repository: it returns a folder's physical path, or else "owner/name".
func placeOf(url, dir string) string {
	url = strings.TrimPrefix(url, "file://")
	if filepath.IsAbs(url) || !strings.Contains(url, ":") {
		url = paths.Physical(paths.Join(dir, url))
		return filepath.Clean(strings.TrimSuffix(url, ".git"))
	}

	url = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(url), "/"), ".git")
	parts := strings.FieldsFunc(url, func(r rune) bool { return r == '/' || r == ':' })
	return strings.Join(parts[max(len(parts)-2, 0):], "/")
}
