package lock

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

var sample = File{
	Top: Section{Fields: []Field{{"requires", `"0.2.0"`}}},
	Sections: []Section{
		{Name: "recipes.push-guard", Fields: []Field{{"branches", `["main", "produção"]`}}, FallbackPattern: `"command": ?"(\\.|[^"])*push`},
		{Name: "recipes.todo"},
		{Name: "rules.a = [b]", Fields: []Field{{"deny", `"one\n======= two = 2"`}}},
	},
}

func TestALockReadsBackHoweverItWasSaved(t *testing.T) {
	text := sample.String()
	for name, saved := range map[string]string{
		"as written":     text,
		"CRLF":           strings.ReplaceAll(text, "\n", "\r\n"),
		"BOM":            "\uFEFF" + text,
		"no last break":  strings.TrimSpace(text),
		"trailing space": strings.ReplaceAll(text, "\n", " \t\n\n"),
	} {
		for _, parse := range []func(string) (File, error){Parse, ParseTrusted} {
			if got, err := parse(saved); err != nil || !reflect.DeepEqual(got, sample) {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	text := sample.String()
	for damaged, want := range map[string]string{
		"":                        "line 1: the file ends early",
		"{}":                      "line 1: not a line that sentinela writes",
		"[recipes.todo]\n[end]":   "line 1: the version is missing",
		text + "[recipes.notify]": "text after [end]",
		strings.Replace(text, "[recipes.todo]", "<<<<<<< HEAD", 1):         "line 9: merge conflict marker",
		strings.Replace(text, "[recipes.todo]", "[recipes.push-guard]", 1): "line 9: [recipes.push-guard] stands twice",
		strings.Replace(text, `"produção"]`, `"produ`, 1):                  "line 6: the value of branches is cut",
	} {
		if _, err := Parse(damaged); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", damaged, err, want)
		}
	}

	for length := range len(text) - 1 {
		if _, err := Parse(text[:length]); err == nil {
			t.Errorf("a lock cut after %d bytes passes for whole", length)
		}
	}
	if _, err := Parse("version = 3\nanything"); !errors.Is(err, ErrNewer) {
		t.Errorf("a newer lock: %v", err)
	}
}

// FuzzParse checks that any text is read without a panic, and that what is accepted is written back with the same
// meaning.
func FuzzParse(f *testing.F) {
	f.Add(sample.String())
	f.Add("version = 2\n[]\n = 1\nrefuse = |a^\n[end]")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(file.String()); err != nil || again.String() != file.String() {
			t.Errorf("%q came back as %+v, %v", text, again, err)
		}
	})
}
