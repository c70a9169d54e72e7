package transcript

import (
	"bytes"
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// ErrDamaged is returned for a line that is not a JSON object.
var ErrDamaged = errors.New("the record is damaged")

// Call is one use of a tool that the model asked for.
type Call struct {
	ID    string
	Tool  string
	Input string // A JSON object.
	Cwd   string
	Time  time.Time // Zero, and so older than any date, if the record has no timestamp.
}

// Calls returns the tool calls in one line of a transcript. Most lines have none, and are not decoded.
func Calls(line []byte) (calls []Call, err error) {
	// This finds "tool_use", and is much faster than a search that starts with a quote, the commonest byte in JSON.
	mayHoldCalls := bytes.Contains(line, []byte(`_use"`))
	if !isIntact(line, mayHoldCalls) {
		return nil, ErrDamaged
	}
	if !mayHoldCalls {
		return nil, nil
	}

	record := Decode(line)
	if record.Type != Assistant {
		return nil, nil
	}
	for block := range record.Blocks {
		if block.Type == ToolUse && block.Tool != "" && strings.HasPrefix(block.Input, "{") {
			calls = append(calls, Call{block.ID, block.Tool, block.Input, record.Cwd, record.Time})
		}
	}
	return calls, nil
}

// isIntact reports whether a line is a JSON object. Long lines without calls hold the tools' output and make up most
// of a file, so only their ends are checked.
func isIntact(line []byte, mayHoldCalls bool) bool {
	const long = 4 << 10

	hasBraces := bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(bytes.TrimSpace(line), []byte("}"))
	return hasBraces && (!mayHoldCalls && len(line) > long || gjson.ValidBytes(line))
}
