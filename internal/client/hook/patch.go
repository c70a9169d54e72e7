package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/sjson"
)

// PatchTool is the tool with which GPT models edit files. A matcher can name it, and a shell command can run it.
const PatchTool = "apply_patch"

// The headers of a patch, each of which a colon and a path follow. The first three start a file's section.
const (
	addFile    = "*** Add File"
	updateFile = "*** Update File"
	deleteFile = "*** Delete File"
	moveFile   = "*** Move to"
)

// filePatch is what a patch does to one file.
type filePatch struct {
	header        string
	path, movesTo string
	before, after strings.Builder // The lines of all its hunks, before and after the change.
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
		header, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		startsFile := slices.Contains([]string{addFile, updateFile, deleteFile}, header) && path != ""

		// A header may be indented, except among hunks, where a leading space marks an unchanged line of the file.
		isUnchanged := file.header == updateFile && (line == "" || line[0] == ' ')
		mayBeHeader := !isUnchanged || file.before.Len()+file.after.Len() == 0

		switch {
		case mayBeHeader && startsFile:
			file = &filePatch{header: header, path: strings.TrimSpace(path)}
			files = append(files, file)
		case mayBeHeader && header == moveFile:
			file.movesTo = strings.TrimSpace(path)
		case strings.HasPrefix(line, "+"):
			file.after.WriteString(line[1:] + "\n")
		case strings.HasPrefix(line, "-"):
			file.before.WriteString(line[1:] + "\n")
		case isUnchanged:
			file.before.WriteString(strings.TrimPrefix(line, " ") + "\n")
			file.after.WriteString(strings.TrimPrefix(line, " ") + "\n")
		}
	}
	return files
}

// calls returns the section as calls of Write and Edit. A move is two edits: one removes the old file, and one changes
// the new file.
func (f *filePatch) calls(dir string) []ToolCall {
	path := absolute(dir, f.path)
	hunks := []string{"old_string", f.before.String(), "new_string", f.after.String()}

	switch {
	case f.header == addFile:
		return []ToolCall{fileCall("Write", path, "content", f.after.String())}
	case f.header == updateFile && f.movesTo == "":
		return []ToolCall{fileCall("Edit", path, hunks...)}
	}

	removal := fileCall("Edit", path, "old_string", "", "new_string", "")
	removal.Removes = true
	if f.header == deleteFile {
		return []ToolCall{removal}
	}
	removal.MovesTo = absolute(dir, f.movesTo)
	return []ToolCall{removal, fileCall("Edit", removal.MovesTo, hunks...)}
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
