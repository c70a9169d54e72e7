package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/text"
)

// Result is the answer of one check to one call.
type Result struct {
	Check *Check
	Hook  Hook
	Reply hook.Reply
	// Err is the reason why the check failed. Reply then already reports the failure.
	Err error
	// Notes explain the reply. Checks add them only in a probe.
	Notes []string
	// Part is the call that the check saw, if the client's call was split into parts.
	Part *Call

	wouldRun bool        // The check called [Pass.WouldRun].
	withheld *hook.Reply // It is the reply that a check in watch mode would have given.
}

// Outcome summarises a result in one word, as `sentinela try` and the logs show it.
type Outcome string

// The outcomes.
const (
	Denied    Outcome = "deny"
	Asked     Outcome = "ask"
	Allowed   Outcome = "allow"
	Rewrote   Outcome = "rewrite"
	ToldModel Outcome = "context"
	ToldUser  Outcome = "message"
	WouldRun  Outcome = "run"   // Outside a probe, the check would start a program or write a file.
	Watched   Outcome = "watch" // The check's reply was withheld; see [Result.IfEnforced].
	Passed    Outcome = "pass"
	Skipped   Outcome = "skipped"
)

// Outcome summarises the result by the strongest part of its reply.
func (r *Result) Outcome() Outcome {
	switch {
	case r.Reply.Decision != "":
		return Outcome(r.Reply.Decision)
	case r.Reply.Input != "":
		return Rewrote
	case r.Reply.Context != "":
		return ToldModel
	case r.Reply.Message != "":
		return ToldUser
	case r.withheld != nil:
		return Watched
	case r.wouldRun:
		return WouldRun
	}
	return Passed
}

// Text returns what the check said or, for a rewrite, the new command.
func (r *Result) Text() string {
	if r.Outcome() == Rewrote {
		return gjson.Get(r.Reply.Input, "command").Str
	}
	return cmp.Or(r.Reply.Reason, r.Reply.Context, r.Reply.Message)
}

// run runs the check on one form of the call, and returns a new result, leaving r as it is. A panic becomes an error.
func (r *Result) run(ctx context.Context, call *Call) (answer Result) {
	pass := &Pass{Call: call, Check: r.Check, Context: ctx}
	answer = Result{Check: r.Check, Hook: r.Hook}
	defer func() {
		// A panic would end the process with status 2, which the client takes for "block".
		if cause := recover(); cause != nil {
			answer.Err = fmt.Errorf("internal error: %v", cause)
		}
		if answer.Err != nil {
			answer.Fail(answer.Err)
		}
		answer.Notes = pass.notes
		answer.wouldRun = pass.wouldRun
	}()

	// Guards and rules know how to answer a probe without side effects, but few other checks do.
	answersProbes := r.Hook.Guard || r.Hook.AnswersProbes || r.Hook.watchingGuard || r.Check.IsRule()
	if call.Probe && !answersProbes {
		pass.WouldRun(r.Check.Recipe.Summary)
		return answer
	}
	answer.Reply, answer.Err = r.Check.Runner.Run(pass)
	if answer.Err == nil && answer.Reply != (hook.Reply{}) && r.Check.Watches() {
		answer.withheld = new(answer.Reply)
		answer.Reply = hook.Reply{}
	}
	return answer
}

// Fail records that the check could not work. A guard then denies the call, and any other check tells the user.
func (r *Result) Fail(err error) {
	r.Err = err
	r.Reply = Tell("%s failed: %s", r.Check.Name, text.Plain(err.Error()))
	if r.Hook.Guard {
		r.Reply = Deny("%s could not check this call, so it was blocked and nothing ran: %v. "+
			"If this persists, ask the user to run: sentinela doctor", r.Check.Name, err)
	}
}

// keepStricter merges in the check's answer on a later form of the call. The stricter of the two replies stays.
func (r *Result) keepStricter(later Result) {
	if r.Reply.Decision == hook.Allow {
		r.Reply = hook.Reply{} // The approval was for a form of the command that will not run.
	}
	if r.Reply == (hook.Reply{}) || isStricter(later.Reply, r.Reply) {
		r.Reply = later.Reply
		r.Err = later.Err
	}

	if r.withheld == nil || later.withheld != nil && isStricter(*later.withheld, *r.withheld) {
		r.withheld = later.withheld
	}

	r.wouldRun = r.wouldRun || later.wouldRun
	for _, note := range later.Notes {
		r.Notes = appendNew(r.Notes, note)
	}
}

func isStricter(a, b hook.Reply) bool { return strictness(a.Decision) > strictness(b.Decision) }

// strictness ranks decisions: none, allow, ask, deny.
func strictness(decision hook.Decision) int {
	return slices.Index([]hook.Decision{"", hook.Allow, hook.Ask, hook.Deny}, decision)
}
