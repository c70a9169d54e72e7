package trace

import (
	"encoding/json"
	"slices"
	"strings"

	"sentinela/internal/sys/wordlist"
)

// valueKind says what is known of a value, and so what the value's text means.
type valueKind int

const (
	unknownValue valueKind = iota // Nothing is known.
	mixedValue                    // The value is one of several, or was changed in place.
	textValue                     // A string.
	literalValue                  // A number, true, false or null. The text is its JSON.
	objectValue                   // An object. The text is its JSON, with [Unknown] for unknown keys and values.
	inputValue                    // Standard input, not yet parsed.
	payloadValue                  // The parsed input, or a part of it. The text is the path to that part.
	namedValue                    // Something that the program did not define. The text is its name, as in sys.stdout.
)

// value is what is known of the result of a Python or JavaScript expression. The zero value is unknown.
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

// json returns the value as it would appear in a JSON object. An unknown value becomes an unknown string.
func (v value) json() string {
	if v.kind == objectValue || v.kind == literalValue {
		return v.text
	}
	encoded, _ := json.Marshal(v.printed())
	return string(encoded)
}

// expression reads the calls in tokens and returns their value, where that is plain.
func (p *programReader) expression(tokens []token, sc scope) value {
	if len(tokens) == 0 || !p.step() {
		return value{}
	}

	if function := p.functionIn(tokens); function != nil {
		p.callback(function, sc)
		return value{}
	}

	if alternatives := splitAt(tokens, "or || ?? and && if else ? : for"); len(alternatives) > 1 {
		return p.alternatives(tokens, alternatives, sc)
	}

	var operands []value
	joined := true // So far the operands are only concatenated with +.
	for len(tokens) > 0 {
		switch first := tokens[0]; {
		case first.is("await new + !"):
			joined = joined && !first.is("!")
			tokens = tokens[1:]
		case first.is("as") && p.lang == javaScript: // The rest is a TypeScript type.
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

// alternatives reads the pieces of an expression such as `a or b`, `a && b` or `a ? b : c`. The result is known only if
// one of the pieces is the input or a part of it, as in `data.get("tool_input") or {}`.
func (p *programReader) alternatives(tokens []token, pieces [][]token, sc scope) value {
	// A source is a piece that may supply a real value, unlike a constant default such as "" or None.
	sources := 0
	for _, piece := range pieces {
		isName := len(piece) == 1 && piece[0].kind == nameToken && !piece[0].is("None null undefined")
		if len(piece) > 1 || isName {
			sources++
		}
	}
	sc.fallback = sc.fallback || sources > 1
	sc.alternative = sc.alternative || sources > 1 && indexOf(tokens, "or || ??") >= 0
	// In `os.getenv("X") or "main"`, the last piece is a default for the variables before it.
	last := pieces[len(pieces)-1]
	sc.defaulted = sc.defaulted || len(last) == 1 && isDefault(last[0])

	var result value
	for i, piece := range pieces {
		var v value
		// The first piece always runs, except in `a if b else c` and in a comprehension.
		if i == 0 && indexOf(tokens, "if for") < 0 {
			v = p.expression(piece, sc)
		} else {
			p.maybe(func() { v = p.expression(piece, sc.branch()) })
		}

		firstInput := v.kind == inputValue && result.kind == unknownValue
		firstPayload := v.kind == payloadValue && result.kind != payloadValue
		if (firstInput || firstPayload) && indexOf(tokens, "for and &&") < 0 {
			result = v
		}
	}
	return result
}

// isDefault reports whether a token is a string that can stand in for a missing value.
func isDefault(t token) bool { return t.kind == stringToken && t.text != "" && t.text != "{}" }

// chain reads an operand with the members, indexes and calls that follow it, as in a.b["c"](d). It returns the value
// and the tokens that are left.
func (p *programReader) chain(tokens []token, sc scope) (value, []token) {
	first := tokens[0]
	v := p.operand(first, sc)
	isCalled := len(tokens) > 1 && tokens[1].is("(")
	if function := p.functions[first.text]; function != nil && first.kind == nameToken && !isCalled {
		p.callback(function, sc)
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
		case tokens[1].kind != nameToken: // As in data?.[key].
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

// operand returns the value of one token: a literal, a group in brackets, or a name.
func (p *programReader) operand(t token, sc scope) value {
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

// items reads the comma-separated expressions in a group, and returns the values of the positional ones.
func (p *programReader) items(group token, sc scope) (values []value) {
	for _, item := range splitAt(group.inner, ",") {
		if len(item) > 2 && item[1].is("=") { // A keyword argument.
			p.expression(item[2:], sc)
			continue
		}
		values = append(values, p.expression(item, sc))
	}
	return values
}

// object reads an object or a dict in braces, and returns it as JSON.
func (p *programReader) object(group token, sc scope) value {
	var members []string
	for _, item := range splitAt(group.inner, ",") {
		key, member := value{}, value{}
		switch {
		case len(item) == 0:
			continue
		case len(item) > 2 && item[1].is(":") && item[0].kind != groupToken:
			key = value{kind: textValue, text: item[0].text}
			// In Python a bare key is a variable. In JavaScript it is the key's text.
			if item[0].kind == nameToken && p.lang == python {
				key = p.vars[item[0].text]
			}
			member = p.expression(item[2:], sc)
		case len(item) == 1 && item[0].kind == nameToken && p.lang != python: // As in {reason}, or jq's {$reason}.
			key = value{kind: textValue, text: strings.TrimPrefix(item[0].text, "$")}
			member = p.vars[item[0].text]
		default:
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

// subscript reads of[index], which is a member if the index is known.
func (p *programReader) subscript(of value, index token, sc scope) value {
	key := p.expression(index.inner, sc)
	if key.kind != textValue && key.kind != literalValue || !isKnown(key.text) {
		return value{}
	}
	return p.member(of, token{text: key.text, offset: index.offset}, sc)
}

// member reads of.name or of["name"].
func (p *programReader) member(of value, name token, sc scope) value {
	switch {
	case of.kind == payloadValue:
		path := strings.TrimPrefix(of.text+"."+name.text, ".")
		p.Fields = append(p.Fields, Field{Place: p.at(name), Path: path, Fallback: sc.alternative})
		return value{kind: payloadValue, text: path}
	case of.kind == inputValue:
		return of // As in sys.stdin.buffer.
	case of.kind != namedValue:
		return value{}
	case wordlist.Has("os.environ environ process.env Bun.env Deno.env", of.text) && name.text != "get":
		p.noteVariable(p.at(name), name.text, sc)
		return value{}
	case !p.hasArgs && wordlist.Has("sys.argv.1 process.argv.2", of.text+"."+name.text) && p.src.file != "":
		p.noteVariable(p.at(name), "1", sc)
		return value{}
	}

	full := of.text + "." + name.text
	if wordlist.Has("sys.stdin process.stdin Bun.stdin", full) {
		return value{kind: inputValue}
	}
	// A script that changes sys.path imports modules that are not read.
	p.Partial = p.Partial || full == "sys.path"
	return value{kind: namedValue, text: full}
}

// functionIn reads tokens that are nothing but a function: an arrow, a function expression or a lambda. It returns nil
// for anything else.
func (p *programReader) functionIn(tokens []token) *statement {
	if len(tokens) > 1 && tokens[0].is("async") {
		tokens = tokens[1:]
	}

	arrow := indexOf(tokens, "=>")
	if p.lang == python && len(tokens) > 0 && tokens[0].is("lambda") {
		arrow = indexOf(tokens, ":")
	}

	hasBothSides := arrow >= 1 && arrow < len(tokens)-1
	// In JavaScript the parameters are one token, which only a return type may follow: (a): string => a.
	tooLongForHead := arrow > 1 && p.lang != python && !tokens[1].is(":")

	switch {
	case len(tokens) > 2 && tokens[0].is("function") && tokens[len(tokens)-1].is("{"):
		return &statement{head: tokens[1 : len(tokens)-1], body: javaScriptBlock(tokens[len(tokens)-1].inner)}
	case !hasBothSides, tooLongForHead:
		return nil
	}

	head := tokens[:arrow]
	// A single parameter, as in `d => ...`, has no parentheses.
	if !head[0].is("(") {
		head = []token{{kind: groupToken, text: "(", inner: head[len(head)-1:]}}
	}

	body := tokens[arrow+1:]
	if len(body) == 1 && body[0].is("{") && p.lang == javaScript {
		return &statement{head: head, body: javaScriptBlock(body[0].inner)}
	}
	if indexOf(body, "= +=") > 0 {
		return &statement{head: head, body: []statement{{head: body}}}
	}
	// A body that is only an expression returns its value.
	return &statement{head: head, body: []statement{{head: append([]token{{text: "return"}}, body...)}}}
}
