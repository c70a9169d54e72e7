package hook

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// ChangeOutput applies change to each text in the output of a finished call. It returns the JSON for [Reply.Output],
// which has the shape of the original, and reports whether any text changed.
func (p Payload) ChangeOutput(change func(text string) string) (output string, changed bool) {
	field := "tool_response"
	switch {
	case p.client == Copilot:
		field = "tool_result.text_result_for_llm"
	case p.Event == PostToolUseFailure:
		field = "error"
	}

	original := gjson.Get(p.Raw, field).Raw
	var edited strings.Builder
	for rest := original; ; {
		start := strings.IndexByte(rest, '"')
		if start < 0 {
			return edited.String() + rest, changed
		}

		text := gjson.Parse(rest[start:])
		encoded := []byte(text.Raw)
		if replaced := change(text.Str); replaced != text.Str {
			encoded, _ = json.Marshal(replaced) // A string can always be encoded.
			changed = true
		}
		edited.WriteString(rest[:start])
		edited.Write(encoded)
		rest = rest[start+len(text.Raw):]
	}
}
