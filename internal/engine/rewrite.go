package engine

import (
	"fmt"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission"
	"sentinela/internal/sys/text"
)

// applyRewrite makes a check's rewrite, if it has one, the latest form of the call. The client cannot take a rewrite of
// one part of a call, so such a call is denied, and the model is told what to send instead.
func (r *Report) applyRewrite(rewriter *Result) {
	switch input := rewriter.Reply.Input; {
	case input == "" || r.Call.Event != hook.PreToolUse:
	case r.Call.IsPart && input == r.Call.Tool.Input:
		rewriter.Reply.Input = ""
	case r.Call.IsPart:
		rewriter.Reply = Deny("Rule %s would rewrite this call, which cannot be done here. Make it yourself, as: %s",
			rewriter.Check.Name, text.Clip(input, 2000))
	default:
		r.enforcePermissions(rewriter)
		if rewriter.Reply.Input != "" {
			r.latest = r.latest.derive(r.latest.WithInput(input))
		}
	}
}

// enforcePermissions stops a rewrite from getting a call past the permission rules, which the client applies only to
// the new input. If a rule denies the original call, the rewrite is dropped, so that the client refuses the call. If a
// rule asks about the original call, the rewrite stands and the user is asked.
func (r *Report) enforcePermissions(rewriter *Result) {
	verdict, objects := permission.Load(r.Call.Project).Objection(r.Call.Tool, r.Call.Cwd)
	if !objects {
		return
	}

	rule := fmt.Sprintf("the permission rule %s (%s scope)", text.Clip(verdict.Rule, 200), verdict.Scope)
	switch reply := &rewriter.Reply; {
	case verdict.Decision == permission.Deny:
		reply.Input = ""
		reply.Context = ""
		if reply.Decision == hook.Allow { // The approval was for the rewritten input.
			reply.Decision = ""
			reply.Reason = ""
		}
		rewriter.Notes = append(rewriter.Notes, "not rewritten, because "+rule+" denies the call")
	case reply.Decision == "" || reply.Decision == hook.Allow:
		reply.Decision = hook.Ask
		reply.Reason = fmt.Sprintf("Rule %s rewrote a call that %s asks about.", rewriter.Check.Name, rule)
	}
}
