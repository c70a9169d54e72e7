package doctor

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/generator/internal/jsonedit"
	"sentinela/recipes"
	"sentinela/recipes/hook"
	"sentinela/recipes/hook/settings"
)

// script is the examination of one handler's command.
type script struct {
	*exam
	event   hook.Event
	handler settings.Handler
	value   settings.Node // the command's JSON string
	nested  int           // how deep inside `sh -c`, whose text is not edited

	assigned, unset []string
	probed          []string // words that the command itself tests for before it uses them
	opaque          bool     // it sources a file or changes PATH, so what is defined cannot be told
	base            string   // the folder that an earlier cd leads to, or unknown
	exits1, exits2  bool
	endsInAnd       int // where a last `a && b` ends
}

func (e *exam) command(event hook.Event, h settings.Handler) {
	s := script{exam: e, event: event, handler: h, value: h.Member("command")}
	if args := h.Member("args"); args.IsArray() {
		s.execForm(args)
	} else {
		s.shellForm(h.Command())
	}
	s.unset = slices.DeleteFunc(s.unset, func(name string) bool {
		_, inSettings := e.env[name]
		return inSettings || strings.HasPrefix(name, "PROJECT_") && os.Getenv(name) != "" || s.opaque || slices.Contains(s.assigned, name)
	})
	if slices.Sort(s.unset); len(s.unset) > 0 {
		names := slices.Compact(s.unset)
		mend := "read the JSON on standard input (jq -r .tool_input.file_path, say)" + s.asRule(names)
		if strings.Contains(names[0], "PROJECT_") || names[0] == "workspaceFolder" {
			mend = `the project's folder is "$CLAUDE_PROJECT_DIR"`
		}
		s.finding("unset-variable", Error,
			"Claude Code never sets $"+strings.Join(names, " or $")+", so the command gets nothing there", mend)
	}
	if event.Name == "PreToolUse" && s.exits1 && !s.exits2 && h.Member("onFailure").Str != "block" &&
		!regexp.MustCompile(`[dD]ecision\\?["']?\s*:`).MatchString(h.Command()) {
		s.finding("exit-1", Error, "exit status 1 does not block: Claude Code runs the tool all the same",
			"exit 2, with the reason on standard error"+s.asRule(s.unset))
	}
}

func (s *script) finding(code, severity, problem, mend string, edits ...jsonedit.Edit) {
	if s.nested > 0 {
		edits = nil
	}
	if i := slices.IndexFunc(s.findings, func(f Finding) bool { return f.offset == s.value.Start && f.Message == problem+"\n"+mend }); i >= 0 {
		s.findings[i].edits = append(s.findings[i].edits, edits...)
		return
	}
	s.report(code, severity, s.value.Start, problem, mend, edits...)
}

func (s *script) shellForm(text string) {
	file, err := recipes.ParseShell(text)
	if err != nil {
		s.finding("bad-shape", Error, "the command is not valid shell ("+err.Error()+"): the entry loads, but fails with status 2 on every call", "mend its quoting")
		return
	}
	if last := len(file.Stmts) - 1; last >= 0 && s.nested == 0 {
		if list, ok := file.Stmts[last].Cmd.(*syntax.BinaryCmd); ok && list.Op == syntax.AndStmt {
			s.endsInAnd = int(list.End().Offset())
		}
	}
	syntax.Walk(file, s.note)
	s.stmts(file, false)
}

// note gathers what does not depend on the order of commands.
func (s *script) note(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Assign:
		if node.Name != nil {
			s.assigned = append(s.assigned, node.Name.Value)
			s.opaque = s.opaque || node.Name.Value == "PATH"
		}
	case *syntax.WordIter:
		s.assigned = append(s.assigned, node.Name.Value)
	case *syntax.FuncDecl:
		if node.Name != nil {
			s.probed = append(s.probed, node.Name.Value)
		}
	case *syntax.ParamExp:
		if node.Param != nil && isInvented(node.Param.Value) &&
			(node.Exp == nil || node.Exp.Word == nil || !strings.ContainsAny(node.Exp.Op.String(), "-=")) {
			s.unset = append(s.unset, node.Param.Value)
		}
	case *syntax.TestClause:
		s.bashism("[[", "[ or case")
	case *syntax.UnaryTest:
		if word, ok := node.X.(*syntax.Word); ok {
			s.probed = append(s.probed, s.expand(word))
		}
	case *syntax.Redirect:
		if s.quoting(node.Word); node.Op == syntax.WordHdoc {
			s.bashism("<<<", "a pipe from printf")
		}
	case *syntax.CallExpr:
		s.noteCall(node.Args)
	}
	return true
}

func (s *script) bashism(feature, instead string) {
	if shell, _ := filepath.EvalSymlinks("/bin/sh"); s.nested == 0 && path.Base(shell) == "dash" {
		s.finding("missing-program", Warning, "hooks run in /bin/sh, which here is dash and has no "+feature+", so that part always fails",
			"use "+instead+", or wrap the command in bash -c")
	}
}

func (s *script) noteCall(words []*syntax.Word) {
	if len(words) == 0 {
		return
	}
	var args []string
	for _, word := range words[1:] {
		args = append(args, s.expand(word))
		if name, _, found := strings.Cut(literalStart(word), "="); found {
			s.assigned = append(s.assigned, name) // as env takes them
		}
	}
	switch name := words[0].Lit(); name {
	case "echo", "printf":
		return
	case "read":
		s.assigned = append(s.assigned, args...)
	case ".", "source", "eval":
		if s.opaque = true; name == "source" {
			s.bashism("source", "a dot")
		}
	case "command", "which", "type", "hash", "test", "[":
		s.probed = append(s.probed, args...)
	}
	for _, word := range words {
		s.quoting(word)
	}
}

func literalStart(word *syntax.Word) string {
	if lit, ok := word.Parts[0].(*syntax.Lit); ok {
		return lit.Value
	}
	return ""
}

// isInvented reports whether a variable is one that tutorials expect the client to set.
func isInvented(name string) bool {
	const (
		whole = "FILE FILE_PATH FILE_PATHS FILEPATH EDITED_FILE EXIT_CODE COMMAND PROMPT USER_PROMPT STDIN_JSON HOOK_INPUT SESSION_ID" +
			" TRANSCRIPT_PATH PROJECT_ROOT workspaceFolder"
		starts         = "TOOL_NAME TOOL_INPUT TOOL_OUTPUT TOOL_RES TOOL_FILE TOOL_COMMAND TOOL_ARGS"
		prefixedStarts = "TOOL FILE HOOK EVENT BASH_COMMAND NOTIFICATION PLUGIN_ROOT WORKING_DIR"
	)
	rest, prefixed := strings.CutPrefix(name, "CLAUDE_")
	startsWithOneOf := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(start string) bool { return strings.HasPrefix(rest, start) })
	}
	return name == "PROJECT_DIR" || slices.Contains(strings.Fields(whole), rest) || startsWithOneOf(starts) ||
		prefixed && startsWithOneOf(prefixedStarts)
}

func (s *script) quoting(word *syntax.Word) {
	for _, part := range word.Parts {
		variable, ok := part.(*syntax.ParamExp)
		if !ok || variable.Param == nil {
			continue
		}
		name := variable.Param.Value
		breaksHere := strings.Contains(s.variable(name), " ")
		if name != "CLAUDE_PROJECT_DIR" && (name != "HOME" || !breaksHere) {
			continue
		}
		severity := Warning
		if breaksHere {
			severity = Error
		}
		s.finding("unquoted-path", severity, "$"+name+" is not quoted, so the hook fails in a folder with a space in its path",
			`write "$`+name+`"`, s.splice(variable.Pos(), 0, `"`), s.splice(variable.End(), 0, `"`))
	}
}

func (s *script) splice(at syntax.Pos, length int, text string) jsonedit.Edit {
	if s.nested > 0 {
		return jsonedit.Edit{}
	}
	return jsonedit.InString(s.value, int(at.Offset()), int(at.Offset())+length, text)
}
