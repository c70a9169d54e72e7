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

// after returns the result as it is once the check has also answered this form of the call. It works on a copy, since
// the engine may have given up on a slow check by the time that it answers.
func (r Result) after(ctx context.Context, call *Call) Result {
	pass := &Pass{Call: call, Check: r.Check, Context: ctx, notes: slices.Clip(r.Notes), wouldRun: r.wouldRun}

	// Guards and rules know how to answer a probe without side effects, but few other checks do.
	answersProbes := r.Hook.Guard || r.Hook.AnswersProbes || r.Check.IsRule()
	if call.Probe && !answersProbes {
		pass.WouldRun(r.Check.Recipe.Summary)
	} else {
		r.record(pass.safely(r.Check.Runner.Run))
	}

	r.Notes = pass.notes
	r.wouldRun = pass.wouldRun
	return r
}

// safely runs one of a check's methods, and turns a panic into an error.
func (p *Pass) safely(run func(*Pass) (hook.Reply, error)) (reply hook.Reply, err error) {
	defer Recover(&err)
	return run(p)
}

// Recover, when deferred, turns a panic into an error. A panic would end the process with status 2, which the client
// takes for "block".
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}

// Fail records that the check could not work. A guard then denies the call, and any other check tells the user.
func (r *Result) Fail(err error) { r.record(hook.Reply{}, err) }

// record takes in one answer of the check. If the check has answered another form of the call, the stricter one stays.
func (r *Result) record(reply hook.Reply, err error) {
	switch {
	case err != nil && r.Hook.Guard:
		reply = Deny("%s could not check this call, so it was blocked and nothing ran: %v. "+
			"If this persists, ask the user to run: sentinela doctor", r.Check.Name, err)
	case err != nil:
		reply = Tell("%s failed: %s", r.Check.Name, text.Plain(err.Error()))
	case reply != (hook.Reply{}) && r.Check.Watches():
		if r.withheld == nil || isStricter(reply, *r.withheld) {
			r.withheld = new(reply)
		}
		reply = hook.Reply{}
	}

	// An earlier approval was for a form of the command that will not run.
	if r.Reply.Decision == hook.Allow || r.Reply == (hook.Reply{}) || isStricter(reply, r.Reply) {
		r.Reply = reply
		r.Err = err
	}
}

// isStricter reports whether the decision of a comes after that of b in the order none, allow, ask, deny.
func isStricter(a, b hook.Reply) bool {
	order := []hook.Decision{"", hook.Allow, hook.Ask, hook.Deny}
	return slices.Index(order, a.Decision) > slices.Index(order, b.Decision)
}
