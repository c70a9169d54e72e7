package generator

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Target holds the absolute paths of one scope's files.
type Target struct {
	Scope    settings.Scope
	Project  string
	Settings string
	Manifest string
	Lock     string
	home     string
}

// ErrNoHome marks a user scope that cannot be located. The project's scopes need no home folder to be read.
var ErrNoHome = errors.New("cannot find the home folder, which holds the user's settings; set HOME")

// Locate finds the project that holds dir, and its files in a scope.
func Locate(dir string, scope settings.Scope) (Target, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Target{}, fmt.Errorf("%s is not a folder", dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Target{}, err
	}

	t := Target{Scope: scope, Project: settings.FindProject(paths.Physical(dir))}
	if home := paths.Home(); home != "" {
		t.home = paths.Physical(home)
	}

	switch {
	case !slices.Contains(settings.Scopes(), scope):
		return Target{}, fmt.Errorf("unknown scope %q; choose project, local (only you, in this project) "+
			"or user (only you, everywhere)", scope)
	case scope == settings.User && t.home == "" && os.Getenv("CLAUDE_CONFIG_DIR") == "":
		return Target{}, ErrNoHome
	}

	t.Settings = t.absolute(scope.Path(t.Project))
	t.Manifest = t.absolute(scope.File(t.Project, "sentinela", ".toml"))
	t.Lock = t.absolute(lock.Path(scope, t.Project))
	return t, nil
}

// absolute spells a path of the user's scope from the real home folder, so that messages can shorten it to ~/.
func (t Target) absolute(path string) string {
	if t.Scope == settings.User && os.Getenv("CLAUDE_CONFIG_DIR") == "" {
		return filepath.Join(t.home, paths.Display(paths.Home(), path))
	}
	absolute, _ := filepath.Abs(path) // Locate has already found the working folder.
	return absolute
}

// Targets returns the project's target in every scope that has one. In the home folder the project's settings file is
// the user's, and the project's scope is then left out.
func Targets(dir string) (targets []Target, err error) {
	for _, scope := range settings.Scopes() {
		t, err := Locate(dir, scope)
		if errors.Is(err, ErrNoHome) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if scope == settings.User && paths.Physical(t.Settings) == paths.Physical(targets[0].Settings) {
			targets = targets[1:]
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// Name returns a path as messages show it: relative to the project, else starting with ~/, else as it is.
func (t Target) Name(path string) string {
	if name, err := filepath.Rel(t.Project, path); err == nil && filepath.IsLocal(name) && t.Project != t.home {
		return filepath.ToSlash(name)
	}
	if name, err := filepath.Rel(t.home, path); err == nil && filepath.IsLocal(name) {
		return "~/" + filepath.ToSlash(name)
	}
	return path
}

// files lists the files that belong together, in the order in which they are written.
func (t Target) files() []string {
	if t.Scope == settings.Local {
		return []string{t.Manifest, t.Lock, t.Settings}
	}
	return []string{t.Manifest, t.Lock, t.CodexHooks(), t.Settings}
}

// SettingsContext tells [settings.Check] the scope of the settings file, and the folder that its paths start from.
func (t Target) SettingsContext() settings.Context {
	if t.Scope == settings.User {
		return settings.Context{Scope: settings.User, Dir: filepath.Dir(t.Settings)}
	}
	return settings.Context{Scope: t.Scope, Dir: t.Project}
}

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
