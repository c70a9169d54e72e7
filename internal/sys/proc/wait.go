package proc

import (
	"context"
	"time"
)

// WaitFor waits for something that another process does. It polls until done returns true, atMost has passed, or ctx
// ends.
func WaitFor(ctx context.Context, atMost time.Duration, done func() bool) {
	deadline := time.Now().Add(atMost)
	for !done() && ctx.Err() == nil && time.Now().Before(deadline) {
		time.Sleep(20 * time.Millisecond)
	}
}
