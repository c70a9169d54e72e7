package trace

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is an argument of a command, after expansion.
type word struct {
	text    string
	at      Place
	written bool  // see [Use]
	start   *Span // see [Use]
	node    *syntax.Word
}

func texts(words []word) []string {
	list := make([]string, len(words))
	for i, w := range words {
		list[i] = w.text
	}
	return list
}

func (s *shell) words(nodes []*syntax.Word, sc scope) []word {
	words := make([]word, 0, len(nodes))
	for _, node := range nodes {
		from := int(node.Pos().Offset())
		written := s.src.text[from:node.End().Offset()]
		if written == `"$@"` || written == "$@" {
			for _, arg := range s.args {
				words = append(words, word{text: arg, at: s.at(node)})
			}
			continue
		}

		w := word{text: s.expand(node, sc), at: s.at(node), written: s.isWritten(node), node: node}
		w.start = s.src.span(from, from+len(written)-len(strings.TrimPrefix(written, "./")))
		if lit := node.Lit(); len(lit) > 2 && lit[1:3] == `:\` {
			w.text = lit // a Windows path, kept whole so that it can be reported
		}
		words = append(words, w)
	}
	return words
}

func (s *shell) isWritten(node *syntax.Word) bool {
	return !strings.ContainsAny(s.src.text[node.Pos().Offset():node.End().Offset()], "$`~")
}

// expand returns a word's value, and reads the commands in it.
func (s *shell) expand(node *syntax.Word, sc scope) string {
	if node == nil || len(node.Parts) == 0 {
		return ""
	}

	text := s.parts(node.Parts, "", sc)
	if lit, ok := node.Parts[0].(*syntax.Lit); ok && strings.HasPrefix(lit.Value, "~") {
		if text == "~" || strings.HasPrefix(text, "~/") {
			return s.world.Home + text[1:]
		}
		return Unknown
	}
	return text
}

// parts expands a word's parts. A backslash escapes the characters in escapable, or any if that is empty.
func (s *shell) parts(parts []syntax.WordPart, escapable string, sc scope) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(part.Value, escapable))
		case *syntax.SglQuoted:
			if part.Dollar {
				text.WriteString(interpretEscapes(part.Value))
			} else {
				text.WriteString(part.Value)
			}
		case *syntax.DblQuoted:
			text.WriteString(s.parts(part.Parts, "$`\\\"", sc))
		case *syntax.ParamExp:
			text.WriteString(s.parameter(part, sc))
		case *syntax.CmdSubst:
			text.WriteString(s.substitute(part.Stmts, sc))
		case *syntax.ProcSubst:
			s.substitute(part.Stmts, sc)
			text.WriteString(Unknown)
		default:
			s.scan(part, sc)
			text.WriteString(Unknown)
		}
	}
	return bounded(text.String())
}

func unescape(text, escapable string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// interpretEscapes reads the backslashes that matter to a message or a reply.
func interpretEscapes(text string) string {
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\a`, "\a", `\007`, "\a", `\"`, `"`, `\'`, `'`,
		`\033`, "\x1b", `\e`, "\x1b", `\x1b`, "\x1b").Replace(text)
}

func (s *shell) substitute(stmts []*syntax.Stmt, sc scope) string {
	if len(stmts) == 1 && stmts[0].Cmd == nil { // $(</dev/stdin)
		return s.readInput(s.at(stmts[0]), s.redirect(stmts[0].Redirs, sc))
	}

	output := &capture{depth: sc.depth}
	sc.stdout = sink{stream: Kept, capture: output}
	sc.filter = ""
	s.subshell(func(sub *shell) { sub.stmts(stmts, sc) })
	return strings.TrimRight(output.text, "\n")
}

// scan reads the words and assignments under a node that is not followed in detail.
func (s *shell) scan(node syntax.Node, sc scope) {
	arithmetic := false
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryArithm, *syntax.UnaryArithm:
			arithmetic = true
		case *syntax.WordIter:
			s.set(node.Name.Value, Unknown, sc)
		case *syntax.UnaryTest:
			if operand, ok := node.X.(*syntax.Word); ok {
				s.Probed = append(s.Probed, s.expand(operand, sc))
				return false
			}
		case *syntax.Word:
			if _, isVariable := s.vars[node.Lit()]; isVariable && arithmetic { // ((errors++))
				s.set(node.Lit(), Unknown, sc)
			}
			s.expand(node, sc)
			return false
		}
		return true
	})
}

func (s *shell) parameter(p *syntax.ParamExp, sc scope) string {
	if p.Param == nil {
		return Unknown
	}

	name := p.Param.Value
	value, set := s.lookup(name)
	operator := ""
	if p.Exp != nil {
		operator = p.Exp.Op.String()
	}

	hasDefault := IsOneOf(operator, "- :- = :=")
	replacement := ""
	if hasDefault && (value == "" || !isKnown(value)) {
		inner := sc.branch()
		inner.fallback = true
		before := s.now
		replacement = s.expand(p.Exp.Word, inner)
		s.now = join(before, s.now)
	}

	if !set {
		s.Variables = append(s.Variables, Variable{
			Place: s.at(p), Name: name, Holder: sc.holder, Defaulted: replacement != "", Fallback: sc.fallback,
		})
	}

	switch {
	case p.Length, p.Excl, p.Slice != nil, p.Repl != nil:
		return Unknown
	case hasDefault && value == "":
		return replacement
	case hasDefault, operator == "", IsOneOf(operator, "? :?"):
		return value
	case operator == "%" && p.Exp.Word != nil && p.Exp.Word.Lit() == "/*" && isKnown(value):
		return path.Dir(value)
	}
	return Unknown
}

// lookup returns a variable's value, and whether the code or the client is known to set it.
func (s *shell) lookup(name string) (value string, set bool) {
	if values, found := s.vars[name]; found {
		if len(values) == 1 {
			return values[0], true
		}
		return Unknown, true
	}

	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		if !isKnown(strings.Join(s.args[:min(n, len(s.args))], "")) && (n > len(s.args) || s.args[0] == Unknown) {
			return Unknown, true // an unknown word may be several
		} else if n > len(s.args) {
			return "", s.src.file == "" || s.inFunction
		}
		return s.args[n-1], true
	}

	switch name {
	case "0":
		return knownOr(s.zero), true
	case "BASH_SOURCE":
		return knownOr(s.src.file), true
	case "*", "@":
		return strings.Join(s.args, " "), true
	case "CLAUDE_PROJECT_DIR":
		return s.world.Project, true
	case "HOME":
		return s.world.Home, true
	}
	return knownOr(s.world.Env[name]), false
}

func knownOr(value string) string {
	if value == "" {
		return Unknown
	}
	return value
}

// set records a value. In a branch, the variable may also keep one that it had.
func (s *shell) set(name, value string, sc scope) {
	s.assigned[name]++
	s.ChangesPath = s.ChangesPath || name == "PATH"

	switch old := s.vars[name]; {
	case sc.depth <= s.baseDepth:
		s.vars[name] = []string{value}
	case len(old) > 8:
		s.vars[name] = []string{Unknown}
	case value == payload && slices.Equal(old, []string{""}):
		s.vars[name] = []string{value} // input=""; [ -t 0 ] || input=$(cat)
	case !slices.Contains(old, value):
		s.vars[name] = append(slices.Clone(old), value)
	}
}

func (s *shell) assign(assigns []*syntax.Assign, sc scope) {
	for _, a := range assigns {
		if a.Name == nil {
			continue
		}

		name := a.Name.Value
		if a.Naked {
			delete(s.vars, name)
			s.assigned[name] = max(s.assigned[name], 1)
			continue
		}

		inner := sc
		inner.holder = name
		read := len(s.Variables)
		value := s.expand(a.Value, inner)
		if a.Array != nil {
			s.scan(a.Array, inner)
		}
		if a.Append || a.Array != nil || a.Index != nil {
			value = Unknown
		}

		if a.Value != nil && isAbsolute(value) {
			s.use(Value, word{text: value, at: s.at(a.Value), written: s.isWritten(a.Value)}, sc)
		}
		s.set(name, value, sc)

		// FILE="${FILE:-}" does not give the variable a value.
		if slices.ContainsFunc(s.Variables[read:], func(v Variable) bool { return v.Name == name && !v.Defaulted }) {
			s.assigned[name]--
		}
	}
}

// noteUnquoted records the folders in a word that break at a space.
func (s *shell) noteUnquoted(node *syntax.Word) {
	if node == nil {
		return
	}

	for _, part := range node.Parts {
		if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil && IsOneOf(p.Param.Value, "CLAUDE_PROJECT_DIR HOME") {
			span := s.src.span(int(p.Pos().Offset()), int(p.End().Offset()))
			s.Unquoted = append(s.Unquoted, Unquoted{Place: s.at(p), Name: p.Param.Value, Span: span})
		}
	}
}
