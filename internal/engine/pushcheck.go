package engine

import (
	"context"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/repo"
)

// PushChecker is a Runner that judges a push at the moment when git is about to send it, whichever program started git.
// If any check of a lock is one, the hook puts a git of its own first on the agent's PATH when a session starts.
//
// To use it, add [PushHook] to the check's Hooks, return the zero reply from Run on SessionStart, and write CheckPush.
// Git prints the reason of a denial and sends nothing. Nobody can be asked at that point, so a question refuses the
// push too, and so does an error. Watch mode, `off`, SENTINELA_SKIP and the decision log apply as they do to Run. A dry
// run is never checked, but a test suite's push to a repository of its own is.
//
// To test it, build a [Push] by hand:
//
//	reply := engine.RunPush(enginetest.Bash(t, project, "git push"), []*engine.Check{check}, push).Reply()
type PushChecker interface {
	CheckPush(pass *Pass, push Push) (hook.Reply, error)
}

// PushHook is the hook that a [PushChecker] must list, so that the settings have an entry for the start of a session.
func PushHook() Hook { return Hook{Event: hook.SessionStart} }

// Push is what git is about to send to one remote.
type Push struct {
	// Repo is the repository that pushes, which need not be the project's. Run git in its GitDir.
	Repo repo.Repo
	// Remote is the remote's name, or else the URL as it was typed. Both it and URL may hold a credential.
	Remote  string
	URL     string
	Updates []RefUpdate
}

// RefUpdate is a change to one ref of a remote.
type RefUpdate struct {
	Ref string // It is the full name on the remote, such as refs/heads/main.
	// Old is the id that the remote has, or "" for a new ref. The local repository may lack that object.
	Old string
	// New is the id that the remote would get, or "" for a deletion.
	New string
	// Forced is set if the update would drop commits from the remote, and has no lease.
	Forced bool
}

// RunPush shows a push to each check that is a [PushChecker], which fails and watches as every other guard does.
func RunPush(call *Call, checks []*Check, push Push) *Report {
	report := &Report{Call: call}
	for _, check := range checks {
		if checker, ok := check.Runner.(PushChecker); ok {
			result := &Result{Check: check, Hook: Hook{Guard: !check.Watches()}}
			pass := &Pass{Call: call, Check: check, Context: context.Background()}
			result.record(pass.safely(func(pass *Pass) (hook.Reply, error) { return checker.CheckPush(pass, push) }))
			report.Results = append(report.Results, result)
		}
	}
	return report
}
