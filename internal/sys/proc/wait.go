package proc

import (
	"context"
	"time"
)

// WaitFor polls for what another process does, until it is done, the time is up or ctx ends.
func WaitFor(ctx context.Context, atMost time.Duration, done func() bool) {
	deadline := time.Now().Add(atMost)
	for !done() && ctx.Err() == nil && time.Now().Before(deadline) {
		time.Sleep(20 * time.Millisecond)
	}
}
