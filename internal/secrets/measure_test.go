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

// TestShapes fills each line of a file with random credentials. With -v it prints the figure for
// docs/dev/measurements.md.
func TestShapes(t *testing.T) {
	const samples = 20
	floors := map[string]float64{
		"testdata/shapes.txt": 0.99, "testdata/issuers.txt": 0.98, "testdata/held-out.txt": 0.95,
	}

	for file, floor := range floors {
		shapes, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}

		random := seeded()
		var hidden, total int
		for _, shape := range strings.Split(strings.TrimSpace(string(shapes)), "\n")[1:] {
			missed := 0
			for range samples {
				text, values := fill(random, shape)
				if slices.ContainsFunc(values, func(value string) bool { return showsPart(Redact(text), value) }) {
					missed++
				}
			}
			if missed > 0 {
				t.Logf("missed %2d of %d: %s", missed, samples, shape)
			}
			hidden += samples - missed
			total += samples
		}

		t.Logf("%s: hid %d of %d", file, hidden, total)
		if float64(hidden) < floor*float64(total) {
			t.Errorf("%s: the share hidden is under %.2f", file, floor)
		}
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

// TestHarmlessFolder counts the findings, for docs/dev/measurements.md, in the text files under
// the folder that HARMLESS_TEXT names.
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
