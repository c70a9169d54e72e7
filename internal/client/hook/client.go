package hook

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
	home := paths.Home()
	return cmp.Or(os.Getenv(strings.ToUpper(string(c))+"_HOME"), filepath.Join(home, "."+string(c)))
}

// Source returns the client's own event from which a hook learns of ours, or "" if none has been seen to work.
func (c Client) Source(event EventName) EventName {
	inAll := []EventName{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, Stop, SessionEnd}
	inCopilot := []EventName{PostToolUseFailure, SubagentStop, Notification}

	switch {
	case c == Claude, slices.Contains(inAll, event), c == Copilot && slices.Contains(inCopilot, event):
		return event
	case event == PostToolBatch:
		return PostToolUse
	}
	return ""
}

// origin is how a payload came, before it was translated.
type origin struct {
	client Client // "" for Claude Code
	event  EventName

	// Fields that only one client sends.
	hasTimestamp, hasTurn bool
}

// sender tells the clients apart by the payload, since a variable may be inherited from another that started this one.
func (p *Payload) sender() Client {
	transcript := path.Base(strings.ReplaceAll(p.TranscriptPath, `\`, "/"))
	hasTranscript := p.TranscriptPath != ""

	switch {
	case p.origin.hasTimestamp && (!hasTranscript || transcript == "events.jsonl"):
		return Copilot
	case strings.HasPrefix(transcript, "rollout-"), p.origin.hasTurn && !hasTranscript && p.Event != MessageDisplay:
		return Codex
	}
	return Claude
}

// translate rewrites another client's payload as Claude Code would have sent it.
func (p Payload) translate(client Client) (Payload, error) {
	p.origin.client = client
	p.origin.event = p.Event
	p.TranscriptPath = "" // only Claude Code's can be read

	if client == Copilot {
		p = p.fromCopilot()
	} else {
		p = p.fromCodex()
	}

	if p.isSplit && len(p.parts) == 0 {
		return p, nil
	}
	if err := p.complete(); err != nil {
		return p, err
	}
	if p.origin.event == PostToolUse {
		p = p.asOwnBatch()
	}
	return p, nil
}

// Answer is [Reply.Encode] in the dialect of the client that sent the payload.
func (p Payload) Answer(reply Reply) []byte {
	switch p.origin.client {
	case Copilot:
		return reply.plain(p.origin.event).forCopilot(p.origin.event)
	case Codex:
		return reply.plain(p.origin.event).forCodex(p.origin.event)
	}
	return reply.Encode(p.Event)
}

// plain says in other ways what only Claude Code takes as it is.
func (r Reply) plain(eventName EventName) Reply {
	r.Terminal = ""

	switch event, _ := FindEvent(eventName); {
	case event.SendsBack() && r.Halt:
		return Reply{Message: joinLines(r.Message, r.HaltReason)}
	case event.SendsBack() && r.Context != "":
		return Reply{Decision: Deny, Reason: joinLines(r.Reason, r.Context), Message: r.Message}
	case eventName == PreToolUse && r.Halt:
		reason := joinLines(r.Reason, r.HaltReason, "End your turn now.")
		return Reply{Decision: Deny, Reason: reason, Message: r.Message}
	case eventName == PostToolUse && r.Decision == Deny: // of the batch; a block would replace the tool's result
		r.Context = joinLines(r.Reason, r.Context)
		r.Decision = ""
	}
	return r
}

func joinLines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
