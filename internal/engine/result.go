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

// Result is what one check made of a call.
type Result struct {
	Check *Check
	Hook  Hook
	Reply hook.Reply
	// Err is why the check could not work. Reply then already says so.
	Err error
	// Notes explain the reply to a probe.
	Notes []string
	// Part is the call that the check saw, where the client's stands for several.
	Part *Call

	wouldRun bool
	withheld *hook.Reply // of a check that only watches
}

// Outcome sums a result up in a word.
type Outcome string

// The outcomes.
const (
	Denied    Outcome = "deny"
	Asked     Outcome = "ask"
	Allowed   Outcome = "allow"
	Rewrote   Outcome = "rewrite"
	ToldModel Outcome = "context"
	ToldUser  Outcome = "message"
	WouldRun  Outcome = "run"   // it would start a program or write a file, were this no probe
	Watched   Outcome = "watch" // it would have spoken; see [Result.Would]
	Passed    Outcome = "pass"
	Skipped   Outcome = "skipped"
)

// Outcome sums the result up.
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

// ask runs the check on one form of the call, and returns a result of its own. A panic is one more error.
func (r *Result) ask(ctx context.Context, call *Call) (answer Result) {
	pass := &Pass{Call: call, Check: r.Check, Context: ctx}
	answer = Result{Check: r.Check, Hook: r.Hook}
	defer func() {
		if cause := recover(); cause != nil { // Go's own exit status for a panic, 2, means "block" to the client
			answer.Err = fmt.Errorf("internal error: %v", cause)
		}
		if answer.Err != nil {
			answer.Fail(answer.Err)
		}
		answer.Notes = pass.notes
		answer.wouldRun = pass.wouldRun
	}()

	if call.Probe && !r.Hook.Guard && !r.Hook.watchingGuard && !r.Check.IsRule() {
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

// Fail makes the result that of a check which could not work: a guard denies, and any other tells the user.
func (r *Result) Fail(err error) {
	r.Err = err
	r.Reply = Tell("%s failed: %s", r.Check.Name, text.Plain(err.Error()))
	if r.Hook.Guard {
		r.Reply = Deny("%s could not check this call, so it was blocked and nothing ran: %v. "+
			"If this persists, ask the user to run: sentinela doctor", r.Check.Name, err)
	}
}

// keep adds the check's answer on a later form of the call, if that is stricter.
func (r *Result) keep(later Result) {
	if r.Reply.Decision == hook.Allow {
		r.Reply = hook.Reply{} // it was for a command that will not run
	}
	if r.Reply == (hook.Reply{}) || strictness(later.Reply.Decision) > strictness(r.Reply.Decision) {
		r.Reply = later.Reply
		r.Err = later.Err
	}

	if r.withheld == nil || later.withheld != nil && strictness(later.withheld.Decision) > strictness(r.withheld.Decision) {
		r.withheld = later.withheld
	}

	r.wouldRun = r.wouldRun || later.wouldRun
	for _, note := range later.Notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

func strictness(decision hook.Decision) int {
	return slices.Index([]hook.Decision{"", hook.Allow, hook.Ask, hook.Deny}, decision)
}
