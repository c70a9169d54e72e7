package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	isStray   bool // The command has only a name, which is that of a link; see [isStrayLink].
}

// lockState is a lock as it is on disk, and as it was when it was last in force.
type lockState struct {
	path     string
	memory   lock.Memory
	text     string // It is the text on disk.
	readErr  error
	lastGood string // It is "" if this machine has never run the lock.
}

// load returns the checks to run for a call. A changed lock is validated, and becomes the last good copy, unless
// config-guard holds on to the earlier one, which it does in every session until apply runs or git has the change.
func (l loader) load(call *engine.Call) setup {
	if l.isStray {
		return l.straySetup()
	}

	state := l.find(call.Project)
	if top, shared := l.findAbove(call.Project, state); top != "" {
		call.Project, state = top, shared
		_ = os.Setenv("CLAUDE_PROJECT_DIR", top) // The project's commands find their scripts by it.
	}
	s := l.choose(call, state)
	if s.hasFiles {
		_ = os.Setenv("POLICY_DIR", lock.PolicyDir(state.path)) // Every command that a check starts inherits it.
	}
	return s
}

// choose is [loader.load] for a lock that has been read.
func (l loader) choose(call *engine.Call, state lockState) setup {
	if state.text == state.lastGood && state.text != "" { // This is the case on nearly every call.
		if file, err := lock.ParseTrusted(state.text); err == nil {
			return l.checksOf(file)
		}
		state.lastGood = "" // One power cut can fill both the lock and its copy with NUL bytes.
	}

	current, err := l.parseAndValidate(state)
	if err != nil {
		return l.withoutLock(call, state, err)
	}

	// A change that sentinela or an administrator wrote takes effect even if it protects less.
	isAccepted := state.memory.IsApproved(state.text) || lock.IsManaged(l.command.Scope)
	earlier := l.parseTrusted(state.lastGood)
	for _, check := range earlier.checks {
		guard, guardsLock := check.Runner.(engine.LockGuard)
		if !guardsLock || check.Watches() || isAccepted {
			continue
		}

		losses := guard.Losses(call, earlier.checks, current.checks)
		for _, was := range earlier.required {
			isSame := func(now *engine.Check) bool { return now.ID() == was.ID() }
			if len(losses) == 0 && !slices.ContainsFunc(current.required, isSame) {
				losses = append(losses, "stopped requiring "+was.ID())
			}
		}
		if len(losses) > 0 {
			branch := lock.CommittedOn(state.path)
			if branch == "" {
				earlier.held = reportHold(call, check, state, losses)
				return earlier
			}
			current.warnings = append(current.warnings,
				fmt.Sprintf("the hooks now follow %s, whose policy has %s.", branch, strings.Join(losses, ", ")))
		}
	}
	if !call.Probe {
		_ = state.memory.Keep(state.text) // Without a writable home, there is just no copy to fall back on.
	}
	return current
}

// find reads the lock of the command's scope. If the project's folder has never had that lock, find looks in the
// repository's main checkout.
func (l loader) find(project string) lockState {
	if lock.IsExported(l.command.Scope) {
		return readLock(lock.ExportedPath(os.Args[0]))
	}

	own := readLock(lock.Path(l.command.Scope, project))
	if !errors.Is(own.readErr, fs.ErrNotExist) || own.lastGood != "" || l.command.Scope == settings.User {
		return own
	}

	repository := repo.Find(project)
	if repository.Top == "" {
		return own
	}
	if l.command.Scope == settings.Project {
		// A new worktree lacks a lock that was never committed, but the main checkout's last good copy can serve.
		sameFolder := filepath.Join(repository.MainCheckout(), strings.TrimPrefix(project, repository.Top))
		own.lastGood = lock.MemoryOf(lock.Path(settings.Project, sameFolder)).LastGood()
		return own
	}

	// The client takes the local settings from the top of the main checkout, wherever it is started.
	for _, folder := range []string{repository.MainCheckout(), repository.Top} {
		if other := readLock(lock.Path(settings.Local, folder)); other.text != "" || other.lastGood != "" {
			return other
		}
	}
	return own
}

// findAbove returns the top of the repository and its lock, if the session started in a subfolder. That folder has no
// entries of its own, so the command is a copy in the local settings, and a lock that is planted there does not count.
func (l loader) findAbove(start string, own lockState) (top string, shared lockState) {
	if own.lastGood != "" || l.command.Scope != settings.Project {
		return "", own
	}
	top = repo.Find(start).Top
	if top == "" || top == start || strings.Contains(textfile.Read(settings.Project.Path(start)), entry.Folder) {
		return "", own
	}
	if shared = l.find(top); shared.text == "" && shared.lastGood == "" {
		return "", own
	}
	return top, shared
}

// readLock reads the lock at path, and its last good copy.
func readLock(path string) lockState {
	data, err := textfile.ReadBytes(path)
	memory := lock.MemoryOf(path)

	// On nearly every call the lock equals its last good copy. Allocation is most of what a large lock costs, so the
	// bytes are neither copied into a string nor read a second time. Nothing changes data after this.
	raw := unsafe.String(unsafe.SliceData(data), len(data))
	state := lockState{path: path, memory: memory, readErr: err, text: raw, lastGood: raw}
	if !memory.IsLastGood(raw) {
		state.text = textfile.Decode(data)
		state.lastGood = memory.LastGood()
	}
	return state
}

// reportHold returns the notice that tells the user of a weakened lock, and logs it. It does so once in a session for
// each text of the lock, and returns the zero reply on the other calls.
func reportHold(call *engine.Call, check *engine.Check, state lockState, losses []string) hook.Reply {
	event, _ := hook.FindEvent(call.Event)
	if call.Probe || !event.Message || !call.FirstTime("held "+state.text) {
		return hook.Reply{}
	}

	notice := check.Runner.(engine.LockGuard).Hold(call, state.path, losses)
	change := hook.Payload{Event: hook.ConfigChange, Session: call.Session, FilePath: state.path}
	audit.LogDecision(engine.NewCall(change, call.Project), &engine.Result{Check: check, Reply: notice})
	return notice
}

// withoutLock returns the checks to run when the lock is missing, damaged or too new, with a warning that says how to
// repair it. Running no checks would drop the guards, and denying every call would trap the agent, so it uses the last
// good copy or, without one, the fallback patterns.
func (l loader) withoutLock(call *engine.Call, state lockState, cause error) setup {
	problem := fmt.Sprintf("is damaged (%s)", text.Plain(cause.Error()))
	fix := "To rebuild it, run: sentinela apply --scope " + string(l.command.Scope)
	switch {
	case errors.Is(cause, fs.ErrNotExist):
		problem = "is missing"
		if branch := lock.CommittedOn(state.path); branch != "" {
			problem, fix = "is not on "+branch, ""
		}
	case errors.Is(cause, lock.ErrNewer):
		problem = "is from a newer sentinela"
		fix = "Upgrade sentinela, then run: sentinela apply"
	}
	if lock.IsExported(l.command.Scope) {
		fix = "Ask whoever gave it to you to run sentinela export again"
	}

	s := l.parseTrusted(state.lastGood)
	effect := "the hooks go on with its last good copy"
	if state.lastGood == "" {
		s = setup{checks: l.fallbacks(state.text)}
		effect = "its hooks are off"
		if !l.command.Warn {
			effect += ", and any guard refuses what it guards"
		}
	}

	name := paths.Display(call.Project, state.path)
	s.warnings = append(s.warnings, strings.TrimSpace(fmt.Sprintf("%s %s, so %s. %s", name, problem, effect, fix)))
	return s
}
