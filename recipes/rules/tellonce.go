package rules

import (
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/store"
)

// tellsOnce reports whether the rule gives its context only once, for as long as the model still has it. That is so on
// prompts and tool calls, which come many times. The other events that take context come once by themselves, or count
// retries.
func (r *Rule) tellsOnce() bool {
	return r.Context != "" && (r.isOnPrompt() || strings.Contains(string(r.eventName()), "Tool"))
}

// informedAgents is the stored list of the session's agents that have been given the rule's context. Each subagent has
// a conversation of its own, and the main agent's ID is "". A rule whose text or mode changes starts a new list.
func (r *Rule) informedAgents(pass *engine.Pass) store.Value[[]string] {
	return engine.SessionValue[[]string](pass, "told "+r.Mode+" "+r.Context)
}

// tellOnce gives the rule's context to the calling agent, unless that agent has it already.
func (r *Rule) tellOnce(pass *engine.Pass) hook.Reply {
	reply := hook.Reply{Context: r.Context}
	if pass.Probe || pass.Session == "" {
		return reply
	}

	agents := r.informedAgents(pass).Get()
	if slices.Contains(agents, pass.Agent) {
		return hook.Reply{}
	}
	_ = r.informedAgents(pass).Set(append(agents, pass.Agent)) // At worst the model is told again.
	return reply
}
