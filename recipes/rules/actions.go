package rules

import (
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/text"
)

// action is what a rule does, named by its key in the manifest.
type action string

const (
	actionDeny    action = "deny"
	actionAsk     action = "ask"
	actionContext action = "context"
	actionMessage action = "message"
	actionAllow   action = "allow"
	actionRewrite action = "rewrite"
	actionRun     action = "run"
)

// actions lists the actions that the rule has. A valid rule has exactly one.
func (r *Rule) actions() (actions []action) {
	add := func(a action, isSet bool) {
		if isSet {
			actions = append(actions, a)
		}
	}

	add(actionDeny, r.Deny != "")
	add(actionAsk, r.Ask != "")
	add(actionContext, r.Context != "")
	add(actionMessage, r.Message != "")
	add(actionAllow, r.Allow)
	add(actionRewrite, r.Rewrite != "")
	add(actionRun, r.Script != "")
	return actions
}

// act takes the rule's action on a call that meets its conditions.
func (r *Rule) act(pass *engine.Pass, found match) (reply hook.Reply, err error) {
	switch {
	case r.Deny != "":
		reply = engine.Deny("Rule %s: %s", pass.Check.Name, found.withDetail(r.Deny))
	case r.Ask != "":
		reply = engine.Ask("Rule %s: %s", pass.Check.Name, found.withDetail(r.Ask))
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

// withDetail adds to the team's reason a line that says what was found, if there is such a detail.
func (m match) withDetail(reason string) string {
	if m.detail == "" {
		return reason
	}
	return reason + "\n" + m.detail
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
