// Package generator compiles a manifest into entries of a Claude Code settings file.
// Start with [Locate] and [Make], which only read; [Plan.Apply] is the one writer.
package generator

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"sentinela/internal/lock"
	"sentinela/recipes"
)

// Scope is one of the client's three settings files.
type Scope string

// The scopes.
const (
	Project Scope = "project"
	Local   Scope = "local"
	User    Scope = "user"
)

// Scopes returns the scopes, the default first.
func Scopes() []Scope { return []Scope{Project, Local, User} }

// Target is the files of one scope.
type Target struct {
	Scope    Scope
	Project  string
	Settings string
	Manifest string
	Lock     string // which only format 2 has
	home     string
}

// ErrNoHome marks a user scope that cannot be located. The project's scopes need no home folder to be read.
var ErrNoHome = errors.New("cannot find the home folder, which holds the user's settings; set HOME")

// Locate finds the project that holds dir, and its files in a scope.
func Locate(dir string, scope Scope) (Target, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Target{}, fmt.Errorf("%s is not a folder", dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Target{}, err
	}

	t := Target{Scope: scope}
	if home, err := os.UserHomeDir(); err == nil {
		t.home = recipes.RealPath(home)
	}
	t.Project = findProject(recipes.RealPath(dir), t.home)
	folder := filepath.Join(t.Project, ".claude")
	suffix := ""
	switch scope {
	case Project:
	case Local:
		suffix = ".local"
	case User:
		configured := os.Getenv("CLAUDE_CONFIG_DIR")
		if configured == "" && t.home == "" {
			return Target{}, ErrNoHome
		}

		folder, err = filepath.Abs(cmp.Or(configured, filepath.Join(t.home, ".claude")))
		if err != nil {
			return Target{}, err
		}
	default:
		return Target{}, fmt.Errorf("unknown scope %q; choose project, local (only you, in this project) "+
			"or user (only you, everywhere)", scope)
	}

	t.Settings = filepath.Join(folder, "settings"+suffix+".json")
	t.Manifest = filepath.Join(folder, "sentinela"+suffix+".toml")
	t.Lock = filepath.Join(folder, filepath.Base(lock.Path(lock.Scope(scope), t.Project)))
	return t, nil
}

// Targets returns the project's target in every scope that has one, less one that is the same file as the user's.
func Targets(dir string) (targets []Target, err error) {
	for _, scope := range Scopes() {
		t, err := Locate(dir, scope)
		if errors.Is(err, ErrNoHome) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if scope == User && recipes.RealPath(t.Settings) == recipes.RealPath(targets[0].Settings) {
			targets = targets[1:]
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// findProject never climbs to the home folder: its .claude is the user's, and its .git holds dotfiles.
func findProject(start, home string) string {
	for dir := start; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		claude, err := os.Stat(filepath.Join(dir, ".claude"))
		if _, notGit := os.Stat(filepath.Join(dir, ".git")); err == nil && claude.IsDir() || notGit == nil {
			return dir
		}
	}
	return start
}

// Name returns a path as messages show it.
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
	if t.Scope == Local {
		return []string{t.Manifest, t.Lock, t.Settings}
	}
	return []string{t.Manifest, t.Lock, t.CodexHooks(), t.Settings}
}
