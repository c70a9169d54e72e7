package turn

import (
	"time"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/store"
)

// The engine announces the end of a turn only if no check of the same scope sent the agent back to work. But the
// stop-gate is often in the team's settings and the notification in the user's, and each scope runs in its own process.
// So each gate stores its verdict, and holds a lock while it runs, for the other scopes to wait on.

const (
	// gateDelay is how much later than this process another scope's process may reach its gate.
	gateDelay = 3 * time.Second
	// MaxGateWait is how long [SentBackElsewhere] waits for a gate that is running.
	MaxGateWait = 10 * time.Minute
)

// verdict is what a scope's stop-gate last said. It is zero if the scope has no gate.
type verdict struct {
	Pending  bool // The gate has yet to decide on the current turn.
	SentBack bool
	At       int64 // When the gate decided, in Unix nanoseconds. It tells a new verdict from an equal, older one.
}

func gateVerdict(session string, scope settings.Scope) store.Value[verdict] {
	return store.SessionValue[verdict](session, "verdict of the gate in "+string(scope))
}

// gateLock takes the lock that a scope's gate holds while it runs.
func gateLock(session string, scope settings.Scope, wait time.Duration) (unlock func(), err error) {
	return store.Lock("the gate in "+string(scope)+" of "+session, wait)
}

// ExpectGate tells the other scopes that this scope's gate will give a verdict on the turn.
func ExpectGate(pass *engine.Pass) error {
	return gateVerdict(pass.Session, pass.Check.Scope).Set(verdict{Pending: true})
}

// AnnounceGate makes the other scopes wait until the caller gives the gate's verdict to decided. Errors are dropped,
// since their only effect is that a notification comes early.
func AnnounceGate(pass *engine.Pass) (decided func(denied bool)) {
	_ = ExpectGate(pass)
	unlock, _ := gateLock(pass.Session, pass.Check.Scope, time.Second)

	return func(denied bool) {
		sentBack := denied || pass.Context.Err() != nil // A gate that was cancelled has not passed.
		_ = gateVerdict(pass.Session, pass.Check.Scope).Set(verdict{SentBack: sentBack, At: time.Now().UnixNano()})
		unlock()
	}
}

// SentBackElsewhere waits for the stop-gates of the other scopes, and reports whether one refused this Stop.
func SentBackElsewhere(pass *engine.Pass) (refused bool) {
	for _, scope := range settings.Scopes() {
		stored := gateVerdict(pass.Session, scope)
		if scope == pass.Check.Scope || stored.Get() == (verdict{}) {
			continue
		}

		// Only a verdict that this check has not read before is about this Stop.
		lastRead := engine.SessionValue[verdict](pass, "last verdict of "+string(scope))
		isNew := func() bool {
			current := stored.Get()
			return !current.Pending && current != lastRead.Get()
		}
		// The gate gets a moment to start. If it is running by then, its lock is free only once it has decided.
		proc.WaitFor(pass.Context, gateDelay, isNew)
		unlock, _ := gateLock(pass.Session, scope, MaxGateWait)
		unlock()

		if isNew() {
			_ = lastRead.Set(stored.Get()) // At worst, this verdict is taken for the next one too.
			refused = refused || stored.Get().SentBack
		}
	}
	return refused
}
