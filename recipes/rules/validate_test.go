package rules_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
)

func TestRulesThatCannotWorkAreRefused(t *testing.T) {
	scratch.New(t)
	for _, c := range []struct{ keys, blamed, reason string }{
		{"commands = ['x']", "", "needs an action"},
		{"commands = ['x'] ;; deny = 'a' ;; ask = 'b'", "ask", "one action"},
		{"commands = ['x | y'] ;; deny = 'a'", "commands", "plain words"},
		{"commands = ['x | y'] ;; allow = true", "commands", "plain words"},
		{"commands = ['git push:*'] ;; deny = 'a'", "commands", "permission rule"},
		{"commands = ['--force'] ;; deny = 'a'", "commands", "names no program"},
		{"commands = ['npm *'] ;; allow = true", "commands", "not globs"},
		{"commands = ['npm *'] ;; rewrite = 'a'", "commands", "not globs"},
		{"commands = ['x'] ;; unless = ['$y'] ;; deny = 'a'", "unless", "plain words"},
		{"commands = ['x'] ;; matcher = 'Write' ;; deny = 'a'", "matcher", "leaves out"},
		{"commands = ['x'] ;; except = ['y'] ;; deny = 'a'", "except", "add paths"},
		{"commands = ['x'] ;; branches = ['a, b'] ;; deny = 'a'", "branches", "string of its own"},
		{"commands = ['x'] ;; retries = 1 ;; deny = 'a'", "retries", "no effect"},
		{"commands = ['git push'] ;; changed = ['x'] ;; deny = 'a'", "commands", `must be "git commit"`},
		{"matcher = 'Bash' ;; unless = ['x'] ;; deny = 'a'", "unless", "add commands"},
		{"event = 'pretooluse' ;; deny = 'a'", "event", `did you mean "PreToolUse"`},
		{"event = 'SessionStart' ;; deny = 'a'", "deny", "cannot block"},
		{"event = 'PostToolUse' ;; paths = ['x'] ;; ask = 'a'", "ask", "before a tool runs"},
		{"event = 'SessionEnd' ;; context = 'a'", "context", "never sees"},
		{"event = 'ConfigChange' ;; message = 'a'", "message", "shows no message"},
		{"event = 'WorktreeCreate' ;; run = 'true'", "event", "--worktree"},
		{"event = 'Stop' ;; deny = 'a'", "deny", "no bound"},
		{"event = 'Stop' ;; context = 'a'", "context", "no bound"},
		{"event = 'Stop' ;; commands = ['x'] ;; run = 'true'", "commands", "no command to match"},
		{"event = 'Stop' ;; content = 'x' ;; run = 'true'", "content", "no edit"},
		{"event = 'Stop' ;; credentials = true ;; run = 'true'", "credentials", "no edit or prompt"},
		{"event = 'Stop' ;; input.a = 'x' ;; run = 'true'", "input", "no tool input"},
		{"event = 'PreToolUse' ;; changed = ['x'] ;; deny = 'a'", "changed", "git commit"},
		{"event = 'PostToolUse' ;; commands = ['git commit'] ;; unchanged = ['x'] ;; run = 'a'", "unchanged", "Stop"},
		{"event = 'FileChanged' ;; run = 'true'", "matcher", "watches only"},
		{"event = 'PreToolUse' ;; prompt = 'x' ;; deny = 'a'", "prompt", "no prompt"},
		{"prompt = '(' ;; deny = 'a'", "prompt", "missing closing )"},
		{"content = 'a(?!b)' ;; deny = 'a'", "content", "unsupported Perl syntax"},
		{`content = "\bx" ;; deny = 'a'`, "content", "single quotes"},
		{"operand = true ;; paths = ['x'] ;; deny = 'a'", "operand", "add commands"},
		{"commands = ['x'] ;; operand = true ;; allow = true", "allow", "takes no content"},
		{"commands = ['git tag'] ;; commit_message = 'x' ;; deny = 'a'", "commands", "only a commit"},
		{"unless_commit_message = '(' ;; deny = 'a'", "unless_commit_message", "missing closing )"},
		{"event = 'Stop' ;; new = true ;; run = 'a'", "new", "changed on Stop"},
		{"event = 'Stop' ;; unless_prompt = 'x' ;; run = 'a'", "unless_prompt", "no prompt"},
		{"content = 'x' ;; matcher = 'Read' ;; deny = 'a'", "matcher", "leaves out"},
		{"content = 'x' ;; allow = true", "allow", "takes no content"},
		{"input = {a = 'x', b = '['} ;; deny = 'a'", "input.b", "missing closing ]"},
		{"matcher = 'bash' ;; deny = 'a'", "matcher", "case-sensitive"},
		{"paths = ['x'] ;; rewrite = 'y'", "rewrite", "needs commands"},
		{"paths = ['x'] ;; matcher = 'WebFetch' ;; deny = 'a'", "matcher", "leaves out"},
		{"allow = true", "allow", "allow everything"},
		{"branches = ['main'] ;; deny = 'a'", "deny", "deny everything"},
		{"matcher = 'Bash' ;; deny = 'a' ;; catches = ['x']", "catches", "no condition"},
	} {
		refuses(t, c.keys, parse(t, c.keys).Validate(), c.blamed, c.reason)
	}
}

func refuses(t *testing.T, keys string, err error, blamed, reason string) {
	t.Helper()

	key := ""
	if fault, placed := errors.AsType[*engine.OptionError](err); placed {
		key = fault.Key
	}
	if err == nil || key != blamed || !strings.Contains(err.Error(), reason) {
		t.Errorf("%s: got %v at %q, want %q at %q", keys, err, key, reason, blamed)
	}
}

func TestExamples(t *testing.T) {
	w := newWorld(t)
	w.Write("deploy.sh", "kubectl delete x\n")
	t.Chdir(w.Dir)

	for _, c := range []struct{ keys, catches, passes string }{
		{"commands = ['kubectl delete']", "cd k8s && kubectl -n prod delete x", "./deploy.sh"},
		{"commands = ['git commit'] ;; branches = ['main']", "git commit", "git switch -c x && git commit"},
		{"commands = ['git commit'] ;; changed = ['a']", "git commit", "git add a"},
		{"commands = ['rm'] ;; paths = ['db/']", "rm db/a", "rm a"},
		{"commands = ['git commit'] ;; input.command = 'WIP'", "git commit -m WIP", "echo WIP"},
		{"paths = ['*.sql'] ;; except = ['seed*'] ;; tracked = true", "db/a.sql", "db/seed.sql"},
		{"paths = ['app/']", "app/(shop)/[id].ts", "'my app/a.ts'"},
		{"paths = ['*.sql'] ;; matcher = 'Write'", "a.sql", "rm a.sql"},
		{"paths = ['*.sql']", "sed -i s/a/b/ a.sql", "cat a.sql"},
		{"paths = ['*.ts'] ;; content = 'debugger'", "if (a > b) debugger", "echo debugger > a.md"},
		{"input.url = '^http:'", "http://a", "https://a"},
		{"input = {a = 'x', b = 'y'}", `{"a": "x", "b": "y"}`, `{"a": "x"}`},
		{"prompt = '(?i)deploy'", "Deploy it", "ship it"},
		{"changed = ['a'] ;; unchanged = ['b']", "a c", "a b"},
	} {
		test := func(catches, passes string) error {
			keys := fmt.Sprintf("%s ;; deny = 'no' ;; catches = [%q] ;; passes = [%q]", c.keys, catches, passes)
			return rule(t, keys).Runner.(engine.SelfTester).SelfTest()
		}

		if err := test(c.catches, c.passes); err != nil {
			t.Errorf("%s: %v", c.keys, err)
		}
		refuses(t, c.keys, test(c.passes, c.passes), "catches", c.passes)
		refuses(t, c.keys, test(c.catches, c.catches), "passes", c.catches)
	}

	allow := rule(t, "commands = ['ls'] ;; allow = true ;; catches = ['ls -l', 'ls; rm x']")
	refuses(t, "allow", allow.Runner.(engine.SelfTester).SelfTest(), "catches", "ls; rm x")
}

func TestTheCanaryIsACallThatTheRuleObjectsTo(t *testing.T) {
	scratch.New(t)
	for keys, want := range map[string]string{
		"commands = ['aws * delete-*']":                 "aws x delete-x",
		"paths = ['db/']":                               "db/x",
		"paths = ['db/'] ;; except = ['x']":             "",
		"paths = ['db/'] ;; content = 'x'":              "",
		"commands = ['a'] ;; unless = ['a']":            "",
		"commands = ['a'] ;; branches = ['main']":       "",
		"commands = ['a'] ;; input.description = 'a|b'": "",
	} {
		got := ""
		if call, made := rule(t, keys+" ;; deny = 'no'").Runner.(engine.Testable).Canary(); made {
			got = call.Command + call.Path
		}
		scratch.Equal(t, keys, got, want)
	}
}
