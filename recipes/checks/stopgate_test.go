package checks

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/scratch"
)

const (
	// lint fails on each line that says BAD, and takes a different time on each run.
	lint  = `commands=echo run >> ~/runs; echo "took $$ ms"; ! grep -Hn BAD *.txt`
	again = "stop_hook_active"
)

func TestGatePathsAndFiles(t *testing.T) {
	a := newAgent(t).with(StopGate, "paths=src/", `commands=printf '[%s]' {files} >> ~/runs`,
		"commands=echo all >> ~/runs")
	a.Write("src/before.go", "", "src/gone.go", "")
	a.prompt()
	a.edit("README.md", "")
	a.stop()
	scratch.Equal(t, "outside its paths", a.runs(), "")

	a.Sh("rm src/gone.go")
	a.stop()
	scratch.Equal(t, "only a deletion", a.runs(), "all")

	a.edit("src/it's $(touch x) *.go", "")
	a.stop()
	a.stop()
	scratch.Equal(t, "with a file", a.runs(), "[src/it's $(touch x) *.go]all")
}

func TestGateDoesNotChargeWhatItGaveUpOn(t *testing.T) {
	a := newAgent(t).with(StopGate, lint, "retries=1")
	a.Write("old.txt", "BAD one\n")
	a.prompt()
	a.edit("a.txt", "fine")
	a.denied(a.stop(), "old.txt:1:BAD one", "!possibly", "!still", "!leave it")
	a.toldUser(a.stop(again, "true"), "gave up after 1 repair")

	a.prompt()
	a.edit("old.txt", "moved down\nBAD one\n")
	a.toldUser(a.stop(), "fails as it did before")

	a.prompt()
	a.edit("a.txt", "BAD two")
	a.denied(a.stop(), "a.txt:1:BAD two", "!BAD one", "!possibly")
	a.edit("a.txt", "fine again")
	a.edit("old.txt", "fixed")
	a.silent("fixed", a.stop(again, "true"))

	a.prompt()
	a.edit("old.txt", "BAD one\n")
	a.denied(a.stop(), "BAD one")
}

func TestGateBlamesAFileOfThisTurnPlainly(t *testing.T) {
	a := newAgent(t).with(StopGate, lint)
	a.prompt()
	a.edit("a.txt", "BAD")
	a.denied(a.stop(), "a.txt:1", "!possibly")
}

func TestBaseline(t *testing.T) {
	a := newAgent(t).with(StopGate, lint, "baseline=true")
	a.Write("old.txt", "BAD one\n")
	a.send("SessionStart")
	a.prompt()
	a.checks[0].Runner.(*stopGate).awaitBaseline(a.pass())
	a.edit("a.txt", "fine")
	a.toldUser(a.stop(), "fails as it did before")
	scratch.Equal(t, "runs", a.runs(), "run run")

	a.edit("a.txt", "BAD two")
	a.denied(a.stop(), "a.txt:1:BAD two", "!BAD one")
}

func (a *agent) pass() *engine.Pass {
	call := engine.NewCall(hook.Payload{Session: a.session, Cwd: a.cwd}, a.Dir)
	return &engine.Pass{Call: call, Check: a.checks[0], Context: a.Context()}
}

// waitUntilGo makes a command log its start, and then wait for the test.
const waitUntilGo = "touch ~/started; until [ -e ~/go ]; do sleep 0.02; done; "

func (a *agent) awaitStart() {
	a.Sh("for i in $(seq 3000); do [ -e ~/started ] && exit; sleep 0.02; done; false")
}

func TestBaselineDoesNotForgiveWhatBrokeWhileItRan(t *testing.T) {
	a := newAgent(t).with(StopGate, "commands="+waitUntilGo+"! grep -Hn BAD *.txt", "baseline=true", "timeout=60")
	a.Write("old.txt", "BAD one\n")
	a.prompt()
	a.awaitStart()
	a.edit("a.txt", "BAD two")
	a.Write("../home/go", "")
	a.denied(a.stop(), "a.txt:1:BAD two", "!BAD one")
}

func TestGateWaitsUntilTheAgentHasFinished(t *testing.T) {
	const task = `[{"id": "%s", "type": "%s", "status": "running"}]`
	a := newAgent(t).with(StopGate, lint)
	a.prompt()
	a.edit("a.txt", "BAD")
	a.silent("in plan mode", a.stop("permission_mode", `"plan"`))
	for range 2 {
		a.silent("with a subagent", a.stop("background_tasks", fmt.Sprintf(task, "1", "subagent")))
		a.prompt()
	}

	server := fmt.Sprintf(task, "2", "shell")
	a.silent("with a command", a.stop("background_tasks", server))
	scratch.Equal(t, "runs", a.runs(), "")
	a.prompt()
	a.denied(a.stop("background_tasks", server), "a.txt:1")
}

func TestGateTellsTheUserOfAMissingProgram(t *testing.T) {
	a := newAgent(t).with(StopGate, "commands=no-such-manager run lint", lint)
	a.prompt()
	a.edit("a.txt", "fine")
	a.toldUser(a.stop(), "`no-such-manager run lint` could not run", "not found")
	a.edit("a.txt", "BAD")
	reply := a.stop()
	a.denied(reply, "a.txt:1", "!no-such")
	scratch.Equal(t, "the second time", reply.Message, "")
}

func TestGateRefusesWithoutAHomeToWriteIn(t *testing.T) {
	a := newAgent(t).with(StopGate, lint)
	a.Write("../home/.sentinela", "not a folder", "a.txt", "BAD")
	a.denied(a.stop(), "a.txt:1")
}

func TestGatesOfTwoScopesKeepTheirOwnState(t *testing.T) {
	project := newAgent(t).with(StopGate, lint)
	local := &agent{Project: project.Project, session: project.session, cwd: project.cwd}
	local.with(StopGate, "commands=true")
	local.checks[0].Scope = "local"
	project.prompt()
	local.prompt()
	project.edit("a.txt", "BAD")
	project.silent("the local gate", local.stop())
	project.denied(project.stop(), "a.txt:1")

	scratch.Equal(t, "heard in another scope", turn.SentBackElsewhere(local.pass()), true)
	project.edit("a.txt", "fine")
	project.stop()
	scratch.Equal(t, "after the repair", turn.SentBackElsewhere(local.pass()), false)
}

func TestAgentsInOneFolderDoNotHoldUpOrBlameEachOther(t *testing.T) {
	a := newAgent(t).with(Format, "commands=*.txt: true").with(StopGate, "commands="+waitUntilGo+"false", "timeout=60")
	b := a.other()
	idle := a.other()
	idle.session = "idle"
	idle.prompt()
	a.prompt()
	a.edit("a.txt", "1")

	stopped := make(chan hook.Reply)
	go func() { stopped <- a.stop() }()
	a.awaitStart()
	b.silent("an edit during the gate", b.edit("b.txt", "1"))
	a.Write("../home/go", "")
	a.denied(<-stopped, "fails (exit 1)")
	idle.silent("an agent that changed nothing", idle.stop())
}

func TestGateReadsFromTheTranscriptWhoChangedAFile(t *testing.T) {
	record := func(block string) string { return `{"type": "assistant", "message": {"content": [` + block + "]}}\n" }
	use := func(tool, input string) string {
		return record(`{"type": "tool_use", "name": "` + tool + `", "input": ` + input + `}`)
	}
	end := record(`{"type": "text", "text": "Done."}`)

	for transcript, charged := range map[string]bool{
		end: false,
		use("Read", "{}") + use("Bash", `{"command": "git log | head"}`) + end: false,
		use("Write", `{"file_path": "../outside"}`) + end:                      false,
		use("Write", `{"file_path": "a.txt"}`) + end:                           true,
		use("Bash", `{"command": "python x.py"}`) + end:                        true,
		use("Agent", "{}") + end:                                               true,
		record(`{"type": "text", "text": "First I will"}`):                     true,
	} {
		a := newAgent(t).with(StopGate, lint)
		path := quote(a.Path("../transcript"))
		earlier := use("Bash", `{"command": "make"}`)
		a.Write("../transcript", earlier)
		a.send("UserPromptSubmit", "transcript_path", path)

		a.Write("../transcript", earlier+transcript, "a.txt", "BAD")
		reply := a.stop("transcript_path", path, "last_assistant_message", `"Done."`)
		scratch.Equal(t, transcript, reply.Decision == hook.Deny, charged)
	}
}

func TestGateChecksASubagentOnlyInAWorktreeOfItsOwn(t *testing.T) {
	a := newAgent(t).with(StopGate, lint)
	a.prompt()
	a.Sh("git worktree add -q ../w; echo BAD here > a.txt")
	subagent := []string{"agent_id", `"sub"`, "agent_type", `"general"`}
	a.silent("in the main tree", a.send("SubagentStop", subagent...))

	a.cwd = a.Path("../w")
	a.silent("in an untouched worktree", a.send("SubagentStop", subagent...))
	time.Sleep(10 * time.Millisecond)
	a.Write("../w/a.txt", "BAD there")
	a.denied(a.send("SubagentStop", subagent...), "BAD there")
	a.denied(a.stop(), "BAD there")
}

func TestGateTellsABrokenScriptFromAMissingProgram(t *testing.T) {
	a := newAgent(t).with(StopGate, "commands=sh test.sh")
	a.prompt()
	a.edit("test.sh", "no-such-helper")
	a.denied(a.stop(), "fails (exit 127)", "no-such-helper")

	a = newAgent(t).with(StopGate, "commands=run-task")
	a.Program("../bin/run-task", `sh -c "$(cat Makefile)"`)
	a.Sh("echo no-such-lint > Makefile; git add .; git commit -qm x")
	a.prompt()
	a.edit("Makefile", "no-such-lint --strict")
	a.toldUser(a.stop(), "could not run")
	a.edit("Makefile", "mistyped")
	a.denied(a.stop(), "fails (exit 127)", "mistyped")
}

func TestDetectedTestsDoNotRunForProse(t *testing.T) {
	a := newAgent(t).with(StopGate, "commands=make lint", "commands=make test", "commands=echo own >> ~/runs")
	a.Program("../bin/make", `echo "$1" >> ~/runs`)
	a.Write("Makefile", "lint:\ntest:\n")
	for _, step := range [][2]string{
		{"README.md", "lint own"}, {"testdata/want.md", "lint test own"}, {"a.go", "lint test own"},
	} {
		a.prompt()
		a.edit(step[0], "1")
		a.stop()
		scratch.Equal(t, step[0], a.runs(), step[1])
	}
}

func TestRealReftableTellsAMergeFromAnEdit(t *testing.T) {
	git := scratch.Needs(t, "NEW_GIT")
	a := newAgent(t).with(StopGate, "commands=! grep -Hn BAD {files}")
	t.Setenv("PATH", filepath.Dir(git)+":"+os.Getenv("PATH"))
	a.Sh(`git refs migrate --ref-format=reftable; git switch -qc other
		echo BAD > theirs.txt; git add .; git commit -qm x; git switch -q main`)
	a.prompt()
	a.shell("git merge -q other")
	a.silent("after the merge", a.stop())
	a.shell("echo BAD > own.txt; git add .; git commit -qm y")
	a.denied(a.stop(), "own.txt", "!theirs.txt")
}
