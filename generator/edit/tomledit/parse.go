// Package tomledit reads a TOML text into a tree, and changes the text by splices, so that its comments and order stay.
//
// [Parse] returns a [Document], which has the values as a tree and knows the bytes of every statement. Methods such as
// [Document.Set] and [Document.Delete] take a path of keys, and work however the table is written: with a header, with
// dotted keys or inline. Each method parses its result again, so an edit never leaves invalid TOML. After the first
// fault the text stays as it is, so a caller can make several edits and check [Document.Err] once.
//
// The tokens come from go-toml's low-level parser, since its decoder forgets where things were written.
package tomledit

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"sentinela/generator/edit/tree"
)

const (
	bom      = "\uFEFF"
	maxDepth = 100
)

// Error is a fault at an offset in the text.
type Error struct {
	Offset int
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Document is a TOML text and what it holds.
type Document struct {
	Text string
	Root *tree.Value
	Err  error // It is the first fault in reading or editing, as an [*Error].

	layer      string
	statements []statement
	strings    map[*tree.Value]span // It holds where each string is written.
	origins    map[*tree.Value]origin
}

// Failf records a fault at an offset, unless there is an earlier one.
func (d *Document) Failf(offset int, format string, args ...any) {
	if d.Err == nil {
		d.Err = &Error{offset, fmt.Errorf(format, args...)}
	}
}

// span is a range of bytes in the text.
type span struct{ from, to int }

// statement is a header, or a key with its value.
type statement struct {
	path     []string
	header   []string // It is the path of the table that the statement stands in, or opens.
	isHeader bool
	lines    span // It covers the statement's whole lines.

	value    *tree.Value
	spelling span   // It covers the value.
	comments []span // They are the comments inside the value.
}

// under reports whether the statement is at path or below it.
func (s statement) under(path []string) bool { return hasPrefix(s.path, path) }

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// IsBareHeader reports whether a table is no more than a header with nothing under it, unlike one written as {}.
func (d *Document) IsBareHeader(table *tree.Value) bool {
	return table.IsEmpty() && d.origins[table] == ownHeader
}

// Parse reads a text up to its first fault. Layer is recorded in the [tree.Place] of every value.
func Parse(layer, text string) *Document {
	body := []byte(strings.TrimPrefix(text, bom))
	r := reader{shift: len(text) - len(body), Document: &Document{
		Text:    text,
		Root:    tree.NewTable(),
		layer:   layer,
		strings: map[*tree.Value]span{},
		origins: map[*tree.Value]origin{},
	}}
	r.Root.Layer = layer
	r.section = r.Root

	parser := unstable.Parser{KeepComments: true}
	parser.Reset(body)
	for r.Err == nil && parser.NextExpression() {
		if node := parser.Expression(); node.Kind != unstable.Comment {
			r.statement(node)
		}
	}
	if fault, failed := errors.AsType[*unstable.ParserError](parser.Error()); failed {
		r.invalid(r.shift+int(parser.Range(fault.Highlight).Offset), fault.Message)
	}
	return r.Document
}

// reader builds a [Document] from the parser's nodes. It stops at the first error.
type reader struct {
	*Document
	shift    int // It is the length of a byte-order mark, which the parser does not see.
	header   []string
	section  *tree.Value // It is the table that the latest header opened.
	comments []span      // They belong to the statement that is being read.
}

func (r *reader) invalid(offset int, problem string) {
	// The parser names only the first byte of a character such as a curly quote, which helps nobody.
	if char, _ := utf8.DecodeRuneInString(r.Text[offset:]); char >= utf8.RuneSelf && char != utf8.RuneError {
		problem = fmt.Sprintf("%#U outside a string; type plain spaces and straight quotes", char)
	}
	r.Failf(offset, "invalid TOML: %s", problem)
}

func (r *reader) span(node *unstable.Node) span {
	from := r.shift + int(node.Raw.Offset)
	return span{from, from + int(node.Raw.Length)}
}

// key is a dotted key, with the place of each name.
type key struct {
	names []string
	spans []span
}

func (r *reader) key(node *unstable.Node) (k key) {
	for parts := node.Key(); parts.Next(); {
		k.names = append(k.names, string(parts.Node().Data))
		k.spans = append(k.spans, r.span(parts.Node()))
	}
	return k
}

// statement reads a header or a key with its value, and records its bytes.
func (r *reader) statement(node *unstable.Node) {
	k := r.key(node)
	last := k.spans[len(k.spans)-1]
	s := statement{isHeader: node.Kind != unstable.KeyValue}

	end := last.to
	if s.isHeader {
		r.openSection(k, node.Kind == unstable.ArrayTable)
		s.path = r.header
	} else {
		r.comments = nil
		s.path = slices.Concat(r.header, k.names)
		s.value = r.keyValue(r.section, node, len(r.header))
		s.comments = r.comments

		end = r.span(node).to
		s.spelling = span{len(r.Text) - len(strings.TrimLeft(r.Text[last.to:], " \t=")), end}
	}

	s.header = r.header
	s.lines = span{max(r.shift, lineStart(r.Text, last.from)), lineEnd(r.Text, end)}
	r.statements = append(r.statements, s)
}

// tooDeep reports whether reading must stop, for this depth or for an earlier error.
func (r *reader) tooDeep(depth, offset int) bool {
	if depth > maxDepth {
		r.Failf(offset, "nested too deeply: the limit is %d levels", maxDepth)
	}
	return r.Err != nil
}

// value converts a node. A date keeps the kind [tree.TOMLOnly].
func (r *reader) value(node *unstable.Node, offset, depth int) *tree.Value {
	v := &tree.Value{Kind: tree.TOMLOnly, Text: string(node.Data), Place: tree.Place{Layer: r.layer, Offset: offset}}
	switch node.Kind {
	case unstable.String:
		v.Kind = tree.String
		spelling := r.span(node)
		r.strings[v] = spelling
		// A string on several lines does not depend on the file's line endings.
		if strings.Contains(r.Text[spelling.from:spelling.to], "\r\n") {
			v.Text = strings.ReplaceAll(v.Text, "\r\n", "\n")
		}
	case unstable.Bool:
		v.Kind = tree.Bool
	case unstable.Integer, unstable.Float:
		readNumber(v, node.Kind == unstable.Integer)
	case unstable.Array:
		v.Kind = tree.List
		r.children(v, node, depth)
	case unstable.InlineTable:
		v.Kind = tree.Table
		r.children(v, node, depth)
	}
	return v
}

// children reads the content of an array or an inline table, and collects the comments in it.
func (r *reader) children(container *tree.Value, node *unstable.Node, depth int) {
	container.Text = ""
	for children := node.Children(); children.Next() && !r.tooDeep(depth, container.Offset); {
		switch child := children.Node(); child.Kind {
		case unstable.Comment:
			r.comments = append(r.comments, r.span(child))
			for following := child.Children(); following.Next(); {
				r.comments = append(r.comments, r.span(following.Node()))
			}
		case unstable.KeyValue:
			r.keyValue(container, child, depth)
		default:
			offset := container.Offset
			if child.Raw.Length > 0 {
				offset = r.span(child).from
			}
			container.Children = append(container.Children, r.value(child, offset, depth+1))
		}
	}
}

// readNumber respells a number such as 1_000 or 0x10 as JSON does. Inf and nan keep the kind [tree.TOMLOnly].
func readNumber(v *tree.Value, isInteger bool) {
	v.Text = strings.TrimPrefix(strings.ReplaceAll(v.Text, "_", ""), "+")
	if n, err := strconv.ParseInt(v.Text, 0, 64); err == nil {
		v.Text = strconv.FormatInt(n, 10)
	}

	switch {
	case !json.Valid([]byte(v.Text)):
	case isInteger:
		v.Kind = tree.Integer
	default:
		v.Kind = tree.Float
	}
}

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnd returns the offset past the end of the line.
func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}
