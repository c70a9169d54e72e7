package trace

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// FuzzShell checks that no text, read as any of the languages, makes a reader panic or give a place outside the file.
// What the readers find is tested through doctor's findings.
func FuzzShell(f *testing.F) {
	archive, err := txtar.ParseFile("../../testdata/scripts.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range archive.Files {
		f.Add(file.Data)
		f.Add(file.Data[:len(file.Data)/2])
	}

	project := f.TempDir()
	f.Fuzz(func(t *testing.T, code []byte) {
		if err := os.WriteFile(filepath.Join(project, "a.sh"), code, 0o600); err != nil {
			t.Fatal(err)
		}

		for _, interpreter := range []string{"bash", "python3", "node"} {
			followed, err := Shell(interpreter+" a.sh", Environment{Project: project})
			if err != nil {
				t.Fatal(err)
			}
			for _, a := range slices.Concat(followed.Prints, followed.Exits, followed.FailedChecks, followed.SideEffects) {
				if a.Offset < 0 || a.Offset > len(a.Content) {
					t.Errorf("%s: an action is at %+v", interpreter, a.Place)
				}
			}
		}
	})
}
