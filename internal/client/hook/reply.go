package hook

import (
	"encoding/json"
	"strings"
)

// Decision is a hook's verdict. The zero value is no objection, which leaves the user's permission prompt in place.
type Decision string

// The decisions. Allow skips the user's permission prompt.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Reply is what a hook has to say, whatever the event.
type Reply struct {
	Decision Decision
	Reason   string
	Context  string // Text for the model.
	Message  string // Text for the user.
	Terminal string // An escape sequence for the user's terminal.
	Input    string // JSON that replaces the tool's input.
	Output   string // JSON that replaces the tool's output; see [Payload.ChangeOutput].

	Halt       bool   // Ends the agent's turn, whatever the event.
	HaltReason string // Tells the user why the turn ended.

	replacesResult bool // The reason takes the place of a tool's result, in a client that cannot edit one.
}

// Append adds the message for the user and the context for the model that more holds.
func (r *Reply) Append(more Reply) {
	r.Message = strings.TrimSpace(r.Message + "\n" + more.Message)
	r.Context = strings.TrimSpace(r.Context + "\n" + more.Context)
}

// wireReply is a reply as the client reads it.
type wireReply struct {
	Continue   *bool        `json:"continue,omitempty"`
	StopReason string       `json:"stopReason,omitempty"`
	Decision   string       `json:"decision,omitempty"`
	Reason     string       `json:"reason,omitempty"`
	Message    string       `json:"systemMessage,omitempty"`
	Terminal   string       `json:"terminalSequence,omitempty"`
	Specific   wireSpecific `json:"hookSpecificOutput,omitzero"`
}

// wireSpecific is the part of a reply whose fields depend on the event.
type wireSpecific struct {
	Event      EventName       `json:"hookEventName"`
	Permission Decision        `json:"permissionDecision,omitempty"`
	Reason     string          `json:"permissionDecisionReason,omitempty"`
	Input      json.RawMessage `json:"updatedInput,omitempty"`
	Output     json.RawMessage `json:"updatedToolOutput,omitempty"`
	Context    string          `json:"additionalContext,omitempty"`
	Action     string          `json:"action,omitempty"`
	Request    wireRequest     `json:"decision,omitzero"`
}

// wireRequest answers a PermissionRequest in the user's place.
type wireRequest struct {
	Behavior Decision `json:"behavior"`
	Message  string   `json:"message,omitempty"`
}

// Encode returns the reply in the form that the client accepts for the event, or nil if there is nothing to say.
// What the event cannot carry is left out, since the client rejects a reply that holds it.
func (r Reply) Encode(eventName EventName) []byte {
	if r == (Reply{}) {
		return nil
	}
	event, _ := FindEvent(eventName)
	wire := wireReply{Message: r.Message, Terminal: r.Terminal}
	if r.Halt {
		wire.Continue = new(false)
		wire.StopReason = r.HaltReason
	}

	specific := wireSpecific{Event: eventName}
	if event.Context {
		specific.Context = r.Context
	}
	if eventName == PostToolUse {
		specific.Output = json.RawMessage(r.Output)
	}
	switch {
	case eventName == PreToolUse:
		specific.Permission = r.Decision
		specific.Reason = r.Reason
		specific.Input = json.RawMessage(r.Input)
	case eventName == PermissionRequest && r.Decision == Allow:
		specific.Request.Behavior = Allow
	case r.Decision != Deny || !event.Blocks && !r.replacesResult: // The remaining forms can only block.
	case eventName == PermissionRequest:
		specific.Request = wireRequest{Deny, r.Reason}
	case event.Group == "MCP":
		specific.Action = "decline"
	default:
		wire.Decision = "block"
		wire.Reason = r.Reason
	}

	decides := specific.Permission != "" || specific.Request.Behavior != "" || specific.Action != ""
	if decides || specific.Context != "" || len(specific.Input)+len(specific.Output) > 0 {
		wire.Specific = specific
	}
	encoded, _ := json.Marshal(wire) // This cannot fail, since Input comes from a valid payload.
	return append(encoded, '\n')
}
