// Package gitbash finds the shell in which Claude Code runs hooks on Windows.
//
// The client runs command lines there with the bash that comes with Git for Windows. Code that runs a user's command
// line has to pick the same shell, or the line would behave differently from a hook that the client starts.
package gitbash

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Find returns the path of Git Bash, or "" if there is none. Like the client, it tries CLAUDE_CODE_GIT_BASH_PATH and
// then looks beside git, because the installer puts git on the PATH but not bash. Its last resort is sh on the PATH.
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
