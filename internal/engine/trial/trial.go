// Package trial says what the checks and the permission rules would do with a call, for `sentinela try` and the wizard.
//
// [Run] sends the call through the real engine as a probe, so it runs none of the user's commands and writes no file.
// [Permit] then adds the client's own decision. The results are plain data, which `sentinela try --json` prints.
package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/worktree"
)

// Result is what one check would do with a payload.
type Result struct {
	Recipe string `json:"recipe"`
	// Verdict is the text of an [engine.Outcome], such as "deny" or "pass".
	Verdict string   `json:"verdict"`
	Reason  string   `json:"reason"`
	Notes   []string `json:"notes"`
}

// Run tries a payload on instances that share an entry, and so see one another's rewrites. It leaves out the instances
// that the payload does not reach. The skipped ones are only listed.
func Run(instances, skipped []engine.Instance, payload hook.Payload, project string) (results []Result) {
	isReached := func(h engine.Hook) bool { return h.Event == payload.Event && payload.Matches(h.Matcher) }
	for _, instance := range skipped {
		if slices.ContainsFunc(instance.Check().Hooks(), isReached) {
			const reason = "it is in " + engine.SkipVariable + ", or in the local manifest's off"
			results = append(results, Skipped(instance.Name, reason))
		}
	}

	checks := lists.Map(instances, engine.Instance.Check)

	call := engine.NewCall(payload, project)
	call.Probe = true
	for _, result := range engine.Run(call, checks, nil).Results {
		trial := resultOf(result)
		switch {
		case result.Outcome() != engine.WouldRun:
		case isIdle(result.Check, call):
			trial.Verdict, trial.Notes = string(engine.Passed), []string{}
		case followsEdits(result.Check, call) && call.Tool.IsShell():
			trial.Notes = []string{"only on the files that the command edits, if any"}
		}
		results = append(results, trial)
	}
	return results
}

// followsEdits reports whether a check sees the call only for the sake of the files that the call has edited.
func followsEdits(check *engine.Check, call *engine.Call) bool {
	job := check.Recipe.Job
	return (job == engine.Checks || job == engine.Formats) && strings.HasPrefix(string(call.Event), "PostTool")
}

// isIdle reports whether a recipe that does not answer probes would do nothing that shows. At a prompt, most recipes
// only note that a turn begins. Until a batch of calls has ended, only formatters do more than note its edits.
func isIdle(check *engine.Check, call *engine.Call) bool {
	switch {
	case !followsEdits(check, call):
		return call.Event == hook.UserPromptSubmit && check.Hooks()[0].Event != hook.UserPromptSubmit
	case check.Recipe.Job == engine.Checks && call.Event != hook.PostToolBatch:
		return true
	}

	done := call.Effects()
	mayEdit := len(done.Writes().Accesses) > 0 || slices.ContainsFunc(done.Commands, worktree.MayEdit)
	return !mayEdit && len(call.Batch) == 0
}

// Skipped returns the result of a check that is turned off.
func Skipped(name, reason string) Result {
	return Result{Recipe: name, Verdict: string(engine.Skipped), Reason: reason, Notes: []string{}}
}

func resultOf(result *engine.Result) Result {
	trial := Result{
		Recipe:  result.Check.Name,
		Verdict: string(result.Outcome()),
		Reason:  result.Text(),
		Notes:   append([]string{}, result.Notes...),
	}
	if would := result.IfEnforced(); would != result {
		trial.Reason = fmt.Sprintf("if enforced, %s: %s", would.Outcome(), would.Text())
	}
	return trial
}

// Permit applies the permission rules to the tool call of a payload, as a client that was started in project would. If
// one of the trials rewrote the command, the new command is judged, unless a rule denies or asks about the original.
func Permit(payload hook.Payload, project string, trials []Result) permission.Verdict {
	policy := permission.Load(project)
	if _, objects := policy.Objection(payload.Tool, payload.Cwd); !objects {
		for _, trial := range trials {
			if trial.Verdict == string(engine.Rewrote) {
				input, _ := sjson.Set(payload.Tool.Input, "command", trial.Reason) // A constant path cannot fail.
				payload = payload.WithInput(input)
			}
		}
	}

	return policy.Decide(payload.Tool, payload.Cwd, gjson.Get(payload.Raw, "permission_mode").Str)
}
