package hook

import (
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
)

// EventName is the name of an [Event], as a settings file and a payload spell it.
type EventName string

// The events of Claude Code. [Events] says when each one fires.
const (
	Setup                EventName = "Setup"
	SessionStart         EventName = "SessionStart"
	InstructionsLoaded   EventName = "InstructionsLoaded"
	SessionEnd           EventName = "SessionEnd"
	UserPromptSubmit     EventName = "UserPromptSubmit"
	UserPromptExpansion  EventName = "UserPromptExpansion"
	MessageDisplay       EventName = "MessageDisplay"
	Notification         EventName = "Notification"
	Interrupt            EventName = "Interrupt"
	Stop                 EventName = "Stop"
	StopFailure          EventName = "StopFailure"
	PreToolUse           EventName = "PreToolUse"
	PreSkillShellCommand EventName = "PreSkillShellCommand"
	PermissionRequest    EventName = "PermissionRequest"
	PermissionDenied     EventName = "PermissionDenied"
	PostToolUse          EventName = "PostToolUse"
	PostToolUseFailure   EventName = "PostToolUseFailure"
	PostToolBatch        EventName = "PostToolBatch"
	SubagentStart        EventName = "SubagentStart"
	SubagentStop         EventName = "SubagentStop"
	TaskCreated          EventName = "TaskCreated"
	TaskCompleted        EventName = "TaskCompleted"
	TeammateIdle         EventName = "TeammateIdle"
	PreCompact           EventName = "PreCompact"
	PostCompact          EventName = "PostCompact"
	PreModelSwitch       EventName = "PreModelSwitch"
	PostModelSwitch      EventName = "PostModelSwitch"
	ConfigChange         EventName = "ConfigChange"
	CwdChanged           EventName = "CwdChanged"
	FileChanged          EventName = "FileChanged"
	DirectoryAdded       EventName = "DirectoryAdded"
	WorktreeCreate       EventName = "WorktreeCreate"
	WorktreeRemove       EventName = "WorktreeRemove"
	Elicitation          EventName = "Elicitation"
	ElicitationResult    EventName = "ElicitationResult"
)

// JoinEvents lists names for a message, as in "Stop, SubagentStop".
func JoinEvents(names []EventName) string {
	return strings.Join(lists.Map(names, func(name EventName) string { return string(name) }), ", ")
}

// IsOneOf reports whether the name is among the others.
func (n EventName) IsOneOf(others ...EventName) bool { return slices.Contains(others, n) }
