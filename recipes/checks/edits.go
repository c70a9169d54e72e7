// Package checks holds the recipes that run the project's own tools: formatters, tests, type checkers and gates.
// Which tool, and where it is, they leave to package toolchain.
package checks

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// Monitor is left out: it only starts its command.
const finishingShells = "Bash|PowerShell"

// afterShell declares the hooks through which [editedFiles] learns of edits made by commands.
func afterShell(tools string, stage engine.Stage) []engine.Hook {
	return []engine.Hook{
		{Event: hook.PostToolUse, Matcher: tools, Stage: stage}, // list shows a recipe's first event
		{Event: hook.PostToolUseFailure, Matcher: finishingShells, Stage: stage},
		{Event: hook.UserPromptSubmit, Stage: engine.Verify},
	}
}

// afterBatch declares the hooks of a check that runs once for each batch of edits.
func afterBatch(timeout int) []engine.Hook {
	hooks := []engine.Hook{{Event: hook.PostToolBatch, Stage: engine.Verify, Timeout: engine.Seconds(timeout)}}
	return append(hooks, afterShell(finishingShells, engine.Verify)...)
}

// editedFiles lists the project's files that a finished call, or its batch, changed. It must see every event of
// [afterShell], and is the one place that reads edits from a payload.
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

		edited = existing(append(edited, turn.EditedByShell(pass, lines)...))
		edited = slices.DeleteFunc(edited, func(path string) bool { return rootOf(pass, path) == "" })
		turn.Claim(pass, edited)
		return edited
	}))
}

// batchEdits is [editedFiles] for a check of [afterBatch]. It lists nothing until the batch is over.
func batchEdits(pass *engine.Pass) []string {
	edited := editedFiles(pass)
	pending := fileQueue{pass.SessionNote("edits of the batch " + pass.Agent), pass.Session}
	if pass.Event != hook.PostToolBatch {
		_ = pending.add(edited) // without a home to write in, only the file tools start the check
		return nil
	}
	return existing(append(pending.take(), edited...))
}

// existing sorts paths, and drops those that are repeated or are no file.
func existing(files []string) []string {
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(path string) bool { return !paths.IsFile(path) })
}

// rootOf returns the project's folder in the worktree that holds path, or "" if path is not the project's.
func rootOf(pass *engine.Pass, path string) string {
	for _, root := range []string{pass.RootFor(filepath.Dir(path)), pass.Root()} {
		root = paths.Physical(root)
		if paths.Inside(root, path) {
			return root
		}
	}
	return ""
}

// fileQueue holds files for a later event of the session.
type fileQueue struct {
	note    store.Note
	session string
}

func (q fileQueue) files() []string { return existing(strings.Split(q.note.Get(), "\x00")) }

func (q fileQueue) lock() (unlock func()) {
	unlock, err := store.Lock("the queues of "+q.session, false, 5*time.Second)
	if err != nil {
		return func() {} // at worst a file is missed
	}
	return unlock
}

func (q fileQueue) add(files []string) error {
	if len(files) == 0 {
		return nil
	}

	defer q.lock()()
	return q.note.Set(strings.Join(append(q.files(), files...), "\x00"))
}

func (q fileQueue) take() []string {
	if q.note.Get() == "" {
		return nil
	}

	defer q.lock()()
	files := q.files()
	_ = q.note.Set("") // at worst they come again
	return files
}

// group sorts items by a key, keeping the order in which the keys first come.
func group[T any, K comparable](items []T, keyOf func(T) K) (keys []K, byKey map[K][]T) {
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
