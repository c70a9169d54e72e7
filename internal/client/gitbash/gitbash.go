// Package gitbash finds the shell in which the client runs hooks on Windows.
package gitbash

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Find returns the path of Git Bash, or "". It looks where the client does: at its own variable, and beside git, since
// the installer of Git for Windows puts git on the PATH but not its shell.
func Find() string {
	git, _ := exec.LookPath("git")
	besideGit := filepath.Join(filepath.Dir(git), "..", "bin", "bash")

	for _, name := range []string{os.Getenv("CLAUDE_CODE_GIT_BASH_PATH"), besideGit, "sh"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}
