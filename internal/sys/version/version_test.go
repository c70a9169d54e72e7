package version

import "testing"

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"0.10.0", "0.9.0", 1},
		{"v0.3.0", "0.3.0+build", 0},
		{"0.3.0-rc.1", "0.3.0", -1},
		{"latest", "0.0.1", -1},
	} {
		if got := Compare(c.a, c.b); got != c.want {
			t.Errorf("Compare(%q, %q) = %d, want %d", c.a, c.b, got, c.want)
		}
	}
}

func TestCanonical(t *testing.T) {
	for text, want := range map[string]string{"v0.3": "0.3.0", "0.3.0-rc.1+abc": "0.3.0-rc.1", "latest": ""} {
		if got := Canonical(text); got != want || IsValid(text) != (want != "") {
			t.Errorf("%s: got %q (valid: %v), want %q", text, got, IsValid(text), want)
		}
	}
}
