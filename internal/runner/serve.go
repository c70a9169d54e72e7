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
	"sentinela/internal/lock"
	_ "sentinela/internal/runner/stack"
	"sentinela/internal/sys/text"
)

// setup is what a companion has to run for one call.
type setup struct {
	checks []*engine.Check
	// unknown names what a newer version asked for.
	unknown []string
	// warnings are told to the user: once a session, and with every call that is stopped.
	warnings []string
	// held is set when config-guard keeps the session on an earlier lock.
	held *engine.Result
}

// server answers one call.
type server struct {
	catalogue engine.Catalogue
	// name stands for all of the entry's checks in a failure that belongs to none of them.
	name string
	// guards is set if such a failure must block a tool call.
	guards bool
	scope  settings.Scope
	load   func(*engine.Call) setup

	stdout   io.Writer
	answered sync.Once
}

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

func (s *server) giveUpAfter(limit time.Duration, payload func() hook.Payload) *time.Timer {
	return time.AfterFunc(limit, func() {
		s.fail(payload(), fmt.Errorf("no answer after %v", limit))
		os.Exit(0) // the work that is stuck cannot be stopped otherwise
	})
}

// passLimit is a little less than the entry's timeout. The scripts for a patch's files run in turn, so together they
// can outlast it, and Copilot would then let the call through.
func passLimit(event hook.EventName, checks []*engine.Check) time.Duration {
	var hooks []engine.Hook
	for _, check := range checks {
		hooks = append(hooks, check.Hooks()...)
	}
	hooks = slices.DeleteFunc(hooks, func(h engine.Hook) bool { return h.Event != event })
	return engine.Timeout(hooks) - (engine.QuickTimeout - engine.QuickDeadline)
}

func (s *server) answer(payload hook.Payload, quickDone func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()

	call := newCall(payload)
	call.SkippedGuards = func(list string) []string { return skippedGuards(s.catalogue, call.Project, list) }
	setup := s.load(call)
	setup.checks = withoutExported(call, s.scope, s.withoutSkipped(setup.checks))

	if parts, _ := payload.Split(); len(parts) > 1 && payload.Event == hook.PreToolUse {
		defer s.giveUpAfter(passLimit(payload.Event, setup.checks), func() hook.Payload { return payload }).Stop()
	}

	report := engine.Run(call, setup.checks, quickDone)
	s.respond(report, setup)
	return nil
}

// withoutSkipped leaves out the checks that this user has turned off. An administrator's cannot be turned off.
func (s *server) withoutSkipped(checks []*engine.Check) []*engine.Check {
	list := os.Getenv(engine.SkipVariable)
	if s.scope == settings.Project {
		list += "," + os.Getenv(engine.OffVariable)
	}
	if strings.Trim(list, ",") == "" || lock.IsManaged(s.scope) {
		return checks
	}
	return slices.DeleteFunc(checks, func(check *engine.Check) bool { return s.catalogue.Skips(list, check.ID()) })
}

func newCall(payload hook.Payload) *engine.Call {
	call := engine.NewCall(payload, "")
	call.Probe = strings.Contains(payload.Raw, engine.ProbeKey) && gjson.Get(payload.Raw, engine.ProbeKey).Bool()
	return call
}

// fail answers for a call that no check has judged.
func (s *server) fail(payload hook.Payload, err error) {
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

func (s *server) respond(report *engine.Report, setup setup) {
	s.answered.Do(func() {
		call := report.Call
		for _, result := range report.Results {
			audit.LogDecision(cmp.Or(result.Part, call), result)
		}

		reply := report.Reply()
		warn(call, &reply, setup)
		encoded := call.Answer(reply)
		if call.Probe {
			encoded, _ = sjson.SetBytes(encoded, engine.ProbeKey, engine.ProbeReport{Unknown: setup.unknown})
		}
		if len(encoded) > 0 {
			_, _ = s.stdout.Write(encoded)
		}
	})
}

// warn adds to a reply what the user should know about the set-up itself.
func warn(call *engine.Call, reply *hook.Reply, setup setup) {
	if event, _ := hook.FindEvent(call.Event); !event.Message {
		return
	}

	warnings := setup.warnings
	if len(setup.unknown) > 0 {
		warnings = append(warnings, fmt.Sprintf("this version does not know %s and runs without it. "+
			"Upgrade sentinela, then run: sentinela apply", text.Plain(setup.unknown[0])))
	}
	for _, warning := range warnings {
		told := call.TellOnce(warning)
		if reply.Decision != "" {
			told = engine.Tell("%s", warning)
		}
		reply.Message = strings.TrimSpace(reply.Message + "\n" + told.Message)
	}

	if held := setup.held; held != nil {
		reply.Message = strings.TrimSpace(reply.Message + "\n" + held.Reply.Reason)
		reply.Terminal += held.Reply.Terminal
	}
}
