package transcript

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"sentinela/internal/sys/jsonl"
)

// maxDetail is how many bytes of a tool's input or result are shown.
const maxDetail = 2000

// Render streams the conversation in r to w as Markdown, with a heading wherever the speaker changes, and reads r to
// its end. The caller learns of a failed write from w.Flush.
func Render(w *bufio.Writer, r io.Reader) error {
	speaker := ""
	say := func(who, text string) {
		if who != speaker {
			fmt.Fprintf(w, "\n## %s\n", who)
		}
		speaker = who
		fmt.Fprint(w, "\n", text, "\n")
	}

	for line, err := range jsonl.Lines(r, MaxRecord) {
		switch record := Decode(line); {
		case errors.Is(err, jsonl.ErrTooLong):
			fmt.Fprintf(w, "\n*A record of over %d MiB is only in the full transcript.*\n", MaxRecord>>20)
		case err != nil:
			return err
		case record.Type == System && record.Subtype == "compact_boundary":
			fmt.Fprint(w, "\n---\n\n*The conversation was compacted here.*\n")
			speaker = ""
		case record.Type == User && !record.IsMeta:
			renderMessage(record, "User", say)
		case record.Type == Assistant && !record.IsMeta:
			renderMessage(record, "Assistant", say)
		}
	}
	return nil
}

// renderMessage passes each block of a message to say, as Markdown.
func renderMessage(record Record, author string, say func(who, text string)) {
	for block := range record.Blocks {
		switch block.Type {
		case Text:
			say(author, block.Text)
		case ToolUse:
			say(author, "**"+block.Tool+"**\n\n"+codeBlock(block.Input))
		case ToolResult: // The client files a result under the user, but it belongs with the call.
			say("Assistant", "Result:\n\n"+codeBlock(block.Text))
		case Image:
			say(author, "*An image.*")
		}
	}
}

// codeBlock shortens text to maxDetail, and puts it in a fence that is longer than any fence inside it.
func codeBlock(text string) string {
	if len(text) > maxDetail {
		text = strings.ToValidUTF8(text[:maxDetail], "") + "\n[the rest is in the full transcript]"
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "\n" + text + "\n" + fence
}
