// Package replay runs checks over the tool calls in past transcripts, to show how often each would have objected.
//
// [Run] sends each call through the real engine as a probe, so it starts none of the user's programs and writes
// nothing. The checks see today's files and branches, not those at the time of the call. Transcripts can take
// gigabytes, so only one record is in memory at a time, beside the counts and a few examples for each check.
package replay

import (
	"cmp"
	"errors"
	"hash/maphash"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/transcript"
	"sentinela/internal/engine"
	"sentinela/internal/sys/jsonl"
	"sentinela/internal/sys/paths"
)

// Query says which calls to replay.
type Query struct {
	// ConfigDir is the client's folder, such as ~/.claude.
	ConfigDir string
	Project   string
	Since     time.Time
	// Progress, if set, is called now and then with the number of bytes read so far, and the number to read in all.
	Progress func(done, total int64)
}

// eventOf returns the event on which a check judges tool calls, or "" if a transcript cannot show its verdict.
func eventOf(check *engine.Check) hook.EventName {
	if replayable, ok := check.Runner.(engine.Replayable); ok && !replayable.CanReplay() {
		return ""
	}

	for _, h := range check.Runner.Hooks() {
		isGuard := h.Event == hook.PreToolUse && h.Guard
		isToolRule := check.IsRule() && (h.Event == hook.PreToolUse || h.Event == hook.PostToolUse)
		if isGuard || isToolRule {
			return h.Event
		}
	}
	return ""
}

// replayer holds the state of one [Run].
type replayer struct {
	Query
	Summary
	checks map[hook.EventName][]*engine.Check
	rowOf  map[*engine.Check]int // It gives the place of a check in Recipes.

	// seenIn maps the hash of a call to the first session that has it. A forked session repeats the calls of its
	// original, and those must count once.
	seenIn map[uint64]int
	seed   maphash.Seed

	done, total int64 // These count the bytes that are read, and that are to be read in all.
}

// Run replays the calls in a project's transcripts through the instances.
func Run(instances []engine.Instance, query Query) Summary {
	r := &replayer{
		Query:   query,
		Summary: Summary{Recipes: []CheckSummary{}, NotReplayed: []string{}, Warnings: []string{}},
		checks:  map[hook.EventName][]*engine.Check{},
		rowOf:   map[*engine.Check]int{},
		seenIn:  map[uint64]int{},
		seed:    maphash.MakeSeed(),
	}
	for _, instance := range instances {
		check := instance.Check()
		event := eventOf(check)
		if event == "" {
			r.NotReplayed = append(r.NotReplayed, check.Name)
			continue
		}
		r.checks[event] = append(r.checks[event], check)
		r.rowOf[check] = len(r.Recipes)
		r.Recipes = append(r.Recipes, CheckSummary{
			Recipe: check.Name, Watched: check.Watches(), Verdicts: map[string]int{}, Examples: []CallSummary{},
		})
	}

	thaw := paths.Freeze()
	defer thaw()
	// The live heap is so small that the collector would otherwise run all the time.
	defer debug.SetGCPercent(debug.SetGCPercent(200))

	for number, session := range r.recentSessions() {
		before := r.Calls
		for _, path := range session.Files {
			r.read(path, session, number)
		}
		if r.Calls > before {
			r.Sessions++
		}
	}
	r.redact()
	return r.Summary
}

// recentSessions returns the sessions without the files that were last written before Since. It adds the sizes of the
// other files to the total.
func (r *replayer) recentSessions() []transcript.Session {
	sessions := transcript.Find(r.ConfigDir, r.Project)
	for i, session := range sessions {
		sessions[i].Files = nil
		for _, path := range session.Files {
			if info, err := os.Stat(path); err == nil && !info.ModTime().Before(r.Since) {
				sessions[i].Files = append(sessions[i].Files, path)
				r.total += info.Size()
			}
		}
	}
	return sessions
}

// read judges the calls in one transcript file. Number is the session's position among all the sessions.
func (r *replayer) read(path string, session transcript.Session, number int) {
	const step = 256 << 10 // Progress is reported once for this many bytes.

	for record, err := range jsonl.FileLines(path, transcript.MaxRecord) {
		calls, damage := transcript.Calls(record)
		switch {
		case errors.Is(err, jsonl.ErrTooLong):
			r.TooLong++
		case err != nil:
			r.Warnings = append(r.Warnings, err.Error())
		case damage != nil:
			r.Damaged++
		}
		for _, call := range calls {
			if !call.Time.Before(r.Since) && !r.isRepeated(call, number) {
				r.judge(call, session)
			}
		}

		before := r.done
		r.done += int64(len(record) + 1)
		if r.Progress != nil && r.done/step > before/step {
			r.Progress(min(r.done, r.total), r.total) // The transcript of a running session can outgrow the total.
		}
	}
}

// isRepeated reports whether an earlier session has the same call, and remembers the call for the later sessions.
func (r *replayer) isRepeated(call transcript.Call, session int) bool {
	const maxSeen = 400_000 // That is about 15 MB, and enough, since a fork comes soon after its original.
	if len(r.seenIn) >= maxSeen {
		clear(r.seenIn)
	}

	hash := maphash.Comparable(r.seed, [3]string{call.ID, call.Tool, call.Input}) ^ uint64(call.Time.UnixMilli())
	first, seen := r.seenIn[hash]
	if !seen && call.ID != "" {
		r.seenIn[hash] = session
	}
	return seen && first != session
}

// judge runs the checks on one past call, as a probe, and counts their answers.
func (r *replayer) judge(past transcript.Call, session transcript.Session) {
	payload := hook.Payload{Raw: "{}", Cwd: cmp.Or(past.Cwd, session.Start), Tool: hook.ToolCall{Name: past.Tool}}
	payload = payload.WithInput(past.Input)
	r.Calls++

	for event, checks := range r.checks {
		payload.Event = event
		call := engine.NewCall(payload, session.Root)
		call.Probe = true
		call.Past = true

		var counted []*engine.Check // A patch gives a result for each of its files, but counts once.
		for _, result := range engine.Run(call, checks, nil).Results {
			if result.IfEnforced().Outcome() != engine.Passed && !slices.Contains(counted, result.Check) {
				counted = append(counted, result.Check)
				r.Recipes[r.rowOf[result.Check]].add(past.Time, call.Tool, result.IfEnforced())
			}
		}
	}
}
