package settings

import (
	"cmp"
	"os"
	"path/filepath"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
)

// Scope names one of the places from which the client takes settings.
type Scope string

// The scopes, from the lowest precedence to the highest.
const (
	User    Scope = "user"
	Project Scope = "project"
	Local   Scope = "local"
	Flag    Scope = "flag" // The file that --settings names.
	Managed Scope = "managed"
)

// Scopes returns the three scopes whose files a user can edit, starting with the default one.
func Scopes() []Scope { return []Scope{Project, Local, User} }

// inProject reports whether the scope's file lies in the project, where a cloned repository could have put it.
func (s Scope) inProject() bool { return s == Project || s == Local }

// IgnoresMode reports whether the client ignores this permissions.defaultMode in the scope's file. A project may not
// turn off the user's permission prompts.
func (s Scope) IgnoresMode(mode string) bool {
	return s.inProject() && (mode == "auto" || mode == "bypassPermissions")
}

// UserFolder returns the folder in which the client keeps the user's settings and transcripts, usually ~/.claude.
func UserFolder() string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(paths.Home(), ".claude"))
}

// File returns the path of one of the scope's files. The local scope marks the name, so that
// Local.File(project, "settings", ".json") is .claude/settings.local.json in the project.
func (s Scope) File(project, name, extension string) string {
	switch s {
	case User:
		return filepath.Join(UserFolder(), name+extension)
	case Local:
		name += ".local"
	}
	return filepath.Join(project, ".claude", name+extension)
}

// Path returns the path of the scope's settings file.
func (s Scope) Path(project string) string { return s.File(project, "settings", ".json") }

// Paths returns the settings files of all [Scopes], which a session in the project reads.
func Paths(project string) []string {
	return lists.Map(Scopes(), func(scope Scope) string { return scope.Path(project) })
}

// FindProject returns the nearest folder at or above start that has a .claude folder or a repository, or else start.
// It never climbs to the home folder, whose .claude is the user's and whose repository holds dotfiles.
func FindProject(start string) string {
	home := paths.Physical(paths.Home())
	for dir := start; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if paths.IsDir(filepath.Join(dir, ".claude")) || paths.Exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return start
}
