package recipes

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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

// Main answers one call from the client with one JSON object or nothing. It does not fail: a guard that cannot decide
// denies, and an observer that cannot work tells the user. If the input or a guard takes too long, it answers and ends the process.
func Main(recipe *Recipe, args []string, stdin io.Reader, stdout io.Writer) {
	use, unknown := recipe.parseArgs(args)
	var answered sync.Once
	respond := func(c *call, reply hook.Reply, err error) {
		answered.Do(func() {
			reply = c.finish(reply, err, unknown)
			_, _ = stdout.Write(reply.Encode(c.Event))
		})
	}
	var read atomic.Pointer[hook.Payload]
	watchdog := time.AfterFunc(patience, func() {
		respond(newCall(use, *cmp.Or(read.Load(), &hook.Payload{})), hook.Reply{}, fmt.Errorf("no answer after %v", patience))
		os.Exit(0)
	})
	defer watchdog.Stop()
	payload, err := hook.Read(stdin)
	if read.Store(&payload); use.Skipped(os.Getenv("SENTINELA_SKIP")) {
		return
	}
	c := newCall(use, payload)
	c.dry = strings.Contains(payload.Raw, probeKey) && gjson.Get(payload.Raw, probeKey).Bool()
	if h, _ := c.hook(); !h.Guard || h.Timeout != guardTimeout {
		watchdog.Stop() // what starts programs has time limits of its own
	}
	var reply hook.Reply
	if err == nil {
		reply, err = c.answer()
	}
	respond(c, reply, err)
}

// finish turns a failure into a reply, logs the outcome, and mentions flags that this version does not know.
func (c *call) finish(reply hook.Reply, err error, unknown []string) hook.Reply {
	if err != nil {
		reply = c.failure(err)
	}
	c.record(reply, err)
	if len(unknown) > 0 {
		upgrade := fmt.Sprintf("%s does not know %s and runs without it. Upgrade sentinela, then run: sentinela apply", c.Name,
			plain(unknown[0]))
		if reply.Decision == "" {
			upgrade = c.once(upgrade).Message
		}
		reply.Message = strings.TrimSpace(reply.Message + "\n" + upgrade)
	}
	if c.dry && reply == (hook.Reply{}) {
		reply.Message = probeAnswer
	}
	return reply
}

// Skipped reports whether a value of SENTINELA_SKIP names the use.
func (u Use) Skipped(list string) bool {
	return slices.ContainsFunc(strings.Split(list, ","),
		func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), u.Name) })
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

func (c *call) answer() (reply hook.Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil { // Go's own exit status for a panic, 2, means "block" to the client
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	h, ours := c.hook()
	switch {
	case !ours:
		return hook.Reply{}, nil
	case c.dry && !h.Guard && !c.IsRule():
		c.explain("would run: %s", c.Recipe.Summary)
		return hook.Reply{}, nil
	}
	return c.Recipe.run(c)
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
