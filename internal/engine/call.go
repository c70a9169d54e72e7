package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Call is one event from the client, with what is worked out about it once for all checks.
type Call struct {
	hook.Payload
	// Project is the folder in which the client was started.
	Project string
	// Probe is set when the call only asks what would happen: nothing may be run or written.
	Probe bool
	// SkippedGuards, if set, names the guards of any scope that a value of [SkipVariable] would turn off.
	SkippedGuards func(list string) []string
	// Past is set for a call from a transcript. What its files held before it is no longer known.
	Past bool

	isPart  bool // of a call that stands for several
	effects func() *effects.Effects
	root    func() string
	shared  sync.Map // see [Shared]
}

// NewCall prepares a payload for checks. Without a project, it takes the client's.
func NewCall(payload hook.Payload, project string) *Call {
	if !filepath.IsAbs(payload.Cwd) {
		payload.Cwd, _ = os.Getwd()
	}

	c := &Call{Payload: payload, Project: cmp.Or(project, os.Getenv("CLAUDE_PROJECT_DIR"), payload.Cwd)}
	c.effects = sync.OnceValue(func() *effects.Effects { return effects.Analyze(c.Tool, c.Cwd) })
	c.root = sync.OnceValue(func() string { return c.RootFor(c.Cwd) })
	return c
}

// withInput returns the call as a rewrite leaves it.
func (c *Call) withInput(input string) *Call {
	rewritten := NewCall(c.WithInput(input), c.Project)
	rewritten.Probe = c.Probe
	rewritten.Past = c.Past
	return rewritten
}

// Effects is what the tool call would do.
func (c *Call) Effects() *effects.Effects { return c.effects() }

func (c *Call) isSlow() bool {
	defer func() { _ = recover() }() // each check that asks for the effects panics again, and reports that
	return c.Event == hook.PreToolUse && c.Effects().Slow
}

// Root is the project's folder or, once the agent has entered another worktree of it, the same folder there.
func (c *Call) Root() string { return c.root() }

// RootFor is the project's folder or, if dir is in another worktree of it, the same folder there.
func (c *Call) RootFor(dir string) string {
	if dir == c.Project {
		return c.Project
	}

	here := repo.Find(dir)
	project := repo.Find(c.Project)
	if here.Top == project.Top || here.Top == "" || project.Top == "" {
		return c.Project
	}
	if paths.Physical(here.Common) != paths.Physical(project.Common) {
		return c.Project
	}
	return filepath.Join(here.Top, strings.TrimPrefix(c.Project, project.Top))
}

// ProbeKey, set in a payload, makes the hook answer without side effects. The reply then has a [ProbeReport]
// under the same key.
const ProbeKey = "sentinela_probe"

// ProbeReport is what the hook says of itself to a probe.
type ProbeReport struct {
	// Unknown lists the recipes and options that this hook is too old to know.
	Unknown []string `json:"unknown"`
}
