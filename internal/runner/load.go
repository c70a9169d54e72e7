package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	"sentinela/internal/entry"
	"sentinela/internal/lock"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// loader finds the checks of one entry.
type loader struct {
	catalogue engine.Catalogue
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

	earlier := l.trusted(f.lastGood)
	if check, guard := lockGuardAmong(earlier.checks); guard != nil && !l.isAccepted(f) {
		if losses := guard.Losses(call, earlier.checks, current.checks); len(losses) > 0 {
			earlier.held = hold(call, check, f, losses)
			return earlier
		}
	}
	if !call.Probe {
		_ = f.memory.Keep(f.text) // without a home that can be written, there is no copy to fall back on
	}
	return current
}

// isAccepted reports whether a changed lock takes effect whatever it drops, because sentinela or an administrator
// wrote it.
func (l loader) isAccepted(f found) bool {
	return f.memory.IsApproved(f.text) || lock.IsManaged(l.command.Scope)
}

// lockGuardAmong returns the check that holds a session on its lock, if one is enforced.
func lockGuardAmong(checks []*engine.Check) (*engine.Check, engine.LockGuard) {
	for _, check := range checks {
		if guard, ok := check.Runner.(engine.LockGuard); ok && !check.Watches() {
			return check, guard
		}
	}
	return nil, nil
}

func (l loader) find(project string) found {
	if lock.IsExported(l.command.Scope) {
		return read(lock.ExportedPath(os.Args[0]))
	}

	own := read(lock.Path(l.command.Scope, project))
	if !errors.Is(own.readErr, fs.ErrNotExist) || own.lastGood != "" || l.command.Scope == settings.User {
		return own
	}

	repository := repo.Find(project)
	if repository.Top == "" {
		return own
	}
	if l.command.Scope == settings.Project {
		// A new worktree lacks a lock that was never committed, but the checkout that it came from has been seen.
		sameFolder := filepath.Join(repository.MainCheckout(), strings.TrimPrefix(project, repository.Top))
		own.lastGood = lock.MemoryOf(lock.Path(settings.Project, sameFolder)).LastGood()
		return own
	}

	// The client takes the local settings from the top of the main checkout, wherever it is started.
	for _, folder := range []string{repository.MainCheckout(), repository.Top} {
		if other := read(lock.Path(settings.Local, folder)); other.text != "" || other.lastGood != "" {
			return other
		}
	}
	return own
}

func read(path string) found {
	data, err := textfile.ReadBytes(path)
	memory := lock.MemoryOf(path)

	// On nearly every call the lock is its last good copy. Memory is most of what a large one costs, so it is held once.
	raw := unsafe.String(unsafe.SliceData(data), len(data))
	f := found{path: path, memory: memory, readErr: err, text: raw, lastGood: raw}
	if !memory.IsLastGood(raw) {
		f.text = textfile.Decode(data)
		f.lastGood = memory.LastGood()
	}
	return f
}

// hold tells the user of a weakened lock once, and not on every call for which it is held.
func hold(call *engine.Call, check *engine.Check, f found, losses []string) *engine.Result {
	event, _ := hook.FindEvent(call.Event)
	if call.Probe || !event.Message || call.TellOnce("held "+f.text).Message == "" {
		return nil
	}

	result := &engine.Result{Check: check, Reply: check.Runner.(engine.LockGuard).Hold(call, f.path, losses)}
	change := engine.NewCall(hook.Payload{Event: hook.ConfigChange, Session: call.Session, FilePath: f.path}, call.Project)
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
	if lock.IsExported(l.command.Scope) {
		fix = "Ask whoever gave it to you to run sentinela export again"
	}

	s := l.trusted(f.lastGood)
	effect := "the hooks go on with its last good copy"
	if f.lastGood == "" {
		s = setup{checks: l.fallbacks(f.text)}
		effect = "its hooks are off"
		if !l.command.Warn {
			effect += ", and any guard refuses what it guards"
		}
	}

	name := paths.Shown(call.Project, f.path)
	s.warnings = append(s.warnings, fmt.Sprintf("%s %s, so %s. %s", name, problem, effect, fix))
	return s
}
