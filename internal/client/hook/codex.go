package hook

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// cannotAsk is added to the reason when a question for the user has to become a denial.
const cannotAsk = "This needs the user's consent, and a hook cannot ask for it here, so nothing ran. " +
	"Do not try another way: ask the user to do it."

// fromCodex translates a payload of Codex CLI, which differs from Claude Code's only in how files are edited.
func (p Payload) fromCodex() Payload {
	if p.Tool.Name == PatchTool {
		return p.splitInto(patchCalls(patchIn(gjson.Parse(p.Tool.Input)), p.Cwd)...)
	}
	return p
}

// forCodex encodes a reply for Codex CLI. Codex discards a whole reply for one field, or one combination of fields,
// that it does not expect, so each case clears what must not be sent.
func (r Reply) forCodex(eventName EventName) []byte {
	switch {
	case r.Decision == Ask:
		r.Decision = Deny
		r.Reason = joinLines(r.Reason, cannotAsk)
		r.Input = ""
	case r.Decision == Deny:
		r.Reason = cmp.Or(r.Reason, "A hook refused this.")
		r.Input = ""
	case eventName == PreToolUse && r.Input != "":
		r.Decision = Allow // In Codex this only enables the new input. The approval policy still applies.
		r.Reason = ""
	default:
		r.Decision = ""
		r.Reason = ""
	}
	return r.Encode(eventName)
}
