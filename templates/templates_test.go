package templates

import (
	"strings"
	"testing"
)

func TestFillInsertsValuesAsTheyAre(t *testing.T) {
	got := Fill("entry", "words", "{{sh}}", "sh", `"$x"`)
	if !strings.HasPrefix(got, `set a {{sh}} -des \'; "$x" #'`) || strings.HasSuffix(got, "\n") {
		t.Errorf("got %q", got)
	}
}

func TestEveryPresetStartsWithItsSummary(t *testing.T) {
	all := Presets()
	if len(all) == 0 {
		t.Fatal("there are no presets")
	}
	for _, preset := range all {
		if strings.Contains(preset.Name, ".") || !strings.HasPrefix(preset.Text, "# "+preset.Summary+"\n") {
			t.Errorf("%s has the summary %q", preset.Name, preset.Summary)
		}
	}
}
