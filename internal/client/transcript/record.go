// Package transcript finds and reads the files in which Claude Code records its sessions.
//
// A transcript has one JSON object on each line. [Find] lists a project's transcripts, a [Reader] streams their lines,
// and [Decode] turns a line into a [Record]. Only this file knows the records' field names. [Calls], [HookFailures]
// and [Render] are built on Decode.
//
// Transcripts run to gigabytes, mostly of tools' output. A caller that wants one kind of record therefore searches
// the line's bytes for a telltale word before it decodes the line.
package transcript

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
)

// RecordType says who wrote a record. The client has more types than are named here.
type RecordType string

// The types of record that make up the conversation.
const (
	User      RecordType = "user" // A prompt, or the results of tools.
	Assistant RecordType = "assistant"
	System    RecordType = "system"
)

// Record is one line of a transcript. A field that the line lacks is zero.
type Record struct {
	Type    RecordType
	Subtype string // Set in a System record, such as "compact_boundary".
	ID      string
	Cwd     string
	Time    time.Time
	IsMeta  bool // The client wrote the message itself, and does not show it to the user.

	// These parts are decoded on demand.
	content, attachment gjson.Result
}

// Decode reads one line of a transcript. It takes what it can from a damaged line. The Record holds no reference to
// the line's bytes, so it outlives the next read.
func Decode(line []byte) (record Record) {
	for key, value := range gjson.ParseBytes(line).ForEach {
		switch key.Str {
		case "type":
			record.Type = RecordType(value.Str)
		case "subtype":
			record.Subtype = value.Str
		case "uuid":
			record.ID = value.Str
		case "cwd":
			record.Cwd = value.Str
		case "timestamp":
			record.Time = value.Time()
		case "isMeta":
			record.IsMeta = value.Bool()
		case "message":
			record.content = value.Get("content")
		case "attachment":
			record.attachment = value
		}
	}
	return record
}

// BlockType says what a part of a message holds. The client has more types than are named here.
type BlockType string

// The types of block.
const (
	Text       BlockType = "text"
	ToolUse    BlockType = "tool_use"
	ToolResult BlockType = "tool_result"
	Image      BlockType = "image"
)

// Block is one part of a message.
type Block struct {
	Type BlockType
	Text string // The words of a Text block, or the output in a ToolResult block.

	// A ToolUse block has the call's id, the tool's name and the tool's input as JSON.
	ID, Tool, Input string
}

// Blocks yields the parts of the record's message. A message that is a plain string is one [Text] block.
func (r Record) Blocks(yield func(Block) bool) {
	r.content.ForEach(func(_, block gjson.Result) bool { return yield(decodeBlock(block)) })
}

func decodeBlock(raw gjson.Result) (block Block) {
	if raw.Type == gjson.String {
		return Block{Type: Text, Text: raw.Str}
	}
	for key, value := range raw.ForEach {
		switch key.Str {
		case "type":
			block.Type = BlockType(value.Str)
		case "text", "content":
			block.Text = textOf(value)
		case "id":
			block.ID = value.Str
		case "name":
			block.Tool = value.Str
		case "input":
			block.Input = value.Raw
		}
	}
	return block
}

// textOf returns a string as it is, and a list of blocks as their texts on separate lines.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, block := range content.ForEach {
		texts = append(texts, block.Get("text").Str)
	}
	return strings.Join(texts, "\n")
}

// The types of attachment with which the client records a hook that did not end well.
const (
	hookError     = "hook_non_blocking_error"
	hookCancelled = "hook_cancelled"
)

// hookFailure returns the failure that the record reports, if it reports one. A hook that was cancelled without
// timing out was interrupted by the user, which is no failure.
func (r Record) hookFailure() (failure HookFailure, found bool) {
	field := r.attachment.Get
	switch kind := field("type").Str; {
	case kind == hookError:
		failure.Error = errorLine(field("stderr").Str)
	case kind == hookCancelled && field("timedOut").Bool():
		failure.Error = fmt.Sprintf("timed out after %g s", field("timeoutMs").Num/1000)
	default:
		return failure, false
	}

	failure.Event = hook.EventName(field("hookEvent").Str)
	failure.Label = field("command").Str
	failure.Status = int(field("exitCode").Int())
	failure.Last = r.Time
	failure.Count = 1
	return failure, true
}
