package transcript

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxDetail is how many bytes of a tool's input or result are shown.
const maxDetail = 2000

// Render streams the conversation in r to w as Markdown, and reads r to its end.
// The caller learns of a failed write from w.Flush.
func Render(w *bufio.Writer, r io.Reader) error {
	speaker := ""
	for line, err := range new(Reader).Records(r) {
		switch {
		case errors.Is(err, ErrTooLong):
			fmt.Fprintf(w, "\n*A record of over %d MiB is only in the full transcript.*\n", maxRecord>>20)
		case err != nil:
			return err
		default:
			speaker = renderRecord(w, Decode(line), speaker)
		}
	}
	return nil
}

// renderRecord writes one record, under a new heading if the speaker changes, and returns who spoke last.
func renderRecord(w io.Writer, record Record, speaker string) string {
	author := "User"
	switch {
	case record.Type == System && record.Subtype == "compact_boundary":
		fmt.Fprint(w, "\n---\n\n*The conversation was compacted here.*\n")
		return ""
	case record.IsMeta, record.Type != User && record.Type != Assistant:
		return speaker
	case record.Type == Assistant:
		author = "Assistant"
	}

	say := func(who, text string) {
		if who != speaker {
			fmt.Fprintf(w, "\n## %s\n", who)
		}
		speaker = who
		fmt.Fprint(w, "\n", text, "\n")
	}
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
	return speaker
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
