package regex

import "testing"

func TestMatches(t *testing.T) {
	for _, test := range []struct {
		text, expression string
		want             bool
	}{
		{"npm test", `te?st`, true},
		{"npm test", `^test`, false},
		{"", `^$`, true},
	} {
		if got := Matches(test.text, test.expression); got != test.want {
			t.Errorf("Matches(%q, %q) = %v, want %v", test.text, test.expression, got, test.want)
		}
	}
}

func TestGetCompilesOnce(t *testing.T) {
	if first, second := Get(`a+`), Get(`a+`); first != second {
		t.Error("the expression was compiled twice")
	}
}
