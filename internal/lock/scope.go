package lock

import (
	"path/filepath"
	"strings"

	"sentinela/internal/client/settings"
)

// ExportedFile is the name of an exported lock. The file is beside the folders that hold the hook's builds.
const ExportedFile = "sentinela.lock"

const (
	pluginPrefix  = "plugin-"
	managedPrefix = "managed-"
)

// PluginScope returns the scope of an exported plugin. The name keeps the plugin's state apart from that of others.
func PluginScope(name string) settings.Scope { return settings.Scope(pluginPrefix + name) }

// ManagedScope returns the scope of an exported drop-in for the managed settings.
func ManagedScope(name string) settings.Scope { return settings.Scope(managedPrefix + name) }

// IsManaged reports whether the scope is an administrator's, which a user cannot turn off.
func IsManaged(scope settings.Scope) bool { return strings.HasPrefix(string(scope), managedPrefix) }

// IsExported reports whether the scope is a plugin's or a managed one. Such a lock is shipped with the hook, and is not
// part of a project or a home folder.
func IsExported(scope settings.Scope) bool {
	return IsManaged(scope) || strings.HasPrefix(string(scope), pluginPrefix)
}

// ExportedPath returns the lock that belongs to an exported build of the hook: for DIR/linux-amd64/hook, that is
// DIR/sentinela.lock.
func ExportedPath(program string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(program)), ExportedFile)
}

// Path returns the path of a scope's lock, which is beside the scope's settings file.
func Path(scope settings.Scope, project string) string {
	return scope.File(project, "sentinela", ".lock")
}

// PolicyDir returns the folder for the files that the layers of the lock at path bring.
func PolicyDir(path string) string { return strings.TrimSuffix(path, ".lock") + ".policy" }
