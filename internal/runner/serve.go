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
	"sentinela/internal/client/settings"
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
	// held is set when config-guard keeps the session on an earlier lock.
	held *engine.Result
}

// server answers one call.
type server struct {
	catalogue engine.Catalogue
	// name stands for all of the entry's checks in a failure that belongs to none of them, such as unreadable input.
	name string
	// guards is set if such a failure must block a tool call.
	guards bool
	scope  settings.Scope
	load   func(*engine.Call) setup

	stdout io.Writer
	// answered lets only one reply out, since a timer may give up just as the checks finish.
	answered sync.Once
}

// serve reads one payload and answers it. A timer covers the reading and the quick stages, and answers with a failure
// if those hang.
func (s *server) serve(stdin io.Reader) {
	var read atomic.Pointer[hook.Payload]
	watchdog := s.giveUpAfter(engine.QuickDeadline, func() hook.Payload {
		return *cmp.Or(read.Load(), &hook.Payload{})
	})
	defer watchdog.Stop()

	payload, err := hook.Read(stdin)
	read.Store(&payload)
	if err == nil {
		err = s.answer(payload, func() { watchdog.Stop() })
	}
	if err != nil {
		s.fail(payload, err)
	}
}

// giveUpAfter starts a timer that answers with a failure and ends the process, unless it is stopped within limit.
func (s *server) giveUpAfter(limit time.Duration, payload func() hook.Payload) *time.Timer {
	return time.AfterFunc(limit, func() {
		s.fail(payload(), fmt.Errorf("no answer after %v", limit))
		os.Exit(0) // Nothing else can stop the work that is stuck.
	})
}

// patchDeadline returns the time limit for a call that has several parts, which is a little less than the entry's
// timeout. The scripts for a patch's files run in turn, so together they can outlast that timeout, and Copilot would
// then let the call through.
func patchDeadline(event hook.EventName, checks []*engine.Check) time.Duration {
	var hooks []engine.Hook
	for _, check := range checks {
		hooks = append(hooks, check.Hooks()...)
	}
	hooks = slices.DeleteFunc(hooks, func(h engine.Hook) bool { return h.Event != event })
	return engine.Timeout(hooks) - (engine.QuickTimeout - engine.QuickDeadline)
}

// answer loads the checks, runs them and writes the reply. A panic outside any check becomes its error.
func (s *server) answer(payload hook.Payload, quickDone func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()

	call := newCall(payload)
	call.SkippedGuards = func(list string) []string { return skippedGuards(s.catalogue, call.Project, list) }
	setup := s.load(call)
	if err := offerGit(call, s.scope, setup.checks); err != nil {
		setup.warnings = append(setup.warnings, fmt.Sprintf("a push from inside a script may go unchecked in this "+
			"session: %s. Run: sentinela doctor", text.Plain(err.Error())))
	}
	setup.checks = withoutExported(call, s.scope, s.withoutSkipped(setup))

	if parts, _ := payload.Split(); len(parts) > 1 && payload.Event == hook.PreToolUse {
		defer s.giveUpAfter(patchDeadline(payload.Event, setup.checks), func() hook.Payload { return payload }).Stop()
	}

	report := engine.Run(call, setup.checks, quickDone)
	s.respond(report, setup)
	return nil
}

// newCall prepares a payload for the engine. The plain search spares an ordinary payload a second pass as JSON.
func newCall(payload hook.Payload) *engine.Call {
	call := engine.NewCall(payload, "")
	call.Probe = strings.Contains(payload.Raw, engine.ProbeKey) && gjson.Get(payload.Raw, engine.ProbeKey).Bool()
	return call
}

// fail answers for a call that no check has judged.
func (s *server) fail(payload hook.Payload, err error) {
	// The payload could not be read. A guard's entry has to assume that a tool call is waiting.
	if payload.Event == "" && s.guards {
		payload.Event = hook.PreToolUse
	}

	result := engine.Result{
		Check: &engine.Check{Recipe: &engine.Recipe{}, Name: s.name},
		Hook:  engine.Hook{Guard: s.guards && payload.Event == hook.PreToolUse},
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
			encoded, _ = sjson.SetBytes(encoded, engine.ProbeKey, engine.ProbeReport{Unknown: setup.unknown})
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
			reply.Message += "\n" + engine.Tell("%s", warning).Message
		}
		reply.Message = strings.TrimSpace(reply.Message)
	}

	if held := setup.held; held != nil {
		reply.Message = strings.TrimSpace(reply.Message + "\n" + held.Reply.Reason)
		reply.Terminal += held.Reply.Terminal
	}
}
