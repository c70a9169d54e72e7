package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMissingProgram(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"check.sh", "node_modules/.bin/local-lint"} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}

	for _, c := range []struct{ line, missing string }{
		{"true", ""},
		{"local-lint .", ""},
		{"sh check.sh", ""},
		{"sh", ""},
		{"sh -c true", ""},
		{"echo gone.sh", ""},
		{"CI=1 no-such-lint", ""},
		{"$TOOL check", ""},
		{"no-such-lint .", "no-such-lint"},
		{"./gone.sh", "./gone.sh"},
		{"sh gone.sh", "gone.sh"},
	} {
		got := MissingProgram("gate", []string{"true", c.line}, root)
		if c.missing == "" && got != "" {
			t.Errorf("%q: got %q, want no warning", c.line, got)
		}
		if want := "gate cannot find " + c.missing + ","; c.missing != "" && !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q, want it to start with %q", c.line, got, want)
		}
	}
}
