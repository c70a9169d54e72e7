package turn

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/store"
)

// The engine announces the end of a turn only if no check of its own scope sent the agent back. But the gate is often
// the team's and the notification one's own, in two processes. So each gate leaves its verdict for the others.

const (
	// gateDelay is how long after ours another scope's entry may get to its gate.
	gateDelay = 3 * time.Second
	// MaxGateWait is how long [SentBackElsewhere] waits for a gate that is running.
	MaxGateWait = 10 * time.Minute

	expected = "expected"
	sentBack = "sent back "
	letGo    = "let go "
)

func verdictNote(session string, scope settings.Scope) store.Note {
	return store.SessionNote(session, "verdict of the gate in "+string(scope))
}

func gateLock(session string, scope settings.Scope, wait time.Duration) (unlock func(), err error) {
	return store.Lock("the gate in "+string(scope)+" of "+session, false, wait)
}

// ExpectGate says that this scope's gate will have a verdict on the turn.
func ExpectGate(pass *engine.Pass) error {
	return verdictNote(pass.Session, pass.Check.Scope).Set(expected)
}

// AnnounceGate shows that the gate is at work until its verdict is given. Where that fails, a notification comes early.
func AnnounceGate(pass *engine.Pass) (decided func(denied bool)) {
	note := verdictNote(pass.Session, pass.Check.Scope)
	_ = note.Set(expected)
	unlock, err := gateLock(pass.Session, pass.Check.Scope, time.Second)

	return func(denied bool) {
		verdict := letGo
		if denied || pass.Context.Err() != nil {
			verdict = sentBack
		}
		_ = note.Set(verdict + strconv.FormatInt(time.Now().UnixNano(), 10))
		if err == nil {
			unlock()
		}
	}
}

// SentBackElsewhere waits for the stop-gates of the other scopes, and reports whether one refused this Stop.
func SentBackElsewhere(pass *engine.Pass) bool {
	var refused bool
	for _, scope := range settings.Scopes() {
		if scope != pass.Check.Scope {
			refused = strings.HasPrefix(awaitVerdict(pass, scope), sentBack) || refused
		}
	}
	return refused
}

func awaitVerdict(pass *engine.Pass, scope settings.Scope) string {
	note := verdictNote(pass.Session, scope)
	if note.Get() == "" {
		return ""
	}

	heard := pass.SessionNote("last verdict of " + string(scope))
	isNew := func() bool { return !slices.Contains([]string{expected, heard.Get()}, note.Get()) }
	proc.WaitFor(pass.Context, gateDelay, isNew)
	if unlock, err := gateLock(pass.Session, scope, MaxGateWait); err == nil {
		unlock()
	}

	if !isNew() {
		return ""
	}
	_ = heard.Set(note.Get()) // at worst it is taken for the next verdict too
	return note.Get()
}
