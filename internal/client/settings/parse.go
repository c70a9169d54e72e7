package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	bom        = "\uFEFF"
	whitespace = " \t\r\n"
	maxDepth   = 100
	// After maxFaults mistakes of syntax, the text is taken for something other than JSON.
	maxFaults = 100
)

// Position turns an offset into a line and a column in characters, both from 1.
func Position(text string, offset int) (line, column int) {
	before := strings.TrimPrefix(text[:offset], bom)
	lastLine := before[strings.LastIndexByte(before, '\n')+1:]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(lastLine) + 1
}

// Blank reports whether text holds nothing, which the client reads as {}.
func Blank(text string) bool { return strings.Trim(strings.TrimPrefix(text, bom), whitespace) == "" }

// Parse returns the top object of text and the faults in its syntax. It reads past comments and trailing commas,
// so that a file's other faults can be reported with them; after any other fault the Node is zero.
func Parse(text string) (Node, []Fault) {
	if Blank(text) {
		return Node{}, nil
	}

	clean, faults, readable := scanSyntax(text)
	if !readable {
		return Node{}, faults
	}
	if !json.Valid(clean) {
		return Node{}, append(faults, syntaxFault(clean))
	}

	root := Root(string(clean))
	if !root.IsObject() {
		fault := badShape(root, true, "the top level is not an object", "put the settings between { and }")
		return Node{}, append(faults, fault)
	}
	return root, faults
}

// invalidJSON returns a fault of syntax, for which the client discards the file.
func invalidJSON(offset int, problem, fix string) Fault {
	return Fault{Code: "invalid-json", Offset: offset, Problem: problem, Fix: fix, Fatal: true}
}

// TrailingComma is the Problem of a fault that is fixed by deleting the byte at its Offset.
const TrailingComma = "trailing comma"

// scanSyntax finds the usual mistakes in JSON that was edited by hand. It returns a copy of the text with spaces in the
// place of comments, trailing commas and a byte-order mark, so that every offset stays the same. If readable is false,
// the text cannot be parsed even so.
func scanSyntax(text string) (clean []byte, faults []Fault, readable bool) {
	clean = []byte(text)
	blank := func(from, to int) { copy(clean[from:to], strings.Repeat(" ", to-from)) }
	if strings.HasPrefix(text, bom) {
		blank(0, len(bom))
	}

	// Depth is limited because the checks recurse into nested values.
	depth := 0
	comma := -1 // The offset of the last token, if that token is a comma after a value.
	previous := byte('[')
	for i := 0; i < len(clean) && len(faults) < maxFaults; i++ {
		c := clean[i]
		switch rest := text[i:]; {
		case strings.IndexByte(whitespace, c) >= 0:
			continue
		// A string may hold anything, such as the // of a URL. An unclosed one ends with its line.
		case c == '"':
			for i++; i < len(text) && text[i] != '"' && text[i] != '\n'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case c == '#' || strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*"):
			closer := "\n"
			if strings.HasPrefix(rest, "/*") {
				closer = "*/"
			}
			_, after, _ := strings.Cut(rest[1:], closer)
			faults = append(faults, invalidJSON(i, "comment",
				`JSON has no comments: delete it, or move its text into a key such as "//"`))
			blank(i, len(text)-len(after))
			continue
		case strings.HasPrefix(rest, "<<<<<<<"), strings.HasPrefix(rest, "======="), strings.HasPrefix(rest, ">>>>>>>"):
			return nil, append(faults, invalidJSON(i, "merge conflict marker", "resolve the conflict")), false
		case c == '{' || c == '[':
			depth++
			if depth > maxDepth {
				problem := fmt.Sprintf("nested deeper than the limit of %d levels", maxDepth)
				return nil, append(faults, invalidJSON(i, problem, "flatten this value")), false
			}
		case c == '}' || c == ']':
			depth--
			if comma >= 0 {
				faults = append(faults, invalidJSON(comma, TrailingComma, "delete the comma"))
				blank(comma, comma+1)
			}
		}

		comma = -1
		// A comma that follows no value, as in [,] or [1,,], is another mistake, which encoding/json reports.
		if c == ',' && !strings.ContainsRune("[{,:", rune(previous)) {
			comma = i
		}
		previous = c
	}
	return clean, faults, len(faults) < maxFaults
}

// syntaxFault explains the first error that encoding/json finds in data, with advice for the common causes.
func syntaxFault(data []byte) Fault {
	syntax, placed := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage)))
	if !placed || strings.HasPrefix(syntax.Error(), "unexpected end") {
		return invalidJSON(len(strings.TrimRight(string(data), whitespace)), "the file ends early (truncated JSON)",
			"close the open brackets, or restore the file from git")
	}

	offset := int(syntax.Offset) - 1
	switch r, _ := utf8.DecodeRune(data[offset:]); {
	case r == '\'' || r == '“' || r == '”':
		return invalidJSON(offset, fmt.Sprintf("%c used as a quote", r), `write straight double quotes: "`)
	case r == 0:
		return invalidJSON(offset, "NUL byte, as in UTF-16 without a byte-order mark", "save the file as UTF-8")
	case r >= utf8.RuneSelf:
		return invalidJSON(offset, fmt.Sprintf("character %U outside a string", r), "delete it, or type a plain space")
	case strings.Contains(syntax.Error(), "escape"):
		return invalidJSON(offset, syntax.Error(), `write a backslash as \\, or use forward slashes`)
	case r == '"':
		return invalidJSON(offset, syntax.Error(), "add the missing comma or colon before it")
	default:
		return invalidJSON(offset, syntax.Error(), "make this valid JSON")
	}
}
