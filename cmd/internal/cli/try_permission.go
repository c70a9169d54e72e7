package cli

import (
	"path/filepath"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine/trial"
)

// tryPermission returns the decision of the permission rules on a payload's tool call. Start is the folder in which
// the client starts.
func tryPermission(payload hook.Payload, start string, hooks []hookTrial) *trial.Permission {
	var trials []trial.Result
	for _, t := range hooks {
		trials = append(trials, t.Result)
	}

	payload.Cwd, _ = filepath.Abs(payload.Cwd)
	return new(trial.Permit(payload, start, trials))
}

func (a *app) showPermission(p *trial.Permission) {
	switch {
	case p.Decision == "none" && p.Outcome == "asks":
		a.out.printf("No permission rule decides; by itself, Claude Code asks about it.\n")
	case p.Decision == "none":
		a.out.printf("No permission rule decides; by itself, Claude Code runs it.\n")
	case p.Rule == "":
		a.out.styled(verdictStyle(p.Decision), "%-8s", p.Decision)
		a.out.printf("permission mode dontAsk: no rule allows it\n")
	default:
		a.out.styled(verdictStyle(p.Decision), "%-8s", p.Decision)
		a.out.printf("permission rule %s (%s scope)\n", oneLine(p.Rule), p.Scope)
	}
}
