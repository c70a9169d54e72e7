package trace

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// programReader reads one Python or JavaScript program. It takes every block as one that may or may not run. That can
// only add paths through the code, so whatever holds on all the paths also holds when the code runs.
type programReader struct {
	*tracer
	lang      language
	src       source
	hasArgs   bool // The command gives the script arguments.
	vars      map[string]value
	functions map[string]statement
	running   []string     // The functions that are being read, to stop recursion.
	visited   map[int]bool // The offsets of the names that have been read.

	exited *[]codePath // The paths that have left by an exit.
	frame  *frame      // The function call that is being read.
	input  string      // Standard input, once it has been read.
	parses int         // How often the payload has been parsed.
}

// frame is one call of a function.
type frame struct {
	returned []codePath // The paths that have left by a return.
	result   value
	exits    bool // The result is the program's status, as in sys.exit(main()).
}

// readProgram reads a whole Python or JavaScript program. It returns an error if the text cannot be split into tokens.
func (t *tracer) readProgram(src source, lang language, hasArgs bool, sc scope) error {
	tokens, err := tokenize(src.text, lang)
	if err != nil {
		return err
	}

	p := &programReader{
		tracer: t, lang: lang, src: src, hasArgs: hasArgs,
		vars: map[string]value{}, functions: map[string]statement{}, visited: map[int]bool{},
		exited: new([]codePath), frame: &frame{},
	}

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
	if pattern.Matches(src.text, `(sys\.stdout|console\.log)\s*=[^=]|redirect_stdout`) {
		sc.stdout = sink{stream: Captured}
		p.Partial = true
	}

	p.block(statements, sc)
	// A program that reaches its end exits with status 0.
	p.live = join(withStatus(join(p.live, p.frame.returned), 0), *p.exited)

	// An exit in a method or a callback that was never reached may still happen, and so may a read of the input.
	walk(tokens, func(rest []token) {
		if rest[0].is("exit exitCode _exit SystemExit") && !p.visited[rest[0].offset] {
			p.Partial = true
		}
		p.ReadsInput = p.ReadsInput || rest[0].is("stdin")
	})
	return nil
}

// onlyDefines reports whether a file has functions, and nothing that could start one.
func (p *programReader) onlyDefines(statements []statement) bool {
	defines := false
	for _, s := range statements {
		at := indexOf(s.head, "=")
		_, isFunction := p.functionIn(s.head[at+1:])

		switch code := spaced(s.head); {
		case s.keyword == "def", s.keyword == "" && isFunction:
			defines = true
		case s.keyword == "class", s.keyword == "interface":
		case s.keyword != "":
			return false
		case len(s.head) <= 1: // A docstring, or "use strict".
		case s.head[0].is("import from") && s.head[1].kind != stringToken:
		// Any other statement may start something, unless it is an assignment with only harmless calls.
		case at < 0, strings.Contains(pattern.Get(pureCall).ReplaceAllString(code, ""), " ( "):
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
	for _, s := range statements {
		if s.keyword == "def" && len(s.head) > 0 {
			p.functions[s.head[0].text] = s
		}
	}

	for i := 0; i < len(statements); i++ {
		switch s := statements[i]; {
		case !p.step():
			p.markDead(statements[i:])
			return
		case s.keyword == "":
			p.simple(s.head, sc)
		case s.keyword == "try":
			handlers := statements[i+1:]
			if end := slices.IndexFunc(handlers, func(s statement) bool { return s.keyword != "except" }); end >= 0 {
				handlers = handlers[:end]
			}
			p.try(s, handlers, sc)
			i += len(handlers)
		// Only the methods of a class are kept, as if they were plain functions.
		case s.keyword == "class" && p.lang == python:
			p.block(slices.DeleteFunc(slices.Clone(s.body), func(s statement) bool { return s.keyword != "def" }), sc)
		case !wordlist.Has("def class interface", s.keyword):
			p.compound(s, sc)
		}
	}
}

// markDead marks the names in code that no path reaches as visited, so that an exit there does not make the trace
// partial.
func (p *programReader) markDead(statements []statement) {
	for _, s := range statements {
		if s.keyword != "def" {
			walk(s.head, func(rest []token) { p.visited[rest[0].offset] = true })
			p.markDead(s.body)
		}
	}
}

// compound reads a statement that has a head and a body, such as an if, a loop or a with.
func (p *programReader) compound(s statement, sc scope) {
	head := spaced(s.head)
	p.noteInputVariable(s.head, s.body)

	test := sc
	test.fallback = true
	p.expression(s.head, test)

	// `for x in ...` and `with ... as x` give x a value that is not known.
	if at := indexOf(s.head, "in of"); s.keyword == "for" && at > 0 {
		walk(s.head[:at], func(rest []token) { delete(p.vars, rest[0].text) })
	} else if at := indexOf(s.head, "as"); at >= 0 && at+1 < len(s.head) {
		delete(p.vars, s.head[at+1].text)
	}

	// These bodies always run, and so does that of `if __name__ == "__main__"`.
	if wordlist.Has("with finally switch", s.keyword) || strings.HasPrefix(head, "__name__ ==") {
		p.block(s.body, sc)
		return
	}

	// A test such as `if not data` or `if debug` guards code that logs, or that handles the hook's own errors.
	const setupTest = `(?i)^(not|!) [\w .]+ $|(not|!) .*(exists|isfile|is_file|which)` +
		`|is None|argv|isatty|isTTY|debug|verbose`
	inner := sc.branch()
	inner.incidental = sc.incidental || pattern.Matches(head, setupTest) && !testsOutcome(head)
	p.maybe(func() { p.block(s.body, inner) })
}

// testsOutcome reports whether a test is about the result of a check. It tells `if not passed` from `if not data`.
func testsOutcome(test string) bool {
	return pattern.Matches(test, `(?i)ok\b|pass|success|valid|safe|allow|clean`)
}

// try reads a try block with its except or catch handlers.
func (p *programReader) try(s statement, handlers []statement, sc scope) {
	before := p.live
	firstAction := len(p.Actions)

	// In Python an exit is an exception, and a bare except catches it.
	outer := p.exited
	catchAll := slices.IndexFunc(handlers, func(h statement) bool {
		return p.lang == python && (len(h.head) == 0 || strings.Contains(spaced(h.head), "BaseException"))
	})
	if slices.ContainsFunc(handlers, func(h statement) bool { return strings.Contains(spaced(h.head), "SystemExit") }) {
		// A handler for SystemExit deals with exits on purpose, usually by raising them again.
		catchAll = -1
	}
	if catchAll >= 0 {
		p.exited = new([]codePath)
	}

	p.block(s.body, sc)
	caught := *p.exited
	p.exited = outer
	after := p.live

	// A handler deals with the hook's own errors, unless the block ran a check, whose failure may be what threw.
	inner := sc.branch()
	if slices.ContainsFunc(p.Actions[firstAction:], func(a *Action) bool { return a.Kind == FailedCheck }) {
		before = join(before, after)
	} else {
		inner.incidental = true
	}

	for i, handler := range handlers {
		p.live = before
		if i == catchAll {
			p.live = withStatus(join(before, caught), 0)
		}
		if pattern.Matches(spaced(handler.head), `NotFound|Timeout|JSON|Import|OSError`) {
			inner.incidental = true
		}

		kept := maps.Clone(p.vars) // `data = {}` in a handler must not hide that data is the payload.
		p.block(handler.body, inner)
		maps.Copy(p.vars, kept)
		after = join(after, p.live)
	}
	p.live = after
}

// simple reads a statement that has no body: an import, a return, a raise, an assignment or an expression.
func (p *programReader) simple(tokens []token, sc scope) {
	if len(tokens) == 0 {
		return
	}
	p.noteInputVariable(tokens, nil)

	switch first := tokens[0]; {
	case first.is("import from"):
		p.noteImport(tokens)
	case first.is("return"):
		p.returnWith(first, tokens[1:], sc)
	// The exception may end the program, with a status that is not worked out.
	case first.is("raise throw"):
		p.expression(tokens[1:], sc)
		p.setStatus(Computed)
		p.leave(p.exited)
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
	if p.frame.exits && len(result) > 0 {
		p.exitWith(keyword, result, sc)
		return
	}

	if v := p.expression(result, sc); p.frame.result.kind == unknownValue || v.kind == payloadValue {
		p.frame.result = v
	} else if p.frame.result.kind != payloadValue && v.text != p.frame.result.text {
		p.frame.result = value{kind: mixedValue}
	}
	p.leave(&p.frame.returned)
}

// noteImport makes the trace partial if the hook's work may be done in an imported module: one of the user's own, a
// library for hooks, or a framework that calls the script's functions.
func (p *programReader) noteImport(tokens []token) {
	for i, t := range tokens {
		p.visited[t.offset] = true
		afterKeyword := p.lang == python && i > 0 && tokens[i-1].is("import from ,")
		if t.kind != stringToken && !afterKeyword {
			continue
		}

		beside := filepath.Join(filepath.Dir(p.src.file), t.text)
		local := p.src.file != "" && (paths.Exists(beside) || paths.Exists(beside+".py"))
		if local || pattern.Matches(t.text, `(?i)^[./@~]|hook|claude|^(click|typer)$`) {
			p.Partial = true
		}
		if tokens[0].is("from") { // In `from x import y`, y is not a module.
			return
		}
	}
}

// notePath records a string that may be a path.
func (p *programReader) notePath(t token, sc scope) {
	ref := Reference{Place: p.at(t), Role: Value, Name: t.text, Literal: true, Optional: sc.depth > 0}
	p.References = append(p.References, ref)
}
