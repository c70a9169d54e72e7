package trace

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
)

// program reads one Python or JavaScript file. It takes every block as one that may or may not run, which can only
// add ways through the code, so what holds on all of them holds in truth.
type program struct {
	*tracer
	lang      language
	src       source
	tokens    []token
	hasArgs   bool
	vars      map[string]value
	functions map[string]statement
	running   []string     // the functions being read
	visited   map[int]bool // the offsets of the names that were read

	exited *[]run
	frame  *frame
	input  string // standard input, once it has been read
	parses int    // how often the payload was parsed
}

// frame is one call of a function.
type frame struct {
	returned []run
	result   value
	exits    bool // its result is the program's status, as in sys.exit(main())
}

func (t *tracer) readProgram(src source, lang language, hasArgs bool, sc scope) error {
	tokens, err := tokenize(src.text, lang)
	if err != nil {
		return err
	}

	p := &program{
		tracer: t, lang: lang, src: src, tokens: tokens, hasArgs: hasArgs,
		vars: map[string]value{}, functions: map[string]statement{}, visited: map[int]bool{},
		exited: new([]run), frame: &frame{},
	}

	block := javaScriptBlock
	if lang == python {
		block = func(tokens []token) []statement {
			statements, _ := pythonBlock(tokens, -1)
			return statements
		}
	}

	statements := block(tokens)
	if src.file != "" && p.onlyDefines(statements) {
		p.Idle = append(p.Idle, src.file)
		return nil
	}
	if pattern.In(src.text, `(sys\.stdout|console\.log)\s*=[^=]|redirect_stdout`) {
		sc.stdout = sink{stream: Kept}
		p.Partial = true
	}

	p.block(statements, sc)
	p.now = join(withStatus(join(p.now, p.frame.returned), 0), *p.exited)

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
func (p *program) onlyDefines(statements []statement) bool {
	defines := false
	for _, s := range statements {
		at := index(s.head, "=")
		_, isFunction := p.functionIn(s.head[at+1:])

		switch code := spell(s.head); {
		case s.keyword == "def", s.keyword == "" && isFunction:
			defines = true
		case s.keyword == "class", s.keyword == "interface":
		case s.keyword != "":
			return false
		case len(s.head) <= 1: // a docstring, or "use strict"
		case s.head[0].is("import from") && s.head[1].kind != stringToken:
		case at < 0, strings.Contains(pattern.Get(pureCall).ReplaceAllString(code, ""), " ( "):
			return false
		}
	}
	return defines
}

// pureCall matches the calls that constants are usually made with.
const pureCall = `\b(require|join|resolve|dirname|cwd|homedir|fileURLToPath|Path` +
	`|compile|Set|Map|getenv|get|parseInt) \( `

func (p *program) at(t token) Place { return p.src.place(t.offset) }

func (p *program) block(statements []statement, sc scope) {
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
		case s.keyword == "class" && p.lang == python:
			p.block(slices.DeleteFunc(slices.Clone(s.body), func(s statement) bool { return s.keyword != "def" }), sc)
		case !IsOneOf(s.keyword, "def class interface"):
			p.compound(s, sc)
		}
	}
}

// markDead notes the exits in code that no run reaches.
func (p *program) markDead(statements []statement) {
	for _, s := range statements {
		if s.keyword != "def" {
			walk(s.head, func(rest []token) { p.visited[rest[0].offset] = true })
			p.markDead(s.body)
		}
	}
}

func (p *program) compound(s statement, sc scope) {
	head := spell(s.head)
	p.noteCollected(s.head, s.body)

	test := sc
	test.fallback = true
	p.expression(s.head, test)

	// for x in ..., with ... as x
	if at := index(s.head, "in of"); s.keyword == "for" && at > 0 {
		walk(s.head[:at], func(rest []token) { delete(p.vars, rest[0].text) })
	} else if at := index(s.head, "as"); at >= 0 && at+1 < len(s.head) {
		delete(p.vars, s.head[at+1].text)
	}

	if IsOneOf(s.keyword, "with finally switch") || strings.HasPrefix(head, "__name__ ==") {
		p.block(s.body, sc)
		return
	}

	const trouble = `(?i)^(not|!) [\w .]+ $|(not|!) .*(exists|isfile|is_file|which)` +
		`|is None|argv|isatty|isTTY|debug|verbose`
	inner := sc.branch()
	inner.incidental = sc.incidental || pattern.Get(trouble).MatchString(head) && !mentionsOutcome(head)
	p.maybe(func() { p.block(s.body, inner) })
}

// mentionsOutcome tells `if not passed` from `if not data`.
func mentionsOutcome(test string) bool {
	return pattern.Get(`(?i)ok\b|pass|success|valid|safe|allow|clean`).MatchString(test)
}

// maybe reads code that may also be skipped.
func (p *program) maybe(read func()) {
	before := p.now
	read()
	p.now = join(before, p.now)
}

func (p *program) try(s statement, handlers []statement, sc scope) {
	before := p.now
	firstAction := len(p.Actions)

	// In Python an exit is an exception, and a bare except catches it.
	outer := p.exited
	catchAll := slices.IndexFunc(handlers, func(h statement) bool {
		return p.lang == python && (len(h.head) == 0 || strings.Contains(spell(h.head), "BaseException"))
	})
	if slices.ContainsFunc(handlers, func(h statement) bool { return strings.Contains(spell(h.head), "SystemExit") }) {
		catchAll = -1
	}
	if catchAll >= 0 {
		p.exited = new([]run)
	}

	p.block(s.body, sc)
	caught := *p.exited
	p.exited = outer
	after := p.now

	// A handler deals with the hook's own trouble, unless what threw was a check.
	inner := sc.branch()
	if slices.ContainsFunc(p.Actions[firstAction:], func(a *Action) bool { return a.Kind == FailedCheck }) {
		before = join(before, after)
	} else {
		inner.incidental = true
	}

	for i, handler := range handlers {
		p.now = before
		if i == catchAll {
			p.now = withStatus(join(before, caught), 0)
		}
		if pattern.Get(`NotFound|Timeout|JSON|Import|OSError`).MatchString(spell(handler.head)) {
			inner.incidental = true
		}

		kept := maps.Clone(p.vars) // data = {} in a handler does not hide what data is
		p.block(handler.body, inner)
		maps.Copy(p.vars, kept)
		after = join(after, p.now)
	}
	p.now = after
}

func (p *program) simple(tokens []token, sc scope) {
	if len(tokens) == 0 {
		return
	}
	p.noteCollected(tokens, nil)

	switch first := tokens[0]; {
	case first.is("import from"):
		p.noteImport(tokens)
	case first.is("return"):
		p.returnWith(first, tokens[1:], sc)
	case first.is("raise throw"):
		p.expression(tokens[1:], sc)
		p.setStatus(Computed)
		p.leave(p.exited)
	case index(tokens, "= += |=") > 0 && index(tokens[:index(tokens, "= += |=")], "=> (") < 0:
		p.assignment(tokens, sc)
	default:
		p.expression(tokens, sc)
	}
}

func (p *program) returnWith(keyword token, result []token, sc scope) {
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

// noteImport makes the trace partial if the hook's work may be done in a module.
func (p *program) noteImport(tokens []token) {
	for i, t := range tokens {
		p.visited[t.offset] = true
		isModule := t.kind == stringToken || p.lang == python && i > 0 && tokens[i-1].is("import from ,")
		if !isModule {
			continue
		}

		beside := filepath.Join(filepath.Dir(p.src.file), t.text)
		_, noFolder := os.Stat(beside)
		_, noFile := os.Stat(beside + ".py")
		local := p.src.file != "" && (noFolder == nil || noFile == nil)
		if local || pattern.Get(`(?i)^[./@~]|hook|claude|^(click|typer)$`).MatchString(t.text) {
			p.Partial = true
		}
		if tokens[0].is("from") {
			return
		}
	}
}

func (p *program) notePath(t token, sc scope) {
	p.Uses = append(p.Uses, Use{Place: p.at(t), Role: Value, Name: t.text, Written: true, Optional: sc.depth > 0})
}
