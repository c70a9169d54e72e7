package lock

import (
	"path/filepath"
	"strings"

	"sentinela/internal/client/settings"
)

// ExportedFile is the name of an exported lock. It stands beside the folders that hold the hook's builds.
const ExportedFile = "sentinela.lock"

const (
	pluginPrefix  = "plugin-"
	managedPrefix = "managed-"
)

// PluginScope returns the scope of an exported plugin. Its name keeps its state apart from any other's.
func PluginScope(name string) settings.Scope { return settings.Scope(pluginPrefix + name) }

// ManagedScope returns the scope of an exported drop-in for the managed settings.
func ManagedScope(name string) settings.Scope { return settings.Scope(managedPrefix + name) }

// IsManaged reports whether the scope is an administrator's, which a user cannot turn off.
func IsManaged(scope settings.Scope) bool { return strings.HasPrefix(string(scope), managedPrefix) }

// IsExported reports whether the scope's lock travels with the hook, and is no part of a project or a home.
func IsExported(scope settings.Scope) bool {
	return IsManaged(scope) || strings.HasPrefix(string(scope), pluginPrefix)
}

// ExportedPath returns the lock that belongs to an exported build of the hook.
func ExportedPath(program string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(program)), ExportedFile)
}
