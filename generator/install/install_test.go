//go:build unix

package install

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratchBin returns the folder for programs in a new home folder.
func scratchBin(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	bin := filepath.Join(home, ".sentinela", "bin")
	must(t, os.MkdirAll(bin, 0o755))
	return bin
}

// writeScript writes a program that prints a version.
func writeScript(t *testing.T, path, version string) {
	must(t, os.WriteFile(path, []byte("#!/bin/sh\necho sentinela "+version+"\n"), 0o755))
}

func TestHookReplacesAllButANewerProgram(t *testing.T) {
	self, err := os.Executable()
	must(t, err)

	tests := []struct {
		name, program, version string
		replaced, hasNote      bool
	}{
		{"an older hook", "hook", "0.2.0", true, false},
		{"a hook without a version", "hook", "broken", true, false},
		{"a newer hook", "hook", "99.0.0", false, true},
		{"the whole program of 0.2.0", "sentinela", "0.2.0", true, false},
		{"the whole program of 0.1.0", "sentinela", "0.1.0", false, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join(scratchBin(t), test.program)
			writeScript(t, path, test.version)

			notes, err := Hook()
			must(t, err)
			if replaced := isCopy(self, path); replaced != test.replaced || (len(notes) > 0) != test.hasNote {
				t.Errorf("replaced is %v, with the notes %q", replaced, notes)
			}
		})
	}
}

func TestInstalledVersion(t *testing.T) {
	bin := scratchBin(t)
	if got := InstalledVersion(); got != "" {
		t.Errorf("an empty home has the version %q", got)
	}
	for printed, want := range map[string]string{"0.2.0": "0.2.0", "v1.2.3": "1.2.3", "broken": ""} {
		writeScript(t, filepath.Join(bin, "hook"), printed)
		if got := InstalledVersion(); got != want {
			t.Errorf("a program that prints %q has the version %q, want %q", printed, got, want)
		}
	}
}

func TestCopyProgramRestoresTheExecutableBits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hook")
	must(t, os.WriteFile(path, []byte("old"), 0o644))
	modified := time.Unix(1_700_000_000, 0)
	source := filepath.Join(t.TempDir(), "sentinela-hook")
	must(t, os.WriteFile(source, []byte("newer"), 0o644))
	must(t, os.Chtimes(source, modified, modified))
	must(t, copyProgram(source, path))

	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o755 || info.Size() != 5 || !info.ModTime().Equal(modified) {
		t.Errorf("got the mode %v, the size %d and the time %v", info.Mode(), info.Size(), info.ModTime())
	}
}
