package engine

import (
	"context"
	"fmt"
	"os"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
)

// Pass is what the engine gives one check for one call.
type Pass struct {
	*Call
	Check *Check
	// Context ends when the check's answer is no longer wanted. Give it to every program that the check starts.
	Context context.Context

	notes    []string // They are the lines from [Pass.Explain].
	wouldRun bool     // [Pass.WouldRun] has been called.
}

// Explain adds a line to what `sentinela try` shows for the check. Outside a probe it does nothing.
func (p *Pass) Explain(format string, args ...any) {
	if p.Probe {
		p.notes = appendNew(p.notes, fmt.Sprintf(format, args...))
	}
}

// WouldRun records what the check would start or write. In a probe, a check calls it instead of doing so.
func (p *Pass) WouldRun(what string) {
	p.wouldRun = true
	p.Explain("would run: %s", what)
}

// SessionValue returns a value that a check keeps for the length of the client's session. The name has to be unique
// only within the check.
func SessionValue[T any](pass *Pass, name string) store.Value[T] {
	return store.SessionValue[T](pass.Session, string(pass.Check.Scope)+" "+pass.Check.ID()+" "+name)
}

// FirstTime reports whether the session meets this key for the first time in this project, and remembers the key.
// A probe remembers nothing.
func (c *Call) FirstTime(key string) bool {
	seen := store.SessionValue[bool](c.Session, c.Project+key)
	if seen.Get() {
		return false
	}

	if !c.Probe {
		_ = seen.Set(true) // At worst, the next time counts as the first again.
	}
	return true
}

// TellOnce is [Tell] for a message that the user should see once in a session. After that it returns the zero reply.
func (c *Call) TellOnce(message string) hook.Reply {
	if !c.FirstTime(message) {
		return hook.Reply{}
	}
	return Tell("%s", message)
}

// CouldNotRun tells the user that a program could not run. It does so once in a session, even if the program's output
// differs each time.
func (c *Call) CouldNotRun(what, output string) hook.Reply {
	reply := c.TellOnce(what + " could not run")
	if reply.Message != "" {
		reply.Message += ": " + text.Trim(output, 500)
	}
	return reply
}

// MayRetry counts one more time that the check sends the agent back to work, and reports whether the count is within
// limit. The client's own cap cannot serve, because any tool call resets it.
func (p *Pass) MayRetry(limit int) (bool, error) {
	if p.Probe {
		return limit > 0, nil
	}

	count := p.retries().Get()
	if count > limit && !p.StopHookActive {
		count = 0 // The check gave up in an earlier turn, and this is a new one.
	}

	err := p.retries().Set(count + 1)
	isStop := p.Event == hook.Stop || p.Event == hook.SubagentStop
	if err != nil && isStop && !p.StopHookActive {
		// The count cannot be stored, but the client's flag shows that this is the first retry.
		return limit > 0, nil
	}
	return count < limit, err
}

// ResetRetries starts the count of [Pass.MayRetry] again.
func (p *Pass) ResetRetries() error {
	if p.Probe || p.retries().Get() == 0 {
		return nil
	}
	return p.retries().Set(0)
}

// retries is the counter of [Pass.MayRetry]. Each subagent has its own.
func (p *Pass) retries() store.Value[int] { return SessionValue[int](p, "retries "+p.Agent) }

// AskIfUnparsed asks the user about a command that the analysis could not follow: one that is past the limits on depth
// or size, or one with a part that does not parse and contains one of the words. Otherwise it returns the zero reply.
func (p *Pass) AskIfUnparsed(gaps shell.Gaps, words ...string) hook.Reply {
	switch {
	case gaps.TooDeep:
		return Ask("%s cannot check this command: its scripts are nested deeper than the limit of 32.", p.Check.Name)
	case gaps.Exhausted:
		return Ask("%s cannot check this command: it is past the size limits, "+
			"or has too many files or steps to follow.", p.Check.Name)
	case gaps.MayContain(words...):
		return Ask("%s cannot check this command: part of it does not parse, and mentions %s.",
			p.Check.Name, strings.Join(words, " or "))
	}
	return hook.Reply{}
}

// Ask returns a reply that leaves the decision on a tool call to the user.
func Ask(format string, args ...any) hook.Reply {
	return hook.Reply{Decision: hook.Ask, Reason: fmt.Sprintf(format, args...)}
}

// Deny returns a reply that blocks the call, with a reason for the model.
func Deny(format string, args ...any) hook.Reply {
	return hook.Reply{Decision: hook.Deny, Reason: fmt.Sprintf(format, args...)}
}

// Tell returns a reply that shows the user a message from sentinela.
func Tell(format string, args ...any) hook.Reply {
	return hook.Reply{Message: "sentinela: " + fmt.Sprintf(format, args...)}
}

// BackgroundFlag starts the hook program for a job of [Recipe.Background]. The recipe's name and the job follow.
const BackgroundFlag = "--background"

// StartInBackground hands a job to the recipe's [Recipe.Background], and reports whether its process started.
func (p *Pass) StartInBackground(job string) bool {
	return proc.Command{Args: []string{os.Args[0], BackgroundFlag, p.Check.Recipe.Name, job}}.Detach()
}
