package hook

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/sys/paths"
)

// Client is a program that runs hooks. Each has a dialect of Claude Code's protocol, which [Read] translates into that
// protocol and [Payload.Answer] translates back.
type Client string

// The clients.
const (
	Claude  Client = "claude"
	Copilot Client = "copilot"
	Codex   Client = "codex"
)

// Clients lists the clients that have a dialect here.
func Clients() []Client { return []Client{Claude, Copilot, Codex} }

// Title returns the client's name as its makers write it.
func (c Client) Title() string {
	switch c {
	case Copilot:
		return "Copilot CLI"
	case Codex:
		return "Codex CLI"
	}
	return "Claude Code"
}

// Folder returns the folder of the user's own configuration for Copilot or Codex.
func (c Client) Folder() string {
	return cmp.Or(os.Getenv(strings.ToUpper(string(c))+"_HOME"), filepath.Join(paths.Home(), "."+string(c)))
}

// SourceEvent returns the client's own event on which a hook must be registered to learn of one of Claude Code's
// events. It returns "" if no event has been seen to work. Only Claude Code has PostToolBatch, for example, so the
// other clients derive it from PostToolUse.
func (c Client) SourceEvent(event EventName) EventName {
	inAll := []EventName{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, Stop, SessionEnd}
	inCopilot := []EventName{PostToolUseFailure, SubagentStop, Notification}

	switch shared := event.IsOneOf(inAll...) || c == Copilot && event.IsOneOf(inCopilot...); {
	case c == Claude, shared:
		return event
	case event == PostToolBatch:
		return PostToolUse
	}
	return ""
}

// sender tells from the payload which client sent it. The environment cannot tell, since a client that was started by
// another one inherits the other's variables.
func (p Payload) sender() Client {
	transcript := path.Base(strings.ReplaceAll(p.TranscriptPath, `\`, "/"))
	has := func(field string) bool { return gjson.Get(p.Raw, field).Exists() }

	switch {
	case (p.TranscriptPath == "" || transcript == "events.jsonl") && has("timestamp"):
		return Copilot
	case strings.HasPrefix(transcript, "rollout-"):
		return Codex
	// Claude Code sends a turn_id only with MessageDisplay.
	case p.TranscriptPath == "" && p.Event != MessageDisplay && has("turn_id"):
		return Codex
	}
	return Claude
}

// translate rewrites another client's payload as Claude Code would have sent it.
func (p Payload) translate(client Client) (Payload, error) {
	p.client = client
	p.nativeEvent = p.Event
	p.TranscriptPath = "" // Only Claude Code's transcripts can be read.

	if client == Copilot {
		p = p.fromCopilot()
	} else {
		p = p.fromCodex()
	}

	if parts, isSplit := p.Split(); isSplit && len(parts) == 0 {
		return p, nil
	}
	if err := p.validate(); err != nil {
		return p, err
	}
	if p.nativeEvent == PostToolUse {
		p = p.withBatchEnd()
	}
	return p, nil
}

// Answer is [Reply.Encode] in the dialect of the client that sent the payload.
func (p Payload) Answer(reply Reply) []byte {
	switch p.client {
	case Copilot:
		return reply.portable(p.nativeEvent).forCopilot(p.nativeEvent)
	case Codex:
		return reply.portable(p.nativeEvent).forCodex(p.nativeEvent)
	}
	return reply.Encode(p.Event)
}

// portable rewrites the parts of a reply that only Claude Code understands into the nearest thing that the other
// clients do.
func (r Reply) portable(eventName EventName) Reply {
	r.Terminal = ""

	switch event, _ := FindEvent(eventName); {
	// The agent is stopping anyway, so only the reason is left to show.
	case event.SendsBack() && r.Halt:
		return Reply{Message: joinLines(r.Message, r.HaltReason)}
	// The other clients give text to a stopping agent only as the reason for a block.
	case event.SendsBack() && r.Context != "":
		return Reply{Decision: Deny, Reason: joinLines(r.Reason, r.Context), Message: r.Message}
	case eventName == PreToolUse && r.Halt:
		reason := joinLines(r.Reason, r.HaltReason, "End your turn now.")
		return Reply{Decision: Deny, Reason: reason, Message: r.Message}
	// The other clients cannot edit a tool's result, but the reason for a block takes its place.
	case eventName == PostToolUse && r.Output != "":
		result := joinLines(gjson.Parse(r.Output).String(), r.Reason, r.Context)
		return Reply{Decision: Deny, Reason: result, replacesResult: true}
	// This denial is meant for the batch. As a block of the call, it would replace the tool's result.
	case eventName == PostToolUse && r.Decision == Deny:
		r.Context = joinLines(r.Reason, r.Context)
		r.Decision = ""
	}
	return r
}

// joinLines puts each text that is not empty on a line of its own.
func joinLines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
