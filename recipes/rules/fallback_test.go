package rules_test

import (
	"cmp"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
)

// refusedByGrep asks grep, as the entry does where sentinela is not installed.
func refusedByGrep(check *engine.Check, call *engine.Call) bool {
	grep := exec.Command("grep", "-qE", cmp.Or(check.FallbackPattern(), "a^"))
	grep.Stdin = strings.NewReader(strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(call.Raw))
	return grep.Run() == nil
}

func TestWithoutSentinelaARuleRefusesWhatNamesIt(t *testing.T) {
	w := newWorld(t)
	lines := func(all ...string) (calls []*engine.Call) {
		for _, line := range all {
			calls = append(calls, w.bash(line))
		}
		return calls
	}
	fetch := func(tool, url string) *engine.Call {
		return w.call("PreToolUse", "tool_name", tool, "tool_input.url", url)
	}
	edits := []*engine.Call{w.write("a.ts", "fine"), w.edit("a.ts", "a", "b"), w.bash("git commit -m a > b")}

	for _, c := range []struct {
		keys            string
		refused, passed []*engine.Call
	}{
		{
			"commands = ['git push --force']",
			lines("git push origin --force", "true\ngit --force push"),
			lines("git push", "git push; rm --force x"),
		},
		{"commands = ['rm -rf']", lines("rm -fr x", "rm -r x -f", "rm -vrf x"), lines("rm -r x", "rm surf", "form -rf")},
		{"commands = ['kubectl delete']", lines("kubectl -n a delete"), lines("kubectl get")},
		{"commands = ['kubectl delete -n prod']", lines("kubectl -n prod delete"), lines("kubectl -n dev delete")},
		{"commands = ['aws * delete-*']", lines("aws s3api delete-bucket"), lines("aws s3 ls")},
		{"commands = ['* --no-verify']", lines("git commit --no-verify"), lines("git commit")},
		{
			"commands = ['psql'] ;; input.command = 'DROP'",
			lines("psql -c 'DROP x'", "echo DROP x | psql"),
			lines("psql -l", "grep DROP"),
		},
		{"commands = ['make deploy'] ;; branches = ['main']", lines("make deploy"), lines("make")},
		{
			`paths = ['*.ts'] ;; content = '(?i)\bdebugger\b|say\("a"'`,
			append(lines("cat <<E >a.ts\ndebugger\nE"), w.write("a.ts", "Debugger"), w.edit("a.ts", "x", `say("a")`)),
			append(lines("grep debugger a.ts"), w.write("a.md", "debugger"), w.edit("a.ts", "debugger", ""), edits[0]),
		},
		{
			"matcher = 'WebFetch' ;; input.url = '^http:'",
			[]*engine.Call{fetch("WebFetch", "http://a")},
			[]*engine.Call{fetch("WebFetch", "https://a"), fetch("Other", "http://a")},
		},
		{"input.url = '^http:'", []*engine.Call{fetch("mcp__a__b", "http://a")}, edits},
		{"content = 'md5|md4'", []*engine.Call{w.write("a.py", "md5(x)"), w.edit("a.py", "x", "md4")}, edits},
		{`content = '\w+'`, nil, edits},
		{`input.command = '.'`, nil, edits},
		{"credentials = true ;; tracked = true", nil, edits},
		{"paths = ['**'] ;; branches = ['main']", nil, edits},
		{"commands = ['git commit'] ;; changed = ['a']", nil, edits},
	} {
		r := rule(t, c.keys+" ;; deny = 'no'")
		for i, call := range slices.Concat(c.refused, c.passed) {
			want := i < len(c.refused)
			scratch.Equal(t, c.keys+" on "+call.Tool.Input, refusedByGrep(r, call), want)
		}
		if _, err := regexp.Compile(r.FallbackPattern()); err != nil { // a damaged lock's stand-in reads it too
			t.Error(err)
		}
	}
}
