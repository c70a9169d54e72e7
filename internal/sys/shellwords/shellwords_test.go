package shellwords

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	// A nil list means that the text is refused.
	for text, want := range map[string][]string{
		"git  push":     {"git", "push"},
		`a 'b c' "d"`:   {"a", "b c", "d"},
		"if 'x'":        {"if", "x"},
		"echo $HOME":    nil,
		"a | b":         nil,
		"a <(b)":        nil,
		"a >/dev/null":  nil,
		"a 'not closed": nil,
	} {
		if got, ok := Split(text); !slices.Equal(got, want) || ok != (want != nil) {
			t.Errorf("Split(%q) = %q, %v, want %q", text, got, ok, want)
		}
	}
}

func TestQuotedTextIsOneWord(t *testing.T) {
	for _, text := range []string{"plain", "a b", "it's", "$HOME", "two\nlines", "*"} {
		if got, _ := Split(Quote(text)); !slices.Equal(got, []string{text}) {
			t.Errorf("%q is quoted as %s, which reads as %q", text, Quote(text), got)
		}
	}
}

func TestParseRefusesTextPastTheLimits(t *testing.T) {
	for name, text := range map[string]string{
		"long":    strings.Repeat("a", MaxText+1),
		"nested":  strings.Repeat("$( ", 5_000),
		"chained": strings.Repeat("a && ", maxTreeDepth) + "a",
		"wordy":   strings.Repeat("a ", MaxText/2),
	} {
		if _, err := Parse(text); !errors.Is(err, ErrTooComplex) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
