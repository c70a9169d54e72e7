package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/pattern"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"
)

// inString matches any part of a JSON string, up to its closing quote.
const inString = `(\\"|[^"])*`

// FallbackPattern returns an extended regular expression for the payloads that a deny or ask rule stops on a machine
// without sentinela. Grep cannot judge every condition, so the expression matches the calls that name what the rule is
// about. It is "" if there is no such text to look for.
func (r *Rule) FallbackPattern() string {
	switch {
	case r.eventName() != hook.PreToolUse || !r.deniesOrAsks() || r.isAboutChanges() || r.hasFineCondition():
		return ""
	case r.isAboutAddedLines():
		return r.contentFallback()
	case len(r.commands()) > 0:
		return engine.PayloadPattern(r.effectiveMatcher(), r.commandExpressions()...)
	case r.inputFallback() != "":
		return r.inputFallback()
	}

	expressions := engine.PathExpressions(r.Paths)
	matchesAnyPath := len(expressions) == 0 || slices.Contains(expressions, engine.KeywordExpression(""))
	isNarrowed := r.Tracked || len(r.Input)+len(r.Branches)+len(r.Except)+len(r.Unless) > 0
	switch {
	// The pattern would stop every call of the tools, though the rule is about only some of them.
	case isNarrowed && matchesAnyPath:
		return ""
	case len(expressions) > 0:
		return engine.PayloadPattern(r.effectiveMatcher(), expressions...)
	}
	return toolExpression(r.event(), r.effectiveMatcher())
}

// commandExpressions returns expressions for the lines that name one of the rule's commands. If input also has a
// condition on the command, its literal text must be in the line too, before or after the command.
func (r *Rule) commandExpressions() (expressions []string) {
	for _, text := range r.commands() {
		parsed, _ := pattern.Parse(text) // The pattern has been validated.
		expressions = append(expressions, parsed.Expression())
	}

	for field, source := range r.Input.All() {
		if literals := literalExpression(source); field == "command" && literals != "" {
			commands := "(" + strings.Join(expressions, "|") + ")"
			return []string{commands + inString + literals, literals + inString + commands}
		}
	}
	return expressions
}

// contentFallback returns an expression that finds the literal text of content in what a file tool writes to one of the
// paths, or in a heredoc. It returns "" if content has too little literal text.
func (r *Rule) contentFallback() string {
	literals := literalExpression(r.Content)
	if literals == "" {
		return ""
	}

	written := `"(content|new_string|new_source)": ?"` + inString + literals
	heredoc := `<<` + inString + literals
	if expressions := engine.PathExpressions(r.Paths); len(expressions) > 0 {
		path := engine.PayloadPattern(engine.FileTools, expressions...)
		written = path + ".*" + written + "|" + written + ".*" + path
	}
	return written + "|" + engine.InCommand + heredoc
}

// inputFallback returns an expression that finds the literal text of one of the conditions in input, in its field, or
// "" if none has enough literal text. It relies on the client sending a tool's name before its input.
func (r *Rule) inputFallback() string {
	for field, source := range r.Input.All() {
		name := field[strings.LastIndexByte(field, '.')+1:]
		if literals := literalExpression(source); literals != "" {
			value := `"` + jsonTextExpression(name, false) + `": ?\[?"?` + inString + literals
			return toolExpression(r.event(), r.effectiveMatcher()) + `.*"tool_input".*` + value
		}
	}
	return ""
}

// literalExpression returns an expression for the literal text that every match of an RE2 source holds. It returns ""
// if that text is so short that too many calls would hold it.
func literalExpression(source string) string {
	const minLength = 3

	e := regexpFor(source)
	if shortestLength(e.literals) < minLength {
		return ""
	}

	alternatives := lists.Map(e.literals, func(literal string) string { return jsonTextExpression(literal, e.anyCase) })
	return "(" + strings.Join(alternatives, "|") + ")"
}

// jsonTextExpression returns an expression for literal as a JSON string spells it.
func jsonTextExpression(literal string, anyCase bool) string {
	var expression strings.Builder
	for _, r := range literal {
		switch {
		case anyCase && unicode.IsLower(r):
			expression.WriteString("[" + string(r) + string(unicode.ToUpper(r)) + "]")
		case r == '"' || r == '\\' || unicode.IsControl(r):
			expression.WriteString(`\\.`)
		default:
			expression.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return expression.String()
}

// toolExpression returns an expression for the payloads whose tool the matcher accepts. It is needed because all checks
// share one entry, whose matcher lets other tools in too.
func toolExpression(event hook.Event, matcher string) string {
	names := text.Plain(event.Union([]string{matcher}))
	if names != "" && !strings.ContainsAny(names, `.*+?^$()[]{}\`) {
		return `"tool_name": ?"(` + names + `)"`
	}

	// The matcher is a regular expression, such as ^mcp__.*$. The quotes around the tool's name stand in for its
	// anchors, and a dot must not reach past them.
	inQuotes := strings.NewReplacer("[^", "[^", "^", `"`, "$", `"`, `\.`, `\.`, ".", `[^"]`, "(?:", "(")
	return `"tool_name": ?("[^"]*)?(` + cmp.Or(inQuotes.Replace(names), `"`) + ")"
}
