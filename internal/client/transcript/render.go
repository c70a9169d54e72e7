// Package transcript finds and reads the client's records of sessions. Start with [Find] and [Reader].
package transcript

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

const maxDetail = 2000 // of a tool's input or result

// Render streams the conversation in r to w as Markdown, and reads r to its end.
// The caller learns of a failed write from w.Flush.
func Render(w *bufio.Writer, r io.Reader) error {
	speaker := ""
	for record, err := range new(Reader).Records(r) {
		switch {
		case errors.Is(err, ErrTooLong):
			fmt.Fprintf(w, "\n*A record of over %d MiB is only in the full transcript.*\n", maxRecord>>20)
		case err != nil:
			return err
		default:
			speaker = render(w, gjson.ParseBytes(record), speaker)
		}
	}
	return nil
}

// render writes one record and returns who spoke last.
func render(w io.Writer, record gjson.Result, speaker string) string {
	kind := record.Get("type").Str
	if kind == "system" && record.Get("subtype").Str == "compact_boundary" {
		fmt.Fprint(w, "\n---\n\n*The conversation was compacted here.*\n")
		return ""
	}
	if kind != "user" && kind != "assistant" || record.Get("isMeta").Bool() {
		return speaker
	}
	say := func(who, text string) {
		if who != speaker {
			fmt.Fprintf(w, "\n## %s\n", who)
		}
		speaker = who
		fmt.Fprint(w, "\n", text, "\n")
	}
	who := map[string]string{"user": "User", "assistant": "Assistant"}[kind]
	content := record.Get("message.content")
	if content.Type == gjson.String {
		say(who, content.Str)
		return speaker
	}
	for _, block := range content.ForEach {
		switch block.Get("type").Str {
		case "text":
			say(who, block.Get("text").Str)
		case "tool_use":
			say(who, "**"+block.Get("name").Str+"**\n\n"+fenced(block.Get("input").Raw))
		case "tool_result":
			say("Assistant", "Result:\n\n"+fenced(resultText(block.Get("content"))))
		case "image":
			say(who, "*An image.*")
		}
	}
	return speaker
}

func resultText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, block := range content.ForEach {
		texts = append(texts, block.Get("text").Str)
	}
	return strings.Join(texts, "\n")
}

func fenced(text string) string {
	if len(text) > maxDetail {
		text = strings.ToValidUTF8(text[:maxDetail], "") + "\n[the rest is in the full transcript]"
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "\n" + text + "\n" + fence
}
