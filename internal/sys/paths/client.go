package paths

import (
	"cmp"
	"os"
	"path/filepath"
)

// ClientFolder returns the folder in which Claude Code keeps the user's own settings.
func ClientFolder() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

// UserSettings returns the file of the settings that hold in every project.
func UserSettings() string { return filepath.Join(ClientFolder(), "settings.json") }

// ProjectSettings returns the file of the settings that a project's team shares.
func ProjectSettings(project string) string {
	return filepath.Join(project, ".claude", "settings.json")
}

// LocalSettings returns the file of one person's settings for a project.
func LocalSettings(project string) string {
	return filepath.Join(project, ".claude", "settings.local.json")
}
