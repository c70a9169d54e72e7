package main

import (
	"os/exec"
	"testing"
)

func TestClientStopGateSendsBackARegressionAndLeavesAnOldFailure(t *testing.T) {
	const (
		working = "package m\n\nfunc One() int { return 1 }\n"
		broken  = "package m\n\nfunc One() int { return 2 }\n"
		tests   = "package m\n\nimport \"testing\"\n\n" +
			"func TestOne(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Error(\"not one\")\n\t}\n}\n"
	)
	w := clientWorld(t)
	goProgram, err := exec.LookPath("go")
	w.check(err)
	cache, err := exec.Command(goProgram, "env", "GOCACHE").Output()
	w.check(err)
	w.program("go", `GOCACHE=$(echo '`+string(cache)+`') exec '`+goProgram+`' "$@"`)
	w.write("go.mod", "module m\n", "a.go", working, "a_test.go", tests)
	w.applyCurrent("[recipes.stop-gate]\ncommands = ['go test ./...']")

	o := w.run(w.writeTurn("a.go", broken), say("Done."), w.writeTurn("a.go", working+"// x\n"), say("Done now."))
	w.has(o.Model, "`go test ./...` fails (exit 1)", "not one", "!possibly", "!still failing")
	equal(t, "requests after a regression", o.Requests, 4)

	w.write("a.go", broken)
	w.applyCurrent("[recipes.stop-gate]\nbaseline = true\ncommands = ['go test ./...']")
	o = w.run(w.writeTurn("b.go", "package m\n"), say("Done."))
	w.has(o.User, "fails as it did before this turn")
	equal(t, "requests after an old failure", o.Requests, 2)
}

func TestClientCommitGateJudgesWhatIsStaged(t *testing.T) {
	w := clientWorld(t)
	w.applyCurrent("[recipes.commit-gate]\ncommands = ['" + noBad + "']")
	w.sh("git switch -qc bad; echo BAD > b.txt; git add .; git commit -qm bad; git switch -q main")
	w.sh("echo BAD > a.txt; git add a.txt; echo fine > a.txt")

	o := w.run(shellTurn("git commit -m broken"), shellTurn("git commit -am repaired"), shellTurn("git merge bad"))
	w.has(o.Model, "a.txt:1:BAD", "what the commit would hold", "b.txt:1:BAD")
	equal(t, "the last commit", w.sh("git log -1 --format=%s"), "repaired\n")
}
