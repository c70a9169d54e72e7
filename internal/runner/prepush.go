package runner

import (
	"encoding/json"
	"io"
	"os"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	"sentinela/internal/entry"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
)

// These variables carry what [gitCommand] knows through git to [checkPush].
const (
	sessionVariable = "SENTINELA_PUSH_SESSION"
	forceVariable   = "SENTINELA_PUSH_FORCE"
)

// The values of forceVariable. It is empty if the command line has no kind of force.
const (
	plainForce  = "plain"
	leasedForce = "lease"
)

// checkPush answers git's pre-push hook with the reason for refusing the push, or with "". The checks are those of
// every scope that has left a record in the session's folder.
func checkPush(catalogue engine.Catalogue, remote, url string, stdin io.Reader) string {
	push := readPush(remote, url, stdin)
	session := os.Getenv(sessionVariable)
	files, _ := os.ReadDir(session)

	for _, file := range files {
		var record pushEntry
		if json.Unmarshal([]byte(textfile.Read(session, file.Name())), &record) != nil {
			continue
		}
		if reasons := record.check(catalogue, push); len(reasons) > 0 {
			return strings.Join(reasons, "\n")
		}
	}
	return ""
}

// check runs and logs the checks of one scope, as the program and in the environment of that scope's entry. It
// returns each objection as the check gave it, because a merged reply would add that no part of the command ran.
func (e pushEntry) check(catalogue engine.Catalogue, push engine.Push) (reasons []string) {
	os.Args[0] = e.Program
	for name, value := range e.Env {
		_ = os.Setenv(name, value) // The names are our own, and valid.
	}

	tool := hook.ToolCall{Name: "Bash", Command: "git push " + push.Remote}
	payload := hook.Payload{Event: hook.PreToolUse, Session: e.Session, Tool: tool}

	// The lock is loaded as for a probe, so that a notice which is given only once is kept for a hook that can show it.
	probe := engine.NewCall(payload, e.Project)
	probe.Probe = true
	l := loader{catalogue: catalogue, command: entry.Command{Scope: e.Scope}}

	report := engine.RunPush(engine.NewCall(payload, e.Project), l.withoutSkipped(l.load(probe)), push)
	for _, result := range report.Results {
		audit.LogDecision(report.Call, result)
		if decision := result.Reply.Decision; decision == hook.Deny || decision == hook.Ask {
			reasons = append(reasons, result.Reply.Reason)
		}
	}
	return reasons
}

// readPush reads what git gives a pre-push hook: a line of "LOCAL-REF NEW-ID REMOTE-REF OLD-ID" for each update.
func readPush(remote, url string, stdin io.Reader) engine.Push {
	dir, _ := os.Getwd()
	gitDir, _ := repo.Ask(dir, "rev-parse", "--absolute-git-dir")
	push := engine.Push{Repo: repo.Open(gitDir), Remote: remote, URL: url}
	if paths.Physical(dir) != paths.Physical(gitDir) {
		push.Repo.Top = dir // Git runs a hook at the top of the working tree, if there is one.
	}

	// With these set, a check's question about the project would go to the repository that pushes.
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"} {
		_ = os.Unsetenv(name)
	}

	input, _ := io.ReadAll(stdin)
	for line := range strings.Lines(string(input)) {
		// The local side is whatever was typed, and may have spaces in it, as in HEAD@{1 day ago}.
		if fields := strings.Fields(line); len(fields) >= 4 {
			fields = fields[len(fields)-3:]
			update := engine.RefUpdate{New: objectID(fields[0]), Ref: fields[1], Old: objectID(fields[2])}
			update.Forced = isForced(gitDir, update)
			push.Updates = append(push.Updates, update)
		}
	}
	return push
}

// objectID returns "" for the zeros with which git stands for no object.
func objectID(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// isForced reports whether an update drops commits with no lease. Git leaves out an update that it knows it must
// reject, so one that drops known commits is forced, if only by the configuration. An update over commits that were
// never fetched is listed even when git is about to reject it, so there the command line decides.
func isForced(gitDir string, update engine.RefUpdate) bool {
	force := os.Getenv(forceVariable)
	if update.Old == "" || update.New == "" || force == leasedForce || !strings.HasPrefix(update.Ref, "refs/heads/") {
		return false
	}

	env := []string{"GIT_DIR=" + gitDir}
	if !repo.Query(gitDir, env, "cat-file", "-e", update.Old).OK {
		return force == plainForce
	}
	answer := repo.Query(gitDir, env, "merge-base", "--is-ancestor", update.Old, update.New)
	return !answer.OK && !answer.TimedOut
}
