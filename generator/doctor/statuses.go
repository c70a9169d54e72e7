package doctor

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
)

// What a script says before it exits tells a refusal from trouble of its own.
const (
	refuses    = `(?i)(^|[^-\w])(blocked|blocking|denied|refus(ed|ing)|not allowed|forbidden|prohibited)\b|🚫|⛔`
	ownTrouble = `(?i)not (found|installed|set|available)|no such|missing|usage|requires? |is required` +
		`|could ?n.t|unable|failed to|invalid (json|input)|pars(e|ing)|non-blocking|permission denied`
)

// stopsWithExit2 reports whether status 2 stops the agent, or at least tells it.
func (h *hookExam) stopsWithExit2() bool {
	return h.on(hook.PreToolUse, hook.UserPromptSubmit, hook.PostToolUse, hook.PostToolBatch, hook.Stop, hook.SubagentStop,
		hook.TaskCompleted, hook.TeammateIdle)
}

// mayObject reports whether some run of the hook may block.
func (h *hookExam) mayObject() bool {
	return h.mayDecide() || slices.ContainsFunc(h.Actions, func(a *trace.Action) bool {
		return a.Kind == trace.Exit && (a.Status == 2 || a.Status == trace.Computed)
	})
}

// consequence says what happens when a hook that meant to object does not.
func (h *hookExam) consequence() string {
	switch {
	case h.on(hook.PreToolUse):
		return "Claude Code runs the tool all the same"
	case h.on(hook.UserPromptSubmit):
		return "the prompt goes through all the same"
	case h.on(hook.Stop, hook.SubagentStop):
		return "the turn ends and the agent is not told"
	}
	return "the agent is not told"
}

// checkStatuses finds a refusal or a failed check that never becomes the status that the client acts on.
func (h *hookExam) checkStatuses() {
	if h.on(hook.PermissionRequest) {
		h.checkIgnoredExit()
	}
	if !h.stopsWithExit2() {
		return
	}

	if h.handler.Member("async").Bool() && !h.handler.Member("asyncRewake").Bool() {
		h.checkAsync()
		return
	}

	h.checkSwallowedExit()
	failsClosed := h.handler.Member("onFailure").Str == "block" && !h.on(hook.Stop, hook.SubagentStop)
	if failsClosed || !h.checkWrongExit() {
		h.checkLostChecks(failsClosed)
	}
}

// firstRefusal returns an exit 2 that is not about the hook's own trouble, and for which a test holds.
func (h *hookExam) firstRefusal(holds func(*trace.Action) bool) *trace.Action {
	for _, a := range h.actions(trace.Exit) {
		if a.Status == 2 && !a.Incidental && holds(a) && h.onThisEvent(a.Place) {
			return a
		}
	}
	return nil
}

func (h *hookExam) checkIgnoredExit() {
	if a := h.firstRefusal((*trace.Action).MayBlock); a != nil && !h.mayDecide() {
		h.finding(a.Place, "status-lost", Error,
			"Claude Code ignores exit status 2 on PermissionRequest, so the user is asked as usual", h.howToRefuse())
	}
}

// checkAsync reports a guard in the background. After a tool that is no fault: the model is still told of an exit 2.
func (h *hookExam) checkAsync() {
	refuses := h.firstRefusal((*trace.Action).MayBlock) != nil || slices.ContainsFunc(h.replies(), reply.blocks)
	if refuses && h.on(hook.PreToolUse, hook.UserPromptSubmit) {
		h.finding(trace.Place{}, "status-lost", Warning,
			`with "async" Claude Code does not wait for this hook, so when it objects, `+h.consequence(),
			`delete "async"`)
	}
}

func (h *hookExam) checkSwallowedExit() {
	swallowed := h.firstRefusal(func(a *trace.Action) bool { return a.EndsOnly(0) && !a.Handled })
	if swallowed != nil && !h.Partial && !h.mayDecide() {
		h.finding(swallowed.Place, "status-lost", Error,
			"this exit 2 never becomes the hook's status, so "+h.consequence(),
			`pass the status on: it is lost by "|| true", a pipe, a subshell, a later command or a bare "except:"`)
	}
}

// checkWrongExit reports the first exit that is meant to object with a status that does not, and whether there was one.
func (h *hookExam) checkWrongExit() bool {
	for _, a := range h.actions(trace.Exit) {
		if a.Status <= 0 || a.Status == 2 || !a.EndsOnly(a.Status) || !h.onThisEvent(a.Place) || !h.meansToObject(a) {
			continue
		}

		fix := "exit 2, with the reason on standard error"
		if !h.on(hook.PreToolUse, hook.UserPromptSubmit) {
			h.finding(a.Place, "status-lost", Warning,
				fmt.Sprintf("after exit status %d %s: only exit 2 sends it back to work", a.Status, h.consequence()),
				fix)
			return true
		}

		if a.File == "" {
			fix += h.asRule(h.unset)
		}
		problem := fmt.Sprintf("exit status %d does not block: %s", a.Status, h.consequence())
		h.finding(a.Place, "exit-1", Error, problem, fix)
		return true
	}
	return false
}

func (h *hookExam) meansToObject(exit *trace.Action) bool {
	var prints []string
	for _, a := range h.actions(trace.Print) {
		if a.Implies(exit) && a.Stream <= trace.Stderr {
			prints = append(prints, a.Text)
		}
	}

	said := strings.Join(prints, "")
	headline, _, _ := strings.Cut(strings.TrimSpace(said), "\n")

	switch {
	case h.mayDecide(), pattern.In(headline, ownTrouble) && !pattern.In(said, `(?i)blocked`):
		return false
	case pattern.In(said, refuses):
		return true
	case exit.Incidental, h.mayObject(), exit.File != "" && h.Partial:
		return false
	case exit.File == "" && !h.on(hook.PostToolUse, hook.PostToolBatch):
		return true
	case h.on(hook.PreToolUse, hook.UserPromptSubmit):
		// Exit 1 is also the way to show the user a warning and go on.
		return !pattern.In(said, `(?i)warn|⚠|remind|tip|suggest|consider`)
	}
	return slices.ContainsFunc(h.actions(trace.FailedCheck), exit.Beside) ||
		pattern.In(said, `(?i)\bfix\b|must|before (you )?(stop|finish)|(tests?|checks?|lint\w*) (\w+ )?fail`)
}

func (h *hookExam) checkLostChecks(failsClosed bool) {
	if h.Partial || h.on(hook.UserPromptSubmit) {
		return
	}

	for _, a := range h.actions(trace.FailedCheck) {
		if a.Stream == trace.Kept || !h.onThisEvent(a.Place) || h.Mentions(`PIPESTATUS`) {
			continue
		}

		fix := "write: " + a.Text + " >&2 || exit 2"
		readsStatus := h.Mentions(`\$\?`)
		heard := a.MayBlock() || slices.ContainsFunc(h.replies(), func(r reply) bool { return a.Beside(r.Action) })

		switch {
		case a.Filter != "" && (!heard || readsStatus):
			h.finding(a.Place, "status-lost", Warning,
				"the status of "+a.Text+" is lost in the pipe to "+a.Filter+
					", which succeeds, so on a failure "+h.consequence(),
				"write: out=$("+a.Text+` 2>&1) || { echo "$out" | `+a.Filter+" >&2; exit 2; }")
		case heard, readsStatus, a.Handled, h.mayDecide(), failsClosed && !a.EndsOnly(0):
			continue
		default:
			h.finding(a.Place, "status-lost", Warning,
				"when "+a.Text+" fails the hook does not exit 2, so "+h.consequence(), fix)
		}
		return
	}
}
