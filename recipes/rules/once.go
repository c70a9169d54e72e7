package rules

import (
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/store"
)

// tellsOnce reports whether the rule's context is held back while the model still has it.
// The other events that take context come once by themselves, or count retries.
func (r *Rule) tellsOnce() bool {
	return r.Context != "" &&
		(r.isOnPrompt() || strings.Contains(string(r.eventName()), "Tool"))
}

// told lists the agents of the session that have this text. A subagent has a conversation of its own.
func (r *Rule) told(pass *engine.Pass) store.Note {
	return pass.SessionNote("told " + r.Mode + " " + r.Context)
}

func (r *Rule) tellOnce(pass *engine.Pass) hook.Reply {
	reply := hook.Reply{Context: r.Context}
	if pass.Probe || pass.Session == "" {
		return reply
	}

	agent := "agent " + pass.Agent
	agents := strings.Split(r.told(pass).Get(), "\n")
	if slices.Contains(agents, agent) {
		return hook.Reply{}
	}
	_ = r.told(pass).Set(strings.Join(append(agents, agent), "\n")) // at worst the model hears it again
	return reply
}

func (r *Rule) forgetTold(pass *engine.Pass) error {
	if r.told(pass).Get() == "" {
		return nil
	}
	return r.told(pass).Set("")
}
