package doctor

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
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
	if args := handler.Member("args"); args.IsArray() {
		h.execForm = true
		h.words = append(h.words, args.Elements()...)
		h.traceExec()
	} else {
		h.traceShell()
	}

	if h.Trace != nil {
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

// traceShell traces a command that the client gives to a shell, or reports that it does not parse.
func (h *hookChecker) traceShell() {
	traced, err := trace.Shell(h.handler.Command(), h.environment())
	if err != nil {
		h.reportAt(trace.Place{}, "bad-shape", Error,
			"the command is not valid shell ("+err.Error()+"): the entry loads, but fails with status 2 on every call",
			"fix its quoting")
		return
	}
	h.Trace = traced
}

// traceExec traces a handler with "args", which runs without a shell. The client replaces only ${CLAUDE_PROJECT_DIR},
// so an argument such as $FILE counts as a variable that is never set.
func (h *hookChecker) traceExec() {
	var args []string
	var unset []trace.Variable
	for _, word := range h.words {
		args = append(args, word.Str)
		if strings.HasPrefix(word.Str, "$") {
			unset = append(unset, trace.Variable{Name: strings.Trim(word.Str, "${}")})
		}
	}

	program := strings.ReplaceAll(args[0], "${CLAUDE_PROJECT_DIR}", h.Project)
	looksLikeShell := strings.ContainsAny(strings.TrimPrefix(program, h.Project), " $~")
	mayExist := paths.Exists(program) || filepath.IsAbs(program) && h.isOutOfSight(program)
	if looksLikeShell && !mayExist {
		h.reportAt(trace.Place{}, "missing-program", Error,
			`with "args" there is no shell, so Claude Code looks for a program called `+quoted(program)+
				" and the hook never runs",
			`name only the program, using ${CLAUDE_PROJECT_DIR} if need be, or delete "args"`)
		return
	}

	h.Trace = trace.Exec(args, h.environment())
	h.Variables = append(h.Variables, unset...)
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
		// Code that was too long to follow has no file of its own, so the note names the hook's first script.
		file := h.Settings
		if skipped.File != "" {
			file = skipped.File
		} else if len(h.Scripts) > 0 {
			file = h.Scripts[0]
		}
		h.addNote(h.Name(file), "not checked, since it "+skipped.Reason)
	}
}

// reportAt reports a fault at a place in a script or, for the zero place, at the handler's command. A finding that was
// already reported only gains the new edits.
func (h *hookChecker) reportAt(at trace.Place, code, severity, problem, fix string, edits ...jsonedit.Edit) {
	f := h.finding(code, severity, h.words[0].Start, problem, fix, edits)
	if at.File != "" {
		f.File = h.Name(at.File)
		f.Line = at.Line
		f.Column = at.Column
	}

	if i := slices.IndexFunc(h.findings, f.repeats); i >= 0 {
		h.findings[i].edits = append(h.findings[i].edits, edits...)
		return
	}
	h.add(f)
}

// replaceSpan makes the edit of the settings that replaces a span of the command with text.
func (h *hookChecker) replaceSpan(span trace.Span, text string) jsonedit.Edit {
	return jsonedit.InString(h.words[span.Arg], span.From, span.To, text)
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
		return !strings.HasPrefix(arg, "-") && h.ScriptMatches(`\b`+regexp.QuoteMeta(arg)+`\b`)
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

// actions lists the actions of one kind, without those that no path through the code reaches.
func (h *hookChecker) actions(kind trace.Kind) []*trace.Action {
	return slices.DeleteFunc(slices.Clone(h.Actions), func(a *trace.Action) bool {
		return a.Kind != kind || len(a.FinalStatuses) == 0
	})
}

// excerpt quotes the start of a text from the code, on one line and with "…" for each unknown part.
func excerpt(text string) string {
	const limit = 50

	text = strings.NewReplacer(trace.Lines, "…", trace.Unknown, "…").Replace(text)
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		runes = append(runes[:limit], '…')
	}
	return quoted(string(runes))
}
