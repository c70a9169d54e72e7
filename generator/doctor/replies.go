package doctor

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// reply is a JSON object that a hook prints.
type reply struct {
	*trace.Action
	gjson.Result
}

// replyKeys matches a key of a reply, and so any text that was meant to be one.
const replyKeys = `\b(decision|hookSpecificOutput|permissionDecision|systemMessage|additionalContext|continue)` +
	`\\?["']?\s*:`

// parseReply reads printed text as a JSON object. An unknown value outside quotes, as in {"reason": $text}, counts as
// an unknown string.
func parseReply(text string) (object gjson.Result, valid bool) {
	text = regex.Get(`(?s)"(\\.|[^"\\])*"|`+trace.Unknown+"+").ReplaceAllStringFunc(text, func(part string) string {
		if strings.HasPrefix(part, `"`) {
			return part
		}
		return `"` + trace.Unknown + `"`
	})

	object = gjson.Parse(text)
	return object, object.IsObject() && json.Valid([]byte(text))
}

// replies lists the valid JSON objects that the hook prints on standard output or standard error.
func (h *hookChecker) replies() (replies []reply) {
	for _, a := range h.Prints {
		if object, valid := parseReply(a.Text); valid && a.Stream <= trace.Stderr {
			replies = append(replies, reply{a, object})
		}
	}
	return replies
}

// mayDecide reports whether the hook may answer with a decision. It searches the code's text, because the reply may be
// built in a way that the trace did not follow.
func (h *hookChecker) mayDecide() bool {
	return h.CodeMatches(`[dD]ecision\\?["']?\]?\s*[:=]|continue\\?["']\s*:\s*[fF]alse`)
}

// printsInPieces reports whether a reply is put together by several prints, none of which is whole.
func (h *hookChecker) printsInPieces() bool {
	return slices.ContainsFunc(h.Prints, func(a *trace.Action) bool {
		text := strings.TrimSpace(a.Text)
		return a.Stream == trace.Stdout && strings.HasPrefix(text, "{") &&
			strings.Count(text, "{") > strings.Count(text, "}")
	})
}

// checkReplies finds JSON replies that the client rejects or ignores. After exit status 2 the client reads no reply, so
// those are left alone.
func (h *hookChecker) checkReplies() {
	if h.printsInPieces() || h.on(hook.WorktreeCreate) {
		return
	}

	replies := h.replies()
	// A script for several clients has a reply for each. A good reply, or an exit 2, excuses those for the others.
	servesThisClient := slices.ContainsFunc(replies, func(r reply) bool {
		return r.Stream == trace.Stdout && r.hasEffect() && h.replyFault(r).problem == ""
	})

	works := servesThisClient || slices.ContainsFunc(h.Exits, func(a *trace.Action) bool {
		return a.Status == 2 && a.MayBlock()
	})
	namesOtherClient := h.CodeMatches(`(?i)(\b|_)(cursor|copilot|gemini|codex|windsurf|cline|opencode)(\b|_)`)

	for _, r := range replies {
		fault := h.replyFault(r)
		forOtherClient := fault.foreign || namesOtherClient && !r.Get("hookSpecificOutput").Exists()
		excused := works && forOtherClient || fault.foreign && r.MayBlock()

		switch {
		case r.AlwaysEndsWith(2):
		case r.Stream == trace.Stderr:
			meantAsReply := r.hasEffect() && !r.MayBlock() && !r.Incidental
			if meantAsReply && !h.Partial && !servesThisClient {
				h.reportAt(r.Place, "reply-ignored", Error,
					"this reply goes to standard error, where Claude Code looks for none, so it has no effect",
					"print it on standard output")
			}
		case fault.problem != "" && !excused:
			h.reportAt(r.Place, "reply-ignored", fault.severity, fault.problem, fault.fix)
		case r.hasEffect():
			h.checkReplyIsAlone(r)
		}
	}

	h.checkInvalidReplies()
}

// checkWorktreePath reports a WorktreeCreate hook that prints no path. Such a hook takes the place of git, and one path
// from any hook on the event is enough.
func (h *hookChecker) checkWorktreePath() {
	if h.on(hook.WorktreeCreate) && !slices.ContainsFunc(h.hooks, (*hookChecker).mayPrintWorktree) {
		h.reportAt(trace.Place{}, "reply-ignored", Error,
			"a WorktreeCreate hook must make the worktree and print its path; this prints none, "+
				"so `claude --worktree` fails",
			"create the worktree and print its absolute path, or move the hook to SessionStart")
	}
}

// mayPrintWorktree reports whether this is a WorktreeCreate hook that may print a path.
func (h *hookChecker) mayPrintWorktree() bool {
	const (
		printNoPath = "git mkdir cp ln rsync touch chmod npm pnpm yarn notify-send osascript afplay logger"
		// The trace does not record what these print.
		mayPrintPath = `(?m)(^|[;&|])\s*(pwd|realpath|readlink|dirname|sed|awk|cut|tail|head|grep|tee|git rev-parse)\b`
	)

	printsPath := slices.ContainsFunc(h.Prints, func(a *trace.Action) bool {
		return a.Stream == trace.Stdout && strings.ContainsAny(a.Text, "/"+trace.Unknown)
	}) || slices.ContainsFunc(h.SideEffects, func(a *trace.Action) bool {
		return a.Stream == trace.Stdout && !wordlist.Has(printNoPath, a.Text)
	})
	return h.on(hook.WorktreeCreate) && (printsPath || h.Partial || h.CodeMatches(mayPrintPath))
}

// checkInvalidReplies finds output that is meant as a reply and is not valid JSON, such as a printed Python dict.
func (h *hookChecker) checkInvalidReplies() {
	for _, a := range h.Prints {
		// In {"a": 1$more} the unknown part may hold further members, so the text cannot be judged.
		whole := regex.Matches(a.Text, `(?s)^\s*\{.*\}\s*$`) &&
			!regex.Matches(a.Text, `[^\s:"']\s*`+trace.Unknown+`\s*[,}]`)
		readAsReply := a.Stream == trace.Stdout && !a.AlwaysEndsWith(2) && regex.Matches(a.Text, replyKeys)
		if _, valid := parseReply(a.Text); !valid && whole && readAsReply {
			problem := "this prints " + excerpt(a.Text) + ", which is not valid JSON"
			if strings.Contains(a.Text, trace.Lines) {
				problem = "this pastes a program's output into JSON, where a second line makes it invalid"
			}
			h.reportAt(a.Place, "reply-ignored", Error, problem+", so Claude Code ignores the reply",
				"build it with jq -n, json.dumps or JSON.stringify")
		}
	}
}

// checkReplyIsAlone reports other text on standard output that always comes with a reply. The client parses the whole
// output as one JSON value, so the extra text spoils the reply.
func (h *hookChecker) checkReplyIsAlone(r reply) {
	for _, other := range h.Prints {
		text := strings.TrimSpace(strings.ReplaceAll(other.Text, trace.Unknown, ""))
		together := r.Implies(other) || other.Implies(r.Action) && !other.Incidental
		if h.Partial { // Code that was not traced may exit between the two prints.
			together = r.Implies(other) && other.Precedes(r.Action)
		}
		isExtraOutput := other != r.Action && other.Stream == trace.Stdout && text != ""
		if !isExtraOutput || !together {
			continue
		}

		where := "after"
		if other.Precedes(r.Action) {
			where = "before"
		}
		h.reportAt(other.Place, "reply-ignored", Error,
			excerpt(other.Text)+" is printed "+where+" the JSON reply, so Claude Code takes both for plain text "+
				"and the reply has no effect",
			"print nothing but one JSON object on standard output; send the rest to standard error")
		return
	}
}

// hasEffect reports whether a reply has a key that asks the client for something, or a key that is unknown.
func (r reply) hasEffect() bool {
	return hasUnknownKey(r.Result) || r.Get("continue").Type == gjson.False ||
		slices.ContainsFunc([]string{"decision", "systemMessage", "terminalSequence", "hookSpecificOutput"},
			func(key string) bool { return r.Get(key).Exists() })
}

// hasUnknownKey reports whether one of an object's keys is only known when the code runs.
func hasUnknownKey(object gjson.Result) bool {
	return strings.Contains(object.Get("@keys").Raw, trace.Unknown)
}

// blocks reports whether a reply surely refuses the call or the prompt.
func (r reply) blocks() bool {
	return r.Get("decision").Str == "block" || r.Get("hookSpecificOutput.permissionDecision").Str == "deny"
}

// replyFault is a reason why a reply does not work. Its problem is "" for a reply that works.
type replyFault struct {
	severity, problem, fix string
	foreign                bool // Another client may understand the reply.
}

// isKnownAndNotIn reports whether a value is present and known, and is none of the words in a list.
func isKnownAndNotIn(value gjson.Result, list string) bool {
	return value.Exists() && !strings.Contains(value.String(), trace.Unknown) && !wordlist.Has(list, value.Str)
}

// refusalPrefix matches the start of a key or a value that means "no".
const refusalPrefix = `(?i)^(block|den[yi]|reject|ask|abort|stop|cancel|fail)`

// replyFault returns the first fault of a reply. It looks for values that the client rejects, then for keys of another
// event, and then for keys of another client.
func (h *hookChecker) replyFault(r reply) replyFault {
	const rejects = ", so Claude Code rejects the whole reply"

	decision := r.Get("decision")
	badDecision := isKnownAndNotIn(decision, "approve block")
	specific := r.Get("hookSpecificOutput")
	hasKnownKeys := specific.IsObject() && !hasUnknownKey(specific)
	permission := specific.Get("permissionDecision")

	fault := replyFault{severity: Error}
	switch {
	case badDecision && (regex.Matches(decision.Str, refusalPrefix) || specific.Exists()):
		fault.problem, fault.fix = `"decision" cannot be `+decision.Raw+rejects, h.howToRefuse()
	// With {"decision": "allow"} the agent goes on as intended, so only a warning is due.
	case badDecision:
		fault.severity = Warning
		fault.problem = `"decision" cannot be ` + decision.Raw + rejects + " and shows a hook error"
		fault.fix = "to let the agent go on, print nothing"
	case hasKnownKeys && !specific.Get("hookEventName").Exists():
		fault.problem = `"hookSpecificOutput" has no "hookEventName"` + rejects
		fault.fix = `add "hookEventName": ` + quoted(h.eventName())
	case hasKnownKeys && isKnownAndNotIn(permission, "allow deny ask defer"):
		fault.problem = `"permissionDecision" cannot be ` + permission.Raw + rejects
		fault.fix = `write "deny", "ask" or "allow"`
	case h.runsOnEvent(r.Place):
		fault.problem, fault.fix = h.eventFault(r)
	}

	if fault.problem == "" {
		fault.severity, fault.problem, fault.fix = h.foreignFault(r)
		fault.foreign = fault.problem != ""
	}
	return fault
}

// eventFault finds a reply that would be right on another event, and returns the problem and the fix.
func (h *hookChecker) eventFault(r reply) (problem, fix string) {
	specific := r.Get("hookSpecificOutput")
	decision := r.Get("decision").Str
	ignores := func(what string) string { return "Claude Code ignores " + what + " on " + h.eventName() }

	name := specific.Get("hookEventName")
	bothStops := strings.HasSuffix(name.Str, string(hook.Stop)) && h.on(hook.Stop, hook.SubagentStop)
	beforeAction := h.on(hook.PreToolUse, hook.PreSkillShellCommand, hook.PreCompact, hook.PreModelSwitch)
	saysMore := specific.Get("additionalContext").Exists() || specific.Get("decision").IsObject() || decision != ""

	switch {
	case isKnownAndNotIn(name, h.eventName()) && !bothStops:
		return "the reply names the event " + name.Raw + " in a " + h.eventName() + " hook, so Claude Code rejects it",
			`write "hookEventName": ` + quoted(h.eventName())
	case specific.Get("permissionDecision").Exists() && !beforeAction && !saysMore:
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

// foreignFault finds a reply that has a clear meaning, but in keys that the client does not read, such as {"block":
// true}.
func (h *hookChecker) foreignFault(r reply) (severity, problem, fix string) {
	// These keys belong inside "hookSpecificOutput".
	for _, key := range []string{"permissionDecision", "additionalContext", "updatedInput"} {
		if r.Get(key).Exists() && !r.Get("hookSpecificOutput").Exists() && !r.blocks() {
			return Error, "Claude Code ignores " + quoted(key) + " at the top of a reply, so it has no effect",
				"write " + h.specificOutput(quoted(key)+": ...")
		}
	}
	if r.hasEffect() {
		return "", "", ""
	}

	const textKeys = "message feedback warning context additional_context system_message systemPrompt userMessage"
	for key, value := range r.ForEach {
		unknown := "Claude Code does not read " + quoted(key.Str) + " in a reply"
		switch {
		case regex.Matches(value.Str, refusalPrefix+`(ed)?$`),
			value.Type == gjson.True && regex.Matches(key.Str, refusalPrefix),
			value.Type == gjson.False && regex.Matches(key.Str, `^(allow|approve|ok$|proceed|permit)`):
			return Error, unknown + ", so nothing is ever blocked", h.howToRefuse()
		// A reply such as {"status": "ok"} wants the agent to go on, which it does anyway.
		case regex.Matches(value.Str, `^(allow|approve|ok|success|continue|skip)\w*$`):
			return "", "", ""
		case value.Str != "" && !r.Incidental && wordlist.Has(textKeys, key.Str):
			severity, problem, fix = Warning, unknown+", so nobody sees that text", h.howToTell()
		}
	}
	return severity, problem, fix
}

// specificOutput writes, for a fix, a reply for this event with the given members in its hookSpecificOutput.
func (h *hookChecker) specificOutput(members string) string {
	return `{"hookSpecificOutput": {"hookEventName": ` + quoted(h.eventName()) + ", " + members + "}}"
}

// howToRefuse says how a hook on this event refuses.
func (h *hookChecker) howToRefuse() string {
	switch {
	case h.on(hook.PermissionRequest):
		return "print " + h.specificOutput(`"decision": {"behavior": "deny"}`) + `, or "allow"`
	case h.on(hook.PreToolUse):
		return "print " + h.specificOutput(`"permissionDecision": "deny", "permissionDecisionReason": "..."`) +
			", or exit 2 with the reason on standard error"
	}
	return `print {"decision": "block", "reason": "..."}, or exit 2 with the reason on standard error`
}
