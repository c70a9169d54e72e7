package engine

import (
	"fmt"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission"
	"sentinela/internal/sys/text"
)

// keepPermissions stops a rewrite from getting a call past the permission rules: the client judges only the new input.
// A call that they deny is left as it is, for the client to refuse. One that they ask about is rewritten and asks.
func (r *Report) keepPermissions(rewriter *Result) {
	verdict, objects := permission.Load(r.Call.Project).Objection(r.Call.Tool, r.Call.Cwd)
	if !objects {
		return
	}

	rule := fmt.Sprintf("the permission rule %s (%s scope)", text.Clip(verdict.Rule, 200), verdict.Scope)
	switch reply := &rewriter.Reply; {
	case verdict.Decision == permission.Deny:
		reply.Input = ""
		reply.Context = ""
		if reply.Decision == hook.Allow { // it was for the new input
			reply.Decision = ""
			reply.Reason = ""
		}
		rewriter.Notes = append(rewriter.Notes, "not rewritten, because "+rule+" denies the call")
	case strictness(reply.Decision) < strictness(hook.Ask):
		reply.Decision = hook.Ask
		reply.Reason = fmt.Sprintf("Rule %s rewrote a call that %s asks about.", rewriter.Check.Name, rule)
	}
}
