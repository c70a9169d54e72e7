package doctor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/text"
)

// hookChecker checks one handler's command, and the scripts that the command leads to.
type hookChecker struct {
	*fileChecker
	*trace.Trace
	event   hook.Event
	handler settings.Handler
	// words are the JSON strings of the command and, in the exec form, of its arguments.
	words    []settings.Node
	execForm bool     // The handler has "args", so no shell reads the command.
	unset    []string // The variables that the command itself reads, and that nothing sets.
}

// traceCommand traces a handler's code, and keeps the result for [hookChecker.checkAll].
func (c *fileChecker) traceCommand(event hook.Event, handler settings.Handler) {
	h := &hookChecker{fileChecker: c, event: event, handler: handler, words: []settings.Node{handler.Member("command")}}
	h.words = append(h.words, handler.Member("args").Elements()...)
	h.execForm = handler.Member("args").IsArray()

	var err error
	if h.execForm {
		h.Trace = h.traceExec()
	} else if h.Trace, err = trace.Shell(handler.Command(), c.environment()); err != nil {
		h.reportAt(trace.Place{}, "bad-shape", Error,
			"the command is not valid shell ("+err.Error()+"): the entry loads, but fails with status 2 on every call",
			"fix its quoting")
	}
	if h.Trace != nil && err == nil {
		c.hooks = append(c.hooks, h)
	}
}

// environment returns what a hook of this file finds when it starts.
func (c *fileChecker) environment() trace.Environment {
	env := trace.Environment{Project: c.Project, Home: paths.Home(), Env: c.env}
	if c.committedOnly {
		env.Home = trace.Unknown
	}
	return env
}

// traceExec traces a handler with "args", which runs without a shell. It returns nil if the handler cannot start.
func (h *hookChecker) traceExec() *trace.Trace {
	program := strings.ReplaceAll(h.handler.Command(), "${CLAUDE_PROJECT_DIR}", h.Project)
	looksLikeShell := strings.ContainsAny(strings.TrimPrefix(program, h.Project), " $~")
	mayExist := paths.Exists(program) || filepath.IsAbs(program) && h.isOutOfSight(program)
	if looksLikeShell && !mayExist {
		h.reportAt(trace.Place{}, "missing-program", Error,
			`with "args" there is no shell, so Claude Code looks for a program called `+quoted(program)+
				" and the hook never runs",
			`name only the program, using ${CLAUDE_PROJECT_DIR} if need be, or delete "args"`)
		return nil
	}
	return trace.Exec(h.handler.Words(), h.environment())
}

// checkAll runs every check of a traced command, and adds a note for each script that could not be read.
func (h *hookChecker) checkAll() {
	h.checkPaths()
	h.checkVariables()
	h.checkPlaceholders()
	h.checkExports()
	h.checkFields()
	h.checkReplies()
	h.checkWorktreePath()
	h.checkMessages()
	h.checkStatuses()

	for _, skipped := range h.Skipped {
		h.addNote(h.Name(cmp.Or(skipped.File, h.Settings)), "not checked, since it "+skipped.Reason)
	}
}

// reportAt reports a fault at a place in a script or, for the zero place, at the handler's command.
func (h *hookChecker) reportAt(at trace.Place, code, severity, problem, fix string, edits ...jsonedit.Edit) {
	command := h.words[0].Start
	if at.File == "" {
		at = trace.Place{File: h.Settings, Content: h.Text, Offset: command}
	}
	h.reportIn(h.placeIn(at.File, at.Content, at.Offset), command, code, severity, problem, fix, edits...)
}

// reportFirst is [hookChecker.reportAt] for a fault that is reported only at its first place in each script.
func (h *hookChecker) reportFirst(at trace.Place, code, severity, problem, fix string) {
	isSame := func(f Finding) bool { return f.File == h.Name(at.File) && strings.HasPrefix(f.Message, problem) }
	if at.File == "" || !slices.ContainsFunc(h.findings, isSame) {
		h.reportAt(at, code, severity, problem, fix)
	}
}

// replaceStart makes the edit that replaces the first bytes of a word. There is none for a word in a script.
func (h *hookChecker) replaceStart(w trace.Word, length int, text string) []jsonedit.Edit {
	if w.Start == nil {
		return nil
	}
	return []jsonedit.Edit{jsonedit.InString(h.words[w.Start.Arg], w.Start.Byte, w.Start.Byte+length, text)}
}

// runsOnEvent reports whether the code at a place surely runs on the handler's event. A script that serves several
// events may choose a branch by its input or its arguments, and the trace cannot tell which branch is whose.
func (h *hookChecker) runsOnEvent(at trace.Place) bool {
	if h.event.Name == "" || h.testsForOtherEvent() {
		return false
	}
	if at.File == "" {
		return true
	}

	choosesByArgument := slices.ContainsFunc(h.Arguments, func(arg string) bool {
		return regex.Matches(arg, `^[\w=][-\w=]*$`) && h.ScriptMatches(`\b`+arg+`\b`)
	})
	return !choosesByArgument && !slices.ContainsFunc(h.hooks, func(other *hookChecker) bool {
		return !h.isLikeEvent(other.event.Name) && slices.Contains(other.Scripts, at.File)
	})
}

// testsForOtherEvent reports whether the code compares something with another event's name, as in
// `if event == "Stop"` or the `Stop)` of a shell's case.
func (h *hookChecker) testsForOtherEvent() bool {
	isOwn := func(name string) bool { return h.isLikeEvent(hook.EventName(name)) }
	others := slices.DeleteFunc(hook.EventNames(), isOwn)
	names := "(" + strings.Join(others, "|") + ")"
	compares := h.CodeMatches(`(?m)(==|\bcase|" !?=)\s*["']?` + names + `\b|^\s*"?` + names + `"?[|)]`)
	return compares || h.ReadsField("hook_event_name") && h.CodeMatches(`["'\s|]`+names+`["')|]`)
}

// isLikeEvent reports whether an event is the handler's. Stop and SubagentStop count as one event.
func (h *hookChecker) isLikeEvent(event hook.EventName) bool {
	isStop := event == hook.Stop || event == hook.SubagentStop
	return h.on(event) || isStop && h.on(hook.Stop, hook.SubagentStop)
}

// eventName returns the name of the handler's event, for a message.
func (h *hookChecker) eventName() string { return string(h.event.Name) }

// on reports whether the handler's event is one of the given events.
func (h *hookChecker) on(events ...hook.EventName) bool { return slices.Contains(events, h.event.Name) }

// excerpt quotes the start of a text from the code, on one line and with "…" for each unknown part.
func excerpt(printed string) string {
	printed = strings.NewReplacer(trace.Lines, "…", trace.Unknown, "…").Replace(printed)
	return quoted(text.Clip(strings.Join(strings.Fields(printed), " "), 50))
}
