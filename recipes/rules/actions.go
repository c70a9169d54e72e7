package rules

import (
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
)

// actions lists the keys of the actions that the rule has. A valid rule has exactly one.
func (r *Rule) actions() (keys []string) {
	add := func(key string, isSet bool) {
		if isSet {
			keys = append(keys, key)
		}
	}

	add("deny", r.Deny != "")
	add("ask", r.Ask != "")
	add("context", r.Context != "")
	add("message", r.Message != "")
	add("allow", r.Allow)
	add("rewrite", r.Rewrite != "")
	add("run", r.Script != "")
	return keys
}

// act takes the rule's action on a call that meets its conditions.
func (r *Rule) act(pass *engine.Pass, found match) (reply hook.Reply, err error) {
	switch {
	case r.Deny != "":
		reply = engine.Deny("Rule %s: %s", pass.Check.Name, r.Deny+found.detail)
	case r.Ask != "":
		reply = engine.Ask("Rule %s: %s", pass.Check.Name, r.Ask+found.detail)
	case r.Allow:
		reply = hook.Reply{Decision: hook.Allow, Reason: "allowed by rule " + pass.Check.Name}
	case r.tellsOnce():
		reply = r.tellOnce(pass)
	case r.Rewrite != "":
		return r.rewrite(pass, found)
	case r.Script != "":
		reply, err = r.runScript(pass, found)
	default:
		reply = hook.Reply{Context: r.Context, Message: r.Message}
	}

	// Only a reply that keeps the agent from stopping can cause a loop, and a rule that watches sends no reply.
	if err != nil || !r.event().SendsBack() || pass.Check.Watches() {
		return reply, err
	}
	return r.limitRetries(pass, reply)
}

// retryLimit returns how many times in a row the rule may send the agent back. It returns 0 if the rule sets no limit
// and its kind has no default.
func (r *Rule) retryLimit() int {
	switch {
	case r.Retries == 0 && r.Script != "":
		return 3
	case r.Retries == 0 && r.isAboutChanges():
		return 1
	}
	return r.Retries
}

// limitRetries returns reply, unless the rule has already sent the agent back as many times in a row as it may. The
// agent is then allowed to stop, and the user is told if a script still fails.
func (r *Rule) limitRetries(pass *engine.Pass, reply hook.Reply) (hook.Reply, error) {
	if reply.Decision == "" && reply.Context == "" {
		return reply, pass.ResetRetries()
	}

	retry, err := pass.MayRetry(r.retryLimit())
	switch {
	case retry && err == nil:
		return reply, nil
	case r.Script != "":
		return engine.Tell("rule %s gave up, and still fails: %s", pass.Check.Name, text.Trim(reply.Reason, 500)), err
	}
	return hook.Reply{}, err
}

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
