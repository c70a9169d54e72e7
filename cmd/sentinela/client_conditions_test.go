package main

import "testing"

func TestClientFinerConditions(t *testing.T) {
	w := clientWorld(t)
	w.program("npm", `touch "npm-$1$2"`)
	w.write("old.md", "")
	w.apply(`
[rules.conventional]
description = "Commit subjects follow the convention"
unless_commit_message = '^fix: '
deny = "Use a conventional subject."
[rules.dependency]
commands = ["npm install"]
operand = true
ask = "This is a new dependency."
[rules.no-new-notes]
paths = ["*.md"]
new = true
deny = "Write no new notes."
[rules.licence]
paths = ["*.go"]
unless_content = 'SPDX'
deny = "Add the licence."
[rules.lint]
event = "PostToolUse"
paths = ["*.go"]
run = "printf 'linted %s' {files}"
[rules.tested]
changed = ["*.go"]
unless_exists = ["{dir}/{name}_test.go"]
deny = "Write a test."
[rules.ticket]
unless_prompt = 'APP-\d'
deny = "Name a ticket."
`)
	o := w.session(session{Prompts: []string{"Fix APP-1", "swordfish"}, Turns: []turn{
		shellTurn("git commit --allow-empty -F - <<EOF\nStuff\n\nCo-Authored-By: A <a@example.com>\nEOF"),
		shellTurn("git commit --allow-empty -m 'fix: it'"),
		shellTurn("npm install dayjs"), shellTurn("npm install"),
		w.writeTurn("new.md", "x"), shellTurn("echo kept > old.md"),
		w.writeTurn("bare.go", "x"), w.writeTurn("a.go", "// SPDX"),
	}})

	w.has(o.Model, "conventional subject", "new dependency", "no new notes", "Add the licence", "linted a.go",
		"This is about a.go", "!swordfish")
	w.has(o.User, "Name a ticket")
	w.has(w.sh("git log --format=%s; ls; cat old.md"), "fix: it", "!Stuff", "npm-install", "!dayjs", "!new.md", "kept",
		"!bare.go")
}

func TestClientAgreesWithTry(t *testing.T) {
	w := clientWorld(t)
	triedPlaces(w)

	for _, dir := range []string{"wt", "sub"} {
		w.session(session{Dir: w.path(dir), Turns: []turn{shellTurn("touch mine"), shellTurn("touch ours")}})
		for _, file := range []string{"mine", "ours"} {
			passes := w.try("cd " + dir + "; sentinela try --bash 'touch " + file + "' | grep -q 'Verdict: deny' || echo ok").out
			equal(t, dir+"/"+file, w.exists(dir+"/"+file), passes != "")
		}
	}
}

func TestClientNotifySkipsAShortTurn(t *testing.T) {
	w := clientWorld(t)
	w.apply("[recipes.notify]\nafter = 3600\ncommand = 'touch notified'")
	w.session(session{Turns: []turn{shellTurn("true")}})
	equal(t, "after a short turn", w.exists("notified"), false)

	w.apply("[recipes.notify]\nafter = 1\ncommand = 'touch notified'")
	w.session(session{Turns: []turn{shellTurn("sleep 1.1")}})
	w.has(w.sh("for i in $(seq 500); do [ -e notified ] && break; sleep 0.02; done; ls"), "notified")
}
