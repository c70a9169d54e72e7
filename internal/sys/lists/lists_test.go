package lists

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestOrderIsKeptAndTheArgumentIsLeftAlone(t *testing.T) {
	words := []string{"go", "make", "git", "go"}
	startsWithG := func(word string) bool { return word[0] == 'g' }
	initials, byInitial := Group(words, func(word string) string { return word[:1] })

	for want, got := range map[string][]string{
		"GO MAKE GIT GO": Map(words, strings.ToUpper),
		"go git go":      Filter(words, startsWithG),
		"go make git":    Unique(words),
		"make git":       Without(words, []string{"go", "npm"}),
		"g m":            initials,
		"make":           byInitial["m"],
		"go make git go": words,
	} {
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestFindTellsAZeroValueFromNone(t *testing.T) {
	isEven := func(n int) bool { return n%2 == 0 }
	if n, found := Find([]int{1, 0, 2}, isEven); n != 0 || !found {
		t.Errorf("got %d, %t, want 0, true", n, found)
	}
	if _, found := Find([]int{1, 3}, isEven); found {
		t.Error("found an even number among odd ones")
	}
	if n := First([]int{1, 4, 2}, isEven); n != 4 {
		t.Errorf("got %d, want 4", n)
	}
}

func TestIndexKeepsTheLastOfAKey(t *testing.T) {
	got := Index([]string{"go", "make", "git"}, func(word string) byte { return word[0] })
	if want := map[byte]string{'g': "git", 'm': "make"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Callers write the results as JSON, where an absent list and an empty one differ.
func TestNoItemsGiveNil(t *testing.T) {
	if got := Map(nil, strings.ToUpper); got != nil {
		t.Errorf("Map gave %#v", got)
	}
	if got := Filter([]int{1}, func(int) bool { return false }); got != nil {
		t.Errorf("Filter gave %#v", got)
	}
}
