package mcp

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/effects/forge"
)

func TestScript(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"term__runCommand", `{"command": "ls", "args": ["a b"], "cwd": "web"}`, "cd web\nls 'a b'"},
		{"git__push", `{"branch": "main", "force": true}`, "git push --force origin main"},
		{"docker__exec", `{"command": "ls"}`, ""},
		{"term__run", `{"command": "ls", "dry_run": true}`, ""},
	} {
		if got := Parse(Prefix+c.tool, c.input).Script(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.tool, got, c.want)
		}
	}
}

func TestBranchWrites(t *testing.T) {
	const input = `{"owner": "me", "repo": "app", "branch": "refs/heads/main"}`

	for tool, want := range map[string][]forge.Write{
		"push_files":            {{Branch: "main", Project: "me/app"}},
		"delete_branch":         {{Branch: "main", Project: "me/app"}},
		"merge_merge_request":   {{Merge: true, Project: "me/app"}},
		"approve_merge_request": nil,
		"create_branch":         nil,
		"create_commit_comment": nil,
		"get_commit_update":     nil,
	} {
		if got := Parse(Prefix+"forge__"+tool, input).BranchWrites(); !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, want %+v", tool, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()

	for _, c := range []struct{ tool, input, want string }{
		{"read_file", `{"path": "a"}`, "read a"},
		{"writeFile", `{"filePath": "a"}`, "write a"},
		{"delete-files", `{"files": [{"path": "a"}, "b"]}`, "write a, write b"},
		{"copy_file", `{"source": "a", "destination": "b"}`, "read a, write b"},
		{"create_review_comment", `{"path": "a"}`, "read a"},
	} {
		var accesses []string
		for _, access := range Parse(Prefix+"fs__"+c.tool, c.input).Files(dir) {
			verb := "read "
			if access.Write {
				verb = "write "
			}
			accesses = append(accesses, verb+filepath.Base(access.Path))
		}
		if got := strings.Join(accesses, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.tool, got, c.want)
		}
	}
}
