package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/proc"
)

const (
	// QuickTimeout is the timeout of an entry whose checks are all quick.
	QuickTimeout = QuickDeadline + 2*time.Second

	// margin is added to a slow check's timeout. It gives the check time to find its tools, and to stop its program and
	// report that, before the engine gives up on the check.
	margin = 15 * time.Second
)

// deadline returns how long the engine waits for a slow check.
func (h Hook) deadline() time.Duration { return cmp.Or(h.Timeout, time.Minute) + margin }

// Timeout returns how long the client must wait for all the hooks of one event. The deadlines of formatters add up,
// since those run in turn. In each concurrent stage only the longest counts.
func Timeout(hooks []Hook) time.Duration {
	var reformat, verify, announce time.Duration
	for _, h := range hooks {
		switch h.Stage {
		case Reformat:
			reformat += h.deadline()
		case Verify:
			verify = max(verify, h.deadline())
		case Announce:
			announce = max(announce, h.Timeout)
		}
	}
	return QuickTimeout + reformat + verify + announce
}

// runConcurrently runs slow checks on one form of the call. The first denial stops the other checks, and their answers
// are dropped.
func (r *Report) runConcurrently(results []*Result, call *Call) {
	if len(results) == 0 || r.denied() {
		return
	}

	ctx, stopAll := context.WithCancel(context.Background())
	defer stopAll()

	var running sync.WaitGroup
	for _, result := range results {
		running.Go(func() {
			if answered := result.afterWaiting(ctx, call); ctx.Err() == nil {
				*result = answered
			}
			if result.Reply.Decision == hook.Deny && !call.Probe {
				stopAll()
			}
		})
	}
	running.Wait()
}

// afterWaiting is [Result.after] for a slow check. It returns by the check's deadline, or soon after ctx ends, even if
// the check never does.
func (r Result) afterWaiting(ctx context.Context, call *Call) Result {
	ctx, cancel := context.WithTimeout(ctx, r.Hook.deadline())
	defer cancel()

	done := make(chan Result, 1)
	go func(r Result) { done <- r.after(ctx, call) }(r)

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
	r.Fail(fmt.Errorf("no answer after %v", r.Hook.deadline()))
	return r
}
