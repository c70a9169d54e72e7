package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	"sentinela/internal/entry"
	"sentinela/internal/lock"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/recipes/checks"
	"sentinela/recipes/guards"
)

// ServeHook answers for an entry of format 2, which runs every check of its scope's lock.
func ServeHook(catalogue engine.Catalogue, version string, args []string, stdin io.Reader, stdout io.Writer) {
	if checks.ServeBaseline(args) {
		return
	}

	command := entry.FromArgs(args)
	self := &engine.Check{Recipe: &engine.Recipe{}, Name: cmp.Or(strings.Join(command.Names, ", "), "sentinela")}
	loader := loader{catalogue: catalogue, version: version, command: command}

	s := server{
		catalogue: catalogue,
		self:      engine.Result{Check: self, Hook: engine.Hook{Guard: command.Guard}},
		scope:     command.Scope,
		load:      loader.load,
		stdout:    stdout,
	}
	s.serve(stdin)
}

// loader finds the checks of one entry.
type loader struct {
	catalogue engine.Catalogue
	version   string
	command   entry.Command
}

// found is a lock as it is on disk, and as it was last in force.
type found struct {
	path     string
	memory   lock.Memory
	text     string
	readErr  error
	lastGood string
}

func (l loader) load(call *engine.Call) setup {
	f := l.find(call.Project)
	if f.text == f.lastGood && f.text != "" { // as on nearly every call
		return l.trusted(f.text)
	}

	current, err := l.validated(f)
	if err != nil {
		return l.withoutLock(call, f, err)
	}

	if earlier := l.trusted(f.lastGood); !f.memory.IsApproved(f.text) && !l.command.Scope.IsManaged() {
		if losses := guards.Losses(call, earlier.checks, current.checks); len(losses) > 0 {
			earlier.held = hold(call, f, losses)
			return earlier
		}
	}
	if !call.Probe {
		_ = f.memory.Keep(f.text) // without a home that can be written, there is no copy to fall back on
	}
	return current
}

func (l loader) find(project string) found {
	if l.command.Scope.IsExported() {
		return read(lock.ExportedPath(os.Args[0]))
	}

	own := read(lock.Path(l.command.Scope, project))
	if !errors.Is(own.readErr, fs.ErrNotExist) || own.lastGood != "" || l.command.Scope == lock.User {
		return own
	}

	repository := repo.Find(project)
	if repository.Top == "" {
		return own
	}
	if l.command.Scope == lock.Project {
		// A new worktree lacks a lock that was never committed, but the checkout that it came from has been seen.
		sameFolder := filepath.Join(repository.MainCheckout(), strings.TrimPrefix(project, repository.Top))
		own.lastGood = lock.MemoryOf(lock.Path(lock.Project, sameFolder)).LastGood()
		return own
	}

	// The client takes the local settings from the top of the main checkout, wherever it is started.
	for _, folder := range []string{repository.MainCheckout(), repository.Top} {
		if other := read(lock.Path(lock.Local, folder)); other.text != "" || other.lastGood != "" {
			return other
		}
	}
	return own
}

func read(path string) found {
	data, err := text.ReadBytes(path)
	memory := lock.MemoryOf(path)

	// On nearly every call the lock is its last good copy. Memory is most of what a large one costs, so it is held once.
	raw := unsafe.String(unsafe.SliceData(data), len(data))
	f := found{path: path, memory: memory, readErr: err, text: raw, lastGood: raw}
	if !memory.IsLastGood(raw) {
		f.text = text.Decode(data)
		f.lastGood = memory.LastGood()
	}
	return f
}

// hold tells the user of a weakened lock once, and not on every call for which it is held.
func hold(call *engine.Call, f found, losses []string) *engine.Result {
	event, _ := hook.FindEvent(call.Event)
	if call.Probe || !event.Message || call.Once("held "+f.text).Message == "" {
		return nil
	}

	result := guards.HeldLock(call, f.path, losses)
	change := engine.NewCall(hook.Payload{Event: "ConfigChange", Session: call.Session, FilePath: f.path}, call.Project)
	audit.LogDecision(change, result)
	return result
}

// withoutLock neither drops the guards nor traps the agent.
func (l loader) withoutLock(call *engine.Call, f found, cause error) setup {
	problem := fmt.Sprintf("is damaged (%s)", text.Plain(cause.Error()))
	fix := "To rebuild it, run: sentinela apply --scope " + string(l.command.Scope)
	switch {
	case errors.Is(cause, fs.ErrNotExist):
		problem = "is missing"
	case errors.Is(cause, lock.ErrNewer):
		problem = "is from a newer sentinela"
		fix = "Upgrade sentinela, then run: sentinela apply"
	}
	if l.command.Scope.IsExported() {
		fix = "Ask whoever gave it to you to run sentinela export again"
	}

	s := l.trusted(f.lastGood)
	effect := "the hooks go on with its last good copy"
	if f.lastGood == "" {
		s = setup{checks: l.standIns(f.text)}
		effect = "its hooks are off"
		if !l.command.Warn {
			effect += ", and any guard refuses what it guards"
		}
	}

	name := paths.Shown(call.Project, f.path)
	s.warnings = append(s.warnings, fmt.Sprintf("%s %s, so %s. %s", name, problem, effect, fix))
	return s
}
