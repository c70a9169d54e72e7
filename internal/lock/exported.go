package lock

import (
	"path/filepath"
	"strings"
)

// ExportedFile is the name of an exported lock. It stands beside the folders that hold the hook's builds.
const ExportedFile = "sentinela.lock"

const (
	pluginPrefix  = "plugin-"
	managedPrefix = "managed-"
)

// PluginScope returns the scope of an exported plugin. Its name keeps its state apart from any other's.
func PluginScope(name string) Scope { return Scope(pluginPrefix + name) }

// ManagedScope returns the scope of an exported drop-in for the managed settings.
func ManagedScope(name string) Scope { return Scope(managedPrefix + name) }

// IsManaged reports whether the scope is an administrator's, which a user cannot turn off.
func (s Scope) IsManaged() bool { return strings.HasPrefix(string(s), managedPrefix) }

// IsExported reports whether the scope's lock travels with the hook, and is no part of a project or a home.
func (s Scope) IsExported() bool { return s.IsManaged() || strings.HasPrefix(string(s), pluginPrefix) }

// ExportedPath returns the lock that belongs to an exported build of the hook.
func ExportedPath(program string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(program)), ExportedFile)
}
