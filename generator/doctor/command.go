package doctor

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
)

// hookExam is the examination of one handler's command, and of the scripts that it leads to.
type hookExam struct {
	*exam
	*trace.Trace
	event   hook.Event
	handler settings.Handler
	// words are the JSON strings of the command and, in the exec form, of its arguments.
	words    []settings.Node
	execForm bool
	unset    []string // the invented variables in the command itself
}

// command follows a handler's code. It is judged later, when it is known which scripts the events share.
func (e *exam) command(event hook.Event, handler settings.Handler) {
	h := &hookExam{exam: e, event: event, handler: handler, words: []settings.Node{handler.Member("command")}}
	if args := handler.Member("args"); args.IsArray() {
		h.execForm = true
		h.words = append(h.words, args.Elements()...)
		h.followExec()
	} else {
		h.followShell()
	}

	if h.Trace != nil {
		e.hooks = append(e.hooks, h)
	}
}

func (e *exam) world() trace.World {
	home := paths.Home()
	return trace.World{Project: e.Project, Home: home, Env: e.env}
}

func (h *hookExam) followShell() {
	followed, err := trace.Shell(h.handler.Command(), h.world())
	if err != nil {
		h.finding(trace.Place{}, "bad-shape", Error,
			"the command is not valid shell ("+err.Error()+"): the entry loads, but fails with status 2 on every call",
			"fix its quoting")
		return
	}
	h.Trace = followed
}

// followExec reads a handler with "args", which runs without a shell: only ${CLAUDE_PROJECT_DIR} is replaced.
func (h *hookExam) followExec() {
	var args []string
	var unset []trace.Variable
	for _, word := range h.words {
		args = append(args, word.Str)
		if strings.HasPrefix(word.Str, "$") {
			unset = append(unset, trace.Variable{Name: strings.Trim(word.Str, "${}")})
		}
	}

	program := strings.ReplaceAll(args[0], "${CLAUDE_PROJECT_DIR}", h.Project)
	if _, absent := os.Stat(program); absent != nil &&
		strings.ContainsAny(strings.TrimPrefix(program, h.Project), " $~") {
		h.finding(trace.Place{}, "missing-program", Error,
			`with "args" there is no shell, so Claude Code looks for a program called `+quoted(program)+
				" and the hook never runs",
			`name only the program, using ${CLAUDE_PROJECT_DIR} if need be, or delete "args"`)
		return
	}

	h.Trace = trace.Exec(args, h.world())
	h.Variables = append(h.Variables, unset...)
}

func (h *hookExam) judge() {
	h.checkPaths()
	h.checkVariables()
	h.checkPlaceholders()
	h.checkExports()
	h.checkFields()
	h.checkReplies()
	h.checkMessages()
	h.checkStatuses()

	for _, skipped := range h.Skipped {
		file := h.Settings
		if skipped.File != "" {
			file = skipped.File
		} else if len(h.Scripts) > 0 {
			file = h.Scripts[0]
		}
		h.note(h.Name(file), "not checked, since it "+skipped.Reason)
	}
}

// finding reports a fault at a place in a script, or else at the handler's command. A repeat only adds its edits.
func (h *hookExam) finding(at trace.Place, code, severity, problem, fix string, edits ...jsonedit.Edit) {
	f := h.newFinding(code, severity, h.words[0].Start, problem, fix, edits)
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

// splice makes the edit that replaces a span of the command.
func (h *hookExam) splice(span trace.Span, text string) jsonedit.Edit {
	return jsonedit.InString(h.words[span.Arg], span.From, span.To, text)
}

// onThisEvent reports whether the code at a place surely runs on the handler's event.
// A script that serves several may choose by its input or its arguments.
func (h *hookExam) onThisEvent(at trace.Place) bool {
	if h.event.Name == "" {
		return false
	}

	family := func(event string) string { return strings.TrimPrefix(event, "Subagent") }
	others := slices.DeleteFunc(hook.EventNames(), func(name string) bool {
		return family(name) == family(string(h.event.Name))
	})
	names := "(" + strings.Join(others, "|") + ")"
	compares := h.Mentions(`(?m)(==|\bcase|" !?=)\s*["']?` + names + `\b|^\s*"?` + names + `"?[|)]`)
	if compares || h.ReadsField("hook_event_name") && h.Mentions(`["'\s|]`+names+`["')|]`) {
		return false
	}
	if at.File == "" {
		return true
	}

	choosesByArgument := slices.ContainsFunc(h.Arguments, func(arg string) bool {
		return !strings.HasPrefix(arg, "-") && h.ScriptMentions(`\b`+regexp.QuoteMeta(arg)+`\b`)
	})
	return !choosesByArgument && !slices.ContainsFunc(h.hooks, func(other *hookExam) bool {
		return family(string(other.event.Name)) != family(string(h.event.Name)) && slices.Contains(other.Scripts, at.File)
	})
}

func (h *hookExam) on(events ...hook.EventName) bool { return slices.Contains(events, h.event.Name) }

// actions lists the actions of one kind that some run reaches.
func (h *hookExam) actions(kind trace.Kind) []*trace.Action {
	return slices.DeleteFunc(slices.Clone(h.Actions), func(a *trace.Action) bool {
		return a.Kind != kind || len(a.Ends) == 0
	})
}

// excerpt quotes the start of a text from the code.
func excerpt(text string) string {
	const limit = 50

	runes := []rune(strings.Join(strings.Fields(strings.ReplaceAll(text, trace.Unknown, "…")), " "))
	if len(runes) > limit {
		runes = append(runes[:limit], '…')
	}
	return quoted(string(runes))
}
