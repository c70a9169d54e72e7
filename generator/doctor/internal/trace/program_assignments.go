package trace

import (
	"strings"

	"sentinela/internal/sys/regex"
)

// assignment reads a statement with =, += or |=, and updates what is known of its target.
func (p *programReader) assignment(tokens []token, sc scope) {
	at := indexOf(tokens, "= += |=")
	target, source := tokens[:at], tokens[at+1:]
	if len(target) > 1 && target[0].is("const let var") {
		target = target[1:]
	}

	name := target[0].text
	// The target is a name alone, or a name with a type, and not a member or an element.
	plain := len(target) == 1 || target[1].is(":")
	if function := p.functionIn(source); function != nil && plain {
		function.head = append([]token{target[0]}, function.head...)
		p.functions[name] = function
		return
	}

	if code := spaced(target); code == "process . exitCode " {
		// The status is set but the code goes on, so the paths both exit and continue.
		p.markVisited(target)
		p.maybe(func() { p.exitWith(target[0], source, sc) })
		return
	} else if match := regex.Get(`\benv(?:iron)? [.\[] "?(\w+)`).FindStringSubmatch(code); match != nil {
		// The program sets an environment variable itself, as in os.environ["X"] = "1".
		p.assigned[match[1]]++
	}

	sc.assignedTo = "." + name // The dot keeps the program's variables apart from those of the environment.
	p.assigned[sc.assignedTo]++
	v := p.expression(source, sc)
	if len(source) == 1 && source[0].kind == stringToken {
		p.notePath(source[0], sc)
	}

	switch old := p.vars[name]; {
	case target[0].is("{"):
		p.destructure(target[0], v, sc)
	// `input += chunk` leaves the variable holding the input.
	case old.kind == inputValue && (v.kind == textValue || tokens[at].is("+=")):
	case old.kind == payloadValue && !plain: // `data["x"] = 1` leaves the variable holding the payload.
	case !plain || !tokens[at].is("="):
		for _, t := range target {
			p.forget(t.text)
		}
	// After an assignment in a branch, the variable may hold either text.
	case old.kind == textValue && sc.depth > 0 && v.text != old.text:
		p.vars[name] = value{kind: mixedValue}
	default:
		p.vars[name] = v
	}
}

// forget drops what is known of a variable that is changed in place.
func (p *programReader) forget(name string) {
	if _, known := p.vars[name]; known {
		p.vars[name] = value{kind: mixedValue}
	}
}

// destructure reads the names on the left of `const {tool_name, tool_input: input} = data`.
func (p *programReader) destructure(names token, from value, sc scope) {
	for _, item := range splitAt(names.inner, ",") {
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

// noteInputVariable finds the variable in which JavaScript gathers its input, as in `process.stdin.on("data", d =>
// input += d)`.
func (p *programReader) noteInputVariable(s statement) {
	if p.lang != javaScript || !strings.Contains(spaced(s.head), "process . stdin") {
		return
	}
	if match := regex.Get(`(\w+) (\+=|\. push)`).FindStringSubmatch(spaced(headsOf(s))); match != nil {
		p.vars[match[1]] = value{kind: inputValue}
	}
}
