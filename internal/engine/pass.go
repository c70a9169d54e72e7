package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/store"
)

// Pass is what the engine hands one check for one call.
type Pass struct {
	*Call
	Check *Check
	// Context ends when the check's answer is no longer wanted. Give it to every program that the check starts.
	Context context.Context

	notes    []string
	wouldRun bool
}

// Explain adds to what `sentinela try` shows.
func (p *Pass) Explain(format string, args ...any) {
	if !p.Probe {
		return
	}
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// WouldRun is for a probe, in the place of starting a program or writing a file.
func (p *Pass) WouldRun(what string) {
	p.wouldRun = true
	p.Explain("would run: %s", what)
}

// SessionNote returns a value that the check keeps for the length of the client's session.
func (p *Pass) SessionNote(name string) store.Note {
	return store.SessionNote(p.Session, string(p.Check.Scope)+" "+p.Check.ID()+" "+name)
}

// SessionValue returns a value that a check keeps for the length of the client's session. The name has to be unique
// only within the check.
func SessionValue[T any](pass *Pass, name string) store.Value[T] {
	return store.SessionValue[T](pass.Session, string(pass.Check.Scope)+" "+pass.Check.ID()+" "+name)
}

// TellOnce tells the user something, unless this session has already been told.
func (c *Call) TellOnce(message string) hook.Reply {
	told := store.SessionNote(c.Session, c.Project+message)
	if told.Get() != "" {
		return hook.Reply{}
	}

	if !c.Probe {
		_ = told.Set("told") // at worst the user hears it again
	}
	return hook.Reply{Message: "sentinela: " + message}
}

// MayRetry counts one more return to the agent, and reports whether that is within limit.
// The client's own cap is no use, since any tool call resets it.
func (p *Pass) MayRetry(limit int) (bool, error) {
	if p.Probe {
		return limit > 0, nil
	}

	tally := p.retries()
	marks := tally.Get()
	if len(marks) > limit && !p.StopHookActive {
		marks = "" // it gave up in an earlier turn
	}

	err := tally.Set(marks + "x")
	if isStop := p.Event == hook.Stop || p.Event == hook.SubagentStop; err != nil && isStop && !p.StopHookActive {
		return limit > 0, nil // with nowhere to keep a count, the client's flag still tells the first return
	}
	return len(marks) < limit, err
}

// ResetRetries starts the count of [Pass.MayRetry] again.
func (p *Pass) ResetRetries() error {
	if p.Probe || p.retries().Get() == "" {
		return nil
	}
	return p.retries().Set("")
}

func (p *Pass) retries() store.Note { return p.SessionNote("retries " + p.Agent) }

// AskIfUnparsed asks the user about a command that could not be followed, if it holds one of the words.
func (p *Pass) AskIfUnparsed(gaps shell.Gaps, words ...string) hook.Reply {
	switch {
	case gaps.TooDeep:
		return Ask("%s cannot check this command: its scripts are nested deeper than the limit of 32.", p.Check.Name)
	case gaps.Exhausted:
		return Ask("%s cannot check this command: it is past the size limits, "+
			"or has too many files or steps to follow.", p.Check.Name)
	case gaps.Mention(words...):
		return Ask("%s cannot check this command: part of it does not parse, and mentions %s.",
			p.Check.Name, strings.Join(words, " or "))
	}
	return hook.Reply{}
}

// Ask leaves a tool call to the user.
func Ask(format string, args ...any) hook.Reply {
	return hook.Reply{Decision: hook.Ask, Reason: fmt.Sprintf(format, args...)}
}

// Deny blocks, with a reason for the model.
func Deny(format string, args ...any) hook.Reply {
	return hook.Reply{Decision: hook.Deny, Reason: fmt.Sprintf(format, args...)}
}

// Tell shows the user a message from sentinela.
func Tell(format string, args ...any) hook.Reply {
	return hook.Reply{Message: "sentinela: " + fmt.Sprintf(format, args...)}
}

// BackgroundFlag starts the hook program for a job of [Recipe.Background]. The recipe's name and the job follow.
const BackgroundFlag = "--background"

// StartInBackground hands a job to the recipe's [Recipe.Background], and reports whether its process started.
func (p *Pass) StartInBackground(job string) bool {
	return proc.Command{Args: []string{os.Args[0], BackgroundFlag, p.Check.Recipe.Name, job}}.Detach()
}
