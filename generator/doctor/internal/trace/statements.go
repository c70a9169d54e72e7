package trace

// statement is a line of Python or JavaScript, with the block under it if it has a keyword.
type statement struct {
	keyword string
	head    []token
	body    []statement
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

		colon := index(line, ":")
		opens := line[0].is("if elif else for while with try except finally def class") || colon == len(line)-1
		if colon < 1 || !opens {
			block = append(block, simpleStatements(line)...)
			continue
		}

		compound := statement{keyword: line[0].text, head: line[1:colon], body: simpleStatements(line[colon+1:])}
		if colon == len(line)-1 {
			compound.body, tokens = pythonBlock(tokens, indent)
		}
		block = append(block, compound)
	}
	return block, tokens
}

func simpleStatements(line []token) []statement {
	var block []statement
	for _, piece := range cut(line, ";") {
		block = append(block, statement{head: piece})
	}
	return block
}

func javaScriptBlock(tokens []token) []statement {
	var block []statement
	for len(tokens) > 0 {
		var next statement
		next, tokens = javaScriptStatement(tokens, 0)
		block = append(block, next)
	}
	return block
}

// javaScriptStatement reads one statement, which takes at least one token.
func javaScriptStatement(tokens []token, nesting int) (statement, []token) {
	for len(tokens) > 1 && tokens[0].is("export default async") && !tokens[1].is(": (") {
		tokens = tokens[1:]
	}

	first, rest := tokens[0], tokens[1:]
	switch {
	case first.is("{"):
		return statement{keyword: "with", body: javaScriptBlock(first.inner)}, rest
	case first.is("function class interface") && index(rest, "{") >= 0:
		brace := index(rest, "{")
		for brace+1 < len(rest) && rest[brace+1].is("{") && rest[brace+1].indent < 0 { // after a return type
			brace++
		}
		keyword := first.text
		if keyword == "function" {
			keyword = "def"
		}
		return statement{keyword: keyword, head: rest[:brace], body: javaScriptBlock(rest[brace].inner)}, rest[brace+1:]
	case first.is("case default") && index(rest, ":") >= 0:
		// A case runs to the next, and is a block of its own.
		rest = rest[index(rest, ":")+1:]
		end := index(rest, "case default")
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

func javaScriptCompound(keyword string, rest []token, nesting int) (statement, []token) {
	compound := statement{keyword: keyword}
	if keyword == "catch" {
		compound.keyword = "except"
	}

	if len(rest) > 0 && rest[0].is("await") && keyword == "for" {
		rest = rest[1:]
	}
	if len(rest) > 0 && rest[0].is("(") && IsOneOf(keyword, "if for while switch catch") {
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
	continues := last.kind == symbolToken && !last.is("++ --") || next.kind == symbolToken && !next.is("; ++ --")
	return next.indent >= 0 && !continues
}
