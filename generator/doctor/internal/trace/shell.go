package trace

import (
	"maps"
	"strings"

	"sentinela/internal/sys/shellwords"

	"mvdan.cc/sh/v3/syntax"
)

// shell reads the code of one shell process.
type shell struct {
	*tracer
	src       source
	vars      map[string][]string // the values that each may have
	functions map[string]function
	zero      string   // $0
	args      []string // from $1
	dir       string   // see [Use]

	inFunction bool
	baseDepth  int // of branches, where this script or function was started

	posix, errexit, pipefail bool
	exited, returned         *[]run
}

type function struct {
	body *syntax.Stmt
	src  source
}

func (t *tracer) newShell(src source, dir string, args []string) *shell {
	return &shell{
		tracer:    t,
		src:       src,
		vars:      map[string][]string{},
		functions: map[string]function{},
		zero:      src.file,
		args:      args,
		dir:       dir,
		exited:    new([]run),
		returned:  new([]run),
	}
}

func (s *shell) at(node syntax.Node) Place { return s.src.place(int(node.Pos().Offset())) }

// run reads the shell's whole source, as the named interpreter would.
func (s *shell) run(interpreter string, sc scope) error {
	s.posix = interpreter == "sh" || interpreter == "dash"
	s.baseDepth = sc.depth
	err := s.read(sc)
	s.now = join(s.now, *s.exited, *s.returned)
	return err
}

func (s *shell) read(sc scope) error {
	if s.src.file != "" {
		if line, _, _ := strings.Cut(s.src.text, "\n"); strings.HasSuffix(line, "\r") {
			s.CRLF = append(s.CRLF, s.src.file)
		}
		s.src.text = strings.ReplaceAll(s.src.text, "\r\n", "\n")
	}

	file, err := shellwords.Parse(s.src.text)
	if err == nil {
		s.stmts(file.Stmts, sc)
	}
	return err
}

func (s *shell) stmts(list []*syntax.Stmt, sc scope) {
	for _, stmt := range list {
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec" {
			sc = s.redirect(stmt.Redirs, sc) // exec >&2 holds for all later commands
			s.Partial = s.Partial || sc.depth > 0 || s.inFunction
			continue
		}
		s.stmt(stmt, sc)
	}
}

func (s *shell) stmt(stmt *syntax.Stmt, sc scope) {
	if !s.step() {
		return
	}

	sc = s.redirect(stmt.Redirs, sc)
	sc.tested = sc.tested || stmt.Negated

	switch {
	case stmt.Background:
		sc.stdin = new(Unknown)
		sc.stdout = sink{stream: Kept}
		sc.stderr = sink{stream: Kept}
		s.subshell(func(sub *shell) { sub.command(stmt.Cmd, sc.branch()) })
		s.setStatus(0)
	case stmt.Negated:
		s.command(stmt.Cmd, sc)
		ok, bad := split(s.now)
		s.now = join(withStatus(ok, 1), withStatus(bad, 0))
	default:
		s.command(stmt.Cmd, sc)
	}

	if s.errexit && !sc.tested && tripsErrexit(stmt.Cmd) {
		*s.exited = join(*s.exited, s.takeFailures())
	}
}

// tripsErrexit is false for `test && x`, and for blocks, whose commands have had their turn.
func tripsErrexit(cmd syntax.Command) bool {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		return isPipe(cmd)
	case *syntax.CallExpr, *syntax.Subshell:
		return true
	}
	return false
}

// takeFailures removes and returns the runs whose last command is known to have failed.
func (s *shell) takeFailures() (failures []run) {
	var rest []run
	for _, r := range s.now {
		if r.status > 0 || r.status == Computed {
			failures = append(failures, r)
		}
		if r.status <= 0 {
			rest = append(rest, r)
		}
	}
	s.now = rest
	return failures
}

func (s *shell) command(cmd syntax.Command, sc scope) {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.call(cmd, sc)
	case *syntax.Block:
		s.stmts(cmd.Stmts, sc)
	case *syntax.Subshell:
		s.subshell(func(sub *shell) { sub.stmts(cmd.Stmts, sc) })
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			s.pipe(cmd, sc)
		} else {
			s.list(cmd, sc)
		}
	case *syntax.IfClause:
		s.ifClause(cmd, sc)
	case *syntax.CaseClause:
		s.caseClause(cmd, sc)
	case *syntax.WhileClause:
		s.condition(cmd.Cond, sc)
		s.loop(cmd.Do, sc)
	case *syntax.ForClause:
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
		s.bashism(cmd, "[[", "[ or case")
		sc.fallback = true
		s.scan(cmd, sc)
		s.setStatus(inherited)
	default:
		s.scan(cmd, sc)
		s.setStatus(inherited)
	}
}

func (s *shell) bashism(node syntax.Node, feature, instead string) {
	if s.posix {
		s.Bashisms = append(s.Bashisms, Bashism{Place: s.at(node), Feature: feature, Instead: instead})
	}
}

// subshell reads code whose exits, variables and folder do not outlast it.
func (s *shell) subshell(read func(sub *shell)) {
	sub := *s
	sub.vars = maps.Clone(s.vars)
	sub.exited = new([]run)
	sub.returned = sub.exited

	read(&sub)
	s.now = join(s.now, *sub.exited)
}
