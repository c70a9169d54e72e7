// Package replay runs checks over the tool calls in past transcripts. It starts none of the user's programs, writes
// nothing, and holds one record at a time.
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
	// Progress, if set, is told now and then how many bytes of how many have been read.
	Progress func(done, total int64)
}

// Report is what the checks would have made of the calls.
type Report struct {
	Sessions int // that have a call
	Calls    int
	Damaged  int // records, of those that were skipped
	TooLong  int
	Unread   []error // one for each transcript that could not be read to its end
	Tallies  map[*engine.Check]*Tally
}

// eventOf returns the event on which a check judges tool calls, or "" if a transcript cannot show its verdict.
func eventOf(check *engine.Check) hook.EventName {
	if replayable, ok := check.Runner.(engine.Replayable); ok && !replayable.CanReplay() {
		return ""
	}

	for _, h := range check.Runner.Hooks() {
		onTools := h.Event == hook.PreToolUse || h.Event == hook.PostToolUse
		if h.Event == hook.PreToolUse && h.Guard || check.IsRule() && onTools {
			return h.Event
		}
	}
	return ""
}

type replayer struct {
	Query
	sessions []transcript.Session
	report   Report
	checks   map[hook.EventName][]*engine.Check // by event
	reader   transcript.Reader

	// seenIn maps the hash of a call to the first session that has it, since a fork repeats the calls before it.
	seenIn map[uint64]int32
	seed   maphash.Seed

	done, total, reported int64
}

// run replays the calls. A check that cannot be replayed gets no tally.
func run(query Query, all []transcript.Session, checks []*engine.Check) Report {
	r := &replayer{
		Query:    query,
		sessions: all,
		report:   Report{Tallies: map[*engine.Check]*Tally{}},
		checks:   map[hook.EventName][]*engine.Check{},
		seenIn:   map[uint64]int32{},
		seed:     maphash.MakeSeed(),
	}
	for _, check := range checks {
		if event := eventOf(check); event != "" {
			r.checks[event] = append(r.checks[event], check)
			r.report.Tallies[check] = &Tally{Verdicts: map[engine.Outcome]int{}}
		}
	}

	thaw := paths.Freeze()
	defer thaw()
	defer debug.SetGCPercent(debug.SetGCPercent(200)) // little is kept, so it would collect all the time

	sessions := r.recentSessions()
	for number, session := range sessions {
		before := r.report.Calls
		for _, path := range session.Files {
			if err := r.read(path, session, int32(number)); err != nil {
				r.report.Unread = append(r.report.Unread, err)
			}
		}
		if r.report.Calls > before {
			r.report.Sessions++
		}
	}
	return r.report
}

// recentSessions leaves out the files that were last written before Since, and adds up the others' sizes.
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

func (r *replayer) read(path string, session transcript.Session, number int32) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	for record, err := range r.reader.Records(file) {
		if errors.Is(err, transcript.ErrTooLong) {
			r.report.TooLong++
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}

		calls, err := transcript.Calls(record)
		if err != nil {
			r.report.Damaged++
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

func (r *replayer) advance(bytes int) {
	const step = 256 << 10

	r.done += int64(bytes)
	if r.Progress != nil && r.done-r.reported >= step {
		r.reported = r.done
		r.Progress(min(r.done, r.total), r.total) // a session that is still running grows
	}
}

func (r *replayer) isRepeated(call transcript.Call, session int32) bool {
	const maxSeen = 400_000 // about 15 MB; a fork comes soon after its original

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

func (r *replayer) judge(past transcript.Call, session transcript.Session) {
	payload := hook.Payload{Raw: "{}", Cwd: cmp.Or(past.Cwd, session.Start), Tool: hook.ToolCall{Name: past.Tool}}
	payload = payload.WithInput(past.Input)
	r.report.Calls++

	for event, checks := range r.checks {
		payload.Event = event
		call := engine.NewCall(payload, session.Root)
		call.Probe = true
		call.Past = true

		for _, result := range engine.Run(call, checks, nil).Results {
			r.report.Tallies[result.Check].add(r.report.Calls, past.Time, call.Tool, result.Would())
		}
	}
}
