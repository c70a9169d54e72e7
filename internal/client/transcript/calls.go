package transcript

import (
	"bytes"
	"errors"
	"time"

	"github.com/tidwall/gjson"
)

// ErrDamaged stands for a record that is not a JSON object.
var ErrDamaged = errors.New("the record is damaged")

// Call is one use of a tool that the model asked for.
type Call struct {
	ID    string
	Tool  string
	Input string // a JSON object
	Cwd   string
	Time  time.Time
}

// Calls returns the tool calls in one record. Most records have none.
func Calls(record []byte) (calls []Call, err error) {
	mayHoldCalls := bytes.Contains(record, []byte(`_use"`)) // much faster than a search that starts with a quote
	if !isWhole(record, mayHoldCalls) {
		return nil, ErrDamaged
	}
	if !mayHoldCalls {
		return nil, nil
	}

	var kind, cwd, timestamp string
	var content gjson.Result
	for key, value := range gjson.ParseBytes(record).ForEach {
		switch key.Str {
		case "type":
			kind = value.Str
		case "cwd":
			cwd = value.Str
		case "timestamp":
			timestamp = value.Str
		case "message":
			content = value.Get("content")
		}
	}
	if kind != "assistant" {
		return nil, nil
	}

	when, _ := time.Parse(time.RFC3339, timestamp) // without one, the call is older than any date
	for _, block := range content.ForEach {
		if call, isCall := callIn(block); isCall {
			call.Cwd = cwd
			call.Time = when
			calls = append(calls, call)
		}
	}
	return calls, nil
}

// isWhole looks only at the ends of a long record without calls. Such records, the tools' output, are most of a file.
func isWhole(record []byte, mayHoldCalls bool) bool {
	const long = 4 << 10

	isClosed := bytes.HasPrefix(record, []byte("{")) && bytes.HasSuffix(bytes.TrimSpace(record), []byte("}"))
	return isClosed && (!mayHoldCalls && len(record) > long || gjson.ValidBytes(record))
}

func callIn(block gjson.Result) (call Call, isCall bool) {
	for key, value := range block.ForEach {
		switch {
		case key.Str == "type":
			isCall = value.Str == "tool_use"
		case key.Str == "id":
			call.ID = value.Str
		case key.Str == "name":
			call.Tool = value.Str
		case key.Str == "input" && value.IsObject():
			call.Input = value.Raw
		}
	}
	return call, isCall && call.Tool != "" && call.Input != ""
}
