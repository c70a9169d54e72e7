package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/lists"
)

// QuickDeadline is how long the quick stages of one call may take together. It is a little less than the entry's
// timeout, because older clients let the call through when a hook times out.
const QuickDeadline = 8 * time.Second

// Report holds the answers of all the checks to one call.
type Report struct {
	Call    *Call
	Results []*Result // There is one for each check whose hook matches the call, in the checks' order.

	latest *Call // It is the call with all the rewrites so far.
	parts  int   // It counts the parts of a call that was split, and is otherwise 0.
}

// Run takes the checks through their stages. The slow stages enforce their own deadlines, but the quick ones do not, so
// a caller that cannot wait must keep a timer. Run calls quickDone, if it is not nil, when that timer can stop.
//
// A probe goes on after a denial, so that it shows the answer of every check.
func Run(call *Call, checks []*Check, quickDone func()) *Report {
	call.Checks = checks

	reports := lists.Map(call.parts(), func(part *Call) *Report { return runQuickStages(part, checks) })
	if quickDone != nil {
		quickDone()
	}

	// Before a tool call, a denial of any part stops the whole call, so no part needs its slow checks.
	for _, r := range reports {
		if call.Event != hook.PreToolUse || !slices.ContainsFunc(reports, (*Report).denied) {
			r.runSlowStages()
		}
	}
	return joinParts(call, reports)
}

// runQuickStages runs the Rewrite and Judge stages on a call that is not split any further.
func runQuickStages(call *Call, checks []*Check) *Report {
	r := &Report{Call: call, Results: matchingResults(call, checks), latest: call}

	for _, rewriter := range r.inStage(Rewrite) {
		*rewriter = rewriter.after(context.Background(), r.latest)
		r.applyRewrite(rewriter)
	}
	r.judge(call)
	if r.latest != call {
		r.judge(r.latest)
	}
	return r
}

// runSlowStages runs the Reformat, Verify and Announce stages.
func (r *Report) runSlowStages() {
	for _, formatter := range r.inStage(Reformat) {
		r.runConcurrently([]*Result{formatter}, r.Call)
	}
	r.verify()

	if !r.sentBack() {
		r.runConcurrently(r.inStage(Announce), r.Call)
	}
}

// matchingResults returns an empty result for each check that has a hook for the call.
func matchingResults(call *Call, checks []*Check) []*Result {
	// Hundreds of rules share a few matchers, so each matcher is tried once.
	tried := map[string]bool{}
	matches := func(h Hook) bool {
		if h.Event != call.Event {
			return false
		}
		if _, known := tried[h.Matcher]; !known {
			tried[h.Matcher] = call.Matches(h.Matcher)
		}
		return tried[h.Matcher]
	}

	results := make([]*Result, 0, len(checks))
	for _, check := range checks {
		if check.hooks == nil {
			check.hooks = check.Hooks()
		}
		if i := slices.IndexFunc(check.hooks, matches); i >= 0 {
			results = append(results, &Result{Check: check, Hook: check.hooks[i]})
		}
	}
	return results
}

// inStage returns the results of the checks that run in a stage.
func (r *Report) inStage(stage Stage) []*Result {
	return lists.Filter(r.Results, func(result *Result) bool { return result.Hook.Stage == stage })
}

// judge runs the Judge stage on one form of the call. The checks run one after another, because waking a thread costs
// more than all the checks of an ordinary call. For a slow call the built-in guards run concurrently, so that one can
// wait for git while another reads folders.
func (r *Report) judge(call *Call) {
	var guards sync.WaitGroup
	defer guards.Wait()

	for _, result := range r.Results {
		switch {
		case result.Hook.Stage != Judge:
		case result.Hook.Guard && !result.Check.IsRule() && call.isSlow():
			guards.Go(func() { *result = result.after(context.Background(), call) })
		default:
			*result = result.after(context.Background(), call)
		}
	}
}

// verify runs the Verify stage. Its checks include the user's scripts, which may guard a call or rewrite it. Every
// check that does not rewrite must therefore see the original call, the form after the Rewrite stage, and the final
// form.
func (r *Report) verify() {
	checks := r.inStage(Verify)
	seen := r.latest
	r.runConcurrently(checks, seen)

	var others []*Result
	for _, result := range checks {
		if result.Reply.Input == "" {
			others = append(others, result)
			continue
		}
		if r.latest != seen {
			// Another script has replaced the form that this one rewrote, so this one runs again on the new form.
			result.Reply = hook.Reply{}
			r.runConcurrently([]*Result{result}, r.latest)
		}
		r.applyRewrite(result)
	}

	if seen != r.Call {
		r.runConcurrently(others, r.Call)
	}
	if seen != r.latest {
		r.judge(r.latest)
		r.runConcurrently(others, r.latest)
	}
}

// denied reports whether a denial has ended the work on the call. It never ends a probe.
func (r *Report) denied() bool {
	return !r.Call.Probe && slices.ContainsFunc(r.Results, func(result *Result) bool {
		return result.Reply.Decision == hook.Deny
	})
}

// sentBack reports whether a check makes the agent go on, although the agent wanted to stop.
func (r *Report) sentBack() bool {
	event, _ := hook.FindEvent(r.Call.Event)
	return event.SendsBack() && !r.Call.Probe && slices.ContainsFunc(r.Results, func(result *Result) bool {
		return result.Reply.Decision == hook.Deny || result.Reply.Context != ""
	})
}
