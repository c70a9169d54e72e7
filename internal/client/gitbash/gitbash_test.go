//go:build unix

package gitbash

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestFindTriesTheVariableThenGitThenThePath(t *testing.T) {
	root := t.TempDir()
	t.Setenv("PATH", filepath.Join(root, "cmd"))
	t.Setenv("CLAUDE_CODE_GIT_BASH_PATH", filepath.Join(root, "chosen/bash"))

	// Each program that is added takes precedence over those before it.
	for _, c := range []struct{ add, want string }{
		{"cmd/git", ""}, {"cmd/sh", "cmd/sh"}, {"bin/bash", "bin/bash"}, {"chosen/bash", "chosen/bash"},
	} {
		path := filepath.Join(root, c.add)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o755)); err != nil {
			t.Fatal(err)
		}
		if got, _ := filepath.Rel(root, Find()); got != c.want {
			t.Errorf("after adding %s: got %q, want %q", c.add, got, c.want)
		}
	}
}
