// Package jsonedit changes a JSON text by splices, so that every other byte stays as it was.
//
// Its functions take nodes of a parsed text and return an [Edit], which is a range of bytes and their replacement.
// [Apply] makes a batch of edits at once, after which the text must be parsed again. A [Layout] gives new values the
// indentation and line endings of their neighbours, and removing what was appended gives the original text back.
package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"sentinela/internal/client/settings"
)

const whitespace = " \t\r\n"

// Edit replaces the bytes from From up to To.
type Edit struct {
	From, To int
	Text     string
}

// Apply returns the text with the edits made. They must not overlap, and may come in any order.
func Apply(text string, edits ...Edit) string {
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.From - b.From })
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		out.WriteString(text[done:edit.From])
		out.WriteString(edit.Text)
		done = edit.To
	}
	out.WriteString(text[done:])
	return out.String()
}

// String returns s as a JSON string. Unlike json.Marshal, it leaves & < and > readable.
func String(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

// Replace puts raw in the place of a value.
func Replace(value settings.Node, raw string) Edit { return Edit{value.Index, value.End(), raw} }

// Item is a value to append, with its key if it goes into an object.
type Item struct {
	Key, Raw string
	EmptyKey bool // It is set for a member of an object whose key is "".
}

// EnsureObject returns "{}" for a blank text, with that text's byte-order mark and line ending. It returns any other
// text as it is.
func EnsureObject(text string) string {
	if !settings.Blank(text) {
		return text
	}
	mark := strings.TrimSuffix(text, strings.TrimPrefix(text, "\uFEFF"))
	return mark + "{}" + cmp.Or(strings.TrimLeft(text, "\uFEFF \t"), "\n")
}

// Container puts items between brackets, "[]" or "{}".
func Container(brackets string, items []Item) string {
	return brackets[:1] + Layout{colon: ":"}.render("", items)[1:] + brackets[1:]
}

// Layout is the white space that a text uses, for values that are added to it.
type Layout struct {
	text    string
	newline string // It is "" in a text of one line.
	indent  string
	colon   string // It is what stands between a key and its value, such as ": ".
}

// LayoutOf reads the layout of a text from its top object. An empty object gets the layout that the client writes.
func LayoutOf(text string, root settings.Node) Layout {
	l := Layout{text: text, newline: "\n", indent: "  ", colon: ": "}
	if first, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(first, "\r") {
		l.newline = "\r\n"
	}
	members := root.Children()
	if len(members) == 0 {
		return l
	}
	// The first member shows what follows a key, and the last one shows the indentation.
	l.colon = text[strings.LastIndexByte(text[:members[0].Index], '"')+1 : members[0].Index]
	if strings.ContainsAny(l.colon, "\r\n") {
		l.colon = ": "
	}
	if !strings.Contains(root.Raw, "\n") {
		l.newline = ""
	} else if lead := l.leading(members[len(members)-1].Start); strings.Contains(lead, "\n") {
		l.indent = strings.TrimPrefix(l.margin(members[len(members)-1].Start), l.margin(root.Start))
	}
	return l
}

// leading returns the whitespace before an offset.
func (l Layout) leading(offset int) string {
	return l.text[len(strings.TrimRight(l.text[:offset], whitespace)):offset]
}

// margin returns the indentation of the line that holds an offset.
func (l Layout) margin(offset int) string {
	line := l.text[strings.LastIndexByte(l.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Append adds items at the end of an object or array, laid out as its last child is.
func (l Layout) Append(container settings.Node, items ...Item) Edit {
	children := container.Children()
	if len(children) == 0 {
		lead, tail := "", ""
		if l.newline != "" {
			tail = l.newline + l.margin(container.Start)
			lead = tail + l.indent
		}
		return Edit{container.Index + 1, container.End() - 1, l.render(lead, items)[1:] + tail}
	}

	last := children[len(children)-1]
	return Edit{last.End(), last.End(), l.render(l.leadOf(last), items)}
}

// Set gives an object's keys these values, and appends the keys that it lacks.
func (l Layout) Set(object settings.Node, items ...Item) (edits []Edit) {
	var missing []Item
	for _, item := range items {
		if member := object.Member(item.Key); member.Exists() {
			edits = append(edits, l.replace(member, l.leadOf(member), item.Raw))
		} else {
			missing = append(missing, item)
		}
	}

	if missing != nil {
		edits = append(edits, l.Append(object, missing...))
	}
	return edits
}

// Insert adds items before the child at a position, laid out as that child is.
func (l Layout) Insert(children []settings.Node, position int, items ...Item) Edit {
	next := children[position]
	lead := l.leadOf(next)
	if position == 0 {
		return Edit{next.Start, next.Start, l.render(lead, items)[1+len(lead):] + "," + lead}
	}

	end := children[position-1].End()
	return Edit{end, end, l.render(lead, items)}
}

// leadOf returns the whitespace that a new sibling of a child gets before it.
func (l Layout) leadOf(child settings.Node) string {
	lead := l.leading(child.Start)
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
		return lead[len(strings.TrimSuffix(lead[:i], "\r")):] // Blank lines are not repeated.
	}
	if strings.HasSuffix(l.colon, " ") {
		return cmp.Or(lead, " ")
	}
	return lead
}

// Reshape is like [Replace], but spreads raw over several lines if the old value took several.
func (l Layout) Reshape(value settings.Node, raw string) Edit {
	lead := ""
	if strings.Contains(value.Raw, "\n") {
		lead = l.newline + l.margin(value.Start)
	}
	return l.replace(value, lead, raw)
}

// replace puts raw in the place of a value, on several lines if lead has a line break.
func (l Layout) replace(value settings.Node, lead, raw string) Edit {
	return Replace(value, l.render(lead, []Item{{Raw: raw}})[1+len(lead):])
}

// InString replaces part of a string value. From and to are offsets in the decoded string, and the escapes in the rest
// of it stay as they are.
func InString(value settings.Node, from, to int, text string) Edit {
	offset := func(decoded int) int {
		raw := 1
		for _, r := range value.Str[:decoded] {
			switch {
			case value.Raw[raw] != '\\':
				_, size := utf8.DecodeRuneInString(value.Raw[raw:])
				raw += size
			case value.Raw[raw+1] == 'u':
				raw += len(`\u0000`) * utf16.RuneLen(r)
			default:
				raw += 2
			}
		}
		return value.Index + raw
	}
	encoded := String(text)
	return Edit{offset(from), offset(to), encoded[1 : len(encoded)-1]}
}

// render spells items with a comma and lead before each. A value takes several lines if lead has a line break.
func (l Layout) render(lead string, items []Item) string {
	var out strings.Builder
	for _, item := range items {
		out.WriteString("," + lead)
		if item.Key != "" || item.EmptyKey {
			out.WriteString(String(item.Key) + l.colon)
		}
		var value bytes.Buffer
		if strings.Contains(lead, "\n") {
			_ = json.Indent(&value, []byte(item.Raw), "", l.indent) // Callers pass valid JSON.
		} else {
			_ = json.Compact(&value, []byte(item.Raw))
		}
		out.WriteString(strings.ReplaceAll(value.String(), "\n", lead))
	}
	return out.String()
}

// Remove takes out the children of a container that unwanted picks, with their commas. Emptied is set if the container
// had children and now has none.
func Remove(container settings.Node, unwanted func(settings.Node) bool) (edits []Edit, emptied bool) {
	children := container.Children()
	// A child after a kept one goes with the comma before it. The children before the first kept one go together, with
	// the commas after them.
	firstKept := -1
	for i, child := range children {
		switch drop := unwanted(child); {
		case !drop && firstKept < 0:
			firstKept = i
		case drop && firstKept >= 0:
			edits = append(edits, Edit{From: children[i-1].End(), To: child.End()})
		}
	}
	switch {
	case firstKept > 0:
		edits = append(edits, Edit{From: children[0].Start, To: children[firstKept].Start})
	case firstKept < 0 && len(children) > 0:
		return []Edit{{From: container.Index + 1, To: container.End() - 1}}, true
	}
	return edits, false
}

// Prune edits each child of a container with inner, and removes a child that inner empties. A child whose key is a
// duplicate stays, since the client would otherwise start to read the earlier one.
func Prune(container settings.Node, inner func(settings.Node) ([]Edit, bool)) (edits []Edit, emptied bool) {
	seen := map[string]bool{}
	removals, emptied := Remove(container, func(child settings.Node) bool {
		childEdits, childEmptied := inner(child)
		gone := childEmptied && (container.IsArray() || !seen[child.Key])
		seen[child.Key] = true
		if !gone {
			edits = append(edits, childEdits...)
		}
		return gone
	})
	return append(edits, removals...), emptied
}
