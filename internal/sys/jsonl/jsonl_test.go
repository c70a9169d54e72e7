package jsonl

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestLinesPassesOverWhatIsTooLong(t *testing.T) {
	const limit = 100_000
	long := strings.Repeat("y", limit-1)
	input := "\uFEFFa\r\n\n" + strings.Repeat("x", 2*limit) + "\n" + long + "\nb"

	var got []string
	for record, err := range Lines(strings.NewReader(input), limit) {
		got = append(got, fmt.Sprintf("%s %v", record, err))
	}

	if want := []string{"a <nil>", " " + ErrTooLong.Error(), long + " <nil>", "b <nil>"}; !slices.Equal(got, want) {
		t.Errorf("got %.100q, want %.100q", got, want)
	}
}
