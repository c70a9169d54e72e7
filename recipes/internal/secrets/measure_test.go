package secrets

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// TestHeldOutShapes gives the first figure in docs/limits.md.
func TestHeldOutShapes(t *testing.T) {
	const (
		samples = 20
		floor   = 0.8
	)

	shapes, err := os.ReadFile("testdata/held-out.txt")
	if err != nil {
		t.Fatal(err)
	}

	random := seeded()
	var hidden, total int
	for _, shape := range strings.Split(strings.TrimSpace(string(shapes)), "\n")[1:] {
		missed := 0
		for range samples {
			text, values := fill(random, shape)
			redacted := Redact(text)
			if slices.ContainsFunc(values, func(value string) bool { return showsPart(redacted, value) }) {
				missed++
			}
		}
		if missed > 0 {
			t.Logf("missed %2d of %d: %s", missed, samples, shape)
		}
		hidden += samples - missed
		total += samples
	}

	t.Logf("hid %d of %d", hidden, total)
	if float64(hidden) < floor*float64(total) {
		t.Errorf("hid %d of %d, which is under %.2f", hidden, total, floor)
	}
}

func showsPart(text, value string) bool {
	const part = 6
	for i := 0; i+part <= len(value); i++ {
		if strings.Contains(text, value[i:i+part]) {
			return true
		}
	}
	return false
}

// TestHarmlessFolder gives the second figure, for the text files under the folder that HARMLESS_TEXT names.
func TestHarmlessFolder(t *testing.T) {
	root := os.Getenv("HARMLESS_TEXT")
	if root == "" {
		t.Skip("HARMLESS_TEXT is not set")
	}

	var lines int
	var counts [Certain + 1]int
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil || len(data) > 1<<20 || !utf8.Valid(data) {
			return err
		}

		text := string(data)
		lines += strings.Count(text, "\n")
		for _, found := range Find(text) {
			counts[found.Confidence]++
			before := text[max(0, found.Start-40):found.Start]
			t.Logf("%d %s %q %.60q", found.Confidence, entry.Name(), before, text[found.Start:found.End])
		}
		return nil
	})
	if err != nil || lines == 0 {
		t.Fatalf("read %d lines: %v", lines, err)
	}
	t.Logf("%d lines: %d possible, %d likely, %d certain", lines, counts[Possible], counts[Likely], counts[Certain])
}
