package paths

import (
	"os"
	"path/filepath"
	"strings"
)

// Home returns the user's home folder, or "" if the environment does not name one.
func Home() string {
	home, _ := os.UserHomeDir()
	return home
}

// ExpandHome replaces the "~" of a path that starts with "~/" by the home folder. Other paths stay as they are.
func ExpandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	if !found {
		return path
	}
	return filepath.ToSlash(Home()) + "/" + rest
}
