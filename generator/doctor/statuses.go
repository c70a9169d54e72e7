package doctor

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/hook"
	"sentinela/internal/sys/regex"
)

// What a script prints before it exits tells a refusal, such as "Blocked: rm -rf", from an error in the hook's own
// setup, such as "jq is required".
const (
	refusalWords    = `(?i)(^|[^-\w])(blocked|blocking|denied|refus(ed|ing)|not allowed|forbidden|prohibited)\b|🚫|⛔`
	setupErrorWords = `(?i)not (found|installed|set|available)|no such|missing|usage|requires? |is required` +
		`|could ?n.t|unable|failed to|invalid (json|input)|pars(e|ing)|non-blocking|permission denied`
)

// honoursExit2 reports whether exit status 2 on this event stops the agent, or at least tells the agent.
func (h *hookChecker) honoursExit2() bool {
	return h.on(hook.PreToolUse, hook.UserPromptSubmit, hook.PostToolUse, hook.PostToolBatch,
		hook.Stop, hook.SubagentStop, hook.TaskCompleted, hook.TeammateIdle)
}

// lostBlockSeverity is the severity of a fault that keeps the hook from objecting. It is an error in a guard or a gate.
// After a tool has run, only advice is lost.
func (h *hookChecker) lostBlockSeverity() string {
	if h.honoursExit2() && !h.on(hook.PostToolUse, hook.PostToolBatch) {
		return Error
	}
	return Warning
}

// mayBlock reports whether some path through the hook may block, by a reply or by its exit status.
func (h *hookChecker) mayBlock() bool {
	return h.mayDecide() || slices.ContainsFunc(h.Exits, func(a *trace.Action) bool {
		return a.Status == 2 || a.Status == trace.Computed
	})
}

// consequence says what happens on this event when a hook that meant to block does not.
func (h *hookChecker) consequence() string {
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
func (h *hookChecker) checkStatuses() {
	refusal := h.firstRefusal((*trace.Action).MayBlock)
	inBackground := h.handler.Member("async").Bool() && !h.handler.Member("asyncRewake").Bool()

	switch {
	case h.on(hook.PermissionRequest) && refusal != nil && !h.mayDecide():
		h.reportAt(refusal.Place, "status-lost", Error,
			"Claude Code ignores exit status 2 on "+h.eventName()+", so the user is asked as usual", h.howToRefuse())
	case h.honoursExit2() && !inBackground:
		h.checkSwallowedExit()
		// With "onFailure": "block" any failing status blocks, so an exit 1 is no mistake.
		failsClosed := h.handler.Member("onFailure").Str == "block" && !h.on(hook.Stop, hook.SubagentStop)
		if failsClosed || !h.checkWrongExit() {
			h.checkLostChecks(failsClosed)
		}
	// After a tool call the background is no fault, because the model is still told of an exit 2.
	case !h.on(hook.PreToolUse, hook.UserPromptSubmit):
	case refusal != nil, slices.ContainsFunc(h.replies(), reply.blocks):
		h.reportAt(trace.Place{}, "status-lost", Error,
			`with "async" Claude Code does not wait for this hook, so when it objects, `+h.consequence(),
			`delete "async"`)
	}
}

// firstRefusal returns the first exit 2 for which a test holds, or nil. It passes over an exit that only reports an
// error in the hook's own setup.
func (h *hookChecker) firstRefusal(holds func(*trace.Action) bool) *trace.Action {
	for _, a := range h.Exits {
		refuses := a.Status == 2 && !a.Incidental
		if refuses && holds(a) && h.runsOnEvent(a.Place) {
			return a
		}
	}
	return nil
}

// checkSwallowedExit reports an exit 2 that never reaches the client, as in `guard.sh || true`.
func (h *hookChecker) checkSwallowedExit() {
	swallowed := h.firstRefusal(func(a *trace.Action) bool { return a.AlwaysEndsWith(0) && !a.Handled })
	if swallowed != nil && !h.Partial && !h.mayDecide() {
		h.reportAt(swallowed.Place, "status-lost", Error,
			"this exit 2 never becomes the hook's status, so "+h.consequence(),
			`pass the status on: it is lost by "|| true", a pipe, a subshell, a later command or a bare "except:"`)
	}
}

// checkWrongExit reports the first exit that is meant to block but has a status other than 2. It returns whether there
// was one.
func (h *hookChecker) checkWrongExit() bool {
	for _, a := range h.Exits {
		failsWithoutBlocking := a.Status > 0 && a.Status != 2 && a.AlwaysEndsWith(a.Status)
		if !failsWithoutBlocking || !h.runsOnEvent(a.Place) || !h.meansToBlock(a) {
			continue
		}

		fix := "exit 2, with the reason on standard error"
		if !h.on(hook.PreToolUse, hook.UserPromptSubmit) {
			h.reportAt(a.Place, "status-lost", h.lostBlockSeverity(),
				fmt.Sprintf("after exit status %d %s: only exit 2 sends it back to work", a.Status, h.consequence()),
				fix)
			return true
		}

		if a.File == "" {
			fix += h.ruleAdvice()
		}
		problem := fmt.Sprintf("exit status %d does not block: %s", a.Status, h.consequence())
		h.reportAt(a.Place, "exit-1", Error, problem, fix)
		return true
	}
	return false
}

// meansToBlock guesses whether the author of an exit wanted it to block, mostly from the text that is printed with it.
// A hook that blocks properly elsewhere is assumed to exit 1 on purpose.
func (h *hookChecker) meansToBlock(exit *trace.Action) bool {
	var prints []string
	for _, a := range h.Prints {
		if a.Implies(exit) && a.Stream <= trace.Stderr {
			prints = append(prints, a.Text)
		}
	}

	said := strings.Join(prints, "")
	headline, _, _ := strings.Cut(strings.TrimSpace(said), "\n")

	switch {
	// A hook that replies with a decision blocks by that, and "jq not found" is no refusal.
	case h.mayDecide(), regex.Matches(headline, setupErrorWords) && !regex.Matches(said, `(?i)blocked`):
		return false
	case regex.Matches(said, refusalWords):
		return true
	case exit.Incidental, h.mayBlock(), exit.File != "" && h.Partial:
		return false
	// A one-line command such as `grep -q x && exit 1` has no other reason to exit.
	case exit.File == "" && !h.on(hook.PostToolUse, hook.PostToolBatch):
		return true
	case h.on(hook.PreToolUse, hook.UserPromptSubmit):
		// Exit 1 is also the way to show the user a warning and go on.
		return !regex.Matches(said, `(?i)warn|⚠|remind|tip|suggest|consider`)
	}
	return slices.ContainsFunc(h.FailedChecks, exit.MayOccurWith) ||
		regex.Matches(said, `(?i)\bfix\b|must|before (you )?(stop|finish)|(tests?|checks?|lint\w*) (\w+ )?fail`)
}

// checkLostChecks reports the first linter or test run whose failure the agent never hears of, as in `npm test | tail`.
// If failsClosed is set, any failing status of the hook reaches the agent.
func (h *hookChecker) checkLostChecks(failsClosed bool) {
	if h.Partial || h.on(hook.UserPromptSubmit) {
		return
	}

	for _, a := range h.FailedChecks {
		// Code that keeps a check's output, or reads PIPESTATUS, deals with the result itself.
		if a.Stream == trace.Captured || !h.runsOnEvent(a.Place) || h.CodeMatches(`PIPESTATUS`) {
			continue
		}

		fix := "write: " + a.Command + " >&2 || exit 2"
		readsStatus := h.CodeMatches(`\$\?`)
		heard := a.MayBlock() ||
			slices.ContainsFunc(h.replies(), func(r reply) bool { return a.MayOccurWith(r.Action) })

		severity := h.lostBlockSeverity()
		if h.mayBlock() && !readsStatus { // Something else in the hook can still block.
			severity = Warning
		}

		switch {
		case a.Filter != "" && (!heard || readsStatus):
			h.reportAt(a.Place, "status-lost", severity,
				"the status of "+a.Text+" is lost in the pipe to "+a.Filter+
					", which succeeds, so on a failure "+h.consequence(),
				"write: out=$("+a.Command+` 2>&1) || { echo "$out" | `+a.Filter+" >&2; exit 2; }")
		case heard, readsStatus, a.Handled, h.mayDecide(), failsClosed && !a.AlwaysEndsWith(0):
			continue
		default:
			h.reportAt(a.Place, "status-lost", severity,
				"when "+a.Text+" fails the hook does not exit 2, so "+h.consequence(), fix)
		}
		return
	}
}
