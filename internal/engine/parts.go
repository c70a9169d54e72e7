package engine

import (
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/text"
)

// parts returns the calls that the checks are shown: the call itself, unless it stands for others. So a check that
// knows Write and Edit sees every file of a patch.
func (c *Call) parts() (calls []*Call) {
	payloads, isSplit := c.Split()
	if !isSplit {
		calls = append(calls, c)
	}
	if c.Event == hook.PreToolUse && c.Tool.IsShell() && strings.Contains(c.Tool.Command, hook.PatchTool) {
		for _, patch := range c.Effects().Patches() {
			payloads = append(payloads, c.PatchParts(patch.Text, patch.Dir)...)
		}
	}

	for _, payload := range payloads {
		part := NewCall(payload, c.Project)
		part.Probe = c.Probe
		part.Past = c.Past
		part.isPart = true
		calls = append(calls, part)
	}
	return calls
}

// whole makes one report on a call from those on its parts.
func whole(call *Call, parts []*Report) *Report {
	if len(parts) == 1 && parts[0].Call == call {
		return parts[0]
	}

	// To allow one file of a patch is not to allow the others.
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

// refuseRewrite answers for a check that rewrote a part, which the client has no way to take.
func (r *Report) refuseRewrite(rewriter *Result) {
	input := rewriter.Reply.Input
	rewriter.Reply.Input = ""
	if input != r.Call.Tool.Input {
		rewriter.Reply = Deny("Rule %s would rewrite this call, which cannot be done here. Make it yourself, as: %s",
			rewriter.Check.Name, text.Clip(input, 2000))
	}
}
