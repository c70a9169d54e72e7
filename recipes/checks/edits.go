package checks

import (
	"path/filepath"
	"slices"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/paths"
)

// foregroundShells matches the shell tools whose command has finished when the call returns. Monitor is left out,
// because it only starts its command.
const foregroundShells = "Bash|PowerShell"

// editHooks returns the hooks that [editedFiles] needs in order to see the edits made by shell commands. A command that
// fails may have edited files too.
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

// editedFiles returns the project's files that a finished call, or its batch, has changed, and records the agent as
// their author. It must be called for every event of [editHooks]. No other function of the package reads edits from a
// payload.
func editedFiles(pass *engine.Pass) []string {
	return slices.Clone(engine.Shared(pass.Call, "edited files", func() []string {
		if pass.Event == hook.UserPromptSubmit {
			turn.WatchShell(pass)
			return nil
		}

		var edited, lines []string
		for _, tool := range append(slices.Clone(pass.Batch), pass.Tool) {
			switch {
			case tool.Failed:
			case tool.IsEdit() && tool.Path != "":
				edited = append(edited, paths.Physical(paths.Join(pass.Cwd, tool.Path)))
			case tool.IsShell():
				lines = append(lines, tool.Command)
			}
		}

		edited = existingFiles(append(edited, turn.EditedByShell(pass, lines)...))
		edited = slices.DeleteFunc(edited, func(path string) bool { return projectRootOf(pass, path) == "" })
		turn.Claim(pass, edited)
		return edited
	}))
}

// editsToCheck is [editedFiles] for a check that uses [batchHooks]. Before PostToolBatch it queues the edits and
// returns nothing. At PostToolBatch it returns the wanted files that the batch edited, once they are formatted.
func editsToCheck(pass *engine.Pass, wanted func(path string) bool) ([]string, error) {
	edited := editedFiles(pass)
	pending := newFileQueue(pass, "edits of the batch "+pass.Agent)
	if pass.Event != hook.PostToolBatch {
		// If the home folder cannot be written, edits by the file tools still start the check.
		_ = pending.add(edited)
		return nil, nil
	}

	edited = existingFiles(append(pending.take(), edited...))
	edited = slices.DeleteFunc(edited, func(path string) bool { return !wanted(path) })
	if len(edited) == 0 {
		return nil, nil
	}
	return edited, AwaitFormatters(pass)
}

// existingFiles sorts the paths in place, and drops duplicates and paths that are not files.
func existingFiles(files []string) []string {
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(path string) bool { return !paths.IsFile(path) })
}

// projectRootOf returns the project's folder in the worktree that holds path, or "" if path is outside the project.
func projectRootOf(pass *engine.Pass, path string) string {
	for _, root := range []string{pass.RootFor(filepath.Dir(path)), pass.Root()} {
		root = paths.Physical(root)
		if paths.Inside(root, path) {
			return root
		}
	}
	return ""
}

// groupBy groups items by a key. It returns the keys in the order of their first appearance.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) (keys []K, byKey map[K][]T) {
	byKey = map[K][]T{}
	for _, item := range items {
		key := keyOf(item)
		if byKey[key] == nil {
			keys = append(keys, key)
		}
		byKey[key] = append(byKey[key], item)
	}
	return keys, byKey
}
