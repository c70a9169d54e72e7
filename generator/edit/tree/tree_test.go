package tree

import (
	"slices"
	"testing"
)

func TestMerge(t *testing.T) {
	tests := []struct{ under, over, want string }{
		{`{"a": 1, "b": 2}`, `{"c": 3, "a": 4}`, `{"a": 4, "b": 2, "c": 3}`},
		{`{"a": ["x", "y"]}`, `{"a": ["z", "x"]}`, `{"a": ["x", "y", "z"]}`},
		{`["x"]`, `["x", "x"]`, `["x", "x"]`},
		{`{"a": {"b": 1}}`, `{"a": [2]}`, `{"a": [2]}`},
	}
	for _, test := range tests {
		under := ParseJSON(test.under)
		if got := Merge(under, ParseJSON(test.over)).JSON(); got != test.want || under.JSON() != test.under {
			t.Errorf("%s over %s gave %s and left %s, want %s", test.over, test.under, got, under.JSON(), test.want)
		}
	}
}

func TestWithout(t *testing.T) {
	tests := []struct{ table, other, want string }{
		{`{"a": {"b": 1}, "c": 2}`, `{"a": {"b": 1.0}}`, `{"c": 2}`},
		{`{"a": ["x", "y", "x"]}`, `{"a": ["x"]}`, `{"a": ["y", "x"]}`},
		{`{"a": [{"b": 1, "c": 2}]}`, `{"a": [{"c": 2, "b": 1}]}`, `{}`},
		{`{"a": [], "b": 1}`, `{"b": 2}`, `{"a": [], "b": 1}`},
	}
	for _, test := range tests {
		got := ParseJSON(test.table).Without(ParseJSON(test.other))
		if got.JSON() != test.want || FromLeaves(got.Leaves()).JSON() != test.want {
			t.Errorf("%s without %s is %s, want %s", test.table, test.other, got.JSON(), test.want)
		}
	}
}

func TestKeys(t *testing.T) {
	for key, path := range map[string][]string{
		`env.CI`:       {"env", "CI"},
		`a."b.c".""`:   {"a", "b.c", ""},
		`"a\u0020b".c`: {"a b", "c"},
	} {
		if split, err := Split(key); err != nil || !slices.Equal(split, path) || Join("", path...) != key {
			t.Errorf("%s splits into %q (%v), and %q joins into %s", key, split, err, path, Join("", path...))
		}
	}
	for _, key := range []string{"", "a.", "a..b", `"a`, `"a"b`} {
		if path, err := Split(key); err == nil {
			t.Errorf("%q was accepted as %q", key, path)
		}
	}
}
