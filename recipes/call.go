package recipes

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/store"
)

// call is one run of a hook.
type call struct {
	Use
	hook.Payload
	project string
	// dry is set when the call only asks what would happen: nothing may be run or written.
	dry   bool
	notes []string
}

func newCall(use Use, payload hook.Payload) *call {
	if !filepath.IsAbs(payload.Cwd) {
		payload.Cwd, _ = os.Getwd()
	}
	return &call{Use: use, Payload: payload, project: cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), payload.Cwd)}
}

// explain adds to what `sentinela try` shows.
func (c *call) explain(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); c.dry && !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

// root is the project's folder or, once the agent has entered another worktree of it, the same folder there.
func (c *call) root() string {
	if c.Cwd == c.project {
		return c.project
	}
	here, hereCommon := locate(c.Cwd)
	top, common := locate(c.project)
	if here == top || top == "" || here == "" || paths.Physical(hereCommon) != paths.Physical(common) {
		return c.project
	}
	return filepath.Join(here, strings.TrimPrefix(c.project, top))
}

func (c *call) note(name string) store.Note { return store.SessionNote(c.Session, c.Name+" "+name) }

// once tells the user something, unless this session has already been told.
func (c *call) once(message string) hook.Reply {
	told := c.note(c.project + message)
	if told.Get() != "" {
		return hook.Reply{}
	}
	if !c.dry {
		_ = told.Set("told") // at worst the user hears it again
	}
	return hook.Reply{Message: "sentinela: " + message}
}

// edited lists the project's files that the call, or its batch, changed.
func (c *call) edited() (names0 []string) {
	root := paths.Physical(c.root())
	for _, tool := range append(c.Batch, c.Tool) {
		if !tool.IsEdit() || tool.Failed || tool.Path == "" {
			continue
		}
		path := paths.Physical(shell.Join(c.Cwd, tool.Path))
		if paths.Inside(root, path) && isFile(path) && !slices.Contains(names0, path) {
			names0 = append(names0, path)
		}
	}
	return names0
}

// lockFiles keeps the formatter and the checks apart: hooks run in parallel, and a formatter does not write atomically.
// Checks share the lock.
func (c *call) lockFiles(shared bool) (unlock func(), err error) {
	return store.Lock("files of "+c.project, shared, 5*time.Minute)
}

// mayRetry counts one more return to the agent, and reports whether that is within limit.
// The client's own cap is no use, since any tool call resets it.
func (c *call) mayRetry(limit int) (bool, error) {
	tally := c.note("retries " + c.Agent)
	marks := tally.Get()
	if len(marks) > limit && !c.StopHookActive {
		marks = "" // it gave up in an earlier turn
	}
	if c.dry {
		return limit > 0, nil
	}
	return len(marks) < limit, tally.Set(marks + "x")
}

func (c *call) resetRetries() error {
	if tally := c.note("retries " + c.Agent); tally.Get() != "" && !c.dry {
		return tally.Set("")
	}
	return nil
}
