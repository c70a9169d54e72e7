// Package tomledit reads a TOML text into a tree, and changes it by splices, so that its comments and order stay.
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

	layer      string
	statements []statement
	strings    map[*tree.Value]span // where each string is spelt
	origins    map[*tree.Value]origin
}

type span struct{ from, to int }

// statement is a header, or a key with its value.
type statement struct {
	path     []string
	header   []string // the path of the table that it stands in, or opens
	isHeader bool
	lines    span

	value    *tree.Value
	spelling span   // of the value
	comments []span // inside the value
}

func (s statement) under(path []string) bool { return hasPrefix(s.path, path) }

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// IsBareHeader reports whether a table is no more than a header with nothing under it, unlike one written as {}.
func (d *Document) IsBareHeader(table *tree.Value) bool {
	return table.IsEmpty() && d.origins[table] == ownHeader
}

// Parse reads a text, and fails with an [*Error]. Layer is the name that the places of its values get.
func Parse(layer, text string) (*Document, error) {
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
	for r.err == nil && parser.NextExpression() {
		if node := parser.Expression(); node.Kind != unstable.Comment {
			r.statement(node)
		}
	}
	if fault, failed := errors.AsType[*unstable.ParserError](parser.Error()); failed {
		return nil, r.invalid(r.shift+int(parser.Range(fault.Highlight).Offset), fault.Message)
	}
	return r.Document, r.err
}

type reader struct {
	*Document
	shift    int // the length of a byte-order mark, which the parser does not see
	header   []string
	section  *tree.Value // the table that the header opened
	comments []span      // of the statement in hand
	err      error
}

func (r *reader) invalid(offset int, problem string) error {
	// The parser names only the first byte of such a character.
	if char, _ := utf8.DecodeRuneInString(r.Text[offset:]); char >= utf8.RuneSelf && char != utf8.RuneError {
		problem = fmt.Sprintf("%#U outside a string; type plain spaces and straight quotes", char)
	}
	return &Error{offset, errors.New("invalid TOML: " + problem)}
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

func (r *reader) tooDeep(depth, offset int) bool {
	if depth > maxDepth {
		r.err = &Error{offset, fmt.Errorf("nested too deeply: the limit is %d levels", maxDepth)}
	}
	return r.err != nil
}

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

// readNumber respells a number as JSON, where that differs.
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
