package doctor

import (
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
	"sentinela/internal/sys/regex"
)

// Scripts log a great deal that nobody is meant to read. These patterns tell a message from a line of a log.
const (
	// addressesReader matches the words of a warning or an instruction.
	addressesReader = `(?i)⚠|🚫|⛔|\b(warn(ing)?|caution|remind(er)?|remember|please|must|should|don'?t|do not|never` +
		`|consider|avoid|make sure|ensure|forget|instead|important|blocked|denied|not allowed|tip|hint|note:)`
	// failureWords matches a report that a check failed.
	failureWords = `(?i)❌|fail|error|fix`
	// progressWords matches a log of the hook's own work, such as "Formatting..." or "jq not found".
	progressWords = `(?i)✓|✅|✔|skip|debug|success|passed|complete|\bdone\b|^\W*[a-z]+ing\b.*(\.\.\.|…)\s*$` +
		`|not (found|installed|available|set)|could ?n.t|unable|failed to`
)

// checkMessages finds text that is meant for the user or the model, and reaches neither.
func (h *hookChecker) checkMessages() {
	if h.Partial || h.printsInPieces() {
		return
	}

	// One finding for each script is enough, since the same fix applies to all its messages.
	reported := map[string]bool{}
	for _, a := range h.Prints {
		if reported[a.File] || !h.runsOnEvent(a.Place) {
			continue
		}

		if problem, fix := h.messageFault(a); problem != "" {
			reported[a.File] = true
			h.reportAt(a.Place, "message-never-seen", Warning, problem, fix)
		}
	}
}

// messageFault says why nobody sees what an action prints, and how to fix that. Both are "" if the text is seen, or is
// not meant to be.
func (h *hookChecker) messageFault(a *trace.Action) (problem, fix string) {
	text := strings.TrimSpace(a.Text)
	isBell := strings.Contains(text, "\a") && a.Stream <= trace.Stderr
	passesOnReason := h.event.Blocks || h.on(hook.PostToolUse)

	switch {
	case a.Incidental, strings.HasPrefix(text, "{"): // Logs need no reader, and checkReplies covers JSON.
	case a.Stream == trace.Terminal || isBell:
		// Code that also replies with terminalSequence, or has a fallback after /dev/tty, does get through.
		if !h.CodeMatches(`terminalSequence|/dev/tty.*\|\| *[^t: ]`) {
			return "a hook has no terminal, so this reaches nobody",
				`print {"terminalSequence": "\u0007"} for a bell or a notification, ` +
					`or {"systemMessage": "..."} for text`
		}
	// The text was redirected on purpose, or something else on the same path gets through.
	case a.Stream > trace.Stderr, h.isHeardOtherwise(a):
	case a.Stream == trace.Stdout && a.AlwaysEndsWith(2) && passesOnReason:
		if regex.Matches(text, `\pL`) && !regex.Matches(text, progressWords) {
			return excerpt(text) + " goes to standard output, but after exit 2 Claude Code passes on only " +
				"standard error, so no reason is given", "send it to standard error (>&2)"
		}
	case !a.AlwaysEndsWith(0), !h.isMessage(a):
	case a.Stream == trace.Stderr:
		return excerpt(text) + " goes to standard error and the hook exits 0, " +
			"so neither the user nor the model sees it", h.howToTell()
	case !h.passesOnPlainText():
		return excerpt(text) + " is plain output, which on " + h.eventName() +
			" reaches neither the user nor the model", h.howToTell()
	}
	return "", ""
}

// passesOnPlainText reports whether the client does something with a hook's plain standard output.
func (h *hookChecker) passesOnPlainText() bool {
	return h.on(hook.SessionStart, hook.Setup, hook.UserPromptSubmit, hook.UserPromptExpansion,
		hook.PreCompact, hook.PostCompact, hook.PostModelSwitch, hook.WorktreeCreate)
}

// isHeardOtherwise reports whether a path that prints a message may also print something that does reach the user or
// the model.
func (h *hookChecker) isHeardOtherwise(message *trace.Action) bool {
	return slices.ContainsFunc(h.Prints, func(a *trace.Action) bool {
		if a == message || !message.MayOccurWith(a) {
			return false
		}

		text := strings.TrimSpace(a.Text)
		knownReply := regex.Matches(text, replyKeys) && text != `{"continue":true}`
		possibleReply := text == trace.Unknown && h.CodeMatches(replyKeys)
		plainTextHeard := h.passesOnPlainText() && message.AlwaysEndsWith(0)
		if a.Stream == trace.Stdout {
			return knownReply || possibleReply || plainTextHeard
		}
		return a.Stream == trace.Stderr && message.AlwaysEndsWith(2)
	})
}

// isMessage reports whether printed text is meant to be read, and is not a line of a log. Text with no telling words
// counts only if it is a sentence and printing it is all that the hook does.
func (h *hookChecker) isMessage(a *trace.Action) bool {
	const sentence = 3 // The fewest words that make a sentence.

	afterCheck := slices.ContainsFunc(h.FailedChecks, a.Implies)
	works := len(h.FailedChecks) > 0 || len(h.SideEffects) > 0
	doesNothingElse := !works && !slices.ContainsFunc(slices.Concat(h.Prints, h.Exits), func(other *trace.Action) bool {
		return other.Stream == trace.Captured || other.MayBlock()
	})

	// A check whose status is simply lost has a finding of its own.
	isReport := a.Stream == trace.Stderr && strings.Contains(a.Text, trace.Lines) &&
		slices.ContainsFunc(h.FailedChecks, func(check *trace.Action) bool {
			return check.MayOccurWith(a) && (check.Handled || check.Stream == trace.Captured)
		})

	switch {
	case isReport:
		return true
	case regex.Matches(a.Text, progressWords):
		return false
	case regex.Matches(a.Text, addressesReader), afterCheck && regex.Matches(a.Text, failureWords):
		return true
	case strings.HasPrefix(a.Text, "["): // A tag such as [format] marks a log.
		return false
	}
	return doesNothingElse && !h.mayDecide() && len(regex.Get(`\pL{2,}`).FindAllString(a.Text, sentence)) == sentence
}

// howToTell lists the ways in which a hook on this event can reach the model or the user.
func (h *hookChecker) howToTell() string {
	var ways []string
	if h.event.Context {
		ways = append(ways, "for the model, print "+h.specificOutput(`"additionalContext": "..."`))
	}
	if h.event.Message {
		ways = append(ways, `for the user, print {"systemMessage": "..."}`)
	}
	if h.honoursExit2() {
		ways = append(ways, "to object, exit 2 with the text on standard error")
	}

	if len(ways) == 0 {
		return "write it to a file, or show it with a program such as notify-send"
	}
	return strings.Join(ways, "; ")
}
