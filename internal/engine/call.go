package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Call is one event from the client, together with the facts that are computed about it once for all checks.
type Call struct {
	hook.Payload
	// Project is the folder in which the client was started.
	Project string
	// Probe is set when the call only asks what would happen: nothing may be run or written.
	Probe bool
	// SkippedGuards, if set, names the guards of any scope that a value of [SkipVariable] would turn off.
	SkippedGuards func(list string) []string
	// Past is set for a call from a transcript. The content that its files had before the call is no longer known.
	Past bool
	// IsPart is set when the call is one part of another, such as one file of a patch.
	IsPart bool
	// Checks holds all the checks that see the call, for one that works with another. [Run] sets it.
	Checks []*Check

	// Effects returns what the tool call would do. The analysis runs on first use.
	Effects func() *effects.Effects
	// Root returns the project's folder or, once the agent has entered another worktree, the same folder there.
	Root func() string

	shared sync.Map // It holds the values of [Shared].
}

// NewCall prepares a payload for the checks. If project is empty, the project is the one that the client names in
// CLAUDE_PROJECT_DIR, or else the payload's working folder.
func NewCall(payload hook.Payload, project string) *Call {
	if !filepath.IsAbs(payload.Cwd) {
		payload.Cwd, _ = os.Getwd()
	}

	c := &Call{Payload: payload, Project: cmp.Or(project, os.Getenv("CLAUDE_PROJECT_DIR"), payload.Cwd)}
	c.Effects = sync.OnceValue(func() *effects.Effects { return effects.Analyze(c.Tool, c.Cwd) })
	c.Root = sync.OnceValue(func() string { return c.RootFor(c.Cwd) })
	return c
}

// derive returns a call for another payload, in the same project and with the same Probe, Past and Checks.
func (c *Call) derive(payload hook.Payload) *Call {
	derived := NewCall(payload, c.Project)
	derived.Probe = c.Probe
	derived.Past = c.Past
	derived.Checks = c.Checks
	return derived
}

// isSlow reports whether judging the call is likely to wait for git or for a search of folders.
func (c *Call) isSlow() bool {
	defer func() { _ = recover() }() // Each check that asks for the effects panics again, and reports it.
	return c.Event == hook.PreToolUse && c.Effects().Slow
}

// RootFor is [Call.Root] for an agent that works in dir. For the project /repo/web and a dir in that repository's
// worktree /work/fix, it returns /work/fix/web.
func (c *Call) RootFor(dir string) string {
	if dir == c.Project {
		return c.Project
	}

	here := repo.Find(dir)
	project := repo.Find(c.Project)
	if here.Top == project.Top || here.Top == "" || project.Top == "" || !here.IsSameAs(project) {
		return c.Project
	}
	return filepath.Join(here.Top, strings.TrimPrefix(c.Project, project.Top))
}

// RootOf returns the project's folder in the worktree that holds path, or "" if path is outside the project.
func (c *Call) RootOf(path string) string {
	for _, root := range []string{c.RootFor(filepath.Dir(path)), c.Root()} {
		root = paths.Physical(root)
		if paths.Inside(root, path) {
			return root
		}
	}
	return ""
}

// MayBeProjectRepo reports whether r is the project's repository, or could be because its location is unknown.
func (c *Call) MayBeProjectRepo(r repo.Repo) bool {
	if !shell.Known(r.Top) {
		return true
	}

	project := paths.Physical(c.Project)
	if own := repo.Find(project); own.Top != "" {
		return r.Top != "" && r.IsSameAs(own)
	}
	return r.Top == project
}

// Shared computes a value once for all the checks of a call that ask for it under the same key. Those checks may run
// concurrently, and must agree on the type T. The key may be any comparable value.
func Shared[T any](c *Call, key any, compute func() T) T {
	once, found := c.shared.Load(key)
	if !found {
		once, _ = c.shared.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}

// ProbeKey is the JSON key that marks a payload as a probe, which the hook answers without side effects. The reply then
// has an object under the same key, whose list "unknown" names the recipes and options that are too new for the hook.
const ProbeKey = "sentinela_probe"

// Task is work that goes on in the background after the agent has stopped.
type Task struct {
	ID string
	// Shell is set for a shell command, which may be a server that never ends. Any other task is an agent at work.
	Shell bool
}

// RunningTasks lists the background tasks that a Stop event reports as unfinished. The client wakes the agent when one
// of them ends.
func (c *Call) RunningTasks() (tasks []Task) {
	for _, task := range gjson.Get(c.Raw, "background_tasks").Array() {
		switch task.Get("status").Str {
		case "completed", "failed", "killed", "stopped":
		default:
			kind := task.Get("type").Str
			tasks = append(tasks, Task{ID: task.Get("id").Str, Shell: kind == "shell" || kind == "monitor"})
		}
	}
	return tasks
}

// Planning reports whether the client is in plan mode, where the agent may not edit.
func (c *Call) Planning() bool { return gjson.Get(c.Raw, "permission_mode").Str == "plan" }

// Duration returns how long a finished tool call ran, and whether the client reported that.
func (c *Call) Duration() (ran time.Duration, known bool) {
	milliseconds := gjson.Get(c.Raw, "duration_ms")
	return time.Duration(milliseconds.Int()) * time.Millisecond, milliseconds.Exists()
}
