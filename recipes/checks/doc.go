// Package checks holds the recipes that run the project's own tools: [Format] and [Prettier] after an edit, [Pytest]
// and [Typecheck] after a batch of edits, [StopGate] at the end of a turn, and [CommitGate] before a commit. Each
// recipe has a file of its own. Package toolchain decides which tool serves a file, and finds where it is installed.
//
// The recipes share three rules:
//
//   - The model hears only what it can fix. A timeout or a missing program says nothing about the code, so it is told
//     to the user and blocks nothing (commands.go).
//   - The agent is blamed only for what it did. Output is compared with that of an earlier run, ignoring line numbers
//     and times, so that an old failure is told from a new one (output.go, baseline.go).
//   - Formatters finish first. The client runs hook entries in parallel, so a recipe that reads edited files calls
//     [formatting.Await] before it starts a program.
//
// Every event is handled by a new process. What one event learns for a later one, such as the files that wait to be
// formatted, is therefore kept in the session's stored state (edits.go, [turn.Queue]).
package checks
