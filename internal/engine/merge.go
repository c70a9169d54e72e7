package engine

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/text"
)

// maxContext keeps the text for the model under the client's cap of 10,000 characters. Past that cap the model gets
// only the name of a file.
const maxContext = 9900

// Reply merges the results into one reply. The strictest decision wins, with the reasons of all the checks that made
// it. Context and messages are joined whatever the decision, and a rewrite is passed on unless the call is denied.
func (r *Report) Reply() hook.Reply {
	var merged hook.Reply
	var reasons, contexts, messages, haltReasons []string
	for _, result := range r.Results {
		reply := result.Reply
		if isStricter(reply, merged) {
			merged.Decision = reply.Decision
			reasons = nil
		}
		if reply.Decision == merged.Decision {
			reasons = appendNew(reasons, reply.Reason)
		}
		contexts = appendNew(contexts, reply.Context)
		messages = appendNew(messages, reply.Message)
		haltReasons = appendNew(haltReasons, reply.HaltReason)
		merged.Output = cmp.Or(merged.Output, reply.Output) // Only secret-guard changes the output.
		merged.Terminal += reply.Terminal
		merged.Halt = merged.Halt || reply.Halt
	}

	// Without these sentences, the model may assume that `git commit && git push` did commit.
	denied := merged.Decision == hook.Deny
	isBeforePatch := r.Call.Event == hook.PreToolUse && r.Call.Tool.IsEdit() && r.parts > 1
	switch {
	case denied && r.Call.isBeforeShell():
		reasons = append(reasons, "No part of the command ran.")
	case denied && isBeforePatch:
		reasons = append(reasons, "No part of the patch was applied.")
	case !denied && r.latest != nil && r.latest != r.Call:
		merged.Input = r.latest.Tool.Input
	}

	merged.Reason = strings.Join(reasons, "\n")
	merged.Context = strings.Join(fitInBudget(contexts, maxContext), "\n\n")
	merged.Message = strings.Join(messages, "\n")
	merged.HaltReason = strings.Join(haltReasons, "\n")
	return merged
}

// appendNew appends text unless it is empty or already in the list.
func appendNew(texts []string, text string) []string {
	if text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

// fitInBudget cuts the longest texts until all fit in budget bytes, so that a long text never crowds out a short one.
func fitInBudget(texts []string, budget int) []string {
	const overhead = 24 // Each text may also need a separator, and the mark of a cut.

	// From the shortest up, a text that fits in an equal share leaves the rest of its share to the longer ones.
	byLength := slices.SortedStableFunc(slices.Values(texts), func(a, b string) int { return len(a) - len(b) })
	for i, next := range byLength {
		share := max(budget/(len(texts)-i)-overhead, 0)
		if len(next) > share {
			texts[slices.Index(texts, next)] = text.Trim(next, share)
		}
		budget -= min(len(next), share) + overhead
	}
	return texts
}
