package hook

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/sjson"
)

// PatchTool is the tool with which GPT models edit. A matcher can name it, and so can a shell line.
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
	before, after []string // the lines of its hunks
}

// patchCalls returns a patch as calls of Write and Edit. Its paths are relative to dir.
func patchCalls(patch, dir string) (calls []ToolCall) {
	for _, file := range parsePatch(patch) {
		calls = append(calls, file.calls(dir)...)
	}
	return calls
}

// parsePatch takes whatever either client takes. It skips what they would reject, since that is for them to report.
func parsePatch(patch string) (files []*filePatch) {
	file := &filePatch{}
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")

		// A header may be indented, except among hunks, where that makes it a line of the file.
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

func startFile(header string) *filePatch {
	for _, action := range []patchAction{addFile, updateFile, deleteFile} {
		if path, found := strings.CutPrefix(header, string(action)); found && path != "" {
			return &filePatch{action: action, path: strings.TrimSpace(path)}
		}
	}
	return nil
}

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

func (f *filePatch) calls(dir string) []ToolCall {
	path := absolute(dir, f.path)
	before := terminated(f.before)
	after := terminated(f.after)

	switch {
	case f.action == addFile:
		return []ToolCall{patchCall("Write", path, "content", after)}
	case f.action == deleteFile:
		deletion := patchCall("Edit", path, "old_string", "", "new_string", "")
		deletion.Removes = true
		return []ToolCall{deletion}
	case f.movesTo == "":
		return []ToolCall{patchCall("Edit", path, "old_string", before, "new_string", after)}
	}

	move := patchCall("Edit", path, "old_string", "", "new_string", "")
	move.Removes = true
	move.MovesTo = absolute(dir, f.movesTo)
	return []ToolCall{move, patchCall("Edit", move.MovesTo, "old_string", before, "new_string", after)}
}

func patchCall(name, path string, fields ...string) ToolCall {
	call := fileCall(name, path, fields...)
	call.ownName = PatchTool
	return call
}

// fileCall makes a call of one of Claude Code's file tools. Fields are more of its input, as keys and values in turn.
func fileCall(name, path string, fields ...string) ToolCall {
	input, _ := sjson.Set("{}", "file_path", path)
	for i := 0; i < len(fields); i += 2 {
		input, _ = sjson.Set(input, fields[i], fields[i+1])
	}
	return ToolCall{Name: name, Input: input, Path: path}
}

func absolute(dir, path string) string {
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~/") {
		return path
	}
	return filepath.Join(dir, path)
}

func terminated(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
