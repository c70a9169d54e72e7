package recipes

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinela/recipes/hook"
)

const (
	// guardTimeout goes into a guard's entry. A guard gives up a little sooner by itself,
	// because older clients let the call through when a hook times out.
	guardTimeout = 10
	patience     = 8 * time.Second
)

// Main answers one call from the client with one JSON object or nothing. It does not fail:
// a guard that cannot decide denies, and an observer that cannot work tells the user.
func Main(recipe *Recipe, args []string, stdin io.Reader, stdout io.Writer) {
	use, unknown := recipe.parseArgs(args)
	if use.Skipped(os.Getenv("SENTINELA_SKIP")) {
		_, _ = io.Copy(io.Discard, io.LimitReader(stdin, 64<<20)) // spares the client a broken pipe
		return
	}
	payload, err := within(patience, func() (hook.Payload, error) { return hook.Read(stdin) })
	c := newCall(use, payload)
	c.dry = strings.Contains(payload.Raw, probeKey) && gjson.Get(payload.Raw, probeKey).Bool()
	var reply hook.Reply
	if err == nil {
		reply, err = c.answer()
	}
	if err != nil {
		reply = c.failure(err)
	}
	c.record(reply, err)
	if len(unknown) > 0 {
		upgrade := fmt.Sprintf("%s does not know %s and runs without it. Upgrade sentinela, then run: sentinela apply", use.Name, plain(unknown[0]))
		if reply.Decision == "" {
			upgrade = c.once(upgrade).Message
		}
		reply.Message = strings.TrimSpace(reply.Message + "\n" + upgrade)
	}
	if c.dry && reply == (hook.Reply{}) {
		reply.Message = probeAnswer
	}
	_, _ = stdout.Write(reply.Encode(c.Event))
}

// Skipped reports whether a value of SENTINELA_SKIP names the use.
func (u Use) Skipped(list string) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), u.Name) })
}

// within runs f, turning a panic into an error, and stops waiting for it after limit if that is not 0.
func within[T any](limit time.Duration, f func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- result{err: fmt.Errorf("internal error: %v", cause)}
			}
		}()
		value, err := f()
		done <- result{value, err}
	}()
	var expired <-chan time.Time
	if limit > 0 {
		expired = time.After(limit)
	}
	select {
	case r := <-done:
		return r.value, r.err
	case <-expired:
		var nothing T
		return nothing, fmt.Errorf("no answer after %v", limit)
	}
}

// hook returns the entry through which the call came, if there is one for its event.
func (c *call) hook() (Hook, bool) {
	for _, h := range c.Hooks() {
		// One edit is a batch of one.
		if h.Event == c.Event || h.Event == "PostToolBatch" && c.Event == "PostToolUse" && !c.IsRule() {
			return h, true
		}
	}
	return Hook{}, false
}

func (c *call) answer() (hook.Reply, error) {
	h, ours := c.hook()
	switch {
	case !ours:
		return hook.Reply{}, nil
	case c.dry && !h.Guard && !c.IsRule():
		c.explain("would run: %s", c.Recipe.Summary)
		return hook.Reply{}, nil
	}
	limit := time.Duration(0)
	if h.Guard && h.Timeout == guardTimeout {
		limit = patience
	}
	return within(limit, func() (hook.Reply, error) { return c.Recipe.run(c) })
}

func (c *call) failure(err error) hook.Reply {
	event := c.Event
	c.Event = cmp.Or(event, "PreToolUse")
	if h, _ := c.hook(); h.Guard {
		return hook.Reply{Decision: hook.Deny, Reason: fmt.Sprintf(
			"%s could not check this call, so it was blocked and nothing ran: %v. If this persists, ask the user to run: sentinela doctor", c.Name, err)}
	}
	c.Event = event
	return hook.Reply{Message: fmt.Sprintf("sentinela: %s failed: %s", c.Name, plain(err.Error()))}
}
