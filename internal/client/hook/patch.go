package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/sjson"
)

// PatchTool is the tool with which GPT models edit files. A matcher can name it, and a shell command can run it.
const PatchTool = "apply_patch"

// patchAction is the header that starts a file's section of a patch.
type patchAction string

const (
	addFile    patchAction = "*** Add File:"
	updateFile patchAction = "*** Update File:"
	deleteFile patchAction = "*** Delete File:"

	moveHeader = "*** Move to:"
)

// filePatch is what a patch does to one file.
type filePatch struct {
	action        patchAction
	path, movesTo string
	before, after []string // The lines of all its hunks, before and after the change.
}

// patchCalls returns a patch as calls of Write and Edit. Its paths are relative to dir.
func patchCalls(patch, dir string) (calls []ToolCall) {
	for _, file := range parsePatch(patch) {
		for _, call := range file.calls(dir) {
			call.nativeName = PatchTool
			calls = append(calls, call)
		}
	}
	return calls
}

// parsePatch accepts every patch that Copilot or Codex accepts. It skips lines that they would reject, since reporting
// those is the client's job.
func parsePatch(patch string) (files []*filePatch) {
	file := &filePatch{}
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")

		// A header may be indented, except among hunks, where a leading space marks an unchanged line of the file.
		header := strings.TrimSpace(line)
		if file.action == updateFile && strings.HasPrefix(line, " ") && len(file.before)+len(file.after) > 0 {
			header = ""
		}

		if next := startFile(header); next != nil {
			file = next
			files = append(files, file)
		} else if target, isMove := strings.CutPrefix(header, moveHeader); isMove {
			file.movesTo = strings.TrimSpace(target)
		} else {
			file.addLine(line)
		}
	}
	return files
}

// startFile returns a new section for a header such as "*** Add File: a.txt", or nil for any other line.
func startFile(header string) *filePatch {
	for _, action := range []patchAction{addFile, updateFile, deleteFile} {
		if path, found := strings.CutPrefix(header, string(action)); found && path != "" {
			return &filePatch{action: action, path: strings.TrimSpace(path)}
		}
	}
	return nil
}

// addLine takes one line of a hunk: an added line, a removed line or an unchanged one.
func (f *filePatch) addLine(line string) {
	switch {
	case strings.HasPrefix(line, "+"):
		f.after = append(f.after, line[1:])
	case strings.HasPrefix(line, "-"):
		f.before = append(f.before, line[1:])
	case f.action == updateFile && (line == "" || line[0] == ' '):
		f.before = append(f.before, strings.TrimPrefix(line, " "))
		f.after = append(f.after, strings.TrimPrefix(line, " "))
	}
}

// calls returns the section as calls of Write and Edit. A move is two edits: one removes the old file, and one changes
// the new file.
func (f *filePatch) calls(dir string) []ToolCall {
	path := absolute(dir, f.path)
	edit := func(path string, before, after []string) ToolCall {
		return fileCall("Edit", path, "old_string", asText(before), "new_string", asText(after))
	}

	switch {
	case f.action == addFile:
		return []ToolCall{fileCall("Write", path, "content", asText(f.after))}
	case f.action == updateFile && f.movesTo == "":
		return []ToolCall{edit(path, f.before, f.after)}
	}

	removal := edit(path, nil, nil)
	removal.Removes = true
	if f.action == deleteFile {
		return []ToolCall{removal}
	}
	removal.MovesTo = absolute(dir, f.movesTo)
	return []ToolCall{removal, edit(removal.MovesTo, f.before, f.after)}
}

// fileCall returns a call of one of Claude Code's file tools. The fields are the rest of its input, as alternating keys
// and values.
func fileCall(name, path string, fields ...string) ToolCall {
	input, _ := sjson.Set("{}", "file_path", path)
	for i := 0; i < len(fields); i += 2 {
		input, _ = sjson.Set(input, fields[i], fields[i+1])
	}
	return ToolCall{Name: name, Input: input, Path: path}
}

// absolute joins a relative path to dir. It leaves "", "~/x" and, on Windows too, "/x" as they are.
func absolute(dir, path string) string {
	isRooted := filepath.IsAbs(path) || strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~/")
	if path == "" || isRooted {
		return path
	}
	return filepath.Join(dir, path)
}

// asText joins lines, with a newline after each.
func asText(lines []string) string {
	return strings.Join(append(slices.Clip(lines), ""), "\n")
}
