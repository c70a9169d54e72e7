package trial

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission"
	"sentinela/internal/engine"
)

// Permission is what the permission rules of all scopes make of a tool call.
type Permission struct {
	// Decision is deny, ask, allow or none.
	Decision string `json:"decision"`
	// Rule and Scope are "" if no rule decides.
	Rule  string `json:"rule"`
	Scope string `json:"scope"`
	// Outcome is what the client then does unless a hook objects: it runs or asks, or the call is denied.
	Outcome string `json:"outcome"`
}

// Permit answers for the tool call of a payload, in a client that was started in project.
// If one of the trials rewrote the command, the new one is judged, unless a rule denies or asks about the original.
func Permit(payload hook.Payload, project string, trials []Result) Permission {
	policy := permission.Load(project)
	if _, objects := policy.Objection(payload.Tool, payload.Cwd); !objects {
		for _, trial := range trials {
			if trial.Verdict == string(engine.Rewrote) {
				input, _ := sjson.Set(payload.Tool.Input, "command", trial.Reason) // the path is a constant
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
