package rules

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestLiterals(t *testing.T) {
	for source, want := range map[string]string{
		`\bdebugger\b`:           "debugger",
		`console\.(log|debug)\(`: "console.",
		`\b(fit|fdescribe)\(`:    "fit fdescribe",
		`(?i)DROP\s+TABLE|wipe`:  "table wipe",
		`colou?r[]|)]+x{2}`:      "colo",
		`a|\d`:                   "",
		`\x41bcd`:                "Abcd",
		`abc(?i:d)`:              "abc",
		`drop|delete|destroy`:    "drop delete destroy",
		`md5|md4`:                "md5 md4",
		`(?i)\b(sha1|sha2)\b`:    "sha1 sha2",
		`table[12]|rm +`:         "table rm ",
		`abc\|?|a\\|[|]x`:        `abc a\ x`,
		`\Qa|b\E`:                "a|b",
		`(?i)produção`:           "produ",
	} {
		if got := strings.Join(regexpFor(source).literals, " "); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestLiteralsNeverHideAMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(most int, parts ...string) string {
		var text strings.Builder
		for range 1 + random.IntN(most) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		return text.String()
	}

	for range 5000 {
		source := pick(1, "", "(?i)") + pick(7,
			"a", "b", "B", "ab", "é", "|", "(", ")", "(?:", "?", "*", "+", "{0}", "{2}",
			"{1,}", "{", "}", "{,1}", "[", "]", "[^", `\.`, `\|`, `\Q`, `\E`, `\]`, `\b`, `\w`, ".", "^", "$", "[:alpha:]", `\\`)
		compiled, err := regexp.Compile(source)
		if err != nil {
			continue
		}

		for range 20 {
			text := pick(5, "a", "b", "A", "B", "é", "É", "|", ".", "]", "{", "}", ",1", `\`, " ")
			if compiled.MatchString(text) && !regexpFor(source).mayMatch(text) {
				t.Fatalf("%s matches %q, which lacks %q", source, text, regexpFor(source).literals)
			}
		}
	}
}

// ClearRegexpCache lets a benchmark start as a new process does.
func ClearRegexpCache() { regexpCache.Clear() }
