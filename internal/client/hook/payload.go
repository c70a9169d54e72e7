package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// maxPayload bounds the memory that a hook spends on its input.
const maxPayload = 32 << 20

// Payload is what the client writes to a hook's standard input.
type Payload struct {
	Raw            string // The whole JSON object, for the fields that are not parsed here.
	Event          EventName
	Session        string
	Agent          string // The id of a subagent, or "" for the main agent.
	Cwd            string
	TranscriptPath string
	Prompt         string
	Source         string // Why a session started, or which settings changed.
	FilePath       string // Set for ConfigChange, FileChanged and InstructionsLoaded.
	StopHookActive bool   // A hook has already sent the agent back in this turn.
	Tool           ToolCall
	Batch          []ToolCall // Set for PostToolBatch.

	client      Client    // It is empty for Claude Code.
	nativeEvent EventName // The event that another client sent, before it was translated.
	parts       []Payload // It is nil unless the payload is split; see [Payload.Split].
}

// ToolCall is one use of a tool.
type ToolCall struct {
	Name    string
	Input   string // The whole input, as JSON.
	Command string // Set for a shell tool.
	Path    string // Set for a file tool.
	// Failed is set when a batch reports that the call did nothing.
	Failed bool

	// Removes is set for the edit with which a patch deletes the file at Path, or moves it to MovesTo.
	Removes bool
	MovesTo string

	// nativeName is the tool's name in a client that calls it something else. A matcher may use either name.
	nativeName string
}

// IsShell reports whether the tool runs a command line.
func (t ToolCall) IsShell() bool {
	return t.Name == "Bash" || t.Name == "Monitor" || t.Name == "PowerShell"
}

// IsEdit reports whether the tool changes the file at Path.
func (t ToolCall) IsEdit() bool {
	return t.Name == "Write" || t.Name == "Edit" || t.Name == "MultiEdit" || t.Name == "NotebookEdit"
}

// Read parses one payload, from any [Client]. On an error, the fields that could be read are set.
func Read(r io.Reader) (Payload, error) {
	input, err := io.ReadAll(io.LimitReader(r, maxPayload+1))
	data := bytes.TrimPrefix(input, []byte("\uFEFF")) // Some clients on Windows send a byte-order mark.

	switch {
	case err != nil:
		return Payload{}, fmt.Errorf("reading the hook's input: %w", err)
	case len(input) > maxPayload:
		return Payload{}, fmt.Errorf("the hook's input is over the limit of %d MiB", maxPayload>>20)
	case !json.Valid(data):
		return Payload{}, errors.New("the hook's input is not valid JSON")
	}

	p, err := parse(string(data))
	if client := p.sender(); client != Claude {
		translated, incomplete := p.translate(client)
		return translated, cmp.Or(err, incomplete)
	}
	return p, cmp.Or(err, p.validate())
}

// parse reads the fields of a payload in one pass. A field of the wrong type is an error, but does not stop the pass.
func parse(raw string) (p Payload, err error) {
	p.Raw = raw
	texts := map[string]*string{
		"hook_event_name": (*string)(&p.Event),
		"session_id":      &p.Session,
		"agent_id":        &p.Agent,
		"cwd":             &p.Cwd,
		"transcript_path": &p.TranscriptPath,
		"prompt":          &p.Prompt,
		"source":          &p.Source,
		"file_path":       &p.FilePath,
		"tool_name":       &p.Tool.Name,
	}
	for key, value := range gjson.Parse(p.Raw).ForEach {
		if field := texts[key.Str]; field != nil {
			*field = value.Str
			if value.Type != gjson.String && value.Type != gjson.Null {
				err = fmt.Errorf("%s in the hook's input is not a string", key.Str)
			}
		}

		switch key.Str {
		case "stop_hook_active":
			p.StopHookActive = value.Bool()
		case "tool_input":
			p.Tool.Input = value.Raw
		case "tool_calls":
			for _, call := range value.Array() {
				tool := NewToolCall(call.Get("tool_name").Str, call.Get("tool_input").Raw)
				tool.Failed = strings.HasPrefix(call.Get("tool_response").Str, "<tool_use_error>")
				p.Batch = append(p.Batch, tool)
			}
		}
	}
	p.Tool = NewToolCall(p.Tool.Name, p.Tool.Input)
	return p, err
}

// NewToolCall returns the call of a tool with a JSON input, from which it takes the command or the path.
func NewToolCall(name, input string) ToolCall {
	call := ToolCall{Name: name, Input: input}
	for key, value := range gjson.Parse(input).ForEach {
		switch key.Str {
		case "command":
			call.Command = value.Str
		case "file_path", "notebook_path", "path":
			call.Path = value.Str
		}
	}
	return call
}

// validate returns an error if the payload lacks a field without which the call cannot be judged.
func (p Payload) validate() error {
	event, _ := FindEvent(p.Event)
	switch {
	case p.Event == "":
		return errors.New("the hook's input has no hook_event_name")
	case event.OnTools() && p.Tool.Name == "":
		return errors.New("the hook's input has no tool_name")
	case p.Tool.IsEdit() && p.Tool.Path == "":
		return errors.New("the hook's input has no file path")
	case p.Tool.IsShell() && p.Tool.Command == "":
		// Monitor can watch a socket instead of a command.
		command := gjson.Get(p.Tool.Input, "command")
		if command.Type != gjson.String && (command.Exists() || p.Tool.Name != "Monitor") {
			return errors.New("the hook's input has no command")
		}
	}
	return nil
}

// ExitCode returns the exit status of a finished tool call. The status is unknown for a call that runs in the
// background, and for a command in Codex, which does not report it.
func (p Payload) ExitCode() (code int, known bool) {
	switch p.Event {
	case PostToolUseFailure:
		line, _, _ := strings.Cut(gjson.Get(p.Raw, "error").Str, "\n")
		if code, err := strconv.Atoi(strings.TrimPrefix(line, "Exit code ")); err == nil {
			return code, true
		}
		return 1, true
	case PostToolUse:
		if p.client == Codex && p.Tool.IsShell() {
			return 0, false
		}

		response := gjson.Get(p.Raw, "tool_response")
		if response.Get("returnCodeInterpretation").Str != "" {
			return 1, true // The client reports status 1 from grep and diff as a success.
		}
		return 0, p.Tool.Name != "Monitor" && !response.Get("backgroundTaskId").Exists()
	}
	return 0, false
}

// FromUser reports whether a person sent the prompt, not a background task that finished.
func (p Payload) FromUser() bool { return !strings.HasPrefix(p.Prompt, "<task-notification>") }

// WithInput returns the payload as it would be had the tool been given this input, a JSON object.
func (p Payload) WithInput(input string) Payload {
	p.Tool = NewToolCall(p.Tool.Name, input)
	p.Raw, _ = sjson.SetRaw(p.Raw, "tool_input", input) // This cannot fail, since Raw is an object.
	return p
}

// Matches reports whether the client would run a group with this matcher for the payload.
func (p Payload) Matches(matcher string) bool {
	event, _ := FindEvent(p.Event)
	switch {
	case matcher == "":
		return true
	case event.Name == FileChanged:
		isWatched := func(name string) bool { return filepath.Base(name) == filepath.Base(p.FilePath) }
		return p.FilePath == "" || slices.ContainsFunc(strings.Split(matcher, "|"), isWatched)
	case !event.OnTools():
		// Without the value to compare, running the check is the safe choice.
		subject := gjson.Get(p.Raw, event.matchedField())
		return subject.Type != gjson.String || event.Matches(matcher, subject.Str)
	// Monitor runs shell commands too, so a guard on Bash must see them.
	case event.Name == PreToolUse && p.Tool.Name == "Monitor" && event.Matches(matcher, "Bash"):
		return true
	case p.Tool.nativeName != "" && event.Matches(matcher, p.Tool.nativeName):
		return true
	}
	return event.Matches(matcher, p.Tool.Name)
}

// matchedField names the field of a payload that the event's matcher is compared with.
func (e Event) matchedField() string {
	switch e.MatchesOn {
	case "settings source", "how it was added":
		return "source"
	case "error type":
		return "error"
	case "target model":
		return "to_model"
	case "MCP server":
		return "mcp_server_name"
	}
	// Most fields are named as the table of events describes them: "agent type" is agent_type.
	return strings.ReplaceAll(e.MatchesOn, " ", "_")
}

// NewPayload builds the input that the client would send for a tool call or a prompt.
func NewPayload(event EventName, cwd string, tool ToolCall, prompt string) string {
	payload := "{}"
	set := func(path, value string) {
		if value != "" {
			payload, _ = sjson.Set(payload, path, value) // This cannot fail, since the paths are constants.
		}
	}

	set("session_id", "trial")
	set("cwd", cwd)
	set("hook_event_name", string(event))
	set("prompt", prompt)
	set("tool_name", tool.Name)
	set("tool_input.command", tool.Command)
	set("tool_input.file_path", tool.Path)
	return payload
}
