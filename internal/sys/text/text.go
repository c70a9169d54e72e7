// Package text shortens and cleans text for the model, the user and the logs.
package text

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// MaxOutput is how much of a program's output the model gets. The client's cap on all of a hook's text is 10,000
// characters.
const MaxOutput = 4000

// Plain makes text one line without control characters.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Clip cuts text to about limit bytes.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Trim cuts a program's output to about limit bytes, keeping its start and its end, where the summary is.
func Trim(output string, limit int) string {
	output = strings.TrimSpace(strings.ToValidUTF8(WithoutEscapes(output), ""))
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

// WithoutEscapes drops a terminal's colours, movements and links. The library that does this costs every hook call a
// twentieth of its time at start-up.
func WithoutEscapes(output string) string {
	if !strings.Contains(output, "\x1b") {
		return output
	}
	escape := regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[ -/]*[0-~])?`)
	return escape.ReplaceAllString(output, "")
}

// Listing indents as many of the lines as fit in limit bytes, and counts the rest of total.
func Listing(lines []string, total, limit int) string {
	var out strings.Builder
	shown := 0
	for ; shown < len(lines) && out.Len() < limit; shown++ {
		out.WriteString("  " + Clip(Plain(lines[shown]), 200) + "\n")
	}
	if shown < total {
		fmt.Fprintf(&out, "  … and %d more\n", total-shown)
	}
	return out.String()
}

// Count puts a number before a noun, in the plural if need be.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Lines returns the lines of text that are not empty, whatever their endings.
func Lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// Records splits output in which each entry ends with a NUL, as git's does with -z.
func Records(output string) []string {
	return slices.DeleteFunc(strings.Split(output, "\x00"), func(record string) bool { return record == "" })
}
