package hook

import (
	"encoding/json"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Split returns the payloads that Claude Code would have sent in the place of another client's payload. A patch becomes
// one edit for each of its files, and an event that Claude Code would not have sent has no parts. If isSplit is false,
// the payload stands for itself.
func (p Payload) Split() (parts []Payload, isSplit bool) { return p.parts, p.parts != nil }

// PatchParts returns a copy of the payload for each file that a patch edits. It is for a shell call that applies the
// patch in dir.
func (p Payload) PatchParts(patch, dir string) []Payload {
	return p.splitInto(patchCalls(patch, dir)...).parts
}

// ignored returns the payload as one for which no check runs.
func (p Payload) ignored() Payload {
	p.parts = []Payload{}
	return p
}

// splitInto returns the payload with one part for each of the calls. Its own fields are those of the first part.
func (p Payload) splitInto(calls ...ToolCall) Payload {
	if len(calls) == 0 {
		p.Tool = ToolCall{Name: "Edit"} // An edit without a path fails validation, so the call is refused.
		return p
	}

	// The result describes the whole call and grows with the number of files, so it is not copied into each part.
	shared := p.withoutRaw("tool_input", "tool_response", "tool_result")
	var parts []Payload
	for _, call := range calls {
		part := shared.withRaw("tool_name", call.Name).WithInput(call.Input)
		part.Tool = call
		parts = append(parts, part)
	}

	p = parts[0]
	p.parts = parts
	return p
}

// withBatchEnd adds a PostToolBatch part after a finished call, for a client that has no such event.
func (p Payload) withBatchEnd() Payload {
	if p.parts == nil {
		p.parts = []Payload{p}
	}

	batch := p.parts[0].withoutRaw("tool_name", "tool_input", "tool_response", "tool_result", "error")
	var calls []json.RawMessage
	for _, part := range p.parts {
		batch.Batch = append(batch.Batch, part.Tool)
		calls = append(calls, json.RawMessage(gjson.Get(part.Raw, "{tool_name,tool_input}").Raw))
	}
	batch.Tool = ToolCall{}

	p.parts = append(p.parts, batch.withEvent(PostToolBatch).withRaw("tool_calls", calls))
	return p
}

// withEvent changes the event's name, both in Event and in Raw.
func (p Payload) withEvent(name EventName) Payload {
	p.Event = name
	return p.withRaw("hook_event_name", name)
}

// withRaw sets a field in Raw, which users' scripts read. The parsed fields do not change.
func (p Payload) withRaw(key string, value any) Payload {
	p.Raw, _ = sjson.Set(p.Raw, key, value) // This cannot fail: Raw is an object, and the keys are plain.
	return p
}

// withoutRaw deletes fields from Raw.
func (p Payload) withoutRaw(keys ...string) Payload {
	for _, key := range keys {
		p.Raw, _ = sjson.Delete(p.Raw, key)
	}
	return p
}
