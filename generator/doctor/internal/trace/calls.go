package trace

import (
	"maps"
	"slices"
	"strings"
)

// call reads of(args) or, if a method is given, of.method(args). first is where the expression starts.
func (p *program) call(first token, of value, method, args token, sc scope) value {
	name := method.text
	if of.kind == namedValue {
		name = strings.TrimSuffix(of.text+"."+method.text, ".")
	}

	switch {
	case of.kind == namedValue && IsOneOf(name, "sys.exit exit quit os._exit SystemExit process.exit Deno.exit") &&
		p.functions[name].body == nil:
		p.exitWith(first, args.inner, sc)
		return value{}
	case name == "catch" || strings.HasSuffix(name, ".catch") || len(args.inner) > 0 && args.inner[0].text == "error":
		sc.incidental = true // .catch(...), .on("error", ...)
	case name == "require":
		p.noteImport(args.inner)
		if len(args.inner) == 1 {
			return value{kind: namedValue, text: strings.TrimPrefix(args.inner[0].text, "node:")}
		}
		p.Partial = true
	}

	values := p.items(args, sc)
	short := name[strings.LastIndexByte(name, '.')+1:]
	if _, defined := p.functions[short]; defined && (short == name || p.lang == python &&
		!IsOneOf(short, "get run load")) {
		return p.callNamed(short, values, &frame{}, sc)
	}

	if of.kind == namedValue {
		return p.library(first, name, args, values, sc)
	}
	return p.method(first, of, method, args, values, sc)
}

func (p *program) method(first token, of value, method, args token, values []value, sc scope) value {
	switch {
	case of.kind == inputValue && method.text == "json":
		return p.parse(first, of, sc)
	case of.kind == inputValue:
		return of // read(), toString(), trim()
	case of.kind == payloadValue && method.text == "get" && len(values) > 0 && values[0].kind == textValue:
		sc.alternative = sc.alternative || len(values) > 1 && values[1].kind == payloadValue
		return p.member(of, token{text: values[0].text, offset: args.inner[0].offset}, sc)
	case of.kind == objectValue:
		p.forget(first.text) // update(), setdefault()
	case of.kind == textValue && IsOneOf(method.text, "strip trim") && isKnown(of.text):
		return value{kind: textValue, text: strings.TrimSpace(of.text)}
	case IsOneOf(method.text, "write write_text"):
		p.act(Action{Place: p.at(first), Kind: Work}, sc)
	}
	return value{}
}

// library reads a call of the language's own functions.
func (p *program) library(first token, name string, args token, values []value, sc scope) value {
	argument := value{}
	if len(values) > 0 {
		argument = values[0]
	}

	switch short := name[strings.LastIndexByte(name, '.')+1:]; {
	case IsOneOf(name, "print console.log console.info"):
		p.printValues(first, p.printTarget(args, sc), values, sc)
	case IsOneOf(name, "console.error console.warn sys.stderr.write process.stderr.write"):
		p.printValues(first, sc.stderr, values, sc)
	case IsOneOf(name, "sys.stdout.write process.stdout.write"):
		p.printValues(first, sc.stdout, values, sc)
	case name == "json.dump" && len(values) > 1 && values[1] == value{kind: namedValue, text: "sys.stdout"}:
		p.printValues(first, sc.stdout, []value{encoded(argument)}, sc)
	case IsOneOf(name, "json.dumps JSON.stringify"):
		return encoded(argument)
	case IsOneOf(name, "json.load json.loads JSON.parse"):
		return p.parse(first, argument, sc)
	case IsOneOf(name, "os.getenv getenv os.environ.get environ.get Deno.env.get") && argument.kind == textValue:
		defaulted := len(values) > 1 && !IsOneOf(values[1].json(), `"" "{}" null`)
		p.noteVariable(first, argument.text, defaulted, sc)
	case name == "input", IsOneOf(short, "readFileSync open") && IsOneOf(argument.text, "0 /dev/stdin"),
		argument.kind == inputValue && IsOneOf(short, "concat String str readFileSync text"):
		p.ReadsInput = true
		return value{kind: inputValue}
	case IsOneOf(short, "open Path chdir readFileSync appendFileSync writeFileSync") && argument.kind == textValue:
		p.notePath(token{text: argument.text, offset: args.inner[0].offset}, sc)
		p.act(Action{Place: p.at(first), Kind: Work}, sc)
	case strings.HasPrefix(name, "subprocess.") || IsOneOf(short, "system exec execSync execFileSync spawn spawnSync"):
		p.start(first, args, sc)
	case IsOneOf(name, "load_dotenv dotenv.load_dotenv dotenv.config"):
		p.SetsUnseen = true
	case IsOneOf(name, "eval Object.assign"):
		p.Partial = true
	case IsOneOf(short, "open dump write appendFileSync writeFileSync post fetch urlopen"):
		p.act(Action{Place: p.at(first), Kind: Work}, sc)
	}
	return value{}
}

func encoded(v value) value {
	if v.kind != objectValue {
		return value{}
	}
	return value{kind: textValue, text: v.text}
}

func (p *program) parse(at token, text value, sc scope) value {
	if text.kind != inputValue {
		return value{}
	}

	if p.input == "" {
		p.input = strings.TrimSpace(p.readInput(p.at(at), sc))
	}
	if p.input != payload {
		return value{}
	}

	p.parses++
	return value{kind: payloadValue}
}

// printTarget reads print's file=.
func (p *program) printTarget(args token, sc scope) sink {
	for _, item := range cut(args.inner, ",") {
		switch spelt := spell(item); {
		case !strings.HasPrefix(spelt, "file = "), strings.HasSuffix(spelt, "stdout "):
		case strings.HasSuffix(spelt, "stderr "):
			return sc.stderr
		default:
			return sink{stream: Kept}
		}
	}
	return sc.stdout
}

func (p *program) printValues(at token, to sink, values []value, sc scope) {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = v.printed()
		if v.kind == objectValue { // shown in the language's own notation, which is not JSON
			parts[i] = strings.ReplaceAll(v.text, `"`, "'")
		}
	}
	p.print(p.at(at), to, strings.Join(parts, " ")+"\n", sc)
}

// start reads the start of another program, whose status the code then has in hand.
func (p *program) start(at, args token, sc scope) {
	var words []string
	walk(args.inner, func(rest []token) {
		if rest[0].kind == stringToken {
			words = append(words, strings.Fields(rest[0].text)...)
		}
	})

	action := Action{Place: p.at(at), Kind: Work}
	if name, _ := checkIn(words); name != "" {
		action = Action{Place: p.at(at), Kind: FailedCheck, Text: name, Stream: Kept}
	}
	p.act(action, sc)
}

func (p *program) exitWith(at token, argument []token, sc scope) {
	if len(argument) == 2 && argument[1].is("(") && p.functions[argument[0].text].body != nil { // sys.exit(main())
		p.callNamed(argument[0].text, p.items(argument[1], sc), &frame{exits: true}, sc)
		p.setStatus(0)
		p.leave(p.exited)
		return
	}

	statuses := []int{Computed}
	switch v := p.expression(argument, sc); {
	case len(argument) == 0, v.text == "null":
		statuses = []int{0}
	case v.kind == literalValue:
		statuses = parseStatuses([]string{v.text})
	case v.kind == textValue && p.lang == python:
		p.print(p.at(at), sc.stderr, v.text, sc)
		statuses = []int{1}
	case len(argument) > 4 && argument[1].is("if") && argument[len(argument)-2].is("else"): // 1 if bad else 0
		statuses = parseStatuses([]string{argument[0].text, argument[len(argument)-1].text})
	case len(argument) > 4 && argument[len(argument)-4].is("?"): // bad ? 1 : 0
		statuses = parseStatuses([]string{argument[len(argument)-3].text, argument[len(argument)-1].text})
	}
	p.exit(p.at(at), statuses, p.exited, sc)
}

func (p *program) callNamed(name string, args []value, f *frame, sc scope) value {
	if slices.Contains(p.running, name) {
		return value{}
	}

	sc.incidental = sc.incidental || isLogger(name)
	p.running = append(p.running, name)
	defer func() { p.running = p.running[:len(p.running)-1] }()

	parses := p.parses
	function := p.functions[name]
	p.invoke(function, args, f, sc)

	// A helper that waits for the input in a promise.
	if f.result.kind == unknownValue && parses == p.parses && readsStdin(function.body) {
		return value{kind: inputValue}
	}
	return f.result
}

func readsStdin(body []statement) bool {
	return slices.ContainsFunc(body, func(s statement) bool {
		return strings.Contains(spell(s.head), ". stdin") || readsStdin(s.body)
	})
}

func (p *program) invoke(function statement, args []value, f *frame, sc scope) {
	outerVars := p.vars
	outerFrame := p.frame
	p.vars = maps.Clone(outerVars)
	p.frame = f
	sc.holder = ""

	var params []string
	if group := index(function.head, "("); group >= 0 {
		for _, param := range cut(function.head[group].inner, ",") {
			if len(param) > 0 && !param[0].is("self cls") {
				params = append(params, param[0].text)
			}
		}
	}
	for i, param := range params {
		p.vars[param] = value{}
		if i < len(args) {
			p.vars[param] = args[i]
		}
	}

	p.descend(func() { p.block(function.body, sc) })
	p.now = join(p.now, f.returned)

	// The function may have changed a global, or an object that it was given.
	changedParam := slices.ContainsFunc(params, func(name string) bool { return p.vars[name].kind == mixedValue })
	for name, old := range outerVars {
		changed := p.vars[name] != old && !slices.Contains(params, name) || changedParam && slices.Contains(args, old)
		if changed && old.kind != payloadValue && old.kind != inputValue {
			outerVars[name] = value{kind: mixedValue}
		}
	}
	p.vars = outerVars
	p.frame = outerFrame
}
