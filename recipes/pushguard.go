package recipes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/git"
	"sentinela/recipes/internal/effects/shell"
)

var pushGuard = Recipe{
	Name:    "push-guard",
	Summary: "Denies pushes to protected branches",
	Details: "It resolves the destination as git does, from the refspecs, the configuration and any change of branch earlier in the " +
		"line. It asks the user when there is a push whose target cannot be known, and never when there is no push.",
	Options: []Option{{
		Name: "branches", Kind: Names, Required: true, Default: []string{"main", "master"}, Example: []string{"main", "release/*"},
		Help: "Branches to protect; * stands for any text, slashes included",
	}},
	hooks:   func(Use) []Hook { return []Hook{guarding(shellTools, `git(\\.|[^"])*( |\\t)push\b`)} },
	check:   checkBranches,
	run:     guardPush,
	suggest: suggestPushGuard,
	canary: func(u Use) (hook.ToolCall, bool) {
		return hook.ToolCall{Name: "Bash", Command: "git push origin " + shell.Quote("HEAD:"+instance(u.Value("branches")[0]))}, true
	},
}

func checkBranches(u Use) error {
	for _, name := range u.Value("branches") {
		if strings.ContainsFunc(name, unicode.IsSpace) || len(splitNames(name)) > 1 {
			return fmt.Errorf(`%q would protect nothing; write each branch as a string of its own, without spaces: ["main", "release/*"]`, name)
		}
	}
	return nil
}

func guardPush(c *call) (hook.Reply, error) {
	var denial, question hook.Reply
	gaps := c.watch(watcher{git: func(call *git.Call) {
		push, isPush := call.Push()
		if !isPush {
			return
		}
		if _, host, found := strings.Cut(push.Remote, "@"); found {
			push.Remote = host // what comes before may be a token from the environment, which the model must not be given
		}
		push.Remote = cmp.Or(push.Remote, "the remote")
		c.explain("the push to %s lands on %s", readable(push.Remote),
			readable(cmp.Or(clip(strings.Join(push.Branches, ", "), 300), "no branch")))
		for _, branch := range push.Branches {
			switch {
			case !slices.ContainsFunc(c.Value("branches"), func(pattern string) bool { return mayBe(pattern, branch) }):
			case shell.Known(branch) && call.Certain():
				denial = c.deny("push-guard: this would push to the protected branch %q on %s. Push to another branch instead "+
					"(git switch -c NAME && git push -u origin HEAD) and open a pull request.", branch, readable(push.Remote))
			default:
				question = ask("push-guard cannot tell where this push lands without running the command. Protected: %s.",
					strings.Join(c.Value("branches"), ", "))
			}
		}
	}})
	return cmp.Or(denial, question, c.doubt(gaps, "push")), nil
}

// mayBe reports whether a branch whose name may be partly unknown can match pattern.
func mayBe(pattern, branch string) bool {
	pattern = strings.TrimPrefix(pattern, "refs/heads/")
	if shell.Known(branch) {
		flatten := func(name string) string { return strings.ReplaceAll(norm.NFC.String(name), "/", "\x01") }
		return doublestar.MatchUnvalidated(flatten(pattern), flatten(branch))
	}
	known := strings.Split(branch, shell.Unknown)
	start, end := known[0], known[len(known)-1]
	wildcard := strings.IndexAny(pattern, "*?[{")
	if wildcard < 0 {
		return strings.HasPrefix(pattern, start) && strings.HasSuffix(pattern, end)
	}
	return strings.HasPrefix(pattern[:wildcard], start) || strings.HasPrefix(start, pattern[:wildcard])
}

func suggestPushGuard(dir string) (string, Values) {
	ref, found := askGit(dir, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	if !found {
		return "", nil
	}
	branch, branches := strings.TrimPrefix(ref, "refs/remotes/origin/"), []string{"main", "master"}
	if !slices.Contains(branches, branch) {
		branches = append([]string{branch}, branches...)
	}
	return "origin's default branch is " + branch, Values{"branches": branches}
}
