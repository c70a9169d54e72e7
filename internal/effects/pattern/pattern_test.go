package pattern

import (
	"path"
	"regexp"
	"testing"

	"sentinela/internal/effects"
)

func TestMatch(t *testing.T) {
	for _, test := range []struct {
		pattern, line string
		want          bool
	}{
		{"git push --force", "git -C web push origin --force", true},
		{"git push --force", "git push --force=false", false},
		{"rm -rf", "rm -f -r build", true},
		{"rm -rf", "rm -r build", false},
		{"ls *", "ls", true},
		{"tool build", "tool -x build", true},
		{"tool build", "tool -x value build", true},
		{"tool build", "tool test build", false},
		{"tool ** build", "tool test build", true},
		{"kubectl -n prod delete", "kubectl delete pod -nprod", true},
		{"kubectl -n prod delete", "kubectl -n dev delete prod", false},
		{"cargo publish", "cargo +nightly publish", true},
		{"make deploy", "make ENV=prod deploy", true},
		{"terraform apply -auto-approve", "terraform apply --auto-approve", true},
		{"echo *prod*", "echo my-prod-db", true},
		{"echo *prod*", "echo 'fix the prod build'", false},
	} {
		p, err := Parse(test.pattern)
		if err != nil {
			t.Fatalf("%q %v", test.pattern, err)
		}

		words, _ := Words(test.line)
		if got := p.Match(&effects.Command{Name: words[0], Args: words[1:]}); got != test.want {
			t.Errorf("%q on %q: got %v, want %v", test.pattern, test.line, got, test.want)
		}
	}
}

// FuzzPattern checks that the shortcut rules out no command that matches, and that the expression is one.
func FuzzPattern(f *testing.F) {
	f.Add("git push --force", "git -C web push origin --force")
	f.Add("rm -rf ** ~/*", "rm -f -r a ~/b")
	f.Add("kubectl -n prod delete *", "kubectl delete pod -nprod")
	f.Add("--dry-run=* -- 'a b'", "./x --dry-run=client -- 'a b'")

	f.Fuzz(func(t *testing.T, text, line string) {
		p, err := Parse(text)
		words, ok := Words(line)
		if err != nil || !ok {
			return
		}

		command := &effects.Command{Name: path.Base(words[0]), Args: words[1:]}
		if p.Match(command) && !MayMatch(text, command) {
			t.Errorf("%q matches %q, but is ruled out", text, line)
		}
		if _, err := regexp.Compile(p.Expression()); err != nil {
			t.Errorf("the expression of %q: %v", text, err)
		}
	})
}
