package forge

import (
	"slices"
	"testing"

	"sentinela/internal/effects/shell"
)

// The lines are only analysed. None of them is run.
func TestOfCommand(t *testing.T) {
	dir := t.TempDir()

	for line, want := range map[string][]Write{
		"gh pr view 3":                                     nil,
		"gh pr merge 3 --admin -R me/app":                  {{Merge: true, Bypass: true, Project: "me/app"}},
		"gh pr merge --disable-auto":                       nil,
		"gh repo sync me/app -b dev":                       {{Branch: "dev", Project: "me/app"}},
		"gh repo sync -s up/app":                           nil,
		"gh pr merge -s --admin":                           {{Merge: true, Bypass: true}},
		"glab mr create --auto-merge":                      {{Merge: true}},
		"glab mr create --fill":                            nil,
		"jj git push -b 'main | feat'":                     {{Branch: shell.Unknown}},
		"jj --color never git push -b main":                {{Branch: "main"}},
		"jj help git push":                                 nil,
		"jj git fetch":                                     nil,
		"hg push -B .":                                     {{Branch: shell.Unknown}},
		"gh api -X DELETE repos/a/b/git/refs/heads%2Fmain": {{Branch: "main", Project: "a/b"}},
		"gt merge":                                         {{Merge: true}},
		"gt log":                                           nil,
		"jj git push -b main":                              {{Branch: "main"}},
		"jj git push":                                      {{Branch: shell.Unknown}},
		"sl push -f --to remote/main":                      {{Branch: "main", Forced: true}},
		"gh api repos/me/app/git/refs/heads/main":          nil,
		"gh api repos/me/app/git/refs/heads/main -F force=true": {
			{Branch: "main", Project: "me/app", Forced: true},
		},
		"gh api repos/$(name)/merges -f base=dev":                     {{Branch: "dev", Project: shell.Unknown}},
		"glab api -X DELETE projects/me%2Fapp/repository/branches/x":  {{Branch: "x", Project: "me/app"}},
		"gh api graphql -f query='mutation { mergePullRequest }'":     {{Merge: true}},
		"curl -X PUT https://git.test/api/v1/repos/a/b/pulls/3/merge": {{Merge: true, Project: "a/b"}},
		"curl -X PUT https://shop.test/repos/a/b/pulls/3/merge":       nil,
	} {
		var got []Write
		shell.Walk(line, dir, shell.Visitor{Command: func(cmd *shell.Command) (shell.Status, bool) {
			got = append(got, OfCommand(cmd)...)
			return shell.Unsure, false
		}})
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}
