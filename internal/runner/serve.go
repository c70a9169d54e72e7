package runner

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	_ "sentinela/internal/runner/stack"
	"sentinela/internal/sys/text"
)

// setup is what the hook has loaded for one call: the checks to run, and what to tell the user about them.
type setup struct {
	checks []*engine.Check
	// required holds those of the checks that no variable turns off.
	required []*engine.Check
	// hasFiles is set if the layers bring files for their commands.
	hasFiles bool
	// unknown names the recipes and options in the lock that this version does not have.
	unknown []string
	// warnings are shown to the user once in a session, and again with every reply that has a decision.
	warnings []string
	// held is config-guard's notice that it keeps the session on an earlier lock.
	held hook.Reply
}

// server answers one call.
type server struct {
	loader
	stdout io.Writer
	// payload is what has been read of the call, for a timer that gives up on it.
	payload atomic.Pointer[hook.Payload]
	// answered lets only one reply out, since a timer may give up just as the checks finish.
	answered sync.Once
}

// serve reads one payload, and answers it with the checks that l finds.
func serve(l loader, stdin io.Reader, stdout io.Writer) {
	s := &server{loader: l, stdout: stdout}
	if err := s.answer(stdin); err != nil {
		s.fail(err)
	}
}

// answer reads the payload, loads the checks, runs them and writes the reply. A timer covers the reading and the quick
// stages. A panic outside any check becomes the error.
func (s *server) answer(stdin io.Reader) (err error) {
	defer engine.Recover(&err)
	watchdog := s.giveUpAfter(engine.QuickDeadline)
	defer watchdog.Stop()

	payload, err := hook.Read(stdin)
	s.payload.Store(&payload)
	if err != nil {
		return err
	}

	call := newCall(payload)
	call.SkippedGuards = func(list string) []string { return skippedGuards(s.catalogue, call.Project, list) }
	setup := s.load(call)
	if err := offerGit(call, s.command.Scope, setup.checks); err != nil {
		setup.warnings = append(setup.warnings, fmt.Sprintf("a push from inside a script may go unchecked in this "+
			"session: %s. Run: sentinela doctor", text.Plain(err.Error())))
	}
	checks := withoutExported(call, s.command.Scope, s.withoutSkipped(setup))

	if parts, _ := payload.Split(); len(parts) > 1 && payload.Event == hook.PreToolUse {
		defer s.giveUpAfter(patchDeadline(checks)).Stop()
	}
	s.respond(engine.Run(call, checks, func() { watchdog.Stop() }), setup)
	return nil
}

// giveUpAfter starts a timer that answers with a failure and ends the process, unless it is stopped within limit.
func (s *server) giveUpAfter(limit time.Duration) *time.Timer {
	return time.AfterFunc(limit, func() {
		s.fail(fmt.Errorf("no answer after %v", limit))
		os.Exit(0) // Nothing else can stop the work that is stuck.
	})
}

// patchDeadline returns the time limit for a call that has several parts, which is a little less than the entry's
// timeout. The scripts for a patch's files run in turn, so together they can outlast that timeout, and Copilot would
// then let the call through.
func patchDeadline(checks []*engine.Check) time.Duration {
	var hooks []engine.Hook
	for _, check := range checks {
		hooks = append(hooks, check.Hooks()...)
	}
	hooks = slices.DeleteFunc(hooks, func(h engine.Hook) bool { return h.Event != hook.PreToolUse })
	return engine.Timeout(hooks) - (engine.QuickTimeout - engine.QuickDeadline)
}

// newCall prepares a payload for the engine. The plain search spares an ordinary payload a second pass as JSON.
func newCall(payload hook.Payload) *engine.Call {
	call := engine.NewCall(payload, "")
	call.Probe = strings.Contains(payload.Raw, engine.ProbeKey) && gjson.Get(payload.Raw, engine.ProbeKey).Bool()
	return call
}

// fail answers for a call that no check has judged, in the name of all the entry's checks.
func (s *server) fail(err error) {
	// If the payload could not be read, a guard's entry has to assume that a tool call is waiting.
	payload := *cmp.Or(s.payload.Load(), &hook.Payload{})
	if payload.Event == "" && s.command.Guard {
		payload.Event = hook.PreToolUse
	}

	result := engine.Result{
		Check: &engine.Check{Recipe: &engine.Recipe{}, Name: cmp.Or(strings.Join(s.command.Names, ", "), "sentinela")},
		Hook:  engine.Hook{Guard: s.command.Guard && payload.Event == hook.PreToolUse},
	}
	result.Fail(err)

	s.respond(&engine.Report{Call: newCall(payload), Results: []*engine.Result{&result}}, setup{})
}

// respond logs the decisions and writes the reply. Only its first call has any effect.
func (s *server) respond(report *engine.Report, setup setup) {
	s.answered.Do(func() {
		call := report.Call
		for _, result := range report.Results {
			audit.LogDecision(cmp.Or(result.Part, call), result)
		}

		reply := report.Reply()
		addWarnings(call, &reply, setup)
		encoded := call.Answer(reply)
		if call.Probe {
			encoded, _ = sjson.SetBytes(encoded, engine.ProbeKey+".unknown", setup.unknown)
		}
		if len(encoded) > 0 {
			_, _ = s.stdout.Write(encoded)
		}
	})
}

// addWarnings adds to a reply what the user should know about the setup itself, if the event can show a message.
func addWarnings(call *engine.Call, reply *hook.Reply, setup setup) {
	if event, _ := hook.FindEvent(call.Event); !event.Message {
		return
	}

	warnings := setup.warnings
	if len(setup.unknown) > 0 {
		warnings = append(warnings, fmt.Sprintf("this version does not know %s and runs without it. "+
			"Upgrade sentinela, then run: sentinela apply", text.Plain(setup.unknown[0])))
	}
	for _, warning := range warnings {
		if call.FirstTime(warning) || reply.Decision != "" {
			reply.Append(engine.Tell("%s", warning))
		}
	}

	reply.Message = strings.TrimSpace(reply.Message + "\n" + setup.held.Reason)
	reply.Terminal += setup.held.Terminal
}
