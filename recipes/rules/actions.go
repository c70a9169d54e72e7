package rules

import (
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/text"
)

// action is what a rule does, named by its key in the manifest.
type action string

const (
	deny    action = "deny"
	ask     action = "ask"
	context action = "context"
	message action = "message"
	allow   action = "allow"
	rewrite action = "rewrite"
	run     action = "run"
)

// actions lists what the rule is set to do. A valid rule does one thing.
func (r *Rule) actions() (actions []action) {
	add := func(a action, isSet bool) {
		if isSet {
			actions = append(actions, a)
		}
	}

	add(deny, r.Deny != "")
	add(ask, r.Ask != "")
	add(context, r.Context != "")
	add(message, r.Message != "")
	add(allow, r.Allow)
	add(rewrite, r.Rewrite != "")
	add(run, r.Script != "")
	return actions
}

func (r *Rule) act(pass *engine.Pass, m match) (reply hook.Reply, err error) {
	switch {
	case r.Deny != "":
		reply = engine.Deny("Rule %s: %s", pass.Check.Name, m.withDetail(r.Deny))
	case r.Ask != "":
		reply = engine.Ask("Rule %s: %s", pass.Check.Name, m.withDetail(r.Ask))
	case r.Allow:
		reply = hook.Reply{Decision: hook.Allow, Reason: "allowed by rule " + pass.Check.Name}
	case r.tellsOnce():
		reply = r.tellOnce(pass)
	case r.Rewrite != "":
		return r.rewrite(pass, m)
	case r.Script != "":
		reply, err = r.runScript(pass, m)
	default:
		reply = hook.Reply{Context: r.Context, Message: r.Message}
	}

	if err != nil || !r.event().SendsBack() || pass.Check.Watches() {
		return reply, err
	}
	return r.withinRetries(pass, reply)
}

func (m match) withDetail(reason string) string {
	if m.detail == "" {
		return reason
	}
	return reason + "\n" + m.detail
}

// retries returns how many times in a row the rule may send the agent back, or 0 if it must be told.
func (r *Rule) retries() int {
	switch {
	case r.Retries == 0 && r.Script != "":
		return 3
	case r.Retries == 0 && r.ComparesFiles():
		return 1
	}
	return r.Retries
}

// withinRetries lets a reply send the agent back only so many times in a row.
func (r *Rule) withinRetries(pass *engine.Pass, reply hook.Reply) (hook.Reply, error) {
	if reply.Decision == "" && reply.Context == "" {
		return reply, pass.ResetRetries()
	}

	retry, err := pass.MayRetry(r.retries())
	switch {
	case retry && err == nil:
		return reply, nil
	case r.Script != "":
		return engine.Tell("rule %s gave up, and still fails: %s", pass.Check.Name, text.Trim(reply.Reason, 500)), err
	}
	return hook.Reply{}, err
}
