package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"sentinela/generator"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/regex"

	"golang.org/x/term"
)

// style is the parameter of an ANSI escape sequence for a colour or a weight. The empty style is plain text.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// printer writes to one stream. Much of its text comes from settings files, logs and transcripts, so it hides
// credentials, and escapes the control characters that could drive the terminal or reorder what it shows.
type printer struct {
	w               io.Writer
	terminal, color bool
	failure         error // It is the first error in writing, which [Run] reports at the end.
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func newPrinter(w io.Writer) *printer {
	terminal := isTerminal(w)
	color := terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &printer{w: w, terminal: terminal, color: color}
}

// write prints text as it is, without escaping.
func (p *printer) write(text string) {
	_, err := io.WriteString(p.w, text)
	p.failure = cmp.Or(p.failure, err)
}

// escapeControls spells out each control character that is not in kept, as in \x1b. Beyond ASCII it writes \u202e,
// which means the same character in JSON.
func escapeControls(text, kept string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case !unicode.In(r, unicode.Cc, unicode.Bidi_Control) || strings.ContainsRune(kept, r):
			out.WriteString(text[:size])
		case r < utf8.RuneSelf:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		text = text[size:]
	}
	return out.String()
}

func (p *printer) printf(format string, args ...any) { p.styled("", format, args...) }

// styled is printf in a style.
func (p *printer) styled(s style, format string, args ...any) {
	p.show(s, secrets.Redact(fmt.Sprintf(format, args...)))
}

// show prints text that holds no credential, in a style if the stream shows colours. The style ends before a final line
// break.
func (p *printer) show(s style, text string) {
	text = escapeControls(strings.ToValidUTF8(text, "\uFFFD"), "\n\t")
	if body, ends := strings.CutSuffix(text, "\n"); p.color && s != "" {
		text = "\x1b[" + string(s) + "m" + body + "\x1b[0m"
		if ends {
			text += "\n"
		}
	}
	p.write(text)
}

func (p *printer) warn(warnings ...string) {
	for _, warning := range warnings {
		p.styled(yellow, "warning: ")
		p.printf("%s\n", warning)
	}
}

// summary prints what a plan changes. The plan has masked the credentials, except for any that could be shell code.
func (p *printer) summary(lines []generator.SummaryLine) {
	for _, line := range lines {
		if line.NeedsReview {
			p.show(yellow, "! "+oneLine(line.Text)+"\n")
		} else {
			p.show("", "  "+oneLine(line.Text)+"\n")
		}
	}
}

// diff prints a unified diff, whose credentials the plan has masked. A pipe gets the exact line endings, so that the
// diff can be applied; a terminal gets colours.
func (p *printer) diff(diff string) {
	if !p.terminal {
		p.write(escapeControls(diff, "\r\n\t"))
		return
	}
	for line := range strings.Lines(strings.ReplaceAll(diff, "\r\n", "\n")) {
		s := map[byte]style{'+': green, '-': red, '@': cyan}[line[0]]
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			s = bold
		}
		p.show(s, line)
	}
}

// table prints rows in columns with a gap between them. The first row is the heading, and the second column has the
// style second.
func (p *printer) table(rows [][]string, gap string, second style) {
	widths := make([]int, len(rows[0])-1) // The last column is not padded.
	for _, row := range rows {
		for column := range widths {
			widths[column] = max(widths[column], utf8.RuneCountInString(row[column]))
		}
	}

	rowStyle := faint
	for _, row := range rows {
		for column, width := range widths {
			look := rowStyle
			if column == 1 {
				look = cmp.Or(rowStyle, second)
			}
			p.styled(look, "%-*s%s", width, row[column], gap)
		}
		p.styled(rowStyle, "%s\n", row[len(widths)])
		rowStyle = ""
	}
}

func printJSON[T any](p *printer, value T) error {
	text, err := encodeJSON(value)
	// Each string is searched by itself, so that hiding a credential cannot break the syntax around it.
	member := regex.Get(`("diff": )?"(\\.|[^"\\])*"`)
	text = member.ReplaceAllStringFunc(text, func(literal string) string {
		var content string
		// A diff is matched with its key, and so is left as the plan has masked it.
		if json.Unmarshal([]byte(literal), &content) == nil && len(secrets.Find(content)) > 0 {
			literal, _ = encodeJSON(secrets.Redact(content))
		}
		return strings.TrimSuffix(literal, "\n")
	})
	p.write(escapeControls(text, "\n\x7f"))
	return err
}

func encodeJSON[T any](value T) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return text.String(), err
}

// oneLine escapes line breaks, so that a value cannot pass for another row of the output.
func oneLine(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", `\n`) }

// indented puts margin before each line of text.
func indented(text, margin string) string {
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}

// showList prints items as the only member of a JSON object, under key, or else each through asText. None is the
// message for an empty list.
func showList[T any](a *app, key string, items []T, none string, asText func(T)) error {
	if a.json {
		return printJSON(a.out, map[string][]T{key: append([]T{}, items...)})
	}
	if len(items) == 0 {
		a.err.printf("%s\n", none)
	}
	for _, item := range items {
		asText(item)
	}
	return nil
}

// verdictStyle returns the colour in which a verdict, or the severity of a finding, is shown.
func verdictStyle(verdict string) style {
	return cmp.Or(map[string]style{"deny": red, "error": red, "ask": yellow, "warning": yellow}[verdict], green)
}
