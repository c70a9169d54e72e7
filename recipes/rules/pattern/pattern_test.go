package pattern

import (
	"path"
	"regexp"
	"testing"

	"sentinela/internal/effects"
)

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
