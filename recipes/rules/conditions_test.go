package rules_test

import (
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
)

func TestCommitMessage(t *testing.T) {
	w := newWorld(t)
	w.Write("bad.txt", "Stuff\n", "sub/good.txt", "\uFEFFfix: it\r\n")

	r := rule(t, `unless_commit_message = '^(feat|fix)(\(.+\))?: ' ;; deny = 'no'`)
	w.lines(r, hook.Deny, `
		git commit -am Stuff
		git commit --message=Stuff
		git commit -m Stuff -m 'fix: in the body'
		git commit -m Stuff -m "$(./body)"
		git commit -m "$(cat <<'EOF'\nStuff\n\nCo-Authored-By: A <a@example.com>\nEOF\n)"
		git commit -F - <<EOF\nStuff\nEOF
		echo Stuff | git commit --file -
		git commit -F bad.txt
		echo Stuff > m && git commit -F m
		echo 'fix: a' | git commit -F -; echo Stuff | git commit -F -`)
	w.lines(r, "", `
		git commit -am 'fix(api): it' -m Stuff
		git commit -m "$(cat <<'EOF'\nfeat: it\n\nMore\nEOF\n)"
		git commit -F - <<EOF\nfix: it\nEOF
		git -C sub commit -F good.txt
		echo 'fix: it' > bad.txt && git commit -F bad.txt
		git commit -m "$(./subject)"
		./subject | git commit -F -
		git commit --amend --no-edit
		git commit --fixup HEAD -m Stuff
		git commit --dry-run -m Stuff
		git stash -m Stuff`)

	r = rule(t, `commit_message = '(?i)co-authored-by' ;; deny = 'no'`)
	w.lines(r, hook.Deny, "git commit -m a -m 'Co-Authored-By: b'\ngit commit -m a --trailer 'Co-authored-by: b'")
	w.lines(r, "", "echo Co-Authored-By; git commit -m a")
}

func TestCommandForms(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ keys, catches, passes string }{
		{"commands = ['npm install, npx']", "npm install\nnpx tsc", "npm test"},
		{`commands = ["psql '*a, b*'"]`, "psql 'select a, b'", "b"},
		{
			"commands = ['make'] ;; unless = ['CI=1 make', 'OK=*']",
			"make\nCI=0 make\nCI=1 make; make\nCI=1 true; make",
			"CI=1 make\nenv CI=1 make\nexport CI=1; make\nOK=yes make",
		},
		{"commands = ['ENV=prod* make']", "ENV=prod-eu make deploy", "make\nENV=dev make"},
		{
			"commands = ['rm -rf'] ;; unless = ['rm -rf dist', 'rm -rf build/*', 'rm -i']",
			"rm -rf dist src\nrm -rf src dist\nrm -rf -- dist src",
			"rm -rf dist\nrm -rf build/a dist\nrm -rfi a b",
		},
		{"commands = ['rm'] ;; unless = ['rm a b']", "rm a b c", "rm a b"},
		{
			"commands = ['git push'] ;; unless = ['git push origin fix/*']",
			"git push origin fix/a main", "git -C . push origin fix/a fix/b",
		},
		{"commands = ['kubectl'] ;; unless = ['kubectl get']", "kubectl delete a b", "kubectl get pod a b"},
		{
			"commands = ['npm install', 'pip install'] ;; operand = true",
			"npm install dayjs\nnpm install -D dayjs\nnpm install --save-dev dayjs\npip install -r a.txt six",
			"npm install\nnpm install --omit dev > log\nnpm --prefix web install\npip install -r a.txt\npip install -e .",
		},
	} {
		r := rule(t, c.keys+" ;; deny = 'no'")
		w.lines(r, hook.Deny, c.catches)
		w.lines(r, "", c.passes)
	}
}

func TestCmdletsMatchByTheirOwnNames(t *testing.T) {
	w := newWorld(t)
	r := rule(t, "commands = ['rmdir', 'Remove-Item -Recurse'] ;; unless = ['rmdir tmp'] ;; deny = 'no'")
	for line, want := range map[string]hook.Decision{
		"rmdir build":                 hook.Deny,
		"remove-item $a -recurse":     hook.Deny,
		"gci | Remove-Item -Recurse":  hook.Deny,
		"rmdir tmp":                   "",
		"Remove-Item a.txt":           "",
		"rmdir build -WhatIf; echo a": "",
	} {
		w.decides(r, want, w.call("PreToolUse", "tool_name", "PowerShell", "tool_input.command", line))
	}
}

func TestContentAcrossLinesAndItsExcuses(t *testing.T) {
	w := newWorld(t)
	w.Write("old.py", "# SPDX\nexcept:\n  pass\n")

	r := rule(t, `content = 'except:\n\s*pass' ;; deny = 'no'`)
	w.decides(r, hook.Deny, w.write("a.py", "except:\r\n  pass\r\n"), w.edit("old.py", "SPDX", "SPDX\nexcept:\n  pass"))
	w.decides(r, "", w.write("a.py", "except:\n  raise\n"), w.write("old.py", "x\nexcept:\n  pass\n"))

	r = rule(t, `content = 'TODO' ;; unless_content = 'TODO\(\d+\)' ;; deny = 'no'`)
	w.decides(r, hook.Deny, w.write("a.py", "TODO(1)\nTODO\n"))
	w.decides(r, "", w.write("a.py", "TODO(1)\n"))

	r = rule(t, `paths = ['*.py'] ;; unless_content = '^# SPDX' ;; deny = 'no'`)
	w.decides(r, hook.Deny, w.write("a.py", "x\n"), w.write("old.py", "x\n"), w.bash("echo x > a.py"))
	w.decides(r, "", w.write("a.py", "#!py\n# SPDX\n"), w.edit("old.py", "pass", "raise"), w.bash("./gen > a.py"))
}

func TestUnlessPrompt(t *testing.T) {
	w := newWorld(t)
	r := rule(t, `unless_prompt = 'APP-\d+' ;; deny = 'no'`)
	for prompt, want := range map[string]hook.Decision{"Fix it": hook.Deny, "Fix APP-1": "", "<task-notification>": ""} {
		w.decides(r, want, w.call("UserPromptSubmit", "prompt", prompt))
	}
}

func TestNewFilesAndPartners(t *testing.T) {
	w := newWorld(t)
	w.Write("old.md", "", "src/old.go", "", "src/a_test.go", "", "tests/deep/test_[id].py", "")
	w.Sh("git add -A; git commit -qm files")

	r := rule(t, "paths = ['*.md'] ;; new = true ;; deny = 'no'")
	w.decides(r, hook.Deny, w.write("new.md", "x"), w.bash("echo x > new.md"), w.bash("cp old.md new.md"))
	w.decides(r, "", w.write("old.md", "x"), w.write("new.txt", "x"), w.bash("rm -f new.md"))

	const partners = "unless_exists = ['{dir}/{name}_test.go', 'tests/**/test_{name}.py'] ;; deny = 'no'"
	r = rule(t, "paths = ['*.go', '*.py'] ;; "+partners)
	w.decides(r, hook.Deny, w.write("src/b.go", "x"), w.write("a.go", "x"), w.write("src/i.py", "x"))
	w.decides(r, "", w.write("src/a.go", "x"), w.write("b_test.go", "x"), w.write("src/[id].py", "x"))

	r = rule(t, "changed = ['*.go'] ;; new = true ;; "+partners)
	for _, turn := range [][2]string{
		{"echo 1 > src/old.go; touch src/a.go", ""},
		{"touch src/c.go src/c_test.go src/d.go", "Rule r: no\nThis is about src/d.go."},
		{"rm src/d.go", ""},
	} {
		w.decides(r, "", w.call("UserPromptSubmit", "prompt", "go"))
		w.Sh(turn[0])
		scratch.Equal(t, turn[0], w.run(w.call("Stop"), r).Reason, turn[1])
	}
}

func TestFilesInRun(t *testing.T) {
	w := newWorld(t)
	const script = `run = "files=x; printf '<%s>' ${files} '{files}'; false"`
	w.Write("gone.js", "")
	w.Sh("git add -A; git commit -qm files")

	atStop := rule(t, "event = 'Stop' ;; "+script)
	w.decides(atStop, "", w.call("UserPromptSubmit", "prompt", "go"), w.call("Stop"))
	w.Write("-a $(b).js", "", "c.txt", "")
	w.Sh("rm gone.js")
	w.Has(w.run(w.call("Stop"), atStop).Reason, "<x><./-a $(b).js><c.txt>")

	atCommit := rule(t, "commands = ['git commit'] ;; "+script)
	w.Has(w.run(w.bash("git add c.txt gone.js && git commit -m x"), atCommit).Reason, "<x><c.txt>", "!gone")

	afterEdit := rule(t, "event = 'PostToolUse' ;; "+script)
	edit := w.call("PostToolUse", "tool_name", "Write", "tool_input.file_path", w.Path("c.txt"))
	w.Has(w.run(edit, afterEdit).Context, "<x><c.txt>")
}

func TestApplyRefusesWhatAnOldLockMayHold(t *testing.T) {
	scratch.New(t)
	for keys, want := range map[string][2]string{
		"event = 'SessionStart' ;; run = 'ls {files}'": {"run", "has no files"},
		"commands = ['CI=1 make'] ;; allow = true":     {"commands", "take the variable out"},
	} {
		refuses(t, keys, rule(t, keys).Runner.(engine.SelfTester).SelfTest(), want[0], want[1])
	}
}
