package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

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

// printer writes to one stream. Much of its text comes from settings files, logs and transcripts, so it escapes control
// characters, which could otherwise drive the terminal.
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

// escapeControls spells out each control character other than a line break or a tab, as in \x1b.
func escapeControls(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			fmt.Fprintf(&out, `\x%02x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (p *printer) printf(format string, args ...any) {
	p.write(escapeControls(fmt.Sprintf(format, args...)))
}

// styled is printf in a style, if the stream shows colours. The style ends before a final line break.
func (p *printer) styled(s style, format string, args ...any) {
	text := escapeControls(fmt.Sprintf(format, args...))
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

// diff prints a unified diff. A pipe gets the exact bytes, so that the diff can be applied; a terminal gets colours.
func (p *printer) diff(diff string) {
	if !p.terminal {
		p.write(diff)
		return
	}
	for line := range strings.Lines(strings.ReplaceAll(diff, "\r\n", "\n")) {
		s := map[byte]style{'+': green, '-': red, '@': cyan}[line[0]]
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			s = bold
		}
		p.styled(s, "%s", line)
	}
}

func printJSON[T any](p *printer, value T) error {
	encoder := json.NewEncoder(p.w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// oneLine escapes line breaks, so that a value cannot pass for another row of the output.
func oneLine(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", `\n`) }

// indented puts margin before each line of text.
func indented(text, margin string) string {
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}
