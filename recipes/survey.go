package recipes

import (
	"regexp"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/toolchain"
	"sentinela/recipes/guards"
)

// What the wizard asks about a project and a recipe.

// Project is what can be seen of a project without running anything of its own.
type Project struct {
	Stack         []string // its languages and tools
	DefaultBranch string
	SecretFiles   []string
}

// Survey looks at the project at dir.
func Survey(dir string) Project {
	return Project{
		Stack:         toolchain.Open(dir).Stack(),
		DefaultBranch: guards.DefaultBranch(dir),
		SecretFiles:   guards.SecretFiles(dir),
	}
}

// Job says what the recipe is for, as a heading.
func (r *Recipe) Job() string { return string(r.declared.Job) }

// IsGuard reports whether the recipe's job is to guard, which suits any project.
func (r *Recipe) IsGuard() bool { return r.declared.Job == engine.Guards }

// Story gives one example of the recipe's effect, with commands and files between backticks.
func (r *Recipe) Story() string { return r.declared.Story }

// Resembles reports whether someone's own hook on an event seems to do the recipe's job.
// Code is its command, and the script that the command names.
func (r *Recipe) Resembles(event, code string) bool {
	return r.declared.Signs != "" && regexp.MustCompile("(?is)"+r.declared.Signs).MatchString(event+" "+code)
}

// Canary returns a call that the use must object to, if it can tell of one.
func (u Use) Canary() (call hook.ToolCall, made bool) {
	check := u.check()
	if testable, ok := check.Runner.(engine.Testable); ok && !check.Watches() {
		return testable.Canary()
	}
	return hook.ToolCall{}, false
}
