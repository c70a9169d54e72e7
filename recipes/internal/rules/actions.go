package rules

import (
	"cmp"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/text"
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
		reply = engine.Deny("Rule %s: %s", pass.Check.Name, r.Deny)
	case r.Ask != "":
		reply = engine.Ask("Rule %s: %s", pass.Check.Name, r.Ask)
	case r.Rewrite != "":
		return r.rewrite(pass, m)
	case r.Script != "":
		reply, err = r.runScript(pass, m.file)
	default:
		reply = hook.Reply{Context: r.Context, Message: r.Message}
	}

	if err != nil || !r.event().SendsBack() {
		return reply, err
	}
	return r.withinRetries(pass, reply)
}

// withinRetries lets a reply send the agent back only so many times in a row.
func (r *Rule) withinRetries(pass *engine.Pass, reply hook.Reply) (hook.Reply, error) {
	const scriptRetries = 3

	if reply.Decision == "" && reply.Context == "" {
		return reply, pass.ResetRetries()
	}

	retry, err := pass.MayRetry(cmp.Or(r.Retries, scriptRetries))
	switch {
	case retry && err == nil:
		return reply, nil
	case r.Script != "":
		return engine.Tell("rule %s gave up, and still fails: %s", pass.Check.Name, text.Trim(reply.Reason, 500)), err
	}
	return hook.Reply{}, err
}
