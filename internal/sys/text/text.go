// Package text shortens, cleans and splits text for the model, the user and the logs.
//
// What a hook prints often comes from elsewhere: a file name, a commit subject, the output of a test run. Such text may
// be huge, may not be UTF-8, and may hold terminal escape sequences. [Plain] and [Clip] make a value fit in a
// sentence, [Trim] makes a program's output fit in a reply, and [Listing] does the same for a list. Limits are in
// bytes, and a cut never leaves half a character.
package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/regex"
)

// MaxOutput is how many bytes of a program's output the model gets. The client caps all of a hook's text at 10,000
// characters.
const MaxOutput = 4000

// Plain replaces each control character with a space, so that the text is one line and is safe to print.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Clip cuts text that is longer than limit bytes, and marks the cut with "…".
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Trim cuts a program's output to about limit bytes, at line boundaries where it can. It keeps the start, and the end,
// where the summary usually is. It also drops escape sequences and invalid UTF-8.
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

// WithoutEscapes drops a terminal's sequences for colours, cursor movements and links. A library could do this, but its
// initialisation would add a twentieth to the time of every hook call.
func WithoutEscapes(output string) string {
	if !strings.Contains(output, "\x1b") {
		return output
	}
	// The alternatives are a control sequence, an operating system command, and any other escape.
	escape := regex.Get(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[ -/]*[0-~])?`)
	return escape.ReplaceAllString(output, "")
}

// Listing returns lines as an indented list, which stops once it has reached limit bytes. If it shows fewer than total
// lines, it ends with a line such as "… and 3 more".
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

// Count puts a number before a noun that has a regular plural, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Lines returns the lines of text that are not empty, without their LF or CRLF endings.
func Lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// Records splits output in which each entry ends with a NUL, as git's does with -z.
func Records(output string) []string {
	return slices.DeleteFunc(strings.Split(output, "\x00"), func(record string) bool { return record == "" })
}

// Unix removes a byte order mark and Windows line endings.
func Unix(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

// SplitOutside splits a list at the commas outside a kind of brackets. It trims the items, and drops blank ones.
func SplitOutside(list string, opening, closing rune) []string {
	depth := 0
	items := strings.FieldsFunc(list, func(r rune) bool {
		switch r {
		case opening:
			depth++
		case closing:
			depth--
		}
		return r == ',' && depth <= 0
	})
	return lists.Without(lists.Map(items, strings.TrimSpace), []string{""})
}

// HasOnly reports whether text is made only of ASCII letters, digits and the characters in others.
func HasOnly(text, others string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		isAlphanumeric := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		return !isAlphanumeric && !strings.ContainsRune(others, r)
	})
}
