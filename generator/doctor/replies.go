package doctor

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/generator/doctor/internal/pattern"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
)

// reply is a JSON object that a hook prints.
type reply struct {
	*trace.Action
	gjson.Result
}

// replyKeys matches text that was meant for a reply.
const replyKeys = `\b(decision|hookSpecificOutput|permissionDecision|systemMessage|additionalContext|continue)` +
	`\\?["']?\s*:`

// parseReply reads printed text as an object. A value that is pasted in whole counts as an unknown string.
func parseReply(text string) (object gjson.Result, valid bool) {
	text = pattern.Get(`(?s)"(\\.|[^"\\])*"|`+trace.Unknown+"+").ReplaceAllStringFunc(text, func(part string) string {
		if strings.HasPrefix(part, `"`) {
			return part
		}
		return `"` + trace.Unknown + `"`
	})

	object = gjson.Parse(text)
	return object, object.IsObject() && json.Valid([]byte(text))
}

func (h *hookExam) replies() []reply {
	var replies []reply
	for _, a := range h.actions(trace.Print) {
		if object, valid := parseReply(a.Text); valid && a.Stream <= trace.Stderr {
			replies = append(replies, reply{a, object})
		}
	}
	return replies
}

// mayDecide reports whether the hook may answer with a decision, though it may be built in a way that was not followed.
func (h *hookExam) mayDecide() bool {
	return h.Mentions(`[dD]ecision\\?["']?\]?\s*[:=]|continue\\?["']\s*:\s*[fF]alse`)
}

// printsInPieces reports whether a reply is put together by several prints, none of which is whole.
func (h *hookExam) printsInPieces() bool {
	return slices.ContainsFunc(h.actions(trace.Print), func(a *trace.Action) bool {
		text := strings.TrimSpace(a.Text)
		return a.Stream == trace.Stdout && strings.HasPrefix(text, "{") &&
			strings.Count(text, "{") > strings.Count(text, "}")
	})
}

func (h *hookExam) checkReplies() {
	if h.printsInPieces() || h.on(hook.WorktreeCreate) {
		return
	}

	replies := h.replies()
	// A script for several clients has a reply for each.
	servesThisClient := slices.ContainsFunc(replies, func(r reply) bool {
		return r.Stream == trace.Stdout && r.hasEffect() && h.replyFault(r).problem == ""
	})

	for _, r := range replies {
		fault := h.replyFault(r)
		excused := fault.foreign && (servesThisClient || r.MayBlock())

		switch {
		case r.EndsOnly(2):
		case r.Stream == trace.Stderr:
			if r.hasEffect() && !r.MayBlock() && !r.Incidental && !h.Partial && !servesThisClient {
				h.finding(r.Place, "reply-ignored", Error,
					"this reply goes to standard error, where Claude Code looks for none, so it has no effect",
					"print it on standard output")
			}
		case fault.problem != "" && !excused:
			h.finding(r.Place, "reply-ignored", fault.severity, fault.problem, fault.fix)
		case r.hasEffect():
			h.checkAlone(r)
		}
	}

	for _, a := range h.actions(trace.Print) {
		_, valid := parseReply(a.Text)
		whole := pattern.In(a.Text, `(?s)^\s*\{.*\}\s*$`) && !pattern.In(a.Text, `[^\s:"']\s*`+trace.Unknown+`\s*[,}]`)
		if !valid && whole && a.Stream == trace.Stdout && !a.EndsOnly(2) && pattern.In(a.Text, replyKeys) {
			h.finding(a.Place, "reply-ignored", Error,
				"this prints "+excerpt(a.Text)+", which is not valid JSON, so Claude Code ignores the reply",
				"build it with jq -n, json.dumps or JSON.stringify")
		}
	}
}

// checkAlone reports other output that always comes with a reply.
func (h *hookExam) checkAlone(r reply) {
	for _, other := range h.actions(trace.Print) {
		text := strings.TrimSpace(strings.ReplaceAll(other.Text, trace.Unknown, ""))
		together := r.Implies(other) || other.Implies(r.Action) && !other.Incidental
		if h.Partial { // code that was not followed may exit between the two
			together = r.Implies(other) && other.Precedes(r.Action)
		}
		if other == r.Action || other.Stream != trace.Stdout || text == "" || !together {
			continue
		}

		where := "after"
		if other.Precedes(r.Action) {
			where = "before"
		}
		h.finding(other.Place, "reply-ignored", Error,
			excerpt(other.Text)+" is printed "+where+" the JSON reply, so Claude Code takes both for plain text "+
				"and the reply has no effect",
			"print nothing but one JSON object on standard output; send the rest to standard error")
		return
	}
}

// hasEffect reports whether a reply has a key that asks for something, or one that cannot be told.
func (r reply) hasEffect() bool {
	return r.isOpen() || r.Get("continue").Type == gjson.False ||
		slices.ContainsFunc([]string{"decision", "systemMessage", "terminalSequence", "hookSpecificOutput"},
			func(key string) bool { return r.Get(key).Exists() })
}

func (r reply) isOpen() bool { return strings.Contains(r.Get("@keys").Raw, trace.Unknown) }

// blocks reports whether a reply surely refuses.
func (r reply) blocks() bool {
	return r.Get("decision").Str == "block" || r.Get("hookSpecificOutput.permissionDecision").Str == "deny"
}

type replyFault struct {
	severity, problem, fix string
	foreign                bool // another client may understand the reply
}

// isOther reports whether a value is known, and is none of those in a list.
func isOther(value gjson.Result, list string) bool {
	return value.Exists() && !strings.Contains(value.String(), trace.Unknown) && !trace.IsOneOf(value.Str, list)
}

const refusal = `(?i)^(block|den[yi]|reject|ask|abort|stop|cancel|fail)`

func (h *hookExam) replyFault(r reply) replyFault {
	const rejects = ", so Claude Code rejects the whole reply"
	decision := r.Get("decision")
	specific := r.Get("hookSpecificOutput")

	switch {
	case isOther(decision, "approve block") && (pattern.In(decision.Str, refusal) || specific.Exists()):
		return replyFault{
			severity: Error, problem: `"decision" cannot be ` + decision.Raw + rejects, fix: h.howToRefuse(),
		}
	case isOther(decision, "approve block"):
		return replyFault{
			severity: Warning, problem: `"decision" cannot be ` + decision.Raw + rejects + " and shows a hook error",
			fix: "to let the agent go on, print nothing",
		}
	case specific.IsObject() && !strings.Contains(specific.Get("@keys").Raw, trace.Unknown):
		if !specific.Get("hookEventName").Exists() {
			return replyFault{
				severity: Error, problem: `"hookSpecificOutput" has no "hookEventName"` + rejects,
				fix: `add "hookEventName": ` + quoted(string(h.event.Name)),
			}
		}
		if value := specific.Get("permissionDecision"); isOther(value, "allow deny ask defer") {
			return replyFault{
				severity: Error, problem: `"permissionDecision" cannot be ` + value.Raw + rejects,
				fix: `write "deny", "ask" or "allow"`,
			}
		}
	}

	if h.onThisEvent(r.Place) {
		if problem, fix := h.eventFault(r); problem != "" {
			return replyFault{severity: Error, problem: problem, fix: fix}
		}
	}
	return h.foreignFault(r)
}

// eventFault finds a reply that would be right on another event.
func (h *hookExam) eventFault(r reply) (problem, fix string) {
	specific := r.Get("hookSpecificOutput")
	decision := r.Get("decision").Str
	ignores := func(what string) string { return "Claude Code ignores " + what + " on " + string(h.event.Name) }

	switch name := specific.Get("hookEventName"); {
	case isOther(name, string(h.event.Name)) && (!strings.HasSuffix(name.Str, string(hook.Stop)) || !h.on(hook.Stop, hook.SubagentStop)):
		return "the reply names the event " + name.Raw + " in a " + string(h.event.Name) + " hook, so Claude Code rejects it",
			`write "hookEventName": ` + quoted(string(h.event.Name))
	case specific.Get("permissionDecision").Exists() && !strings.HasPrefix(string(h.event.Name), "Pre") &&
		!specific.Get("additionalContext").Exists() && !specific.Get("decision").IsObject() && decision == "":
		return ignores(`"permissionDecision"`) + ", so nothing is decided", h.howToRefuse()
	case specific.Get("decision").Str == "block" && decision == "" && !specific.Get("permissionDecision").Exists():
		return ignores(`a "decision" inside "hookSpecificOutput"`) + ", so nothing is blocked", h.howToRefuse()
	case h.on(hook.PermissionRequest) && decision == "approve" && !specific.Exists():
		return ignores(`a top-level "decision"`) + ", so the user is still asked", h.howToRefuse()
	case h.on(hook.SessionStart, hook.SessionEnd, hook.Notification) && decision == "block":
		return ignores(`"decision"`) + ", which cannot be blocked", h.howToTell()
	case h.on(hook.SessionEnd, hook.Notification, hook.PermissionRequest) && specific.Get("additionalContext").Exists():
		return ignores(`"additionalContext"`) + ", so the model never gets it", h.howToTell()
	}
	return "", ""
}

// foreignFault finds a reply that means something, in keys that the client does not read.
func (h *hookExam) foreignFault(r reply) replyFault {
	for _, key := range []string{"permissionDecision", "additionalContext", "updatedInput"} {
		if r.Get(key).Exists() && !r.Get("hookSpecificOutput").Exists() && !r.blocks() {
			return replyFault{
				severity: Error, foreign: true,
				problem: "Claude Code ignores " + quoted(key) + " at the top of a reply, so it has no effect",
				fix: `write {"hookSpecificOutput": {"hookEventName": ` + quoted(string(h.event.Name)) + ", " +
					quoted(key) + ": ...}}",
			}
		}
	}
	if r.hasEffect() {
		return replyFault{}
	}

	var fault replyFault
	for key, value := range r.ForEach {
		unknown := "Claude Code does not read " + quoted(key.Str) + " in a reply"
		switch {
		case pattern.In(value.Str, refusal+`(ed)?$`),
			value.Type == gjson.True && pattern.In(key.Str, refusal),
			value.Type == gjson.False && pattern.In(key.Str, `^(allow|approve|ok$|proceed|permit)`):
			return replyFault{
				severity: Error, foreign: true, problem: unknown + ", so nothing is ever blocked", fix: h.howToRefuse(),
			}
		case pattern.In(value.Str, `^(allow|approve|ok|success|continue|skip)\w*$`):
			return replyFault{}
		case value.Str != "" && !r.Incidental &&
			trace.IsOneOf(key.Str, "message feedback warning context additional_context system_message "+
				"systemPrompt userMessage"):
			fault = replyFault{
				severity: Warning, foreign: true, problem: unknown + ", so nobody sees that text", fix: h.howToTell(),
			}
		}
	}
	return fault
}

func (h *hookExam) howToRefuse() string {
	switch {
	case h.on(hook.PermissionRequest):
		return `print {"hookSpecificOutput": {"hookEventName": "PermissionRequest", ` +
			`"decision": {"behavior": "deny"}}}, or "allow"`
	case h.on(hook.PreToolUse):
		return `print {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny",` +
			` "permissionDecisionReason": "..."}}, or exit 2 with the reason on standard error`
	}
	return `print {"decision": "block", "reason": "..."}, or exit 2 with the reason on standard error`
}
