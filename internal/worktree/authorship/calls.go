package authorship

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/transcript"
	"sentinela/internal/sys/paths"
)

// clockLag is how far the coarse clock that stamps files may be behind the client's.
const clockLag = 5 * time.Millisecond

// call is a tool call that was allowed to run.
type call struct {
	hook.ToolCall
	dir        string
	start, end time.Time
	failed     bool // a shell command that ended with an error, and may have done a part of its work
	branches   bool // a shell command of which some parts may not have run
	created    bool // the Write tool found no file there
}

func (c *call) spans(born time.Time) bool {
	return !born.IsZero() && !c.start.IsZero() && !born.Before(c.start.Add(-clockLag)) &&
		born.Before(c.end.Add(time.Millisecond))
}

// awaitCalls returns the calls before the current one. The client writes its records up to 100 ms late, so the last
// of them may not be there yet.
func awaitCalls(path, dir, current string) []*call {
	const patience, pause = 500 * time.Millisecond, 20 * time.Millisecond

	deadline := time.Now().Add(patience)
	for {
		calls, upToDate := readCalls(path, dir, current)
		if upToDate || current == "" || !paths.IsFile(path) || time.Now().After(deadline) {
			return calls
		}
		time.Sleep(pause)
	}
}

// readCalls returns the calls in a transcript and those of its subagents, in order.
func readCalls(path, dir, current string) (calls []*call, upToDate bool) {
	var reader transcript.Reader
	for _, file := range transcript.Files(path) {
		inFile, reachesCurrent := readFile(&reader, file, dir, current)
		calls = append(calls, inFile...)
		upToDate = upToDate || reachesCurrent
	}

	slices.SortStableFunc(calls, func(a, b *call) int { return a.start.Compare(b.start) })
	return calls, upToDate
}

// readFile also reports whether the file holds the current call, and the result of the one before it. The calls of one
// message are all recorded before the first has run.
func readFile(reader *transcript.Reader, path, dir, current string) (calls []*call, reachesCurrent bool) {
	if !paths.IsFile(path) {
		return nil, false
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()

	pending := map[string]*call{}
	var previous string // the id of the last call before the current one
	for line := range reader.Records(file) {
		if !bytes.Contains(line, []byte(`"tool_use`)) {
			continue
		}

		record := gjson.ParseBytes(line)
		at, _ := time.Parse(time.RFC3339Nano, record.Get("timestamp").Str)

		for _, block := range record.Get("message.content").ForEach {
			switch block.Get("type").Str {
			case "tool_use":
				id := block.Get("id").Str
				if id != current && pending[current] == nil {
					previous = id
				}

				file := cmp.Or(block.Get("input.file_path").Str, block.Get("input.notebook_path").Str)
				pending[id] = &call{
					ToolCall: hook.ToolCall{
						Name:    block.Get("name").Str,
						Command: strings.Clone(block.Get("input.command").Str),
						Path:    strings.Clone(file),
					},
					dir:   strings.Clone(cmp.Or(record.Get("cwd").Str, dir)),
					start: at,
				}
			case "tool_result":
				id := block.Get("tool_use_id").Str
				if c := pending[id]; c != nil && c.finish(record, block, at) {
					calls = append(calls, c)
				}
				delete(pending, id)
			}
		}
	}
	return calls, pending[current] != nil && pending[previous] == nil
}

// finish reads a call's result, and reports whether the call ran.
func (c *call) finish(record, result gjson.Result, at time.Time) (ran bool) {
	text := cmp.Or(result.Get("content").Str, result.Get("content.0.text").Str)

	c.end = at
	c.failed = result.Get("is_error").Bool()
	if c.Name == "Write" {
		// A subagent's records may have only the text.
		c.created = record.Get("toolUseResult.type").Str == "create" ||
			strings.HasPrefix(text, "File created successfully")
	}
	return !c.failed || c.IsShell() && strings.HasPrefix(text, "Exit code")
}
