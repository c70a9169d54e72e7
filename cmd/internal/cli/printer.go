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

type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// printer writes text, which may be a user's, so that it stays text.
type printer struct {
	w               io.Writer
	terminal, color bool
	failure         error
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

func (p *printer) write(text string) {
	_, err := io.WriteString(p.w, text)
	p.failure = cmp.Or(p.failure, err)
}

func escape(text string) string {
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

func (p *printer) printf(format string, args ...any) { p.write(escape(fmt.Sprintf(format, args...))) }

func (p *printer) styled(s style, format string, args ...any) {
	text := escape(fmt.Sprintf(format, args...))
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

// diff prints a unified diff: to the byte, unless a person is reading.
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

// oneLine keeps a value from passing for another row.
func oneLine(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", `\n`) }

func indented(text, margin string) string {
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}
