package trace

import (
	"maps"
	"slices"
	"strings"

	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// call reads of(args) or, if a method is given, of.method(args), and returns the result. The token first is where the
// expression starts.
func (p *programReader) call(first token, of value, method, args token, sc scope) value {
	name := method.text
	if of.kind == namedValue {
		name = strings.TrimSuffix(of.text+"."+method.text, ".")
	}

	isExit := wordlist.Has("sys.exit exit quit os._exit SystemExit process.exit Deno.exit", name)
	isCatch := name == "catch" || strings.HasSuffix(name, ".catch")

	switch {
	case of.kind == namedValue && isExit && p.functions[name] == nil:
		p.exitWith(first, args.inner, sc)
		return value{}
	case isCatch, len(args.inner) > 0 && args.inner[0].text == "error":
		sc.incidental = true // The callback of .catch(...) or .on("error", ...) handles the hook's own errors.
	// A module's name becomes the value's name, so that fs.readFileSync is known after any alias.
	case name == "require":
		p.noteImport(args.inner)
		if len(args.inner) == 1 {
			return value{kind: namedValue, text: strings.TrimPrefix(args.inner[0].text, "node:")}
		}
		p.Partial = true
	}

	values := p.items(args, sc)
	short := name[strings.LastIndexByte(name, '.')+1:]
	// In Python x.check() is taken for the script's own method, unless libraries commonly have one of that name.
	ownMethod := p.lang == python && !wordlist.Has("get run load", short)
	if function := p.functions[short]; function != nil && (short == name || ownMethod) {
		return p.invoke(function, values, false, sc)
	}

	if of.kind == namedValue {
		return p.library(first, name, args, values, sc)
	}
	return p.method(first, of, method, args, values, sc)
}

// method reads a call of a method on a value that the program holds, such as data.get("tool_name").
func (p *programReader) method(first token, of value, method, args token, values []value, sc scope) value {
	hasTextArgument := len(values) > 0 && values[0].kind == textValue

	switch {
	case of.kind == inputValue && method.text == "json":
		return p.parseJSON(first, of, sc)
	case of.kind == inputValue:
		return of // After read(), toString() or trim() the value is still the input.
	case of.kind == payloadValue && method.text == "get" && hasTextArgument:
		// In data.get("a", data.get("b")), either field will do.
		sc.alternative = sc.alternative || len(values) > 1 && values[1].kind == payloadValue
		return p.member(of, token{text: values[0].text, offset: args.inner[0].offset}, sc)
	case of.kind == objectValue:
		p.forget(first.text) // A method such as update() or setdefault() may change the object.
	case of.kind == textValue && wordlist.Has("strip trim", method.text) && isKnown(of.text):
		return value{kind: textValue, text: strings.TrimSpace(of.text)}
	case wordlist.Has("write write_text", method.text):
		p.record(&p.SideEffects, Action{Place: p.at(first)}, sc)
	}
	return value{}
}

// library reads a call of a function that the program did not define, such as print or JSON.parse.
func (p *programReader) library(first token, name string, args token, values []value, sc scope) value {
	argument := value{}
	if len(values) > 0 {
		argument = values[0]
	}

	switch short := name[strings.LastIndexByte(name, '.')+1:]; {
	case wordlist.Has("print console.log console.info", name):
		p.printValues(first, printTarget(args, sc), values, sc)
	case wordlist.Has("console.error console.warn sys.stderr.write process.stderr.write", name):
		p.printValues(first, sc.stderr, values, sc)
	case wordlist.Has("sys.stdout.write process.stdout.write", name):
		p.printValues(first, sc.stdout, values, sc)
	case name == "json.dump" && len(values) > 1 && values[1] == value{kind: namedValue, text: "sys.stdout"}:
		p.printValues(first, sc.stdout, []value{encodedAsJSON(argument)}, sc)
	case wordlist.Has("json.dumps JSON.stringify", name):
		return encodedAsJSON(argument)
	case wordlist.Has("json.load json.loads JSON.parse", name):
		return p.parseJSON(first, argument, sc)
	case wordlist.Has("os.getenv getenv os.environ.get environ.get Deno.env.get", name) && argument.kind == textValue:
		// An empty default, as in os.getenv("X", ""), only avoids an error. It is no stand-in for the value.
		sc.defaulted = sc.defaulted || len(values) > 1 && !wordlist.Has(`"" "{}" null`, values[1].json())
		p.noteVariable(p.at(first), argument.text, sc)
	// Python's input(), readFileSync(0) and Buffer.concat(chunks) all give the hook's input.
	case name == "input", wordlist.Has("readFileSync open", short) && wordlist.Has("0 /dev/stdin", argument.text),
		argument.kind == inputValue && wordlist.Has("concat String str readFileSync text", short):
		p.ReadsInput = true
		p.noteOpened(p.at(first), argument.text, sc)
		return value{kind: inputValue}
	case wordlist.Has("open Path chdir readFileSync appendFileSync writeFileSync", short) && argument.kind == textValue:
		p.notePath(token{text: argument.text, offset: args.inner[0].offset}, sc)
		p.record(&p.SideEffects, Action{Place: p.at(first)}, sc)
	case strings.HasPrefix(name, "subprocess."),
		wordlist.Has("system exec execSync execFileSync spawn spawnSync", short):
		p.startProcess(first, args, sc)
	case wordlist.Has("load_dotenv dotenv.load_dotenv dotenv.config", name):
		p.MaySetVariables = true
	case wordlist.Has("eval Object.assign", name):
		p.Partial = true
	case wordlist.Has("open dump write appendFileSync writeFileSync post fetch urlopen", short):
		p.record(&p.SideEffects, Action{Place: p.at(first)}, sc)
	}
	return value{}
}

// encodedAsJSON returns the result of json.dumps or JSON.stringify. Only that of an object is known.
func encodedAsJSON(v value) value {
	if v.kind != objectValue {
		return value{}
	}
	return value{kind: textValue, text: v.text}
}

// parseJSON returns the result of parsing a text. Only that of the hook's input is known.
func (p *programReader) parseJSON(at token, text value, sc scope) value {
	if text.kind != inputValue {
		return value{}
	}

	if p.input == "" {
		p.input = strings.TrimSpace(p.readInput(p.at(at), sc))
	}
	if p.input != payload {
		return value{}
	}
	return value{kind: payloadValue}
}

// printTarget returns the stream that the file= argument of Python's print names.
func printTarget(args token, sc scope) sink {
	for _, argument := range splitAt(args.inner, ",") {
		switch code := spaced(argument); {
		case !strings.HasPrefix(code, "file = "), strings.HasSuffix(code, "stdout "):
		case strings.HasSuffix(code, "stderr "):
			return sc.stderr
		default:
			return sink{stream: Captured}
		}
	}
	return sc.stdout
}

// printValues records a print of values with spaces between them.
func (p *programReader) printValues(at token, to sink, values []value, sc scope) {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = v.printed()
		if v.kind == objectValue { // An object is shown in the language's own notation, which is not JSON.
			parts[i] = strings.ReplaceAll(v.text, `"`, "'")
		}
	}
	p.print(p.at(at), to, strings.Join(parts, " ")+"\n", sc)
}

// startProcess reads a call that starts another program, such as subprocess.run. The status and the output of that
// program go to the script, and not to the client.
func (p *programReader) startProcess(at, args token, sc scope) {
	var words []string
	for _, t := range flatten(args.inner) {
		if t.kind == stringToken {
			words = append(words, strings.Fields(t.text)...)
		}
	}

	if name, _ := checkName(words); name != "" {
		p.record(&p.FailedChecks, Action{Place: p.at(at), Text: name, Stream: Captured}, sc)
	} else {
		p.record(&p.SideEffects, Action{Place: p.at(at)}, sc)
	}
}

// exitWith reads an exit with the given argument, and works out the statuses that it may have.
func (p *programReader) exitWith(at token, argument []token, sc scope) {
	// In sys.exit(main()), each return of main is an exit.
	if len(argument) == 2 && argument[1].is("(") && p.functions[argument[0].text] != nil {
		p.invoke(p.functions[argument[0].text], p.items(argument[1], sc), true, sc)
		p.leave(&p.exited)
		return
	}

	last := len(argument) - 1
	statuses := []int{Computed}
	switch v := p.expression(argument, sc); {
	case len(argument) == 0, v.text == "null":
		statuses = []int{0}
	case v.kind == literalValue:
		statuses = parseStatuses(v.text)
	case v.kind == textValue && p.lang == python: // sys.exit("text") prints the text and exits with 1.
		p.print(p.at(at), sc.stderr, v.text, sc)
		statuses = []int{1}
	case len(argument) > 4 && argument[1].is("if") && argument[last-1].is("else"): // As in `1 if bad else 0`.
		statuses = parseStatuses(argument[0].text, argument[last].text)
	case len(argument) > 4 && argument[last-3].is("?"): // As in `bad ? 1 : 0`.
		statuses = parseStatuses(argument[last-2].text, argument[last].text)
	}
	p.exit(p.at(at), statuses, sc)
}

// invoke reads a function's body with its parameters bound to args, and returns its result. If exits is set, each
// return is an exit.
func (p *programReader) invoke(function *statement, args []value, exits bool, sc scope) value {
	caller := p.frame
	p.frame = frame{vars: maps.Clone(caller.vars), exits: exits}
	defer func() { p.frame = caller }()
	sc.assignedTo = ""
	sc.incidental = sc.incidental || isLogger(function.head[0].text)

	params := function.parameters()
	for i, param := range params {
		p.vars[param] = value{}
		if i < len(args) {
			p.vars[param] = args[i]
		}
	}
	p.descend(function, func() { p.block(function.body, sc) })

	// The function may have changed a global, or an object that it was given.
	changedParam := slices.ContainsFunc(params, func(name string) bool { return p.vars[name].kind == mixedValue })
	for name, old := range caller.vars {
		changedGlobal := p.vars[name] != old && !slices.Contains(params, name)
		changedArgument := changedParam && slices.Contains(args, old)
		holdsInput := old.kind == payloadValue || old.kind == inputValue
		if (changedGlobal || changedArgument) && !holdsInput {
			caller.vars[name] = value{kind: mixedValue}
		}
	}

	// A function that touches stdin without parsing it is taken for a helper that returns the input in a promise.
	code := spaced(headsOf(function.body...))
	onlyReads := strings.Contains(code, ". stdin") && !regex.Matches(code, `\. (parse|loads?|json) \(`)
	if p.result.kind == unknownValue && onlyReads {
		return value{kind: inputValue}
	}
	return p.result
}

// callback reads a function that is passed on as a value, so that it may or may not run.
func (p *programReader) callback(function *statement, sc scope) {
	p.maybe(func() { p.invoke(function, nil, false, sc.branch()) })
}
