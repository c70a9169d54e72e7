package trace

import (
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/wordlist"
)

// statement is a line of Python or JavaScript, with the block under it if it has a keyword.
type statement struct {
	keyword string  // The word that starts the construct, such as "def" or "catch". It is "" for a simple line.
	head    []token // The tokens between the keyword and the body, or the whole of a simple line.
	body    []statement
}

// is reports whether the statement's keyword is one of those in a list.
func (s statement) is(keywords string) bool { return wordlist.Has(keywords, s.keyword) }

// parameters returns the names of a function's parameters, without the one for Python's own object.
func (s statement) parameters() (names []string) {
	if group := indexOf(s.head, "("); group >= 0 {
		for _, param := range splitAt(s.head[group].inner, ",") {
			if len(param) > 0 && !param[0].is("self cls") {
				names = append(names, param[0].text)
			}
		}
	}
	return names
}

// headsOf returns the heads of the statements, and of those in their bodies, in the order of the code.
func headsOf(statements ...statement) (tokens []token) {
	for _, s := range statements {
		tokens = append(append(tokens, s.head...), headsOf(s.body...)...)
	}
	return tokens
}

// pythonBlock reads the lines at the start of tokens that are indented by more than outer.
func pythonBlock(tokens []token, outer int) (block []statement, rest []token) {
	for len(tokens) > 0 && tokens[0].indent > outer {
		end := 1
		for end < len(tokens) && tokens[end].indent < 0 {
			end++
		}

		line := tokens[:end]
		indent := tokens[0].indent
		tokens = tokens[end:]
		if len(line) > 1 && line[0].is("async") {
			line = line[1:]
		}

		colon := indexOf(line, ":")
		// A line that ends in a colon opens a block even with another keyword, such as match.
		opens := line[0].is("if elif else for while with try except finally def class") || colon == len(line)-1
		if colon < 1 || !opens {
			block = append(block, simpleStatements(line)...)
			continue
		}

		// The body is on the same line, as in `if x: exit(2)`, unless the colon ends the line.
		compound := statement{keyword: line[0].text, head: line[1:colon], body: simpleStatements(line[colon+1:])}
		if colon == len(line)-1 {
			compound.body, tokens = pythonBlock(tokens, indent)
		}
		block = append(block, compound)
	}
	return block, tokens
}

// simpleStatements splits a line of Python at its semicolons.
func simpleStatements(line []token) []statement {
	return lists.Map(splitAt(line, ";"), func(piece []token) statement { return statement{head: piece} })
}

// javaScriptBlock reads all of the tokens as statements.
func javaScriptBlock(tokens []token) (block []statement) {
	for len(tokens) > 0 {
		var next statement
		next, tokens = javaScriptStatement(tokens, 0)
		block = append(block, next)
	}
	return block
}

// javaScriptStatement reads one statement, which takes at least one token, and returns the tokens after it.
func javaScriptStatement(tokens []token, nesting int) (statement, []token) {
	for len(tokens) > 1 && tokens[0].is("export default async") && !tokens[1].is(": (") {
		tokens = tokens[1:]
	}

	first, rest := tokens[0], tokens[1:]
	switch {
	case first.is("{"):
		// A bare block always runs, like the body of Python's with.
		return statement{keyword: "with", body: javaScriptBlock(first.inner)}, rest
	case first.is("function class interface") && indexOf(rest, "{") >= 0:
		brace := indexOf(rest, "{")
		// In `function f(): {a: string} {...}` the first braces are the return type.
		for brace+1 < len(rest) && rest[brace+1].is("{") && rest[brace+1].indent < 0 {
			brace++
		}
		body := javaScriptBlock(rest[brace].inner)
		return statement{keyword: first.text, head: rest[:brace], body: body}, rest[brace+1:]
	case first.is("case default") && indexOf(rest, ":") >= 0:
		// A case runs to the next, and is a block of its own.
		rest = rest[indexOf(rest, ":")+1:]
		end := indexOf(rest, "case default")
		if end < 0 {
			end = len(rest)
		}
		return statement{keyword: "case", body: javaScriptBlock(rest[:end])}, rest[end:]
	case first.is("if else for while do switch try catch finally") && nesting < maxDepth:
		return javaScriptCompound(first.text, rest, nesting)
	}

	end := 1
	for end < len(tokens) && !tokens[end-1].is(";") && !startsStatement(tokens[end-1], tokens[end]) {
		end++
	}
	if tokens[end-1].is(";") {
		return statement{head: tokens[:end-1]}, tokens[end:]
	}
	return statement{head: tokens[:end]}, tokens[end:]
}

// javaScriptCompound reads the head and the body that follow a keyword such as if or catch.
func javaScriptCompound(keyword string, rest []token, nesting int) (statement, []token) {
	compound := statement{keyword: keyword}
	if len(rest) > 0 && rest[0].is("await") && keyword == "for" {
		rest = rest[1:]
	}
	if len(rest) > 0 && rest[0].is("(") && compound.is("if for while switch catch") {
		compound.head = rest[0].inner
		rest = rest[1:]
	}

	if len(rest) > 0 {
		var body statement
		body, rest = javaScriptStatement(rest, nesting+1)
		compound.body = []statement{body}
	}
	return compound, rest
}

// startsStatement reports whether a line break between two tokens stands for a semicolon.
func startsStatement(last, next token) bool {
	endsInOperator := last.kind == symbolToken && !last.is("++ --")
	startsWithOperator := next.kind == symbolToken && !next.is("; ++ --")
	return next.indent >= 0 && !endsInOperator && !startsWithOperator
}
