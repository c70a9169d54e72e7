// Package guards holds the recipes that stop a tool call: push-guard, protect-files, config-guard, work-guard,
// secret-guard and data-guard.
//
// A guard does not read the text of a command itself. Package effects works out what the call would do, such as the
// branches that it would push to and the files that it would write, and the guard compares that with its options. A
// guard objects only to what the call would really do. Where that cannot be known without running the call, the guard
// asks the user. If a guard fails, the engine denies the call.
//
// Besides Hooks and Run, a guard has some of the optional methods that [engine.Runner] lists. FallbackPattern says
// which calls the entry stops on a machine without sentinela, and Canary makes up a call with which doctor tests the
// installed guard.
package guards

import (
	"sentinela/internal/effects"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
)

// writingTools matches the client's own tools that can change a file.
const writingTools = engine.FileTools + "|" + engine.ShellTools

// guardHooks returns the hooks of a guard on these tools of the client and on all MCP tools, followed by the others.
func guardHooks(tools string, others ...engine.Hook) []engine.Hook {
	return append([]engine.Hook{engine.Guarding(tools), engine.Guarding(engine.MCPTools)}, others...)
}

// shown returns a path as a message gives it, which is relative to the project if it lies there.
func shown(pass *engine.Pass, path string) string {
	return effects.Readable(paths.Display(pass.Project, path))
}
