package guards

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// isFirstPushOfOtherRepository reports whether a push is the first of a new repository, to a remote that is not the
// project's. Such a push may go to main: no pull request is possible yet, and without force git overwrites nothing.
func isFirstPushOfOtherRepository(project string, push effects.Push) bool {
	mayOverwrite := len(push.Forced) > 0 || push.Deletes
	if !push.IsFirst || mayOverwrite || !shell.Known(push.URL) {
		return false
	}

	own := repo.Find(project)
	return !own.IsSameAs(push.Repo) &&
		!slices.Contains(normalizedRemotes(own), normalizeRemote(push.URL, push.Repo.Top))
}

// goesToProject reports whether a push goes to one of the project's remotes, from whichever repository.
func goesToProject(project string, push engine.Push) bool {
	own := repo.Find(project)
	isByName := push.Remote != push.URL
	if isByName && own.IsSameAs(push.Repo) {
		return true
	}
	return slices.Contains(normalizedRemotes(own), normalizeRemote(push.URL, cmp.Or(push.Repo.Top, push.Repo.GitDir)))
}

// namesOtherProject reports whether a call to a forge, such as GitHub, names a repository that is not among the
// project's remotes, and so may be a new one. It reports false if the project has no remote on a forge to compare with.
func namesOtherProject(project string, push effects.Push) bool {
	name := strings.ToLower(push.Project)
	// In `gh api repos/{owner}/{repo}/...`, gh fills in the project's own name.
	if !strings.Contains(name, "/") || strings.ContainsAny(name, "{:") || !shell.Known(name) {
		return false
	}

	hosted := slices.DeleteFunc(normalizedRemotes(repo.Find(project)), filepath.IsAbs)
	return len(hosted) > 0 && !slices.Contains(hosted, normalizeRemote("https://host/"+name, ""))
}

// normalizedRemotes returns the fetch and push URLs of all of a repository's remotes, as [normalizeRemote] spells them.
func normalizedRemotes(r repo.Repo) (places []string) {
	if r.Top == "" {
		return nil
	}

	answer := repo.Query(r.Top, nil, "config", "--get-regexp", `^remote\..*\.(push)?url$`)
	for _, line := range text.Lines(answer.Output) {
		_, url, _ := strings.Cut(line, " ")
		places = append(places, normalizeRemote(url, r.Top))
	}
	return places
}

// normalizeRemote spells all the URLs of one repository alike. For a folder, which may be relative to dir, it returns
// the physical path. For any other URL it returns "owner/name": git@github.com:Acme/Shop.git gives "acme/shop".
func normalizeRemote(url, dir string) string {
	url = strings.TrimPrefix(url, "file://")
	if filepath.IsAbs(url) || !strings.Contains(url, ":") {
		url = paths.Physical(paths.Join(dir, url))
		return filepath.Clean(strings.TrimSuffix(url, ".git"))
	}

	url = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(url), "/"), ".git")
	parts := strings.FieldsFunc(url, func(r rune) bool { return r == '/' || r == ':' })
	return strings.Join(parts[max(len(parts)-2, 0):], "/")
}
