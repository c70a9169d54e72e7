// Package hook implements Claude Code's hook protocol.
//
// At each [Event], the client starts the hooks whose matchers fit, writes a JSON [Payload] to their standard input, and
// reads a JSON reply from their standard output. [Read] parses the payload. A check says what it wants in a [Reply],
// which is the same for every event, and [Payload.Answer] encodes it in the form that the event takes. [Event.Matches]
// and [Event.CheckMatcher] read matchers as the client does.
//
// Copilot CLI and Codex CLI speak dialects of the protocol. Read translates their payloads into Claude Code's, and
// Answer translates the reply back, so that the rest of the program knows only one protocol: see [Client].
package hook

import (
	"slices"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"
)

// Event is one moment at which the client runs hooks.
type Event struct {
	Name      EventName `json:"name"`
	Group     string    `json:"group"`      // The heading under which the event is listed.
	Fires     string    `json:"fires"`      // Completes the sentence "It fires when ...".
	MatchesOn string    `json:"matches_on"` // What the matcher is compared with, or "" if the client ignores it.
	Blocks    bool      `json:"blocks"`     // A hook can stop what is about to happen.
	Context   bool      `json:"context"`    // A reply's additionalContext reaches the model.
	Message   bool      `json:"message"`    // A reply's systemMessage reaches the user.
}

const toolName = "tool name"

// events has a row for each event. The three flags are Blocks, Context and Message.
var events = []Event{
	{Setup, "Session", "the client starts with --init or --maintenance", "trigger", false, false, false},
	{SessionStart, "Session", "a session starts, resumes, is cleared or compacted", "source", false, true, true},
	{InstructionsLoaded, "Session", "a CLAUDE.md or rules file is loaded", "load reason", false, false, false},
	{SessionEnd, "Session", "a session ends", "reason", false, false, false},

	{UserPromptSubmit, "Turn", "a prompt is sent", "", true, true, true},
	{UserPromptExpansion, "Turn", "a slash command expands", "command name", true, true, true},
	{MessageDisplay, "Turn", "the model's text is shown", "", false, false, false},
	{Notification, "Turn", "the client wants the user's attention", "notification type", false, false, false},
	{Interrupt, "Turn", "the user interrupts the turn", "", false, false, false},
	{Stop, "Turn", "the agent wants to finish", "", true, true, true},
	{StopFailure, "Turn", "an API error ends the turn", "error type", false, false, false},

	{PreToolUse, "Tools", "a tool is about to run", toolName, true, true, true},
	{PreSkillShellCommand, "Tools", "a skill's inline command is about to run", toolName, true, false, true},
	{PermissionRequest, "Tools", "the user would be asked for permission", toolName, true, false, true},
	{PermissionDenied, "Tools", "auto mode denied a call", toolName, false, false, true},
	{PostToolUse, "Tools", "a tool succeeded", toolName, false, true, true},
	{PostToolUseFailure, "Tools", "a tool failed", toolName, false, true, true},
	{PostToolBatch, "Tools", "all tools of one message have finished", "", true, true, true},

	{SubagentStart, "Agents and tasks", "a subagent starts", "agent type", false, true, true},
	{SubagentStop, "Agents and tasks", "a subagent wants to finish", "agent type", true, true, true},
	{TaskCreated, "Agents and tasks", "a task is being created", "", true, false, true},
	{TaskCompleted, "Agents and tasks", "a task is being marked done", "", true, false, true},
	{TeammateIdle, "Agents and tasks", "a teammate is about to go idle", "", true, false, true},

	{PreCompact, "Context and model", "the conversation is about to be compacted", "trigger", true, false, true},
	{PostCompact, "Context and model", "the conversation was compacted", "trigger", false, false, true},
	{PreModelSwitch, "Context and model", "the model is about to change", "target model", true, false, true},
	{PostModelSwitch, "Context and model", "the model changed", "target model", false, true, true},

	{ConfigChange, "Workspace", "a settings file changed", "settings source", true, false, false},
	{CwdChanged, "Workspace", "the working folder changed", "", false, false, true},
	{FileChanged, "Workspace", "a watched file changed", "file name", false, false, true},
	{DirectoryAdded, "Workspace", "a folder is added to the session", "how it was added", false, false, true},
	{WorktreeCreate, "Workspace", "a worktree is needed; the hook must create it", "", true, false, false},
	{WorktreeRemove, "Workspace", "a worktree is being removed", "", false, false, false},

	{Elicitation, "MCP", "a server asks the user for input", "MCP server", true, false, false},
	{ElicitationResult, "MCP", "the user has answered a server", "MCP server", true, false, false},
}

// Events returns the client's events, with those of one group together.
func Events() []Event { return slices.Clone(events) }

// EventNames returns the names of [Events].
func EventNames() []string {
	return lists.Map(events, func(e Event) string { return string(e.Name) })
}

// FindEvent looks an event up by its exact name.
func FindEvent(name EventName) (Event, bool) {
	return lists.Find(events, func(e Event) bool { return e.Name == name })
}

// OnTools reports whether the event concerns one tool call.
func (e Event) OnTools() bool { return e.MatchesOn == toolName }

// SendsBack reports whether a hook that blocks the event, or adds context to it, sends the agent back to work. Such a
// hook can cause an endless loop.
func (e Event) SendsBack() bool {
	return e.Name == Stop || e.Name == SubagentStop || e.Name == TeammateIdle
}

// Nearest returns the name that word is most likely a misspelling of, or "" if none is close. It ignores letter case,
// and allows two typos, or one for every four letters of a long word.
func Nearest(word string, names []string) string {
	return text.Closest(word, names, max(2, len(word)/4))
}
