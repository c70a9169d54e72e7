package checks

import (
	"slices"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/formatting"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/paths"
)

// foregroundShells matches the shell tools whose command has finished when the call returns. Monitor is left out,
// because it only starts its command.
const foregroundShells = "Bash|PowerShell"

// editHooks returns the hooks that [turn.EditedFiles] needs in order to see the edits made by shell commands. A
// command that fails may have edited files too.
func editHooks(tools string, stage engine.Stage) []engine.Hook {
	return []engine.Hook{
		{Event: hook.PostToolUse, Matcher: tools, Stage: stage}, // `sentinela list` shows a recipe's first event.
		{Event: hook.PostToolUseFailure, Matcher: foregroundShells, Stage: stage},
		{Event: hook.UserPromptSubmit, Stage: engine.Verify},
	}
}

// batchHooks returns the hooks of a check that runs once for each batch of tool calls. The timeout is in seconds.
func batchHooks(timeout int) []engine.Hook {
	hooks := []engine.Hook{{Event: hook.PostToolBatch, Stage: engine.Verify, Timeout: engine.Seconds(timeout)}}
	return append(hooks, editHooks(foregroundShells, engine.Verify)...)
}

// editsToCheck is [turn.EditedFiles] for a check that uses [batchHooks]. Before PostToolBatch it queues the edits and
// returns nothing. At PostToolBatch it returns the wanted files that the batch edited, once they are formatted.
func editsToCheck(pass *engine.Pass, wanted func(path string) bool) ([]string, error) {
	edited := turn.EditedFiles(pass)
	pending := turn.NewQueue(pass, "edits of the batch "+pass.Agent)
	if pass.Event != hook.PostToolBatch {
		// If the home folder cannot be written, edits by the file tools still start the check.
		_ = pending.Add(edited)
		return nil, nil
	}

	edited = paths.ExistingFiles(append(pending.Take(), edited...))
	edited = slices.DeleteFunc(edited, func(path string) bool { return !wanted(path) })
	if len(edited) == 0 {
		return nil, nil
	}
	return edited, formatting.Await(pass)
}

// formatterHooks returns the hooks of a formatting recipe, given its `when` option: "edit" or "stop".
func formatterHooks(when string) []engine.Hook {
	hooks := editHooks("Write|Edit|"+foregroundShells, engine.Reformat)
	if when == "stop" {
		hooks = append(hooks, engine.Hook{Event: hook.Stop, Stage: engine.Reformat})
	}
	return hooks
}
