package trial

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission"
	"sentinela/internal/engine"
)

// Permission is the decision of the permission rules of all scopes on a tool call.
type Permission struct {
	// Decision is deny, ask, allow or none.
	Decision string `json:"decision"`
	// Rule and Scope are "" if no rule decides.
	Rule  string `json:"rule"`
	Scope string `json:"scope"`
	// Outcome is what the client then does unless a hook objects: it runs the call, asks about it, or denies it.
	Outcome string `json:"outcome"`
}

// Permit applies the permission rules to the tool call of a payload, as a client that was started in project would. If
// one of the trials rewrote the command, the new command is judged, unless a rule denies or asks about the original.
func Permit(payload hook.Payload, project string, trials []Result) Permission {
	policy := permission.Load(project)
	if _, objects := policy.Objection(payload.Tool, payload.Cwd); !objects {
		for _, trial := range trials {
			if trial.Verdict == string(engine.Rewrote) {
				input, _ := sjson.Set(payload.Tool.Input, "command", trial.Reason) // A constant path cannot fail.
				payload = payload.WithInput(input)
			}
		}
	}

	verdict := policy.Decide(payload.Tool, payload.Cwd, gjson.Get(payload.Raw, "permission_mode").Str)
	return Permission{
		Decision: string(verdict.Decision),
		Rule:     verdict.Rule,
		Scope:    string(verdict.Scope),
		Outcome:  string(verdict.Outcome),
	}
}
