package permission

import (
	"slices"
	"strings"

	"sentinela/internal/sys/shellwords"

	"mvdan.cc/sh/v3/syntax"
)

// line is a command line as the client reads it.
type line struct {
	text     string
	commands []command
	// uses holds the files that its commands and redirections name.
	uses      []use
	redirects []use
	// forms holds the texts that deny and ask rules are compared with.
	forms []string
	// joined is the line without redirections, for a rule that spells it out.
	joined string

	// complex is set for syntax that only a rule for the whole tool, or for this very line, can allow.
	complex bool
	// expands is set if a word has a value that the client cannot tell. It then looks at no file of the line.
	expands bool
	// moves counts the changes of folder.
	moves int
}

// command is one simple command.
type command struct {
	text        string // as written, without redirections
	assignments []word
	words       []word
	uses        []use
}

// reader gathers a line from its syntax tree.
type reader struct {
	call
	line      line
	dir       string
	variables map[string]string
}

func (c call) readLine() line {
	r := reader{call: c, dir: c.dir, variables: map[string]string{"HOME": c.home}}
	r.line.text = strings.TrimSpace(c.tool.Command)
	if c.tool.Name == "PowerShell" {
		r.line.text = strings.ToLower(r.line.text)
	}

	if file, err := shellwords.Parse(r.line.text); err == nil && c.tool.Name != "PowerShell" {
		syntax.Walk(file, r.visit)
		r.join(file)
	} else {
		r.guess()
	}

	for _, cmd := range r.line.commands {
		r.line.forms = append(r.line.forms, cmd.forms()...)
	}
	slices.Sort(r.line.forms)
	r.line.forms = slices.Compact(r.line.forms)
	return r.line
}

// guess splits a line that is not bash at its separators, so that deny and ask rules still see its commands.
func (r *reader) guess() {
	isSeparator := func(c rune) bool { return strings.ContainsRune(";&|\n(){}`", c) }
	for text := range strings.FieldsFuncSeq(r.line.text, isSeparator) {
		cmd := command{text: strings.TrimSpace(text)}
		for field := range strings.FieldsSeq(text) {
			cmd.words = append(cmd.words, word{text: field, value: strings.Trim(field, `"'`), known: true})
		}
		r.line.commands = append(r.line.commands, cmd)
	}

	r.line.joined = r.line.text
	r.line.complex = r.tool.Name != "PowerShell" || strings.ContainsAny(r.line.text, "$(){}`<>")
}

func (r *reader) source(node syntax.Node) string { return r.between(node.Pos(), node.End()) }

func (r *reader) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(r.line.text))
	return r.line.text[min(int(from.Offset()), end):end]
}

func (r *reader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		r.line.complex = r.line.complex || node.Background
	case *syntax.CallExpr:
		r.command(node)
	case *syntax.DeclClause:
		r.line.commands = append(r.line.commands, command{
			text:  r.source(node),
			words: []word{{text: r.source(node), value: r.source(node), known: true}},
		})
	case *syntax.Redirect:
		r.redirect(node)
	case *syntax.CmdSubst:
		return !isLiteralText(node)
	case *syntax.BinaryCmd:
		r.line.complex = r.line.complex || node.Op == syntax.PipeAll
	case *syntax.TimeClause:
		r.line.complex = r.line.complex || node.PosixFormat
	case *syntax.ForClause:
		r.line.complex = r.line.complex || len(node.Do) != 1 || !isSimple(node.Do[0])
	case syntax.Command: // a subshell, a block, if, while, case, a function, [[
		r.line.complex = true
	}
	return true
}

func isSimple(stmt *syntax.Stmt) bool {
	_, simple := stmt.Cmd.(*syntax.CallExpr)
	return simple
}

// isLiteralText recognises "$(cat <<'EOF' ...)", the way that the agent writes a commit message.
func isLiteralText(substitution *syntax.CmdSubst) bool {
	if len(substitution.Stmts) != 1 {
		return false
	}

	stmt := substitution.Stmts[0]
	cat, simple := stmt.Cmd.(*syntax.CallExpr)
	return simple && len(cat.Args) == 1 && cat.Args[0].Lit() == "cat" && len(stmt.Redirs) == 1 &&
		isQuotedDocument(stmt.Redirs[0])
}

func isQuotedDocument(redirect *syntax.Redirect) bool {
	return (redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc) && redirect.Word.Lit() == ""
}

func (r *reader) command(call *syntax.CallExpr) {
	cmd := command{text: r.source(call)}
	for _, assignment := range call.Assigns {
		name := assignment.Name.Value
		cmd.assignments = append(cmd.assignments, word{text: r.source(assignment), value: name})
		if len(call.Args) > 0 || assignment.Value == nil {
			continue
		}

		delete(r.variables, name)
		if value, known := r.value(assignment.Value.Parts, false); known {
			r.variables[name] = value
		}
		r.line.complex = r.line.complex || name == "PATH"
	}

	for _, arg := range call.Args {
		cmd.words = append(cmd.words, r.word(arg))
	}
	if len(cmd.words) > 0 {
		r.noteFiles(&cmd)
		r.line.commands = append(r.line.commands, cmd)
	}
}

func (r *reader) noteFiles(cmd *command) {
	args := cmd.program()
	for _, u := range namedFiles(args) {
		u.path = r.resolve(r.dir, u.path)
		cmd.uses = append(cmd.uses, u)
	}
	r.line.uses = append(r.line.uses, cmd.uses...)

	if args[0] == "cd" && len(cmd.uses) == 1 && cmd.uses[0].path != r.dir {
		r.dir = cmd.uses[0].path
		r.line.moves++
	}
}

func (r *reader) redirect(redirect *syntax.Redirect) {
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		r.line.complex = r.line.complex || !isQuotedDocument(redirect)
	case syntax.WordHdoc, syntax.DplIn, syntax.DplOut:
	default:
		if target := r.word(redirect.Word); target.value != "/dev/null" {
			reads := redirect.Op == syntax.RdrIn
			u := use{path: r.resolve(r.dir, target.value), reads: reads, writes: !reads}
			r.line.uses = append(r.line.uses, u)
			r.line.redirects = append(r.line.redirects, u)
		}
	}
}

// join spells the line with single spaces around its operators. A pipeline is also a form, which wildcards may span.
func (r *reader) join(file *syntax.File) {
	var statements []string
	for _, stmt := range file.Stmts {
		statements = append(statements, strings.Join(r.tokens(stmt, nil), " "))
	}
	r.line.joined = strings.Join(statements, "; ")

	if len(file.Stmts) != 1 {
		return
	}
	if pipe, ok := file.Stmts[0].Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		r.line.forms = append(r.line.forms, r.line.joined)
	}
}

func (r *reader) tokens(stmt *syntax.Stmt, tokens []string) []string {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return r.tokens(cmd.Y, append(r.tokens(cmd.X, tokens), cmd.Op.String()))
	case *syntax.CallExpr:
		if len(cmd.Args) > 0 {
			return append(tokens, r.between(cmd.Args[0].Pos(), cmd.End()))
		}
	}
	return append(tokens, r.source(stmt))
}
