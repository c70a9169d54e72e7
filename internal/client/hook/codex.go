package hook

import (
	"cmp"

	"github.com/tidwall/gjson"
)

const cannotAsk = "This needs the user's consent, and a hook cannot ask for it here, so nothing ran. " +
	"Do not try another way: ask the user to do it."

func (p Payload) fromCodex() Payload {
	if p.Tool.Name == PatchTool {
		return p.splitInto(patchCalls(patchIn(gjson.Parse(p.Tool.Input)), p.Cwd)...)
	}
	return p
}

// forCodex must be exact: Codex voids the whole of a reply with a field or a pair of them that it does not expect.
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
		r.Decision = Allow // there, this only makes the rewrite count: the approval policy still applies
		r.Reason = ""
	default:
		r.Decision = ""
		r.Reason = ""
	}
	return r.Encode(eventName)
}
