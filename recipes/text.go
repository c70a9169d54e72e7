package recipes

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// maxOutput is how much of a program's output the model gets. The client's cap on all of a hook's text is 10,000 characters.
const maxOutput = 4000

// plain makes text one line without control characters.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// clip cuts text to about limit bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// trim cuts a program's output to about limit bytes, keeping its start and its end, where the summary is.
func trim(output string, limit int) string {
	output = strings.TrimSpace(strings.ToValidUTF8(ansi.Strip(output), ""))
	if len(output) <= limit {
		return output
	}
	head, tail := output[:limit/2], output[len(output)-limit/2:]
	if i := strings.LastIndexByte(head, '\n'); i > 0 {
		head = head[:i]
	}
	if _, rest, found := strings.Cut(tail, "\n"); found {
		tail = rest
	}
	return strings.ToValidUTF8(head+"\n[… trimmed …]\n"+tail, "")
}

// listing indents as many of the lines as fit in limit bytes, and counts the rest of total.
func listing(lines []string, total, limit int) string {
	var out strings.Builder
	shown := 0
	for ; shown < len(lines) && out.Len() < limit; shown++ {
		out.WriteString("  " + clip(plain(lines[shown]), 200) + "\n")
	}
	if shown < total {
		fmt.Fprintf(&out, "  … and %d more\n", total-shown)
	}
	return out.String()
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
