package text

import (
	"strings"
	"testing"
)

func TestShortenAndClean(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Plain("a\nb\x1b"), "a b "},
		{Clip("café", 5), "café"},
		{Clip("café", 4), "caf…"},
		{Trim(" \x1b[31mred\x1b[0m\n", 10), "red"},
		{Trim("first\nsecond\nthird\nfourth\nlast", 16), "first\n[… trimmed …]\nlast"},
		{WithoutEscapes("\x1b]8;;file:///a\x1b\\link\x1b]8;;\a"), "link"},
		{Listing([]string{"one", "two", "three"}, 4, 7), "  one\n  two\n  … and 2 more\n"},
		{Count(1, "file") + ", " + Count(0, "file"), "1 file, 0 files"},
		{strings.Join(Lines("a\r\n\nb c\n"), "|"), "a|b c"},
		{strings.Join(Records("a\nb\x00c\x00"), "|"), "a\nb|c"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestMisspelt(t *testing.T) {
	names := []string{"if", "model", "permissions", "statusLine"}
	for word, want := range map[string]string{
		"status_line": "statusLine",
		"modle":       "model",
		"permisionss": "permissions",
		"mdl":         "",
		"of":          "",
	} {
		if got := Misspelt(word, names); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
