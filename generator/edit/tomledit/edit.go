package tomledit

import (
	"slices"
	"strings"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/sys/lists"
)

// EnsureTable adds an empty table at path, unless something is there.
func (d *Document) EnsureTable(path ...string) {
	if d.Root.At(path...) == nil {
		d.insert(path, nil, Compact)
	}
}

// Set puts a value at path, in the place of any that is there.
func (d *Document) Set(path []string, value *tree.Value, style Style) {
	switch holder, found := d.holder(path); {
	case tree.Equal(d.Root.At(path...), value):
	case found:
		d.rewrite(holder, path, value, style)
	default:
		d.Delete(path...)
		last := len(path) - 1
		d.insert(path[:last], []*tree.Value{value.Named(path[last])}, style)
	}
}

// Add lays a value over what is at path: a table's keys are added one by one, and a list's items are appended.
func (d *Document) Add(path []string, value *tree.Value, style Style) {
	switch current := d.Root.At(path...); {
	case !current.Is(value.Kind) || !value.IsContainer():
		d.Set(path, value, style)
	case value.IsEmpty():
	case value.Is(tree.List):
		d.appendItems(path, value.Children, style)
	default:
		var missing []*tree.Value
		for _, member := range value.Children {
			if current.At(member.Key) == nil {
				missing = append(missing, member)
			} else {
				d.Add(append(slices.Clip(path), member.Key), member, style)
			}
		}
		if missing != nil {
			d.insert(path, missing, style)
		}
	}
}

// Delete takes out what is at path. Comments on lines of their own stay.
func (d *Document) Delete(path ...string) {
	if d.Root.At(path...) == nil {
		return
	}
	if holder, found := d.holder(path); found && len(holder.path) < len(path) {
		d.rewrite(holder, path, nil, Compact)
		return
	}

	var edits []jsonedit.Edit
	blank := d.newline()
	for _, s := range d.statements {
		if !s.under(path) {
			continue
		}

		from := s.lines.from
		before := strings.TrimPrefix(d.Text[:from], bom)
		// A header takes the blank line above it along, since adding the table put one there.
		if s.isHeader && (before == blank || strings.HasSuffix(before, "\n"+blank)) {
			from -= len(blank)
		}
		edits = append(edits, jsonedit.Edit{From: from, To: s.lines.to})
	}
	d.apply(edits...)
}

// holder returns the statement whose value is or contains what is at path. For a.b, that may be a = { b = 1 }.
func (d *Document) holder(path []string) (statement, bool) {
	if d.listOnTheWay(path) != nil {
		return statement{}, false
	}
	return lists.Find(d.statements, func(s statement) bool { return !s.isHeader && hasPrefix(path, s.path) })
}

// listOnTheWay returns the first list that the path leads through, or nil.
func (d *Document) listOnTheWay(path []string) *tree.Value {
	for i := range path {
		if list := d.Root.At(path[:i]...); list.Is(tree.List) {
			return list
		}
	}
	return nil
}

// rewrite spells a statement's value anew, with another value at path. Its comments move to the lines above it.
func (d *Document) rewrite(s statement, path []string, value *tree.Value, style Style) {
	var comments strings.Builder
	for _, comment := range s.comments {
		comments.WriteString(strings.TrimRight(d.Text[comment.from:comment.to], "\r") + "\n")
	}

	spelling := style.literal(s.value.With(path[len(s.path):], value))
	d.apply(
		jsonedit.Edit{From: s.lines.from, To: s.lines.from, Text: comments.String()},
		jsonedit.Edit{From: s.spelling.from, To: s.spelling.to, Text: spelling},
	)
}

// insert adds members to the table at path, and makes that table if it is missing.
func (d *Document) insert(path []string, members []*tree.Value, style Style) {
	if list := d.listOnTheWay(append(slices.Clip(path), "")); list != nil {
		d.Failf(list.Offset, "%s is a list, which has no keys; add to it with +=", dotted(list.Key))
		return
	}
	if holder, found := d.holder(path); found {
		d.rewrite(holder, path, tree.Merge(d.Root.At(path...), tree.NewTable(members...)), style)
		return
	}

	last, found := d.lastIn(path)
	if !found && len(path) > 0 {
		d.apply(d.insertLines(len(d.Text), style.table(path, members)))
		return
	}

	// Keys go after the table's last statement, or after the byte-order mark of a text that has none. New headers go at
	// the end of the text, where they cannot capture the keys of another table.
	at := max(last.lines.to, len(d.Text)-len(strings.TrimPrefix(d.Text, bom)))
	prefix := margin(d.Text, last.lines.from)
	// The table has no header of its own, so the new keys are dotted like the ones before them.
	if len(last.header) < len(path) {
		prefix += dotted(path[len(last.header):]...) + "."
	}

	keys := style.keyLines(prefix, members)
	sections := style.sections(path, members)
	if at == len(d.Text) {
		d.apply(d.insertLines(at, keys+sections))
	} else {
		d.apply(d.insertLines(at, keys), d.insertLines(len(d.Text), sections))
	}
}

// lastIn returns the last statement after which a key of the table at path can stand.
func (d *Document) lastIn(path []string) (statement, bool) {
	for _, s := range slices.Backward(d.statements) {
		if s.under(path) && len(s.header) <= len(path) {
			return s, true
		}
	}
	return statement{}, false
}

// insertLines returns an edit that inserts whole lines at the start of a line, or at the end of the text.
func (d *Document) insertLines(offset int, lines string) jsonedit.Edit {
	before := strings.TrimPrefix(d.Text[:offset], bom)
	if lines != "" && before != "" && !strings.HasSuffix(before, "\n") {
		lines = "\n" + lines
	}
	return jsonedit.Edit{From: offset, To: offset, Text: lines}
}

// Prepend puts a line at the top of the text. It goes below a "#:schema" directive, which editors look for on the first
// line.
func (d *Document) Prepend(line string) {
	at := len(d.Text) - len(strings.TrimPrefix(d.Text, bom))
	if strings.HasPrefix(d.Text[at:], "#:schema") {
		at = lineEnd(d.Text, at)
	}
	d.apply(d.insertLines(at, line+"\n"))
}

// apply makes edits with the text's own line ending, and parses the result.
func (d *Document) apply(edits ...jsonedit.Edit) {
	newline := d.newline()
	for i := range edits {
		edits[i].Text = strings.ReplaceAll(edits[i].Text, "\n", newline)
	}

	if edited := Parse(d.layer, jsonedit.Apply(d.Text, edits...)); edited.Err != nil {
		// The fault's own offset is in a text that nobody will see.
		d.Failf(edits[0].From, "sentinela cannot make this change here (%w); make it by hand", edited.Err)
	} else if d.Err == nil {
		*d = *edited
	}
}

func (d *Document) newline() string {
	if strings.Contains(d.Text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// margin returns the indentation of the line that holds an offset.
func margin(text string, offset int) string {
	line := strings.TrimPrefix(text[lineStart(text, offset):], bom)
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
