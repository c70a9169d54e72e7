package generator

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/manifest"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
)

const (
	noticeID = "(notice)"
	sharedID = "(hook)"

	noticeStart = "sentinela is not installed on this machine, so its hooks are off, " +
		"and any guard refuses what it guards. "
	// warnNoticeStart is for without_sentinela = "warn".
	warnNoticeStart = "sentinela is not installed on this machine, so its hooks and guards are off. "
	defaultHint     = "Install it (ask your team where from), then run: sentinela apply"

	// Windows allows a command line 32,767 characters.
	maxCommand = 30_000
)

// wanted is an entry that the manifest calls for.
type wanted struct {
	Hook
	id      string
	command string
	// exactMatcher is set where a matcher of the user's own would hide calls that the entry needs.
	exactMatcher bool
	// earlierTimeout is what we last wrote for a shared entry: any other timeout in the file is the user's.
	earlierTimeout int
}

// entryKey is what makes a handler in the file the same entry, whatever its options.
type entryKey struct {
	id    string
	event hook.EventName
	guard bool
}

func (w wanted) key() entryKey { return entryKey{w.id, w.Event, w.Guard} }

// compile returns a manifest's entries. Locked is what the entries in the file run now.
func compile(m manifest.Manifest, scope settings.Scope, locked []engine.Instance) ([]wanted, error) {
	if len(m.Instances) == 0 {
		return nil, nil
	}

	sessionStart := notice(m)
	if len(sessionStart.command) > maxCommand {
		return nil, fmt.Errorf("install_hint makes a command line over the limit of %d bytes; shorten it", maxCommand)
	}
	return append(sharedEntries(m, scope, locked), sessionStart), nil
}

func sharedEntries(m manifest.Manifest, scope settings.Scope, locked []engine.Instance) (entries []wanted) {
	earlierTimeouts := map[hook.EventName]int{}
	for _, h := range SharedHooks(locked) {
		earlierTimeouts[h.Event] = h.Timeout
	}

	for _, h := range SharedHooks(m.Instances) {
		command := entry.Command{
			Kind:  entry.Engine,
			Scope: scope,
			Names: h.Names,
			Guard: h.Guard,
			Warn:  m.WithoutSentinela == manifest.Warn,
		}
		entries = append(entries, wanted{
			Hook:           h.Hook,
			id:             sharedID,
			command:        command.Line(),
			exactMatcher:   true,
			earlierTimeout: earlierTimeouts[h.Event],
		})
	}
	return entries
}

func notice(m manifest.Manifest) wanted {
	start := noticeStart
	if m.WithoutSentinela == manifest.Warn {
		start = warnNoticeStart
	}
	message := start + cmp.Or(m.InstallHint, defaultHint)

	command := entry.Command{Kind: entry.Notice, Message: message}.Line()
	return wanted{Hook: Hook{Event: hook.SessionStart, Matcher: "startup"}, id: noticeID, command: command}
}

// handler returns the entry's handler, on top of the keys that base already has.
func (w wanted) handler(base string) string {
	set := func(key, raw string) { base, _ = sjson.SetRaw(base, key, raw) } // base is an object, and the keys are plain

	set("type", `"command"`)
	set("command", jsonedit.String(w.command))
	if w.Timeout > 0 && !gjson.Get(base, "timeout").Exists() {
		set("timeout", strconv.Itoa(w.Timeout))
	}
	if w.Guard {
		set("onFailure", `"block"`)
	}
	return base
}

func (w wanted) group(handler string) string {
	group := "{}"
	if w.Matcher != "" {
		group, _ = sjson.SetRaw(group, "matcher", jsonedit.String(w.Matcher))
	}
	group, _ = sjson.SetRaw(group, "hooks", "["+handler+"]")
	return group
}

// replacesTimeout reports whether an entry's timeout must become ours. One of the user's own stays while it will do.
func (w wanted) replacesTimeout(e Entry) bool {
	timeout := e.Member("timeout")
	switch {
	case w.Timeout == 0 || timeout.Num == float64(w.Timeout):
		return false
	case !timeout.Exists():
		return true
	}
	return timeout.Num < float64(w.Timeout) || timeout.Num == float64(w.earlierTimeout)
}
