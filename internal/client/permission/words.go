package permission

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is an argument, as written and with its quotes removed.
type word struct {
	text  string // As written.
	value string // Without quotes, or as written if the value is not known.
	known bool   // The client can tell the value without running anything.
}

// word reads one argument, and marks the line if the client would not trust its reading of it.
func (r *lineReader) word(w *syntax.Word) word {
	text := r.source(w)
	value, known := r.value(w.Parts, false)
	if !known {
		r.line.expands = true
		r.line.complex = true
		return word{text: text, value: text}
	}

	// The client does not interpret {a,b} or an escaped space.
	for _, part := range w.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			hasBraces := strings.Contains(literal.Value, "{") && strings.Contains(literal.Value, ",")
			r.line.complex = r.line.complex || hasBraces || strings.Contains(literal.Value, `\ `)
		}
	}
	return word{text: text, value: value, known: true}
}

// value removes the quotes of a word, and fills in the variables that the line itself has set.
func (r *lineReader) value(parts []syntax.WordPart, quoted bool) (value string, known bool) {
	var out strings.Builder
	for _, part := range parts {
		text, known := "", true
		switch part := part.(type) {
		case *syntax.Lit:
			text = part.Value
			if !quoted {
				text = strings.ReplaceAll(text, `\`, "")
			}
		case *syntax.SglQuoted:
			text, known = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			text, known = r.value(part.Parts, true)
		case *syntax.ParamExp:
			text, known = r.variable(part, quoted)
		case *syntax.CmdSubst:
			text, known = r.source(part), isLiteralText(part)
		case *syntax.ArithmExp:
			text = r.source(part)
		default:
			known = false
		}

		if !known {
			return "", false
		}
		out.WriteString(text)
	}
	return out.String(), true
}

// variable returns the value of $NAME. The client knows $HOME, a quoted "$PWD" and what the line itself has set. It
// knows no ${NAME}.
func (r *lineReader) variable(expansion *syntax.ParamExp, quoted bool) (value string, known bool) {
	const maxValue = 4096 // Each a=$a$a doubles the length, so values must be bounded.

	if !expansion.Short || expansion.Param == nil {
		return "", false
	}
	if expansion.Param.Value == "PWD" {
		return r.dir, quoted
	}

	value, known = r.variables[expansion.Param.Value]
	r.line.complex = r.line.complex || expansion.Param.Value != "HOME"
	return value, known && len(value) < maxValue
}
