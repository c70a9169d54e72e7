package transaction

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contents returns the text of every file in a folder, by name.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)

	files := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(data)
	}
	return files
}

func TestAllFilesChangeOrNone(t *testing.T) {
	before := map[string]string{"changed": "old", "deleted": "old", "last": "old"}
	tests := []struct {
		name      string
		commit    bool
		lastFails bool
		want      map[string]string
	}{
		{"committed", true, false, map[string]string{"changed": "new", "created": "new", "last": "new"}},
		{"only staged", false, false, before},
		{"the last file fails", true, true, before},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			for name, text := range before {
				must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
			}
			must(t, os.WriteFile(filepath.Join(dir, temporaryPrefix("changed")+"killed"), nil, 0o644))

			var tx Transaction
			add := func(name string, before, after []byte) {
				must(t, tx.Add(name, filepath.Join(dir, name), before, after, 0))
			}
			add("changed", []byte("old"), []byte("new"))
			add("created", nil, []byte("new"))
			add("deleted", []byte("old"), nil)
			add("last", []byte("old"), []byte("new"))
			if test.lastFails {
				must(t, os.Remove(tx.steps[3].forward.Temporary))
			}

			if test.commit {
				if err := tx.Commit(); (err != nil) != test.lastFails {
					t.Errorf("Commit returned %v", err)
				}
			}
			tx.CleanUp()
			if got := contents(t, dir); !maps.Equal(got, test.want) {
				t.Errorf("the folder holds %q, want %q", got, test.want)
			}
		})
	}
}

func TestModesAndLinksAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	dir := t.TempDir()
	target, link, fresh := filepath.Join(dir, "target"), filepath.Join(dir, "link"), filepath.Join(dir, "fresh")
	must(t, os.WriteFile(target, []byte("old"), 0o600))
	must(t, os.Chmod(target, 0o640))
	must(t, os.Symlink(target, link))

	var tx Transaction
	must(t, tx.Add("link", link, []byte("old"), []byte("new"), 0o644))
	must(t, tx.Add("fresh", fresh, nil, []byte("new"), 0o604))
	must(t, tx.Commit())

	for path, want := range map[string]os.FileMode{target: 0o640, fresh: 0o604} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has the mode %v, want %v", path, info.Mode(), want)
		}
	}
	if got := contents(t, dir)["target"]; got != "new" {
		t.Errorf("the link's target holds %q", got)
	}
}
