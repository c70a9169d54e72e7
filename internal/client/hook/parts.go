package hook

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/sjson"
)

// Split returns the events that Claude Code would have sent in the place of another client's one, if that is not just
// the payload itself. A patch is an edit of each of its files, and some events stand for none at all.
func (p Payload) Split() (parts []Payload, isSplit bool) { return p.parts, p.isSplit }

// PatchParts returns, for a shell call that applies a patch in dir, the same event for each of the patch's files.
func (p Payload) PatchParts(patch, dir string) []Payload {
	return p.splitInto(patchCalls(patch, dir)...).parts
}

// ignored marks an event for which Claude Code would have sent none.
func (p Payload) ignored() Payload {
	p.isSplit = true
	p.parts = nil
	return p
}

// splitInto replaces a tool call with others. The payload itself reads as the first.
func (p Payload) splitInto(calls ...ToolCall) Payload {
	if len(calls) == 0 {
		p.Tool = ToolCall{Name: "Edit"} // which is refused for want of a path
		return p
	}

	// The result is of the whole call, and as long as the list of its files.
	shared := p.without("tool_input", "tool_response", "tool_result")
	var parts []Payload
	for _, call := range calls {
		part := shared.with("tool_name", call.Name).WithInput(call.Input)
		part.Tool = call
		parts = append(parts, part)
	}

	p = parts[0]
	p.isSplit = true
	p.parts = parts
	return p
}

// asOwnBatch follows a finished call with the end of its batch, for a client that has no such event.
func (p Payload) asOwnBatch() Payload {
	if !p.isSplit {
		p.parts = []Payload{p}
		p.isSplit = true
	}

	type batchCall struct {
		Name  string          `json:"tool_name"`
		Input json.RawMessage `json:"tool_input,omitempty"`
	}
	batch := p.parts[0].without("tool_name", "tool_input", "tool_response", "tool_result", "error")
	var calls []batchCall
	for _, part := range p.parts {
		batch.Batch = append(batch.Batch, part.Tool)
		calls = append(calls, batchCall{part.Tool.Name, json.RawMessage(part.Tool.Input)})
	}
	batch.Tool = ToolCall{}

	p.parts = append(slices.Clone(p.parts), batch.withEvent(PostToolBatch).with("tool_calls", calls))
	return p
}

func (p Payload) withEvent(name EventName) Payload {
	p.Event = name
	return p.with("hook_event_name", name)
}

// with sets a field of Raw alone, which the users' scripts read.
func (p Payload) with(key string, value any) Payload {
	p.Raw, _ = sjson.Set(p.Raw, key, value) // Raw is an object, and the keys are plain
	return p
}

func (p Payload) without(keys ...string) Payload {
	for _, key := range keys {
		p.Raw, _ = sjson.Delete(p.Raw, key)
	}
	return p
}
