package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// entry is a table or a value, whichever of TOML's spellings it has.
type entry struct {
	path     []string
	offset   int // of its key
	kind     unstable.Kind
	values   []string
	mixed    bool     // an array of something other than strings
	comments []string // inside an array
	from, to int      // of its value

	// These are set for an entry that has lines of its own, and is not inside an inline table.
	lineFrom, lineTo int
	header           []string // the path of the table it stands under
}

func (e entry) isTable() bool { return e.kind == unstable.Table || e.kind == unstable.InlineTable }

func (e entry) under(path []string) bool {
	return len(e.path) >= len(path) && slices.Equal(e.path[:len(path)], path)
}

type scanner struct {
	text    string
	shift   int // the length of a byte-order mark, which the parser does not see
	entries []entry
}

func scan(text string) ([]entry, error) {
	body := []byte(strings.TrimPrefix(text, "\uFEFF"))
	s := scanner{text: text, shift: len(text) - len(body)}
	// The decoder knows the rules that the parser does not, such as those on duplicate keys.
	if err := toml.Unmarshal(body, &struct{}{}); err != nil {
		offset := 0
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := decodeErr.Position()
			offset = min(s.shift+len(strings.Join(strings.SplitAfter(string(body), "\n")[:line-1], ""))+column-1, len(text))
		}
		problem := strings.TrimPrefix(err.Error(), "toml: ")
		// The decoder names only the first byte of such a character.
		if r, _ := utf8.DecodeRuneInString(text[offset:]); r >= utf8.RuneSelf && r != utf8.RuneError {
			problem = fmt.Sprintf("%#U outside a string; type plain spaces and straight quotes", r)
		}
		return nil, &Error{offset, errors.New("invalid TOML: " + problem)}
	}
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(body)
	var header []string
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.Comment {
			continue
		}
		first := len(s.entries)
		if node.Kind == unstable.KeyValue {
			s.keyValue(node, header)
		} else {
			e := s.key(node, nil)
			e.kind, header = node.Kind, e.path
			s.entries = append(s.entries, e)
		}
		e := &s.entries[first]
		e.header, e.lineFrom, e.lineTo = header, max(s.shift, strings.LastIndexByte(text[:e.offset], '\n')+1), len(text)
		if i := strings.IndexByte(text[e.to:], '\n'); i >= 0 {
			e.lineTo = e.to + i + 1
		}
	}
	return s.entries, parser.Error()
}

// key returns an entry that ends with the node's key.
func (s *scanner) key(node *unstable.Node, parent []string) entry {
	e := entry{path: slices.Clone(parent)}
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		e.path, e.offset = append(e.path, string(part.Data)), s.shift+int(part.Raw.Offset)
		e.to = e.offset + int(part.Raw.Length)
	}
	return e
}

func (s *scanner) keyValue(node *unstable.Node, parent []string) {
	e, value := s.key(node, parent), node.Value()
	e.from = len(s.text) - len(strings.TrimLeft(s.text[e.to:], " \t="))
	e.kind, e.to = value.Kind, s.shift+int(node.Raw.Offset+node.Raw.Length)
	e.values = []string{s.scalar(value)}
	if value.Kind == unstable.Array {
		e.values = []string{}
		for elements := value.Children(); elements.Next(); {
			switch element := elements.Node(); element.Kind {
			case unstable.String:
				e.values = append(e.values, s.scalar(element))
			case unstable.Comment:
				e.comments = append(e.comments, string(element.Data))
				for following := element.Children(); following.Next(); {
					e.comments = append(e.comments, string(following.Node().Data))
				}
			default:
				e.mixed = true
			}
		}
	}
	s.entries = append(s.entries, e)
	for members := value.Children(); value.Kind == unstable.InlineTable && len(e.path) < 4 && members.Next(); {
		if members.Node().Kind == unstable.KeyValue {
			s.keyValue(members.Node(), e.path)
		}
	}
}

// scalar returns a value's text. That of a string on several lines does not depend on the file's line endings.
func (s *scanner) scalar(node *unstable.Node) string {
	if raw := s.text[s.shift+int(node.Raw.Offset):][:node.Raw.Length]; strings.Contains(raw, "\r\n") {
		return strings.ReplaceAll(string(node.Data), "\r\n", "\n")
	}
	return string(node.Data)
}
