package generator

import (
	"path/filepath"

	"sentinela/internal/client/settings"
)

// SettingsContext tells [settings.Check] where the target's settings file stands.
func (t Target) SettingsContext() settings.Context {
	if t.Scope == settings.User {
		return settings.Context{Scope: settings.User, Dir: filepath.Dir(t.Settings)}
	}
	return settings.Context{Scope: t.Scope, Dir: t.Project}
}
