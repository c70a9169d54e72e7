package tomledit

import (
	"slices"
	"strings"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/edit/tree"
)

// appendItems adds items to the list at path, and keeps its layout: [[headers]], an item on each line, or one line.
func (d *Document) appendItems(path []string, items []*tree.Value, style Style) {
	list := d.Root.At(path...)
	s, hasKey := d.holder(path)
	switch {
	case !hasKey && allTables(items):
		d.apply(d.insertLines(len(d.Text), Expanded.listItems(path, items)))
		return
	case s.value != list || list.IsEmpty():
		d.Set(path, tree.NewList(slices.Concat(list.Children, items)...), style)
		return
	}

	end := d.lastToken(s)
	comma := jsonedit.Edit{From: end, To: end}
	if d.Text[end-1] != ',' {
		comma.Text = ","
	}

	if bracketLine := lineStart(d.Text, s.spelling.to-1); bracketLine > end {
		d.apply(comma, d.insertLines(bracketLine, itemLines(margin(d.Text, end), items)))
		return
	}
	spelt := Literal(tree.NewList(items...))
	comma.Text += " " + spelt[1:len(spelt)-1]
	d.apply(comma)
}

// lastToken returns the offset past the last item or comma of a statement's list.
func (d *Document) lastToken(s statement) int {
	trimmed := func(end int) int { return len(strings.TrimRight(d.Text[:end], " \t\r\n")) }

	end := trimmed(s.spelling.to - 1)
	for _, comment := range slices.Backward(s.comments) {
		if end > comment.from && end <= comment.to {
			end = trimmed(comment.from)
		}
	}
	return end
}

// DeleteItems takes items out of the list at path, and deletes the list if none is left. If each item has a line to
// itself, only those lines change.
func (d *Document) DeleteItems(path []string, unwanted func(*tree.Value) bool, style Style) {
	list := d.Root.At(path...)
	var kept []*tree.Value
	var lines []jsonedit.Edit
	for _, item := range list.Items() {
		if !unwanted(item) {
			kept = append(kept, item)
		} else if line, alone := d.lineOf(item); alone {
			lines = append(lines, jsonedit.Edit{From: line.from, To: line.to})
		}
	}

	switch gone := len(list.Items()) - len(kept); {
	case gone == 0:
	case kept == nil:
		d.Delete(path...)
	case gone == len(lines):
		d.apply(lines...)
	default:
		d.Set(path, tree.NewList(kept...), style)
	}
}

// lineOf returns the line of a string item, and whether the item is alone there apart from its comma and a comment.
func (d *Document) lineOf(item *tree.Value) (line span, alone bool) {
	spelling, isString := d.strings[item]
	line = span{lineStart(d.Text, spelling.from), lineEnd(d.Text, spelling.to)}

	before := strings.TrimSpace(d.Text[line.from:spelling.from])
	after, _, _ := strings.Cut(d.Text[spelling.to:line.to], "#")
	return line, isString && before == "" && strings.TrimSpace(after) == ","
}
