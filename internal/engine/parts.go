package engine

import (
	"slices"
	"strings"

	"sentinela/internal/client/hook"
)

// parts returns the calls that the checks see. Usually that is the call itself, but a call that stands for several
// others is split, so that a check which knows only Write and Edit still sees every file of a patch.
func (c *Call) parts() (calls []*Call) {
	payloads, isSplit := c.Split()
	if !isSplit {
		calls = append(calls, c)
	}

	// A patch can also come through the shell, as in `apply_patch <<'EOF'`. The command is then judged as well.
	if c.isBeforeShell() && strings.Contains(c.Tool.Command, hook.PatchTool) {
		for _, patch := range c.Effects().Patches() {
			payloads = append(payloads, c.PatchParts(patch.Text, patch.Dir)...)
		}
	}

	for _, payload := range payloads {
		part := c.derive(payload)
		part.IsPart = true
		calls = append(calls, part)
	}
	return calls
}

// isBeforeShell reports whether the call announces a shell command that has not run yet.
func (c *Call) isBeforeShell() bool { return c.Event == hook.PreToolUse && c.Tool.IsShell() }

// joinParts makes one report on a call from the reports on its parts.
func joinParts(call *Call, parts []*Report) *Report {
	if len(parts) == 1 && parts[0].Call == call {
		return parts[0]
	}

	// Allowing one file of a patch must not allow the others.
	allowed := !slices.ContainsFunc(parts, func(part *Report) bool { return part.Reply().Decision != hook.Allow })

	r := &Report{Call: call, latest: call, parts: len(parts)}
	for _, part := range parts {
		if part.Call == call {
			r.latest = part.latest
		}
		for _, result := range part.Results {
			result.Part = part.Call
			if result.Reply.Decision == hook.Allow && !allowed {
				result.Reply.Decision = ""
				result.Reply.Reason = ""
			}
		}
		r.Results = append(r.Results, part.Results...)
	}
	return r
}
