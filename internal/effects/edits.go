package effects

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/text"
)

// Edit is text that a file tool, a redirection or tee puts in a file.
type Edit struct {
	Path string // The path is clean.
	Text string // Parts may be [shell.Unknown].

	kind   editKind
	target string // This is the text that is replaced, or the id of a notebook's cell.
}

// editKind says how an edit's text enters the file.
type editKind int

const (
	overwrites  editKind = iota
	replacesOne          // With no target, the text is only added.
	replacesAll
	replacesCell
)

// editsOf returns the edits that a file tool makes to path.
func editsOf(tool hook.ToolCall, path string) (edits []Edit) {
	path = filepath.Clean(path)
	input := gjson.Parse(tool.Input)

	switch tool.Name {
	case "Write":
		return []Edit{{Path: path, Text: input.Get("content").Str}}
	case "Edit":
		return []Edit{replacement(path, input)}
	case "MultiEdit":
		for _, edit := range input.Get("edits").Array() {
			edits = append(edits, replacement(path, edit))
		}
	case "NotebookEdit":
		source := input.Get("new_source").Str
		switch input.Get("edit_mode").Str {
		case "delete":
		case "insert":
			return []Edit{{Path: path, Text: source, kind: replacesOne}}
		default:
			return []Edit{{Path: path, Text: source, kind: replacesCell, target: input.Get("cell_id").Str}}
		}
	}
	return edits
}

// replacement reads the input of the Edit tool, or one item of MultiEdit's.
func replacement(path string, input gjson.Result) Edit {
	edit := Edit{Path: path, Text: input.Get("new_string").Str, kind: replacesOne, target: input.Get("old_string").Str}
	if input.Get("replace_all").Bool() {
		edit.kind = replacesAll
	}
	return edit
}

// recordWrite records text that a redirection or tee puts in a file, unless none of the text is known.
func (w *walk) recordWrite(path, text string, appending bool) {
	if text == "" || text == shell.Unknown || strings.HasPrefix(path, shell.TempPrefix) {
		return
	}

	edit := Edit{Path: path, Text: text}
	if appending {
		edit.kind = replacesOne
	}
	w.Edits = append(w.Edits, edit)
}

// Lines returns the lines that the edit adds to a file and those that it removes, given the file's earlier content. A
// line that only moves is in neither list. If the file lacks the text to replace, that text stands in for the file.
func (e Edit) Lines(file string) (added, removed []string) {
	// Neither a byte order mark nor a line's ending counts as a change.
	before, after := e.versions(text.Unix(file), text.Unix(e.target), text.Unix(e.Text))
	return Subtract(lines(after), lines(before)), Subtract(lines(before), lines(after))
}

// versions returns the part of the file that the edit affects, before and after text takes the place of target.
func (e Edit) versions(file, target, text string) (before, after string) {
	switch {
	case e.kind == overwrites:
		return file, text
	case e.kind == replacesCell:
		return cellSource(file, target), text
	case target == "" || !strings.Contains(file, target):
		return target, text
	case e.kind == replacesAll:
		return file, strings.ReplaceAll(file, target, text)
	}

	// Only the lines around the replacement can differ.
	head, tail, _ := strings.Cut(file, target)
	head = head[strings.LastIndexByte(head, '\n')+1:]
	tail, _, _ = strings.Cut(tail, "\n")
	return head + target + tail, head + text + tail
}

// cellSource returns the text of one cell of a Jupyter notebook.
func cellSource(notebook, id string) string {
	var source strings.Builder
	for _, line := range gjson.Get(notebook, "cells.#(id=="+strconv.Quote(id)+").source").Array() {
		source.WriteString(line.Str)
	}
	return source.String()
}

// lines splits text into lines, and leaves out those that are wholly unknown.
func lines(text string) []string {
	return slices.DeleteFunc(shell.Lines(text), func(line string) bool { return line == shell.Unknown })
}

// Subtract returns texts without others, counting repeats: [a a b] without [a] is [a b].
func Subtract(texts, others []string) (left []string) {
	if len(texts) == 0 || len(others) == 0 {
		return texts
	}

	counts := make(map[string]int, len(others))
	for _, other := range others {
		counts[other]++
	}
	for _, text := range texts {
		if counts[text] == 0 {
			left = append(left, text)
			continue
		}
		counts[text]--
	}
	return left
}
