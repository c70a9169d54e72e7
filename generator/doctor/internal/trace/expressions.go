package trace

import (
	"encoding/json"
	"slices"
	"strings"
)

type valueKind int

const (
	unknownValue valueKind = iota
	mixedValue             // one of several
	textValue
	literalValue // a number, true, false or null, as JSON
	objectValue  // as JSON, with [Unknown] for a key or a value that is not known
	inputValue   // standard input, not yet parsed
	payloadValue // the parsed input, or the part of it that text is the path of
	namedValue   // something that the program did not define, such as sys.stdout
)

type value struct {
	kind valueKind
	text string
}

// printed returns the value as print would show it.
func (v value) printed() string {
	if v.kind == textValue || v.kind == literalValue {
		return v.text
	}
	return Unknown
}

func (v value) json() string {
	if v.kind == objectValue || v.kind == literalValue {
		return v.text
	}
	encoded, _ := json.Marshal(v.printed())
	return string(encoded)
}

// expression reads the calls in tokens and returns their value, where that is plain.
func (p *program) expression(tokens []token, sc scope) value {
	if len(tokens) == 0 || !p.step() {
		return value{}
	}

	if function, isFunction := p.functionIn(tokens); isFunction {
		p.maybe(func() { p.invoke(function, nil, &frame{}, sc.branch()) })
		return value{}
	}

	if alternatives := cut(tokens, "or || ?? and && if else ? : for"); len(alternatives) > 1 {
		return p.alternatives(tokens, alternatives, sc)
	}

	var operands []value
	joined := true // the operands are only put one after another
	for len(tokens) > 0 {
		switch first := tokens[0]; {
		case first.is("await new + !"):
			joined = joined && !first.is("!")
			tokens = tokens[1:]
		case first.is("as") && p.lang == javaScript:
			tokens = nil
		case first.kind == symbolToken:
			joined = false
			tokens = tokens[1:]
		default:
			var operand value
			operand, tokens = p.chain(tokens, sc)
			operands = append(operands, operand)
		}
	}

	if joined && len(operands) == 1 {
		return operands[0]
	}
	if !slices.ContainsFunc(operands, func(v value) bool { return v.kind == textValue }) || !joined {
		return value{}
	}

	var text strings.Builder
	for _, operand := range operands {
		text.WriteString(operand.printed())
	}
	return value{kind: textValue, text: bounded(text.String())}
}

// alternatives reads `a or b` and its kin. Only the input and its parts keep their value through a default.
func (p *program) alternatives(tokens []token, pieces [][]token, sc scope) value {
	sources := 0
	for _, piece := range pieces {
		if len(piece) > 1 || len(piece) == 1 && piece[0].kind == nameToken && !piece[0].is("None null undefined") {
			sources++
		}
	}
	sc.fallback = sc.fallback || sources > 1
	sc.alternative = sc.alternative || sources > 1 && index(tokens, "or || ??") >= 0

	var result value
	for i, piece := range pieces {
		var v value
		read := len(p.Variables)
		if i == 0 && index(tokens, "if for") < 0 {
			v = p.expression(piece, sc)
		} else {
			p.maybe(func() { v = p.expression(piece, sc.branch()) })
		}

		if last := pieces[len(pieces)-1]; i < len(pieces)-1 && len(last) == 1 && isDefault(last[0]) {
			for j := range p.Variables[read:] {
				p.Variables[read+j].Defaulted = true
			}
		}

		if (v.kind == inputValue && result.kind == unknownValue || v.kind == payloadValue &&
			result.kind != payloadValue) &&
			index(tokens, "for and &&") < 0 {
			result = v
		}
	}
	return result
}

// isDefault reports whether a token is a string that can stand in for a missing value.
func isDefault(t token) bool { return t.kind == stringToken && t.text != "" && t.text != "{}" }

// chain reads an operand with the members, indexes and calls that follow it.
func (p *program) chain(tokens []token, sc scope) (value, []token) {
	first := tokens[0]
	v := p.operand(first, sc)
	if _, defined := p.functions[first.text]; defined && first.kind == nameToken && (len(tokens) == 1 ||
		!tokens[1].is("(")) {
		p.maybe(func() { p.callNamed(first.text, nil, &frame{}, sc.branch()) }) // it is passed on, as a callback
	}

	for tokens = tokens[1:]; len(tokens) > 0; {
		switch next := tokens[0]; {
		case next.is("("):
			v = p.call(first, v, token{}, next, sc)
			tokens = tokens[1:]
		case next.is("["):
			v = p.subscript(v, next, sc)
			tokens = tokens[1:]
		case !next.is(". ?.") || len(tokens) == 1:
			return v, tokens
		case tokens[1].kind != nameToken: // ?.[key]
			tokens = tokens[1:]
		case len(tokens) > 2 && tokens[2].is("("):
			p.visited[tokens[1].offset] = true
			v = p.call(first, v, tokens[1], tokens[2], sc)
			tokens = tokens[3:]
		default:
			v = p.member(v, tokens[1], sc)
			tokens = tokens[2:]
		}
	}
	return v, nil
}

func (p *program) operand(t token, sc scope) value {
	p.visited[t.offset] = true

	switch {
	case t.kind == stringToken:
		return value{kind: textValue, text: t.text}
	case t.is("{"):
		return p.object(t, sc)
	case t.kind == groupToken:
		items := p.items(t, sc)
		if len(items) == 1 && t.is("(") {
			return items[0]
		}
		return value{}
	case t.is("True true False false"):
		return value{kind: literalValue, text: strings.ToLower(t.text)}
	case t.is("None null"):
		return value{kind: literalValue, text: "null"}
	case strings.Trim(t.text, "0123456789") == "":
		return value{kind: literalValue, text: t.text}
	}

	if v, known := p.vars[t.text]; known {
		return v
	}
	return value{kind: namedValue, text: t.text}
}

func (p *program) items(group token, sc scope) []value {
	var values []value
	for _, item := range cut(group.inner, ",") {
		if len(item) > 2 && item[1].is("=") { // a keyword argument
			p.expression(item[2:], sc)
			continue
		}
		values = append(values, p.expression(item, sc))
	}
	return values
}

func (p *program) object(group token, sc scope) value {
	var members []string
	for _, item := range cut(group.inner, ",") {
		key, member := value{}, value{}
		switch {
		case len(item) == 0:
			continue
		case len(item) > 2 && item[1].is(":") && item[0].kind != groupToken:
			key = value{kind: textValue, text: item[0].text}
			if item[0].kind == nameToken && p.lang == python {
				key = p.vars[item[0].text]
			}
			member = p.memberValue(item[2:], sc)
		case len(item) == 1 && item[0].kind == nameToken && p.lang != python: // {reason}
			key = value{kind: textValue, text: strings.TrimPrefix(item[0].text, "$")}
			member = p.vars[item[0].text]
		case p.lang != jq:
			p.expression(item, sc)
		}
		members = append(members, value{kind: textValue, text: key.printed()}.json()+":"+member.json())
	}

	text := bounded("{" + strings.Join(members, ",") + "}")
	if text == Unknown {
		return value{}
	}
	return value{kind: objectValue, text: text}
}

func (p *program) memberValue(tokens []token, sc scope) value {
	switch {
	case p.lang != jq:
		return p.expression(tokens, sc)
	case len(tokens) == 1 && !tokens[0].is("( ["):
		return p.operand(tokens[0], sc)
	}
	return value{}
}

func (p *program) subscript(of value, index token, sc scope) value {
	key := p.expression(index.inner, sc)
	if key.kind != textValue && key.kind != literalValue || !isKnown(key.text) {
		return value{}
	}
	return p.member(of, token{text: key.text, offset: index.offset}, sc)
}

// member reads of.name or of["name"].
func (p *program) member(of value, name token, sc scope) value {
	switch {
	case of.kind == payloadValue:
		path := strings.TrimPrefix(of.text+"."+name.text, ".")
		p.Fields = append(p.Fields, Field{Place: p.at(name), Path: path, Fallback: sc.alternative})
		return value{kind: payloadValue, text: path}
	case of.kind == inputValue:
		return of // sys.stdin.buffer
	case of.kind != namedValue:
		return value{}
	case IsOneOf(of.text, "os.environ environ process.env Bun.env Deno.env") && name.text != "get":
		p.noteVariable(name, name.text, false, sc)
		return value{}
	case !p.hasArgs && IsOneOf(of.text+"."+name.text, "sys.argv.1 process.argv.2") && p.src.file != "":
		p.noteVariable(name, "1", false, sc)
		return value{}
	}

	full := of.text + "." + name.text
	if IsOneOf(full, "sys.stdin process.stdin Bun.stdin") {
		return value{kind: inputValue}
	}
	p.Partial = p.Partial || full == "sys.path"
	return value{kind: namedValue, text: full}
}

func (p *program) noteVariable(at token, name string, defaulted bool, sc scope) {
	p.Variables = append(p.Variables, Variable{
		Place: p.at(at), Name: name, Holder: sc.holder, Defaulted: defaulted, Fallback: sc.fallback,
	})
}

// functionIn reads tokens that are nothing but a function: an arrow, a function expression or a lambda.
func (p *program) functionIn(tokens []token) (statement, bool) {
	if len(tokens) > 1 && tokens[0].is("async") {
		tokens = tokens[1:]
	}

	arrow := index(tokens, "=>")
	if p.lang == python && len(tokens) > 0 && tokens[0].is("lambda") {
		arrow = index(tokens, ":")
	}

	switch {
	case len(tokens) > 2 && tokens[0].is("function") && tokens[len(tokens)-1].is("{"):
		return statement{head: tokens[1 : len(tokens)-1], body: javaScriptBlock(tokens[len(tokens)-1].inner)}, true
	case arrow < 1 || arrow == len(tokens)-1 || arrow > 1 && p.lang != python && !tokens[1].is(":"):
		return statement{}, false
	}

	head := tokens[:arrow]
	if !head[0].is("(") {
		head = []token{{kind: groupToken, text: "(", inner: head[len(head)-1:]}}
	}

	body := tokens[arrow+1:]
	if len(body) == 1 && body[0].is("{") && p.lang == javaScript {
		return statement{head: head, body: javaScriptBlock(body[0].inner)}, true
	}
	if index(body, "= +=") > 0 {
		return statement{head: head, body: []statement{{head: body}}}, true
	}
	return statement{head: head, body: []statement{{head: append([]token{{text: "return"}}, body...)}}}, true
}
