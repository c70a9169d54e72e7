package getopt

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	const spec = "-m= --file= --force --verify"

	// Each result is the options, the operands and the number of operands before "--".
	for _, c := range []struct{ spec, args, want string }{
		{spec, "-vm text a", "[{-v } {-m text}] [a] -1"},
		{spec, "a -nmy -", "[{-n } {-m y}] [a -] -1"},
		{spec, "--file x --file=y", "[{--file x} {--file y}] [] -1"},
		{spec, "--fo --no-ver", "[{--force } {--no-verify }] [] -1"},
		{spec, "--f a", "[{--f }] [a] -1"},
		{spec, "a -- -b", "[] [a -b] 1"},
		{spec, "-m", "[{-m }] [] -1"},
		{"-i?", "-ni.bak -i a", "[{-n } {-i .bak} {-i }] [a] -1"},
		{"+ -u=", "-u me rm -r", "[{-u me}] [rm -r] -1"},
	} {
		o := Parse(strings.Fields(c.args), c.spec)
		if got := fmt.Sprint(o.Flags, o.Operands, o.Dashes); got != c.want {
			t.Errorf("%s: got %s, want %s", c.args, got, c.want)
		}
	}
}

func TestQueries(t *testing.T) {
	o := Parse(strings.Fields("--verify --no-verify --force -f x --file=y a b"), "-f= --file=")

	for name, c := range map[string]struct{ got, want any }{
		"Has":                 {o.Has("--force"), true},
		"Has, after --no-":    {o.Has("--verify"), false},
		"Values":              {o.Values("-f", "--file"), "[x y]"},
		"Value":               {o.Value("-f", "--file"), "y"},
		"Operand, past end":   {o.Operand(2), ""},
		"After":               {o.After(1), "[b]"},
		"After, past the end": {o.After(3), "[]"},
		"Only":                {o.Only("--verify --no-verify --force -f --file"), true},
		"Only, with another":  {o.Only("--force"), false},
	} {
		if fmt.Sprint(c.got) != fmt.Sprint(c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
