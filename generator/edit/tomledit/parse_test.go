package tomledit

import (
	"errors"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"sentinela/generator/edit/tree"
)

// redefinitions gives the line that is refused, or 0.
var redefinitions = map[string]int{
	"a = 1\na = 2":                      2,
	"a = 1\n'a'.b = 2":                  2,
	"a = { b = 1, b = 2 }":              1,
	"a = [{ b.c = 1, b = 2 }]":          1,
	"a = {}\na.b = 1":                   2,
	"a = {}\n[a.b]":                     2,
	"a = [{}]\n[[a]]":                   2,
	"a.b = 1\n[a]":                      2,
	"[a]\n[a]":                          2,
	"[a]\n[[a]]":                        2,
	"[[a]]\n[a]":                        2,
	"[a.b]\n[[a]]":                      2,
	"[a.b]\n[a]\n[a]":                   3,
	"[a.b.c]\n[a]\nb.d = 1":             3,
	"[[a.b]]\n[a]\nb.c = 1":             3,
	"[a.b]\n[a]\nc = 1":                 0,
	"a.b = 1\na.c = 2\n[a.d]":           0,
	"[[a]]\nb = 1\n[a.c]\n[[a]]\n[a.c]": 0,
	"a = [{ b = 1 }, { b = 2 }]":        0,
}

func TestAKeyIsDefinedOnce(t *testing.T) {
	for text, want := range redefinitions {
		err := Parse("", text).Err

		line := 0
		if fault, placed := errors.AsType[*Error](err); placed && strings.Contains(err.Error(), "is already defined") {
			line = 1 + strings.Count(text[:fault.Offset], "\n")
		}
		if line != want || want == 0 && err != nil {
			t.Errorf("%q: got %v at line %d, want line %d", text, err, line, want)
		}
	}
}

// FuzzDocument checks that a text is read if the library's decoder reads it, and that an edit changes only its own key.
func FuzzDocument(f *testing.F) {
	for text := range redefinitions {
		f.Add(text, "x")
	}
	f.Add("\uFEFF[a] # why\r\nb = [\r\n\t'w' # ],\r\n]\r\nc = 0x1_0\r\nd = 1979-05-27\r\ne = '''\r\nx'''", "it's \"\x7f\n")

	f.Fuzz(func(t *testing.T, text, item string) {
		d := Parse("", text)
		err := d.Err
		if fault, placed := errors.AsType[*Error](err); err != nil && (!placed || fault.Offset > len(text)) {
			t.Fatalf("an error without a place: %v", err)
		}

		libraryErr := toml.Unmarshal([]byte(strings.TrimPrefix(text, bom)), &struct{}{})
		if (err == nil) != (libraryErr == nil) && len(text) < 2*maxDepth {
			t.Fatalf("got %v, and the decoder %v", err, libraryErr)
		}
		if err != nil {
			return
		}

		path := []string{"a", "b"}
		others := d.Root.With(path[:1], nil)
		list := tree.NewStrings(strings.ToValidUTF8(item, ""))
		if d.Add(path, list, Expanded); d.Err != nil {
			return
		}

		items := d.Root.At(path...).Items()
		if len(items) == 0 || !tree.Equal(items[len(items)-1], list.Children[0]) {
			t.Fatalf("the item is not last in %q", d.Text)
		}
		if d.Delete("a"); d.Err != nil || !tree.Equal(d.Root, others) {
			t.Fatalf("another key has changed in %q: %v", d.Text, d.Err)
		}
	})
}
