package trace

import (
	"fmt"
	"maps"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/shellwords"
)

// shellReader reads the code of one shell process. A subshell or a function call works on a copy.
type shellReader struct {
	*tracer
	src        source
	vars       map[string][]string // The values that each variable may have.
	functions  map[string]function
	scriptName string   // The value of $0.
	args       []string // The values of $1, $2 and so on.
	dir        string   // Where a cd has led. It is empty if there was none, and may be [Unknown].

	inFunction bool
	baseDepth  int // The scope's depth where the script started. Deeper code is in a branch.

	posix, errexit, pipefail bool // The shell is plain sh; set -e is on; set -o pipefail is on.
}

// function is a shell function, with the source that defines it.
type function struct {
	body *syntax.Stmt
	src  source
}

// newShell returns the reader for a process of the named shell.
func (t *tracer) newShell(src source, interpreter string, sc scope) *shellReader {
	return &shellReader{
		tracer:     t,
		src:        src,
		vars:       map[string][]string{},
		functions:  map[string]function{},
		scriptName: src.file,
		baseDepth:  sc.depth,
		posix:      interpreter == "sh" || interpreter == "dash",
	}
}

func (s *shellReader) at(node syntax.Node) Place { return s.src.place(int(node.Pos().Offset())) }

// read parses the current source and reads its statements. It wraps an error in the syntax as the reason for a
// [Skipped].
func (s *shellReader) read(sc scope) error {
	if s.src.file != "" {
		// The line endings are a fault of their own. The script is then read as if they were right.
		if line, _, _ := strings.Cut(s.src.text, "\n"); strings.HasSuffix(line, "\r") {
			s.CRLF = append(s.CRLF, s.src.file)
		}
		s.src.text = strings.ReplaceAll(s.src.text, "\r\n", "\n")
	}

	file, err := shellwords.Parse(s.src.text)
	if err != nil {
		return fmt.Errorf("could not be read as shell (%w)", err)
	}
	s.stmts(file.Stmts, sc)
	return nil
}

func (s *shellReader) stmts(list []*syntax.Stmt, sc scope) {
	for _, stmt := range list {
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec" {
			sc = s.redirect(stmt.Redirs, sc) // `exec >&2` holds for all later commands.
			// In a branch or a function the redirection outlasts this list, which the scope cannot express.
			s.Partial = s.Partial || sc.depth > 0 || s.inFunction
			continue
		}
		s.stmt(stmt, sc)
	}
}

// stmt reads one statement with its redirections, and applies `&`, `!` and set -e to its status.
func (s *shellReader) stmt(stmt *syntax.Stmt, sc scope) {
	if !s.step() {
		return
	}

	sc = s.redirect(stmt.Redirs, sc)
	sc.tested = sc.tested || stmt.Negated

	switch {
	// The shell does not wait for `x &`, so neither its output nor its status counts.
	case stmt.Background:
		sc.stdin = new(Unknown)
		sc.stdout = sink{stream: Captured}
		sc.stderr = sink{stream: Captured}
		s.subshell(func(sub *shellReader) { sub.command(stmt.Cmd, sc.branch()) })
		s.setStatus(0)
	case stmt.Negated:
		s.command(stmt.Cmd, sc)
		ok, bad := splitBySuccess(s.live)
		s.live = join(withStatus(ok, 1), withStatus(bad, 0))
	default:
		s.command(stmt.Cmd, sc)
	}

	if s.errexit && !sc.tested && tripsErrexit(stmt.Cmd) {
		s.exited = join(s.exited, s.takeFailures())
	}
}

// tripsErrexit reports whether a command's failure ends the shell under set -e. It is false for `test && x`, and for a
// block, whose own commands have each been tested already.
func tripsErrexit(cmd syntax.Command) bool {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		return isPipe(cmd)
	case *syntax.CallExpr, *syntax.Subshell:
		return true
	}
	return false
}

// takeFailures removes and returns the live paths whose last command is known to have failed. A path with a computed
// status may have failed or not, so it is returned and also stays.
func (s *shellReader) takeFailures() []codePath {
	failures := lists.Filter(s.live, func(cp codePath) bool { return cp.status > 0 || cp.status == Computed })
	s.live = lists.Filter(s.live, func(cp codePath) bool { return cp.status <= 0 })
	return failures
}

// command reads one command of any kind, and leaves its status on the live paths.
func (s *shellReader) command(cmd syntax.Command, sc scope) {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.call(cmd, sc)
	case *syntax.Block:
		s.stmts(cmd.Stmts, sc)
	case *syntax.Subshell:
		s.subshell(func(sub *shellReader) { sub.stmts(cmd.Stmts, sc) })
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			s.pipe(cmd, sc)
		} else {
			s.andOr(cmd, sc)
		}
	case *syntax.IfClause:
		s.ifClause(cmd, sc)
	case *syntax.CaseClause:
		s.caseClause(cmd, sc)
	case *syntax.WhileClause:
		s.condition(cmd.Cond, sc)
		s.loop(cmd.Do, sc)
	case *syntax.ForClause:
		// The loop's variable gets a value that is not known.
		s.scan(cmd.Loop, sc)
		s.loop(cmd.Do, sc)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			s.functions[cmd.Name.Value] = function{cmd.Body, s.src}
		}
	case *syntax.DeclClause:
		if cmd.Variant.Value == "export" {
			s.Exports = append(s.Exports, s.at(cmd))
		}
		s.assign(cmd.Args, sc)
		s.setStatus(0)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			s.stmt(cmd.Stmt, sc)
		}
	case *syntax.TestClause:
		s.noteBashism(s.at(cmd), "[[")
		// A variable in [[ -n $x ]] is tested, so the code allows for its absence.
		sc.fallback = true
		s.scan(cmd, sc)
		s.setStatus(inherited)
	default:
		s.scan(cmd, sc)
		s.setStatus(inherited)
	}
}

// noteBashism records a feature of bash, if the shell is plain sh.
func (s *shellReader) noteBashism(at Place, feature string) {
	if s.posix {
		s.Bashisms = append(s.Bashisms, Word{Place: at, Text: feature})
	}
}

// subshell reads code whose exits, variables and working folder do not affect the shell around it.
func (s *shellReader) subshell(read func(sub *shellReader)) {
	sub := *s
	sub.vars = maps.Clone(s.vars)
	s.resume(&s.exited, func() {
		s.resume(&s.returned, func() { read(&sub) })
	})
}
