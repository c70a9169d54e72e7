package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/proc"
)

const (
	// QuickTimeout is an entry's timeout where all its checks are quick.
	QuickTimeout = QuickDeadline + 2*time.Second

	// margin lets a slow check find its tools, and stop its program and say so, before the engine gives up on it.
	margin = 15 * time.Second
)

func (h Hook) deadline() time.Duration { return cmp.Or(h.Timeout, time.Minute) + margin }

// Timeout returns how long the client must wait for one pass over the hooks of an event.
func Timeout(hooks []Hook) time.Duration {
	var inTurn, longest, last time.Duration
	for _, h := range hooks {
		switch h.Stage {
		case Reformat:
			inTurn += h.deadline()
		case Verify:
			longest = max(longest, h.deadline())
		case Announce:
			last = max(last, h.Timeout)
		}
	}
	return QuickTimeout + inTurn + longest + last
}

// sideBySide runs slow checks on one form of the call. The first denial stops the others, and their answers are
// dropped.
func (r *Report) sideBySide(results []*Result, call *Call) {
	if len(results) == 0 || r.denied() {
		return
	}

	ctx, stopAll := context.WithCancel(context.Background())
	defer stopAll()

	type answered struct {
		result *Result
		answer Result
	}
	answers := make(chan answered, len(results))
	for _, result := range results {
		asked := *result
		go func() { answers <- answered{result, asked.askWithinDeadline(ctx, call)} }()
	}

	for range results {
		next := <-answers
		if ctx.Err() != nil {
			continue
		}

		next.result.keep(next.answer)
		if next.answer.Reply.Decision == hook.Deny && !call.Probe {
			stopAll()
		}
	}
}

// askWithinDeadline returns by the check's deadline, or soon after ctx ends, whatever the check does.
func (r *Result) askWithinDeadline(ctx context.Context, call *Call) Result {
	ctx, cancel := context.WithTimeout(ctx, r.Hook.deadline())
	defer cancel()

	done := make(chan Result, 1)
	go func() { done <- r.ask(ctx, call) }()

	select {
	case answer := <-done:
		return answer
	case <-ctx.Done():
	}

	// The process ends with the reply, so the check's programs must have been stopped by then.
	select {
	case <-done:
	case <-time.After(2 * proc.Grace):
	}
	late := Result{Check: r.Check, Hook: r.Hook}
	late.Fail(fmt.Errorf("no answer after %v", r.Hook.deadline()))
	return late
}
