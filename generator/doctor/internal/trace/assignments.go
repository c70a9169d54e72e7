package trace

import (
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
)

func (p *program) assignment(tokens []token, sc scope) {
	at := index(tokens, "= += |=")
	target, source := tokens[:at], tokens[at+1:]
	if len(target) > 1 && target[0].is("const let var") {
		target = target[1:]
	}

	name := target[0].text
	plain := len(target) == 1 || target[1].is(":")
	if function, isFunction := p.functionIn(source); isFunction && plain {
		function.head = append([]token{target[0]}, function.head...)
		p.functions[name] = function
		return
	}

	if spelt := spell(target); spelt == "process . exitCode " {
		// The status is set, and the code goes on.
		p.visited[target[2].offset] = true
		p.maybe(func() { p.exitWith(target[0], source, sc) })
		return
	} else if match := pattern.Get(`\benv(?:iron)? [.\[] "?(\w+)`).FindStringSubmatch(spelt); match != nil {
		p.assigned[match[1]]++
	}

	sc.holder = "." + name // apart from the environment's names
	p.assigned[sc.holder]++
	v := p.expression(source, sc)
	if len(source) == 1 && source[0].kind == stringToken {
		p.notePath(source[0], sc)
	}

	switch old := p.vars[name]; {
	case target[0].is("{"):
		p.destructure(target[0], v, sc)
	case old.kind == inputValue && (v.kind == textValue || tokens[at].is("+=")):
	case old.kind == payloadValue && !plain:
	case !plain || !tokens[at].is("="):
		for _, t := range target {
			p.forget(t.text)
		}
	case old.kind == textValue && sc.depth > 0 && v.text != old.text:
		p.vars[name] = value{kind: mixedValue}
	default:
		p.vars[name] = v
	}
}

// forget drops what is known of a variable that is changed in place.
func (p *program) forget(name string) {
	if _, known := p.vars[name]; known {
		p.vars[name] = value{kind: mixedValue}
	}
}

// destructure reads const {tool_name, tool_input: input} = data.
func (p *program) destructure(names token, from value, sc scope) {
	for _, item := range cut(names.inner, ",") {
		if len(item) == 0 || item[0].kind != nameToken {
			continue
		}

		member := p.member(from, item[0], sc)
		switch {
		case len(item) < 3 || !item[1].is(":"):
			p.vars[item[0].text] = member
		case item[2].is("{"):
			p.destructure(item[2], member, sc)
		default:
			p.vars[item[2].text] = member
		}
	}
}

// noteCollected finds the variable that JavaScript gathers its input in: stdin.on("data", d => input += d).
func (p *program) noteCollected(head []token, body []statement) {
	code := spell(head)
	if p.lang != javaScript || !strings.Contains(code, "process . stdin") {
		return
	}

	for len(body) > 0 {
		code += spell(body[0].head)
		body = slices.Concat(body[0].body, body[1:])
	}
	if match := pattern.Get(`(\w+) (\+=|\. push)`).FindStringSubmatch(code); match != nil {
		p.vars[match[1]] = value{kind: inputValue}
	}
}
