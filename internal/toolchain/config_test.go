package toolchain

import (
	"maps"
	"strings"
	"testing"
)

// FuzzConfig checks that an INI file and a Makefile are read without a panic, and alike with CRLF.
func FuzzConfig(f *testing.F) {
	f.Add("[tool:pytest]\n; why\naddopts = -q\n\n  -x\nTestPaths: tests\n[]\n= 1")
	f.Add(".PHONY: test\nA := 1\ntest lint:: a # b\n\techo c: d\n\n:")

	f.Fuzz(func(t *testing.T, file string) {
		file = strings.ReplaceAll(file, "\r", "")
		withCRLF := strings.ReplaceAll(file, "\n", "\r\n")

		if got, want := parseINI(withCRLF).Raw, parseINI(file).Raw; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got, want := parseMakeTargets(withCRLF), parseMakeTargets(file); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
