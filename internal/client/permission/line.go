package permission

import (
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/shellwords"

	"mvdan.cc/sh/v3/syntax"
)

// commandLine is a shell command line as the client reads it.
type commandLine struct {
	text     string
	commands []command
	accesses []access // The files that the commands and redirections name.
	// forms holds the texts that deny and ask rules are compared with.
	forms []string
	// normalized is the line without redirections and with single spaces around operators, for a rule that spells it
	// out.
	normalized string

	// complex is set for syntax that only a rule for the whole tool, or for this very line, can allow.
	complex bool
	// expands is set if a word has a value that the client cannot tell, as in `cat $FILE`. The client then checks none
	// of the line's files.
	expands bool
	// cdCount counts the changes of folder.
	cdCount int
}

// command is one simple command.
type command struct {
	text        string // As written, without redirections.
	assignments []word // The value of each is the variable's name.
	words       []word
}

// lineReader builds the line of its own copy of a call as it walks the syntax tree. The copy's dir follows each cd.
type lineReader struct {
	call
	variables map[string]string // The variables whose values are known so far.
}

// readLine parses the command line of a shell call.
func (c call) readLine() commandLine {
	r := lineReader{call: c, variables: map[string]string{"HOME": c.home}}
	r.line.text = strings.TrimSpace(c.tool.Command)
	if c.tool.Name == "PowerShell" {
		r.line.text = strings.ToLower(r.line.text)
	}

	// There is no parser for PowerShell here, so its lines are split roughly, as broken bash is.
	if file, err := shellwords.Parse(r.line.text); err == nil && c.tool.Name != "PowerShell" {
		syntax.Walk(file, r.visit)
		r.normalize(file)
	} else {
		r.splitRoughly()
	}

	for _, cmd := range r.line.commands {
		r.line.forms = append(r.line.forms, cmd.denyForms()...)
	}
	slices.Sort(r.line.forms)
	r.line.forms = slices.Compact(r.line.forms)
	return r.line
}

// splitRoughly splits a line that is not valid bash at its separators, so that deny and ask rules still see its
// commands.
func (r *lineReader) splitRoughly() {
	isSeparator := func(c rune) bool { return strings.ContainsRune(";&|\n(){}`", c) }
	for text := range strings.FieldsFuncSeq(r.line.text, isSeparator) {
		cmd := command{text: strings.TrimSpace(text)}
		for field := range strings.FieldsSeq(text) {
			cmd.words = append(cmd.words, word{text: field, value: strings.Trim(field, `"'`), known: true})
		}
		r.line.commands = append(r.line.commands, cmd)
	}

	r.line.normalized = r.line.text
	r.line.complex = r.tool.Name != "PowerShell" || strings.ContainsAny(r.line.text, "$(){}`<>")
}

// source returns a node as it is written in the line.
func (r *lineReader) source(node syntax.Node) string { return r.between(node.Pos(), node.End()) }

// between returns the text between two positions, which it clamps to the line.
func (r *lineReader) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(r.line.text))
	return r.line.text[min(int(from.Offset()), end):end]
}

// visit is the callback for syntax.Walk. It records commands and redirections, and marks the syntax that the client
// finds too complex to allow command by command.
func (r *lineReader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		r.line.complex = r.line.complex || node.Background
	case *syntax.CallExpr:
		r.addCommand(node)
	case *syntax.DeclClause:
		whole := word{text: r.source(node), value: r.source(node), known: true}
		r.line.commands = append(r.line.commands, command{text: whole.text, words: []word{whole}})
	case *syntax.Redirect:
		r.addRedirect(node)
	case *syntax.CmdSubst:
		return !isLiteralText(node)
	case *syntax.BinaryCmd:
		r.line.complex = r.line.complex || node.Op == syntax.PipeAll
	case *syntax.TimeClause:
		r.line.complex = r.line.complex || node.PosixFormat
	case *syntax.ForClause:
		r.line.complex = r.line.complex || len(node.Do) != 1 || !isSimple(node.Do[0])
	case syntax.Command: // A subshell, a block, if, while, case, a function or [[.
		r.line.complex = true
	}
	return true
}

// isSimple reports whether a statement is one command with its arguments, and not a pipeline or a block.
func isSimple(stmt *syntax.Stmt) bool {
	_, simple := stmt.Cmd.(*syntax.CallExpr)
	return simple
}

// isLiteralText recognizes "$(cat <<'EOF' ...)", with which the agent writes a commit message.
func isLiteralText(substitution *syntax.CmdSubst) bool {
	if len(substitution.Stmts) != 1 {
		return false
	}

	stmt := substitution.Stmts[0]
	cat, simple := stmt.Cmd.(*syntax.CallExpr)
	isBareCat := simple && len(cat.Args) == 1 && cat.Args[0].Lit() == "cat"
	return isBareCat && len(stmt.Redirs) == 1 && isQuotedHeredoc(stmt.Redirs[0])
}

// isQuotedHeredoc reports whether a redirection is like <<'EOF', in whose body nothing is expanded.
func isQuotedHeredoc(redirect *syntax.Redirect) bool {
	return (redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc) && redirect.Word.Lit() == ""
}

// addCommand records a simple command. An assignment with no command, as in `dir=src; ls $dir`, sets a variable for the
// rest of the line.
func (r *lineReader) addCommand(call *syntax.CallExpr) {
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

	cmd.words = append(cmd.words, lists.Map(call.Args, r.word)...)
	if len(cmd.words) > 0 {
		r.addFiles(cmd.program())
		r.line.commands = append(r.line.commands, cmd)
	}
}

// addFiles records the files that a command names, and follows a cd.
func (r *lineReader) addFiles(args []string) {
	reads, edits := namedFiles(args)
	for _, name := range reads {
		r.line.accesses = append(r.line.accesses, access{path: r.resolve(r.dir, name), kind: read})
	}
	for _, name := range edits {
		r.line.accesses = append(r.line.accesses, access{path: r.resolve(r.dir, name), kind: edit})
	}

	if args[0] == "cd" && len(reads) == 1 && r.resolve(r.dir, reads[0]) != r.dir {
		r.dir = r.resolve(r.dir, reads[0])
		r.line.cdCount++
	}
}

// addRedirect records the file that a redirection reads or writes.
func (r *lineReader) addRedirect(redirect *syntax.Redirect) {
	kind := edit
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		r.line.complex = r.line.complex || !isQuotedHeredoc(redirect)
		return
	case syntax.WordHdoc, syntax.DplIn, syntax.DplOut: // Neither <<<text nor 2>&1 names a file.
		return
	case syntax.RdrIn:
		kind = read
	}

	if target := r.word(redirect.Word).value; target != "/dev/null" {
		r.line.accesses = append(r.line.accesses, access{path: r.resolve(r.dir, target), kind: kind, redirect: true})
	}
}

// normalize spells the line with single spaces around its operators. A line that is one pipeline is also added to the
// forms, so that a rule such as Bash(curl * | sh) can match across its commands.
func (r *lineReader) normalize(file *syntax.File) {
	statements := lists.Map(file.Stmts, func(s *syntax.Stmt) string { return strings.Join(r.tokens(s, nil), " ") })
	r.line.normalized = strings.Join(statements, "; ")

	if len(file.Stmts) != 1 {
		return
	}
	if pipe, ok := file.Stmts[0].Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		r.line.forms = append(r.line.forms, r.line.normalized)
	}
}

// tokens appends the commands and operators of a statement, without leading assignments or redirections.
func (r *lineReader) tokens(stmt *syntax.Stmt, tokens []string) []string {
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
