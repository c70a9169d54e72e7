// Package transcript finds and reads the files in which Claude Code records its sessions.
//
// A transcript has one JSON object on each line. [Find] lists a project's transcripts, package jsonl streams their
// lines, and [Decode] turns a line into a [Record]. Only this file knows the records' field names. [Calls] and [Render]
// are built on Decode.
//
// Transcripts run to gigabytes, mostly of tools' output. A caller that wants one kind of record therefore searches
// the line's bytes for a telltale word before it decodes the line.
package transcript

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
)

// MaxRecord is the length of the longest line that is read. A longer record is an image or a huge tool result.
const MaxRecord = 4 << 20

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
	Cwd     string
	Time    time.Time
	IsMeta  bool // The client wrote the message itself, and does not show it to the user.

	content gjson.Result // It is decoded on demand.
}

// Decode reads one line of a transcript. It takes what it can from a damaged line. The Record holds no reference to
// the line's bytes, so it outlives the next read.
func Decode(line []byte) Record {
	fields := gjson.ParseBytes(line).Map()
	return Record{
		Type:    RecordType(fields["type"].Str),
		Subtype: fields["subtype"].Str,
		Cwd:     fields["cwd"].Str,
		Time:    fields["timestamp"].Time(),
		IsMeta:  fields["isMeta"].Bool(),
		content: fields["message"].Get("content"),
	}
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

func decodeBlock(raw gjson.Result) Block {
	if raw.Type == gjson.String {
		return Block{Type: Text, Text: raw.Str}
	}
	return Block{
		Type:  BlockType(raw.Get("type").Str),
		Text:  raw.Get("text").Str + textOf(raw.Get("content")),
		ID:    raw.Get("id").Str,
		Tool:  raw.Get("name").Str,
		Input: raw.Get("input").Raw,
	}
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

// decodeFailure returns the failure of a hook that a line reports, if it reports one, and the id of the record. A hook
// that was cancelled without timing out was interrupted by the user, which is no failure.
func decodeFailure(line []byte) (failure HookFailure, id string, found bool) {
	const failed, cancelled = `"hook_non_blocking_error"`, `"hook_cancelled"`
	if !bytes.Contains(line, []byte(failed)) && !bytes.Contains(line, []byte(cancelled)) {
		return failure, "", false
	}

	record := gjson.ParseBytes(line)
	field := record.Get("attachment").Get
	switch kind := field("type").Raw; {
	case kind == failed:
		failure.Error = errorLine(field("stderr").Str)
	case kind == cancelled && field("timedOut").Bool():
		failure.Error = fmt.Sprintf("timed out after %g s", field("timeoutMs").Num/1000)
	default:
		return failure, "", false
	}

	failure.Event = hook.EventName(field("hookEvent").Str)
	failure.Label = field("command").Str
	failure.Status = int(field("exitCode").Int())
	failure.Last = record.Get("timestamp").Time()
	failure.Count = 1
	return failure, record.Get("uuid").Str, true
}
