package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

type runner struct {
	hook engine.Hook
	run  func(*engine.Pass) (hook.Reply, error)
}

func (r runner) Hooks() []engine.Hook                      { return []engine.Hook{r.hook} }
func (r runner) Run(pass *engine.Pass) (hook.Reply, error) { return r.run(pass) }

func check(name string, h engine.Hook, run func(*engine.Pass) hook.Reply) *engine.Check {
	infallible := func(pass *engine.Pass) (hook.Reply, error) { return run(pass), nil }
	return &engine.Check{Recipe: &engine.Recipe{}, Name: name, Runner: runner{h, infallible}}
}

func at(event hook.EventName, stage engine.Stage) engine.Hook {
	return engine.Hook{Event: event, Stage: stage}
}

func says(h engine.Hook, reply hook.Reply) *engine.Check {
	return check("check", h, func(*engine.Pass) hook.Reply { return reply })
}

func rewrites(stage engine.Stage, from, to string) *engine.Check {
	return check("rewriter", at("PreToolUse", stage), func(pass *engine.Pass) hook.Reply {
		if !strings.Contains(pass.Tool.Command, from) {
			return hook.Reply{}
		}
		input, _ := sjson.Set(pass.Tool.Input, "command", strings.ReplaceAll(pass.Tool.Command, from, to))
		return hook.Reply{Input: input}
	})
}

func decides(stage engine.Stage, decision hook.Decision, word string) *engine.Check {
	return check("judge", at("PreToolUse", stage), func(pass *engine.Pass) hook.Reply {
		if !strings.Contains(pass.Tool.Command, word) {
			return hook.Reply{}
		}
		return hook.Reply{Decision: decision, Reason: word}
	})
}

func TestDecisionsAndRewrites(t *testing.T) {
	const nothingRan = "\nNo part of the command ran."
	quick, slow := engine.Judge, engine.Verify

	for name, c := range map[string]struct {
		checks []*engine.Check
		want   string // the decision, its reason and the new command, for the line "a && b"
	}{
		"nobody objects": {[]*engine.Check{decides(quick, hook.Deny, "x")}, "||"},
		"ask beats allow": {
			[]*engine.Check{decides(quick, hook.Allow, "a"), decides(quick, hook.Ask, "b")},
			"ask|b|",
		},
		"a slow denial beats a question": {
			[]*engine.Check{decides(quick, hook.Ask, "a"), decides(slow, hook.Deny, "b")},
			"deny|b" + nothingRan + "|",
		},
		"every quick denial is told": {
			[]*engine.Check{decides(quick, hook.Deny, "a"), decides(quick, hook.Deny, "b")},
			"deny|a\nb" + nothingRan + "|",
		},
		"rewrites compose": {
			[]*engine.Check{rewrites(engine.Rewrite, "a", "x"), rewrites(engine.Rewrite, "b", "y")},
			"||x && y",
		},
		"scripts' rewrites compose": {
			[]*engine.Check{rewrites(engine.Rewrite, "&&", ";"), rewrites(slow, "a", "x"), rewrites(slow, "b", "y")},
			"||x ; y",
		},
		"a guard sees the result": {
			[]*engine.Check{decides(quick, hook.Deny, "x"), rewrites(engine.Rewrite, "a", "x")},
			"deny|x" + nothingRan + "|",
		},
		"a guard sees the original": {
			[]*engine.Check{rewrites(engine.Rewrite, "a", "x"), decides(quick, hook.Deny, "a")},
			"deny|a" + nothingRan + "|",
		},
		"a guard sees a script's result": {
			[]*engine.Check{decides(quick, hook.Deny, "x"), rewrites(slow, "a", "x")},
			"deny|x" + nothingRan + "|",
		},
		"a script sees the result": {
			[]*engine.Check{decides(slow, hook.Deny, "x"), rewrites(engine.Rewrite, "a", "x")},
			"deny|x" + nothingRan + "|",
		},
		"a script sees the original": {
			[]*engine.Check{decides(slow, hook.Deny, "a"), rewrites(engine.Rewrite, "a", "x")},
			"deny|a" + nothingRan + "|",
		},
		"a script sees another's result": {
			[]*engine.Check{decides(slow, hook.Deny, "x"), rewrites(slow, "a", "x")},
			"deny|x" + nothingRan + "|",
		},
		"a question keeps the rewrite": {
			[]*engine.Check{decides(quick, hook.Ask, "x"), rewrites(engine.Rewrite, "a", "x")},
			"ask|x|x && b",
		},
		"an allowance is not for what replaces the command": {
			[]*engine.Check{decides(quick, hook.Allow, "a"), rewrites(engine.Rewrite, "a", "x")},
			"||x && b",
		},
	} {
		t.Run(name, func(t *testing.T) {
			reply := enginetest.Run(t, enginetest.Bash(t, scratch.New(t).Dir, "a && b"), c.checks...)

			got := fmt.Sprintf("%s|%s|%s", reply.Decision, reply.Reason, gjson.Get(reply.Input, "command").Str)
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// journal notes the order in which checks run.
type journal struct {
	sync.Mutex
	names []string
}

func (j *journal) check(name string, stage engine.Stage, reply hook.Reply) *engine.Check {
	return check(name, at("Stop", stage), func(*engine.Pass) hook.Reply {
		j.Lock()
		defer j.Unlock()
		j.names = append(j.names, name)
		return reply
	})
}

func TestStagesAtStop(t *testing.T) {
	for name, c := range map[string]struct {
		rule, gate hook.Reply
		want       string
	}{
		"all pass":              {want: "rule format gate notify"},
		"the gate gives up":     {gate: engine.Tell("gave up"), want: "rule format gate notify"},
		"the gate sends back":   {gate: engine.Deny("no"), want: "rule format gate"},
		"context sends back":    {rule: hook.Reply{Context: "more"}, want: "rule format gate"},
		"a rule denies at once": {rule: engine.Deny("no"), want: "rule"},
	} {
		t.Run(name, func(t *testing.T) {
			var j journal
			enginetest.Run(t, enginetest.Call(t, t.TempDir(), "Stop"),
				j.check("notify", engine.Announce, hook.Reply{}),
				j.check("gate", engine.Verify, c.gate),
				j.check("format", engine.Reformat, hook.Reply{}),
				j.check("rule", engine.Judge, c.rule))

			if got := strings.Join(j.names, " "); got != c.want {
				t.Errorf("ran %q, want %q", got, c.want)
			}
		})
	}
}

func TestSlowChecksRunSideBySideUntilOneDenies(t *testing.T) {
	started := make(chan struct{})
	stopped := false
	slow := check("slow", at("Stop", engine.Verify), func(pass *engine.Pass) hook.Reply {
		close(started)
		select {
		case <-pass.Context.Done():
			stopped = true
		case <-time.After(time.Minute):
		}
		return engine.Tell("too late")
	})
	gate := check("gate", at("Stop", engine.Verify), func(*engine.Pass) hook.Reply {
		<-started
		return engine.Deny("no")
	})

	reply := enginetest.Run(t, enginetest.Call(t, t.TempDir(), "Stop"), gate, slow)
	if reply != engine.Deny("no") || !stopped {
		t.Errorf("got %+v; the slow check was stopped: %v", reply, stopped)
	}
}

func TestGuardsJudgeASlowCallSideBySide(t *testing.T) {
	guard := engine.Hook{Event: "PreToolUse", Stage: engine.Judge, Guard: true}
	started := make(chan struct{})

	waiting := check("waiting", guard, func(*engine.Pass) hook.Reply {
		select {
		case <-started:
			return engine.Ask("together")
		case <-time.After(time.Minute):
			return engine.Ask("in turn")
		}
	})
	other := check("other", guard, func(*engine.Pass) hook.Reply {
		close(started)
		return hook.Reply{}
	})

	reply := enginetest.Run(t, enginetest.Bash(t, t.TempDir(), "rm -r src"), waiting, other)
	scratch.Equal(t, "the reason", reply.Reason, "together")
}

func TestAFailureCostsNoOtherCheckItsAnswer(t *testing.T) {
	failures := map[string]func(*engine.Pass) (hook.Reply, error){
		"internal error: boom": func(*engine.Pass) (hook.Reply, error) { panic("boom") },
		"no disk":              func(*engine.Pass) (hook.Reply, error) { return engine.Deny("half done"), errors.New("no disk") },
	}
	other := says(at("PreToolUse", engine.Judge), hook.Reply{Context: "still here"})

	for cause, fail := range failures {
		for _, stage := range []engine.Stage{engine.Rewrite, engine.Judge, engine.Reformat, engine.Verify, engine.Announce} {
			for _, guard := range []bool{false, true} {
				h := engine.Hook{Event: "PreToolUse", Stage: stage, Guard: guard}
				broken := &engine.Check{Recipe: &engine.Recipe{}, Name: "broken", Runner: runner{h, fail}}
				reply := engine.Run(enginetest.Bash(t, t.TempDir(), "ls"), []*engine.Check{broken, other}, nil).Reply()

				told := reply.Message == "sentinela: broken failed: "+cause && reply.Decision == ""
				if guard {
					told = reply.Decision == hook.Deny && strings.Contains(reply.Reason, "nothing ran: "+cause)
				}
				if !told || reply.Context != "still here" {
					t.Errorf("%s at stage %d, guard %v: %+v", cause, stage, guard, reply)
				}
			}
		}
	}
}

func TestChecksShareOneAnalysisAndTheirOwnMatchers(t *testing.T) {
	var seen []string
	var analyses []any
	onTools := func(matcher string) *engine.Check {
		return check(matcher, engine.Guarding(matcher), func(pass *engine.Pass) hook.Reply {
			seen = append(seen, matcher)
			analyses = append(analyses, pass.Effects())
			return hook.Reply{}
		})
	}

	// The client hands a Monitor call to a Bash matcher, too.
	call := enginetest.Call(t, t.TempDir(), "PreToolUse", "tool_name", "Monitor", "tool_input.command", "ls")
	enginetest.Run(t, call, onTools("Bash"), onTools("Write|Edit"), onTools("^Mon"), onTools("Mon"), onTools(""))

	if want := []string{"Bash", "^Mon", ""}; !slices.Equal(seen, want) || len(slices.Compact(analyses)) != 1 {
		t.Errorf("ran %q, want %q, with analyses %v", seen, want, analyses)
	}
}

func TestContextsShareTheClientsCap(t *testing.T) {
	start := at("SessionStart", engine.Judge)
	reply := enginetest.Run(t, enginetest.Call(t, t.TempDir(), "SessionStart"),
		says(start, hook.Reply{Context: strings.Repeat("briefing\n", 1080)}),
		says(start, hook.Reply{Context: "the short one, whole"}),
		says(start, hook.Reply{Context: strings.Repeat("todo\n", 1500)}))

	if len(reply.Context) > 10_000 || len(reply.Context) < 9000 {
		t.Errorf("%d bytes", len(reply.Context))
	}
	for _, part := range []string{"briefing", "the short one, whole", "todo"} {
		if !strings.Contains(reply.Context, part) {
			t.Errorf("%q is lost", part)
		}
	}
}

func TestTimeoutCoversEveryStage(t *testing.T) {
	slow := func(stage engine.Stage, seconds int) engine.Hook {
		return engine.Hook{Stage: stage, Timeout: engine.Seconds(seconds)}
	}

	for want, hooks := range map[int][]engine.Hook{
		10:  {engine.Guarding("")},
		325: {slow(engine.Verify, 300), slow(engine.Verify, 120)},
		400: {slow(engine.Reformat, 0), slow(engine.Verify, 300)},
	} {
		if got := engine.Timeout(hooks); got != engine.Seconds(want) {
			t.Errorf("%+v: got %v, want %d s", hooks, got, want)
		}
	}
}
