package trace

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/regex"
)

// programReader reads one Python or JavaScript program. It takes every block as one that may or may not run. That can
// only add paths through the code, so whatever holds on all the paths also holds when the code runs.
type programReader struct {
	*tracer
	frame
	lang      language
	src       source
	hasArgs   bool // The command gives the script arguments.
	functions map[string]*statement
	visited   map[int]bool // The offsets of the names that have been read.
	input     string       // Standard input, once it has been read.
}

// frame is one call of a function, or the top level of the program.
type frame struct {
	vars   map[string]value
	result value
	exits  bool // The result is the program's status, as in sys.exit(main()).
}

func (t *tracer) newProgram(src source, lang language) *programReader {
	return &programReader{
		tracer: t, frame: frame{vars: map[string]value{}}, lang: lang, src: src,
		functions: map[string]*statement{}, visited: map[int]bool{},
	}
}

// readProgram reads a whole Python or JavaScript program. It returns an error if the text cannot be split into tokens.
func (t *tracer) readProgram(src source, lang language, hasArgs bool, sc scope) error {
	tokens, err := tokenize(src.text, lang)
	if err != nil {
		return err
	}
	p := t.newProgram(src, lang)
	p.hasArgs = hasArgs

	var statements []statement
	if lang == python {
		statements, _ = pythonBlock(tokens, -1)
	} else {
		statements = javaScriptBlock(tokens)
	}
	if src.file != "" && p.onlyDefines(statements) {
		p.NeverCalled = append(p.NeverCalled, src.file)
		return nil
	}
	// A program that replaces its standard output may print anywhere.
	if regex.Matches(src.text, `(sys\.stdout|console\.log)\s*=[^=]|redirect_stdout`) {
		sc.stdout = sink{stream: Captured}
		p.Partial = true
	}

	// The status stays 0 on the paths that reach the program's end.
	p.block(statements, sc)

	// An exit in a method or a callback that was never reached may still happen, and so may a read of the input.
	for _, name := range flatten(tokens) {
		p.Partial = p.Partial || name.is("exit exitCode _exit SystemExit") && !p.visited[name.offset]
		p.ReadsInput = p.ReadsInput || name.is("stdin")
	}
	return nil
}

// onlyDefines reports whether a file has functions, and nothing that could start one.
func (p *programReader) onlyDefines(statements []statement) bool {
	defines := false
	for _, s := range statements {
		at := indexOf(s.head, "=")
		switch code := spaced(s.head); {
		case s.is("def function"), s.keyword == "" && p.functionIn(s.head[at+1:]) != nil:
			defines = true
		case s.is("class interface"):
		case s.keyword != "":
			return false
		case len(s.head) <= 1: // A docstring, or "use strict".
		case s.head[0].is("import from") && s.head[1].kind != stringToken:
		// Any other statement may start something, unless it is an assignment with only harmless calls.
		case at < 0, strings.Contains(regex.Get(pureCall).ReplaceAllString(code, ""), " ( "):
			return false
		}
	}
	return defines
}

// pureCall matches the calls that constants are usually made with.
const pureCall = `\b(require|join|resolve|dirname|cwd|homedir|fileURLToPath|Path` +
	`|compile|Set|Map|getenv|get|parseInt) \( `

func (p *programReader) at(t token) Place { return p.src.place(t.offset) }

// block reads a list of statements. Functions are collected first, because code may call one that is defined later.
func (p *programReader) block(statements []statement, sc scope) {
	for i, s := range statements {
		if s.is("def function") && len(s.head) > 0 {
			p.functions[s.head[0].text] = &statements[i]
		}
	}

	for i, s := range statements {
		switch {
		// No path reaches the rest, so an exit there does not make the trace partial.
		case !p.step():
			p.markVisited(headsOf(statements[i:]...))
			return
		case s.keyword == "":
			p.simple(s.head, sc)
		case s.is("try"):
			end := i + 1
			for end < len(statements) && statements[end].is("except catch") {
				end++
			}
			p.try(s, statements[i+1:end], sc)
		// Only the methods of a class are kept, as if they were plain functions.
		case s.is("class") && p.lang == python:
			p.block(slices.DeleteFunc(slices.Clone(s.body), func(s statement) bool { return !s.is("def") }), sc)
		case !s.is("def function class interface except catch"):
			p.compound(s, sc)
		}
	}
}

func (p *programReader) markVisited(tokens []token) {
	for _, t := range flatten(tokens) {
		p.visited[t.offset] = true
	}
}

// compound reads a statement that has a head and a body, such as an if, a loop or a with.
func (p *programReader) compound(s statement, sc scope) {
	head := spaced(s.head)
	p.noteInputVariable(s)

	test := sc
	test.fallback = true
	p.expression(s.head, test)

	// `for x in ...` and `with ... as x` give x a value that is not known.
	if at := indexOf(s.head, "in of"); s.keyword == "for" && at > 0 {
		for _, name := range flatten(s.head[:at]) {
			delete(p.vars, name.text)
		}
	} else if at := indexOf(s.head, "as"); at >= 0 && at+1 < len(s.head) {
		delete(p.vars, s.head[at+1].text)
	}

	// These bodies always run, and so does that of `if __name__ == "__main__"`.
	if s.is("with finally switch") || strings.HasPrefix(head, "__name__ ==") {
		p.block(s.body, sc)
		return
	}

	// A test such as `if not data` or `if debug` guards code that logs, or that handles the hook's own errors.
	const setupTest = `(?i)^(not|!) [\w .]+ $|(not|!) .*(exists|isfile|is_file|which)` +
		`|is None|argv|isatty|isTTY|debug|verbose`
	inner := sc.branch()
	inner.incidental = sc.incidental || regex.Matches(head, setupTest) && !testsOutcome(head)
	p.maybe(func() { p.block(s.body, inner) })
}

// testsOutcome reports whether a test is about the result of a check. It tells `if not passed` from `if not data`.
func testsOutcome(test string) bool {
	return regex.Matches(test, `(?i)ok\b|pass|success|valid|safe|allow|clean`)
}

// try reads a try block with its except or catch handlers.
func (p *programReader) try(s statement, handlers []statement, sc scope) {
	before := p.live
	checks := len(p.FailedChecks)
	outer := p.exited
	p.exited = nil
	p.block(s.body, sc)
	after, exits := p.live, p.exited
	p.exited = outer

	// A handler deals with the hook's own errors, unless the block ran a check, whose failure may be what threw.
	inner := sc.branch()
	if len(p.FailedChecks) > checks {
		before = join(before, after)
	} else {
		inner.incidental = true
	}

	// In Python an exit is an exception, and a bare except catches it. A handler for SystemExit deals with exits on
	// purpose, usually by raising them again.
	catchable := p.lang == python
	for _, handler := range handlers {
		caught := spaced(handler.head)
		catchable = catchable && !strings.Contains(caught, "SystemExit")
		inner.incidental = inner.incidental || regex.Matches(caught, `NotFound|Timeout|JSON|Import|OSError`)

		p.live = before
		if catchable && regex.Matches(caught, `^$|BaseException`) {
			p.live = withStatus(join(before, exits), 0)
			exits = nil
		}

		kept := maps.Clone(p.vars) // `data = {}` in a handler must not hide that data is the payload.
		p.block(handler.body, inner)
		maps.Copy(p.vars, kept)
		after = join(after, p.live)
	}
	p.live = after
	p.exited = join(p.exited, exits)
}

// simple reads a statement that has no body: an import, a return, a raise, an assignment or an expression.
func (p *programReader) simple(tokens []token, sc scope) {
	if len(tokens) == 0 {
		return
	}
	p.noteInputVariable(statement{head: tokens})

	switch first := tokens[0]; {
	case first.is("import from"):
		p.noteImport(tokens)
	case first.is("return"):
		p.returnWith(first, tokens[1:], sc)
	// The exception may end the program, with a status that is not worked out.
	case first.is("raise throw"):
		p.expression(tokens[1:], sc)
		p.setStatus(Computed)
		p.leave(&p.exited)
	case indexOf(tokens, "= += |=") > 0 && indexOf(tokens[:indexOf(tokens, "= += |=")], "=> (") < 0:
		p.assignment(tokens, sc)
	default:
		p.expression(tokens, sc)
	}
}

// returnWith reads a return, and merges its value into the function's result. The payload wins over any other value, so
// that `return {}` after an error does not hide it.
func (p *programReader) returnWith(keyword token, result []token, sc scope) {
	// In sys.exit(main()), `return 2` is an exit with status 2.
	if p.exits && len(result) > 0 {
		p.exitWith(keyword, result, sc)
		return
	}

	if v := p.expression(result, sc); p.result.kind == unknownValue || v.kind == payloadValue {
		p.result = v
	} else if p.result.kind != payloadValue && v.text != p.result.text {
		p.result = value{kind: mixedValue}
	}
	p.leave(&p.returned)
}

// noteImport makes the trace partial if the hook's work may be done in an imported module: one of the user's own, a
// library for hooks, or a framework that calls the script's functions.
func (p *programReader) noteImport(tokens []token) {
	p.markVisited(tokens)
	for i, t := range tokens {
		afterKeyword := p.lang == python && i > 0 && tokens[i-1].is("import from ,")
		if t.kind != stringToken && !afterKeyword {
			continue
		}

		beside := filepath.Join(filepath.Dir(p.src.file), t.text)
		local := p.src.file != "" && (paths.Exists(beside) || paths.Exists(beside+".py"))
		if local || regex.Matches(t.text, `(?i)^[./@~]|hook|claude|^(click|typer)$`) {
			p.Partial = true
		}
		if tokens[0].is("from") { // In `from x import y`, y is not a module.
			return
		}
	}
}

// notePath records a string that may be a path.
func (p *programReader) notePath(t token, sc scope) {
	ref := Reference{Word: Word{Place: p.at(t), Text: t.text}, Role: Value, Optional: sc.depth > 0}
	p.References = append(p.References, ref)
}
