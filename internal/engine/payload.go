package engine

import (
	"time"

	"github.com/tidwall/gjson"
)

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
