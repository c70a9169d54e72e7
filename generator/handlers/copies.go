package handlers

import (
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
)

// The local settings can hold two sets of handlers: their own, and copies of the project's for sessions in a subfolder.
// Each set is merged without regard to the other.

// RunsProject reports whether a command starts the hook on the project's lock. In the local settings that is a copy.
func RunsProject(c entry.Command) bool { return c.Kind == entry.Engine && c.Scope == settings.Project }

// HasCopies reports whether a settings text has any handler that [RunsProject].
func HasCopies(text string) bool { return len(copiesOf(text)) > 0 }

// MergeInto is [Merge] for the settings of a scope. It leaves the copies in the local settings alone.
func MergeInto(scope settings.Scope, text string, wanted []Handler) string {
	return merge(text, wanted, func(c entry.Command) bool { return scope == settings.Local && RunsProject(c) })
}

// MergeCopies edits the local settings until their copies are those of the handlers in the project's settings.
func MergeCopies(local, project string) string {
	return merge(local, copiesOf(project), func(c entry.Command) bool { return !RunsProject(c) })
}

// copiesOf keeps each handler's timeout, since the client prefers the copy to the original.
func copiesOf(text string) (copies []Handler) {
	root, _ := settings.Parse(text)
	for _, h := range settings.Handlers(root.Member("hooks")) {
		if command, ours := entry.Parse(h.Command()); ours && RunsProject(command) {
			copies = append(copies, Handler{
				Event: h.EventName(), matcher: h.Matcher(), timeout: int(h.Member("timeout").Num),
				command: command, line: h.Command(),
			})
		}
	}
	return copies
}
