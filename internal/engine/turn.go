package engine

import (
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Task is work that goes on in the background after the agent has stopped.
type Task struct {
	ID string
	// Shell is set for a command, which may be a server that never ends. Other tasks are agents at work.
	Shell bool
}

// RunningTasks lists what a Stop says is still going on. The agent is woken when one of them ends.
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

// Duration returns how long a finished tool call ran, if the client says.
func (c *Call) Duration() (ran time.Duration, known bool) {
	milliseconds := gjson.Get(c.Raw, "duration_ms")
	return time.Duration(milliseconds.Int()) * time.Millisecond, milliseconds.Exists()
}

// Shared works a value out once for all the checks of a call that ask for it by that key.
func Shared[T any](c *Call, key string, compute func() T) T {
	once, found := c.shared.Load(key)
	if !found {
		once, _ = c.shared.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}
