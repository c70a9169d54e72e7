// Package replay runs checks over the tool calls in past transcripts, to show how often each would have objected.
//
// [Run] sends each call through the real engine as a probe, so it starts none of the user's programs and writes
// nothing. The checks see today's files and branches, not those at the time of the call. Transcripts can take
// gigabytes, so only one record is in memory at a time, beside the counts and a few examples for each check.
package replay

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/transcript"
	"sentinela/internal/engine"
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
	sessions []transcript.Session
	reader   transcript.Reader
	checks   map[hook.EventName][]*engine.Check
	tallies  map[*engine.Check]*tally // A check that cannot be replayed has none.
	summary  Summary

	// seenIn maps the hash of a call to the first session that has it. A forked session repeats the calls of its
	// original, and those must count once.
	seenIn map[uint64]int32
	seed   maphash.Seed

	// These count the bytes that are read, that are to be read in all, and that Progress last heard of.
	done, total, reported int64
}

// Run replays the calls in a project's transcripts through the instances.
func Run(instances []engine.Instance, query Query) Summary {
	r := &replayer{
		Query:    query,
		sessions: transcript.Find(query.ConfigDir, query.Project),
		checks:   map[hook.EventName][]*engine.Check{},
		tallies:  map[*engine.Check]*tally{},
		summary:  Summary{Recipes: []CheckSummary{}, NotReplayed: []string{}, Warnings: []string{}},
		seenIn:   map[uint64]int32{},
		seed:     maphash.MakeSeed(),
	}
	checks := engine.ChecksOf(instances)
	for _, check := range checks {
		if event := eventOf(check); event != "" {
			r.checks[event] = append(r.checks[event], check)
			r.tallies[check] = &tally{verdicts: map[string]int{}}
		}
	}

	r.readSessions()

	for _, check := range checks {
		if tally := r.tallies[check]; tally != nil {
			r.summary.Recipes = append(r.summary.Recipes, tally.summarise(check))
		} else {
			r.summary.NotReplayed = append(r.summary.NotReplayed, check.Name)
		}
	}
	return r.summary
}

// readSessions judges the calls of every recent session. A transcript that cannot be read becomes a warning.
func (r *replayer) readSessions() {
	thaw := paths.Freeze()
	defer thaw()
	// The live heap is so small that the collector would otherwise run all the time.
	defer debug.SetGCPercent(debug.SetGCPercent(200))

	for number, session := range r.recentSessions() {
		before := r.summary.Calls
		for _, path := range session.Files {
			if err := r.read(path, session, int32(number)); err != nil {
				r.summary.Warnings = append(r.summary.Warnings, err.Error())
			}
		}
		if r.summary.Calls > before {
			r.summary.Sessions++
		}
	}
}

// recentSessions returns the sessions without the files that were last written before Since. It adds the sizes of the
// other files to the total.
func (r *replayer) recentSessions() []transcript.Session {
	sessions := slices.Clone(r.sessions)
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
func (r *replayer) read(path string, session transcript.Session, number int32) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	for record, err := range r.reader.Records(file) {
		if errors.Is(err, transcript.ErrTooLong) {
			r.summary.TooLong++
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}

		calls, err := transcript.Calls(record)
		if err != nil {
			r.summary.Damaged++
		}
		for _, call := range calls {
			if !call.Time.Before(r.Since) && !r.isRepeated(call, number) {
				r.judge(call, session)
			}
		}
		r.advance(len(record) + 1)
	}
	return nil
}

// advance counts bytes as read, and reports progress after every 256 KiB.
func (r *replayer) advance(bytes int) {
	const step = 256 << 10

	r.done += int64(bytes)
	if r.Progress != nil && r.done-r.reported >= step {
		r.reported = r.done
		r.Progress(min(r.done, r.total), r.total) // The transcript of a running session can outgrow the total.
	}
}

// isRepeated reports whether an earlier session has the same call, and remembers the call for the later sessions.
func (r *replayer) isRepeated(call transcript.Call, session int32) bool {
	const maxSeen = 400_000 // That is about 15 MB, and enough, since a fork comes soon after its original.

	if call.ID == "" {
		return false
	}
	if len(r.seenIn) >= maxSeen {
		clear(r.seenIn)
	}

	hash := maphash.Comparable(r.seed, [3]string{call.ID, call.Tool, call.Input}) ^ uint64(call.Time.UnixMilli())
	first, seen := r.seenIn[hash]
	if !seen && int(session) < len(r.sessions)-1 {
		r.seenIn[hash] = session
	}
	return seen && first != session
}

// judge runs the checks on one past call, as a probe, and adds their answers to the tallies.
func (r *replayer) judge(past transcript.Call, session transcript.Session) {
	payload := hook.Payload{Raw: "{}", Cwd: cmp.Or(past.Cwd, session.Start), Tool: hook.ToolCall{Name: past.Tool}}
	payload = payload.WithInput(past.Input)
	r.summary.Calls++

	for event, checks := range r.checks {
		payload.Event = event
		call := engine.NewCall(payload, session.Root)
		call.Probe = true
		call.Past = true

		for _, result := range engine.Run(call, checks, nil).Results {
			r.tallies[result.Check].add(r.summary.Calls, past.Time, call.Tool, result.IfEnforced())
		}
	}
}
