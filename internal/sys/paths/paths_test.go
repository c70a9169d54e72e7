package paths

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	t.Setenv("HOME", "/home/dev")

	for _, c := range []struct{ lines, matched, unmatched string }{
		{".env", "/p/.env /p/a/.env /p/.env/b unknown/.env", "/p/my.env /other/.env /.env"},
		{"*.pem !test.pem", "/p/a/key.pem", "/p/test.pem /other/key.pem"},
		{"/config/*.yaml", "/p/config/a.yaml", "/p/a/config/a.yaml /other/config/a.yaml"},
		{`.\config\a`, "/p/config/a", "/p/config/b"},
		{"*.{example,sample}", "/p/a.sample", "/p/a.samples"},
		{"{long-name,b}.c", "/p/b.c", "/p/a.c"},
		{"key[0-9a-f]x", "/p/key1x", "/p/keyzx"},
		{"cafe\u0301.key", "/p/café.key /p/cafe\u0301.key", "/p/cafe.key"},
		{"**/.env", "/p/.env /other/.env", "/other/a"},
		{"../other/ ~/.ssh", "/other/a /home/dev/.ssh/id", "/others/a /p/.ssh/id"},
		{"*", "/p/a", "/other/a"},
	} {
		patterns := Patterns{Root: "/p", Lines: strings.Fields(c.lines), Confined: true}
		for path := range strings.FieldsSeq(c.matched + " " + c.unmatched) {
			if want := slices.Contains(strings.Fields(c.matched), path); patterns.Match(path) != want {
				t.Errorf("%s on %s: want %v", c.lines, path, want)
			}
		}
	}

	if !(Patterns{Root: "/p", Lines: []string{".env"}}).Match("/other/.env") {
		t.Error("a bare name that is not confined must match anywhere")
	}
}

func TestPlainWindowsPath(t *testing.T) {
	for name, want := range map[string]string{
		`\\?\C:\my proj\.env`:  "C:/my proj/.env",
		`//./C:/a`:             "C:/a",
		`\\?\UNC\host\share\a`: "//host/share/a",
		"/c/my proj/config":    "c:/my proj/config",
		`config\a`:             `config\a`,
		"/config/a":            "/config/a",
	} {
		if got := plainWindowsPath(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestDisk(t *testing.T) {
	root := Physical(t.TempDir())
	if err := errors.Join(
		os.MkdirAll(filepath.Join(root, "a", "b", "node_modules", "c"), 0o755),
		os.Symlink(filepath.Join("a", "b"), filepath.Join(root, "link")),
		os.Symlink("missing", filepath.Join(root, "dangling")),
	); err != nil {
		t.Fatal(err)
	}

	var disk Disk
	for _, name := range []string{
		"link", "link/", "link/new", "link/..", "link/../x", "dangling", "new/./deeper", ".",
	} {
		path := root + "/" + name
		if got, want := disk.Physical(path), Physical(path); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}

	below, complete := disk.Below(root)
	if got := strings.ReplaceAll(strings.Join(below, " "), root, ""); got != "/a /dangling /link /a/b" || !complete {
		t.Errorf("got %s, complete: %v", got, complete)
	}
	if _, complete := (&Disk{Limit: 2}).Below(root); complete {
		t.Error("a list past the limit must not be complete")
	}
}
