package trace

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// texts returns the text of each word.
func texts(words []Word) []string {
	return lists.Map(words, func(w Word) string { return w.Text })
}

// words expands the words of a command. Only "$@" becomes several words; no other splitting is done.
func (s *shellReader) words(nodes []*syntax.Word, sc scope) []Word {
	words := make([]Word, 0, len(nodes))
	for _, node := range nodes {
		switch written := s.src.of(node); {
		case written == `"$@"`, written == "$@":
			for _, arg := range s.args {
				words = append(words, Word{Place: s.at(node), Text: arg, Written: written})
			}
		// A Windows path keeps its backslashes, so that it can be reported.
		case regex.Matches(node.Lit(), `^.:\\`):
			words = append(words, s.src.word(node, written))
		default:
			words = append(words, s.src.word(node, s.expand(node, sc)))
		}
	}
	return words
}

// expand returns a word's value, and reads the commands in it.
func (s *shellReader) expand(node *syntax.Word, sc scope) string {
	if node == nil || len(node.Parts) == 0 {
		return ""
	}

	text := s.expandParts(node.Parts, unquotedEscapes, sc)
	// The home folder of another user, as in ~ana/bin, is not known.
	if lit, ok := node.Parts[0].(*syntax.Lit); ok && strings.HasPrefix(lit.Value, "~") {
		if text == "~" || strings.HasPrefix(text, "~/") {
			return s.environment.Home + text[1:]
		}
		return Unknown
	}
	return text
}

// These match the characters that a backslash escapes: outside quotes, in double quotes and in a here-document.
const (
	unquotedEscapes = `(?s:.)`
	quotedEscapes   = "[$`\\\\\"]"
	documentEscapes = "[$`\\\\]"
)

// expandParts expands a word's parts. A backslash escapes the characters that escapable matches.
func (s *shellReader) expandParts(parts []syntax.WordPart, escapable string, sc scope) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(regex.Get(`\\(`+escapable+`)`).ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			if part.Dollar {
				text.WriteString(interpretEscapes(part.Value))
			} else {
				text.WriteString(part.Value)
			}
		case *syntax.DblQuoted:
			text.WriteString(s.expandParts(part.Parts, quotedEscapes, sc))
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

// interpretEscapes replaces the escapes that matter to a message or a reply, such as \n and \a.
func interpretEscapes(text string) string {
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\a`, "\a", `\007`, "\a", `\"`, `"`, `\'`, `'`,
		`\033`, "\x1b", `\e`, "\x1b", `\x1b`, "\x1b").Replace(text)
}

// substitute reads the commands in $(...), and returns what they print.
func (s *shellReader) substitute(stmts []*syntax.Stmt, sc scope) string {
	if len(stmts) == 1 && stmts[0].Cmd == nil { // A redirection alone, as in $(</dev/stdin).
		return s.readInput(s.at(stmts[0]), s.redirect(stmts[0].Redirs, sc))
	}

	output := &capture{depth: sc.depth}
	sc.stdout = sink{stream: Captured, capture: output}
	sc.filter = ""
	s.subshell(func(sub *shellReader) { sub.stmts(stmts, sc) })
	return strings.TrimRight(output.text, "\n")
}

// scan reads the words and assignments under a node that is not followed in detail.
func (s *shellReader) scan(node syntax.Node, sc scope) {
	arithmetic := false
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryArithm, *syntax.UnaryArithm:
			arithmetic = true
		case *syntax.WordIter:
			s.set(node.Name.Value, Unknown, sc)
		case *syntax.UnaryTest:
			if operand, ok := node.X.(*syntax.Word); ok {
				s.TestedFor = append(s.TestedFor, s.expand(operand, sc))
				return false
			}
		case *syntax.Word:
			if _, isVariable := s.vars[node.Lit()]; isVariable && arithmetic { // As in ((errors++)).
				s.set(node.Lit(), Unknown, sc)
			}
			s.expand(node, sc)
			return false
		}
		return true
	})
}

// parameter returns the value of $name or ${name...}, and records the read if the variable may be unset.
func (s *shellReader) parameter(p *syntax.ParamExp, sc scope) string {
	if p.Param == nil {
		return Unknown
	}

	name := p.Param.Value
	value, set := s.lookup(name)
	operator := ""
	if p.Exp != nil {
		operator = p.Exp.Op.String()
	}

	hasDefault := wordlist.Has("- :- = :=", operator)
	replacement := ""
	if hasDefault && (value == "" || !isKnown(value)) {
		inner := sc.branch()
		inner.fallback = true
		s.maybe(func() { replacement = s.expand(p.Exp.Word, inner) })
	}

	if !set {
		sc.defaulted = replacement != ""
		s.noteVariable(s.at(p), name, sc)
	}

	switch {
	case p.Length, p.Excl, p.Slice != nil, p.Repl != nil:
		return Unknown
	case hasDefault && value == "":
		return replacement
	case hasDefault, operator == "", wordlist.Has("? :?", operator):
		return value
	case operator == "%" && p.Exp.Word != nil && p.Exp.Word.Lit() == "/*" && isKnown(value):
		// ${0%/*} is the script's folder.
		return path.Dir(value)
	}
	return Unknown
}

// lookup returns a variable's value, and whether the code or the client is known to set it.
func (s *shellReader) lookup(name string) (value string, set bool) {
	if values, found := s.vars[name]; found {
		if len(values) == 1 {
			return values[0], true
		}
		return Unknown, true
	}

	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		afterUnknown := !isKnown(strings.Join(s.args[:min(n, len(s.args))], ""))
		if afterUnknown && (n > len(s.args) || s.args[0] == Unknown) {
			return Unknown, true // An unknown word may stand for several arguments.
		} else if n > len(s.args) {
			// Only a script's own missing argument counts as unset. A function's is often optional.
			return "", s.src.file == "" || s.inFunction
		}
		return s.args[n-1], true
	}

	switch name {
	case "0":
		return cmp.Or(s.scriptName, Unknown), true
	case "BASH_SOURCE":
		return cmp.Or(s.src.file, Unknown), true
	case "*", "@":
		return strings.Join(s.args, " "), true
	case "CLAUDE_PROJECT_DIR":
		return s.environment.Project, true
	case "HOME":
		return s.environment.Home, true
	}
	return cmp.Or(s.environment.Env[name], Unknown), false
}

// set records a variable's value. In a branch, the variable may also keep a value that it had before.
func (s *shellReader) set(name, value string, sc scope) {
	s.assigned[name]++
	s.ChangesPath = s.ChangesPath || name == "PATH"

	switch old := s.vars[name]; {
	case sc.depth <= s.baseDepth:
		s.vars[name] = []string{value}
	// With so many possible values, the list is no longer worth keeping.
	case len(old) > 8:
		s.vars[name] = []string{Unknown}
	case value == payload && slices.Equal(old, []string{""}):
		s.vars[name] = []string{value} // As in `input=""; [ -t 0 ] || input=$(cat)`.
	case !slices.Contains(old, value):
		s.vars[name] = append(slices.Clone(old), value)
	}
}

// assign reads the assignments before a command, or those of a declaration such as local or export.
func (s *shellReader) assign(assigns []*syntax.Assign, sc scope) {
	for _, a := range assigns {
		if a.Name == nil {
			continue
		}

		name := a.Name.Value
		if a.Naked { // As in `local name`.
			delete(s.vars, name)
			s.assigned[name] = max(s.assigned[name], 1)
			continue
		}

		inner := sc
		inner.assignedTo = name
		read := len(s.Variables)
		value := s.expand(a.Value, inner)
		if a.Array != nil {
			s.scan(a.Array, inner)
		}
		if a.Append || a.Array != nil || a.Index != nil {
			value = Unknown
		}

		// A path such as LOG=/Users/ana/log may exist on only one machine.
		if a.Value != nil && isAbsolute(value) {
			s.addReference(Value, s.src.word(a.Value, value), sc)
		}
		s.set(name, value, sc)

		// FILE="${FILE:-}" does not give the variable a value.
		if slices.ContainsFunc(s.Variables[read:], func(v Variable) bool { return v.Name == name && !v.Defaulted }) {
			s.assigned[name]--
		}
	}
}

// noteUnquoted records each $CLAUDE_PROJECT_DIR and $HOME in a word that is outside quotes.
func (s *shellReader) noteUnquoted(node *syntax.Word) {
	for _, part := range node.Parts {
		p, ok := part.(*syntax.ParamExp)
		if ok && p.Param != nil && wordlist.Has("CLAUDE_PROJECT_DIR HOME", p.Param.Value) {
			s.Unquoted = append(s.Unquoted, s.src.word(p, p.Param.Value))
		}
	}
}
