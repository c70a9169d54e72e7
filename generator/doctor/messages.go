package doctor

import (
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
)

// Scripts log a great deal that nobody is meant to read. These tell a message from a log.
const (
	addressed = `(?i)⚠|🚫|⛔|\b(warn(ing)?|caution|remind(er)?|remember|please|must|should|don'?t|do not|never|consider` +
		`|avoid|make sure|ensure|forget|instead|important|blocked|denied|not allowed|tip|hint|note:)`
	failure  = `(?i)❌|fail|error|fix`
	progress = `(?i)✓|✅|✔|skip|debug|success|passed|complete|\bdone\b|^\W*[a-z]+ing\b.*(\.\.\.|…)\s*$` +
		`|not (found|installed|available|set)|could ?n.t|unable|failed to`
)

// checkMessages finds text that is meant for the user or the model, and reaches neither.
func (h *hookExam) checkMessages() {
	if h.Partial || h.printsInPieces() {
		return
	}

	reported := map[string]bool{}
	for _, a := range h.actions(trace.Print) {
		if reported[a.File] || !h.onThisEvent(a.Place) {
			continue
		}

		if problem, fix := h.messageFault(a); problem != "" {
			reported[a.File] = true
			h.finding(a.Place, "message-never-seen", Warning, problem, fix)
		}
	}
}

func (h *hookExam) messageFault(a *trace.Action) (problem, fix string) {
	text := strings.TrimSpace(a.Text)
	isBell := strings.Contains(text, "\a") && a.Stream <= trace.Stderr

	switch {
	case a.Incidental, strings.HasPrefix(text, "{"):
	case a.Stream == trace.Terminal || isBell:
		if !h.Mentions(`terminalSequence|/dev/tty.*\|\| *[^t: ]`) {
			return "a hook has no terminal, so this reaches nobody",
				`print {"terminalSequence": "\u0007"} for a bell or a notification, ` +
					`or {"systemMessage": "..."} for text`
		}
	case a.Stream > trace.Stderr, h.speaksBeside(a):
	case a.Stream == trace.Stdout && a.EndsOnly(2) && (h.event.Blocks || h.on(hook.PostToolUse)):
		if pattern.In(text, `\pL`) && !pattern.In(text, progress) {
			return excerpt(text) + " goes to standard output, but after exit 2 Claude Code passes on only " +
				"standard error, so no reason is given", "send it to standard error (>&2)"
		}
	case !a.EndsOnly(0), !h.isMessage(a):
	case a.Stream == trace.Stderr:
		return excerpt(text) + " goes to standard error and the hook exits 0, " +
			"so neither the user nor the model sees it", h.howToTell()
	case !h.passesOnPlainText():
		return excerpt(text) + " is plain output, which on " + string(h.event.Name) + " reaches neither the user nor the model",
			h.howToTell()
	}
	return "", ""
}

// passesOnPlainText reports whether the client does something with a hook's plain standard output.
func (h *hookExam) passesOnPlainText() bool {
	return h.on(hook.SessionStart, hook.Setup, hook.UserPromptSubmit, hook.UserPromptExpansion, hook.PreCompact, hook.PostCompact,
		hook.PostModelSwitch, hook.WorktreeCreate)
}

// speaksBeside reports whether a run that prints a message may also say something that is heard.
func (h *hookExam) speaksBeside(message *trace.Action) bool {
	return slices.ContainsFunc(h.actions(trace.Print), func(a *trace.Action) bool {
		if a == message || !message.Beside(a) {
			return false
		}

		text := strings.TrimSpace(a.Text)
		isReply := pattern.In(text, replyKeys) && text != `{"continue":true}` || text == trace.Unknown &&
			h.Mentions(replyKeys)
		return a.Stream == trace.Stderr && message.EndsOnly(2) ||
			a.Stream == trace.Stdout && (isReply || h.passesOnPlainText() && message.EndsOnly(0))
	})
}

func (h *hookExam) isMessage(a *trace.Action) bool {
	const sentence = 3 // words

	afterCheck := slices.ContainsFunc(h.actions(trace.FailedCheck), a.Implies)
	doesNothingElse := !slices.ContainsFunc(h.Actions, func(other *trace.Action) bool {
		return other.Kind != trace.Print && other.Kind != trace.Exit || other.Stream == trace.Kept || other.MayBlock()
	})

	switch {
	case pattern.In(a.Text, progress):
		return false
	case pattern.In(a.Text, addressed), afterCheck && pattern.In(a.Text, failure):
		return true
	case strings.HasPrefix(a.Text, "["): // a log's tag
		return false
	}
	return doesNothingElse && !h.mayDecide() && len(pattern.Get(`\pL{2,}`).FindAllString(a.Text, sentence)) == sentence
}

func (h *hookExam) howToTell() string {
	var ways []string
	if h.event.Context {
		ways = append(ways, `for the model, print {"hookSpecificOutput": {"hookEventName": `+quoted(string(h.event.Name))+
			`, "additionalContext": "..."}}`)
	}
	if h.event.Message {
		ways = append(ways, `for the user, print {"systemMessage": "..."}`)
	}
	if h.stopsWithExit2() {
		ways = append(ways, "to object, exit 2 with the text on standard error")
	}

	if len(ways) == 0 {
		return "write it to a file, or show it with a program such as notify-send"
	}
	return strings.Join(ways, "; ")
}
