package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"sentinela/internal/client/hook"
)

// QuickDeadline is how long the quick stages of one call may take together. It is a little less than the entry's
// timeout, because older clients let the call through when a hook times out.
const QuickDeadline = 8 * time.Second

// Report is what the checks made of a call.
type Report struct {
	Call    *Call
	Results []*Result // of the checks whose hooks match the call, in the order given

	latest *Call // the call as the rewrites so far leave it
	parts  int   // how many the call stands for, if it is not just itself
}

// Run takes the checks through their stages. It calls quickDone, if given, before it starts on the slow ones, which
// have deadlines of their own: until then, a caller that cannot wait must keep the time itself.
//
// A probe goes on past a denial, so that it shows every check.
func Run(call *Call, checks []*Check, quickDone func()) *Report {
	var reports []*Report
	for _, part := range call.parts() {
		reports = append(reports, quickStages(part, checks))
	}
	if quickDone != nil {
		quickDone()
	}

	for _, r := range reports {
		if call.Event != hook.PreToolUse || !slices.ContainsFunc(reports, (*Report).denied) {
			r.slowStages()
		}
	}
	return whole(call, reports)
}

func quickStages(call *Call, checks []*Check) *Report {
	r := &Report{Call: call, Results: matching(call, checks), latest: call}

	for _, rewriter := range r.at(Rewrite) {
		*rewriter = rewriter.ask(context.Background(), r.latest)
		r.accept(rewriter)
	}
	r.judge(call)
	if r.latest != call {
		r.judge(r.latest)
	}
	return r
}

func (r *Report) slowStages() {
	for _, formatter := range r.at(Reformat) {
		r.sideBySide([]*Result{formatter}, r.Call)
	}
	r.verify()

	if !r.sentBack() {
		r.sideBySide(r.at(Announce), r.Call)
	}
}

// matching returns an empty result for each check that has a hook for the call.
func matching(call *Call, checks []*Check) []*Result {
	verdicts := map[string]bool{} // hundreds of rules have a few matchers between them
	matches := func(matcher string) bool {
		verdict, known := verdicts[matcher]
		if !known {
			verdict = call.Matches(matcher)
			verdicts[matcher] = verdict
		}
		return verdict
	}

	results := make([]*Result, 0, len(checks))
	for _, check := range checks {
		if h, found := check.hookFor(call.Event, matches); found {
			results = append(results, &Result{Check: check, Hook: h})
		}
	}
	return results
}

// HookFor returns the hook through which the payload reaches the check, if any does.
func (c *Check) HookFor(payload hook.Payload) (Hook, bool) {
	return c.hookFor(payload.Event, payload.Matches)
}

func (c *Check) hookFor(event hook.EventName, matches func(matcher string) bool) (Hook, bool) {
	if c.hooks == nil {
		c.hooks = c.Hooks()
	}

	for _, h := range c.hooks {
		if h.Event == event && matches(h.Matcher) {
			return h, true
		}
	}
	return Hook{}, false
}

func (r *Report) at(stage Stage) (results []*Result) {
	for _, result := range r.Results {
		if result.Hook.Stage == stage {
			results = append(results, result)
		}
	}
	return results
}

// accept takes up a check's rewrite of the latest form of the call.
func (r *Report) accept(rewriter *Result) {
	if rewriter.Reply.Input == "" || r.Call.Event != hook.PreToolUse {
		return
	}

	if r.Call.isPart {
		r.refuseRewrite(rewriter)
		return
	}

	r.keepPermissions(rewriter)
	if rewriter.Reply.Input != "" {
		r.latest = r.latest.withInput(rewriter.Reply.Input)
	}
}

// judge asks in turn, since waking a thread costs more than an ordinary call's checks. For a slow call the guards work
// side by side, as one waits for git while another reads folders.
func (r *Report) judge(call *Call) {
	var guards sync.WaitGroup
	defer guards.Wait()

	for _, result := range r.Results {
		switch {
		case result.Hook.Stage != Judge:
		case result.Hook.Guard && !result.Check.IsRule() && call.isSlow():
			guards.Go(func() { result.keep(result.ask(context.Background(), call)) })
		default:
			result.keep(result.ask(context.Background(), call))
		}
	}
}

// verify runs the slow checks. Among them are the user's scripts, which may guard a call or rewrite it.
func (r *Report) verify() {
	checks := r.at(Verify)
	seen := r.latest
	r.sideBySide(checks, seen)

	var others []*Result
	for _, result := range checks {
		if result.Reply.Input == "" {
			others = append(others, result)
			continue
		}
		if r.latest != seen { // it rewrote a form that another script has replaced
			result.Reply = hook.Reply{}
			r.sideBySide([]*Result{result}, r.latest)
		}
		r.accept(result)
	}

	if seen != r.Call {
		r.sideBySide(others, r.Call)
	}
	if seen != r.latest {
		r.judge(r.latest)
		r.sideBySide(others, r.latest)
	}
}

func (r *Report) denied() bool {
	return !r.Call.Probe && slices.ContainsFunc(r.Results, func(result *Result) bool {
		return result.Reply.Decision == hook.Deny
	})
}

// sentBack reports whether the agent has to go on, although it wanted to stop.
func (r *Report) sentBack() bool {
	event, _ := hook.FindEvent(r.Call.Event)
	return event.SendsBack() && !r.Call.Probe && slices.ContainsFunc(r.Results, func(result *Result) bool {
		return result.Reply.Decision == hook.Deny || result.Reply.Context != ""
	})
}
