package engine

import (
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/text"
)

// maxContext stays under the client's cap of 10,000 characters, past which the model gets only a file's name.
const maxContext = 9900

// Reply merges the results. The strictest decision wins, with the reasons of all who made it.
func (r *Report) Reply() hook.Reply {
	var merged hook.Reply
	var replies []hook.Reply
	for _, result := range r.Results {
		if result.Reply == (hook.Reply{}) {
			continue
		}

		replies = append(replies, result.Reply)
		if strictness(result.Reply.Decision) > strictness(merged.Decision) {
			merged.Decision = result.Reply.Decision
		}
	}

	var reasons, contexts, messages, haltReasons []string
	for _, reply := range replies {
		if reply.Decision == merged.Decision {
			reasons = addNew(reasons, reply.Reason)
		}
		contexts = addNew(contexts, reply.Context)
		messages = addNew(messages, reply.Message)
		haltReasons = addNew(haltReasons, reply.HaltReason)
		merged.Terminal += reply.Terminal
		merged.Halt = merged.Halt || reply.Halt
	}

	switch {
	case merged.Decision == hook.Deny && r.Call.Event == hook.PreToolUse && r.Call.Tool.IsShell():
		reasons = append(reasons, "No part of the command ran.")
	case merged.Decision == hook.Deny && r.Call.Event == hook.PreToolUse && r.Call.Tool.IsEdit() && r.parts > 1:
		reasons = append(reasons, "No part of the patch was applied.")
	case merged.Decision != hook.Deny && r.latest != nil && r.latest != r.Call:
		merged.Input = r.latest.Tool.Input
	}

	merged.Reason = strings.Join(reasons, "\n")
	merged.Context = strings.Join(share(contexts, maxContext), "\n\n")
	merged.Message = strings.Join(messages, "\n")
	merged.HaltReason = strings.Join(haltReasons, "\n")
	return merged
}

func addNew(texts []string, text string) []string {
	if text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

// share cuts the longest texts until all fit in a budget, so that a long one never crowds out a short one.
func share(texts []string, budget int) []string {
	const overhead = 24 // a separator, and the mark of a cut

	lengths := make([]int, len(texts))
	for i, text := range texts {
		lengths[i] = len(text)
	}
	slices.Sort(lengths)

	for i, length := range lengths {
		each := max(budget/(len(lengths)-i)-overhead, 0)
		if length <= each {
			budget -= length + overhead
			continue
		}

		for j := range texts {
			if len(texts[j]) > each {
				texts[j] = text.Trim(texts[j], each)
			}
		}
		break
	}
	return texts
}
