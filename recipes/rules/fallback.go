package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/text"
	"sentinela/recipes/rules/pattern"
)

// inString is any stretch of a JSON string.
const inString = `(\\.|[^"])*`

// FallbackPattern returns the calls that a rule which objects refuses where sentinela is not installed. Grep cannot judge
// every condition, so this is the calls that name what the rule is about. It is "" if no call can be said to.
func (r *Rule) FallbackPattern() string {
	switch {
	case r.eventName() != hook.PreToolUse || !r.objects() || r.ComparesFiles():
		return ""
	case r.readsEdits():
		return r.contentMentions()
	case len(r.Commands) > 0:
		return engine.PayloadPattern(r.tools(), r.commandExpressions()...)
	case r.inputMentions() != "":
		return r.inputMentions()
	}

	expressions := engine.PathExpressions(r.Paths)
	isNarrowed := r.Tracked || len(r.Input)+len(r.Branches)+len(r.Except)+len(r.Unless) > 0
	switch {
	case isNarrowed && (len(expressions) == 0 || slices.Contains(expressions, engine.KeywordExpression(""))):
		return ""
	case len(expressions) > 0:
		return engine.PayloadPattern(r.tools(), expressions...)
	}
	return toolExpression(r.event(), r.tools())
}

func (r *Rule) commandExpressions() (expressions []string) {
	for _, text := range r.Commands {
		parsed, _ := pattern.Parse(text) // it has been validated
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

// contentMentions finds the expression's literal text in what a file tool writes to one of the paths, or in a heredoc.
func (r *Rule) contentMentions() string {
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

// inputMentions finds literal text in one of the fields. The client sends a tool's name before its input.
func (r *Rule) inputMentions() string {
	for field, source := range r.Input.All() {
		name := field[strings.LastIndexByte(field, '.')+1:]
		if literals := literalExpression(source); literals != "" {
			value := `"` + escaped(name, false) + `": ?\[?"?` + inString + literals
			return toolExpression(r.event(), r.tools()) + `.*"tool_input".*` + value
		}
	}
	return ""
}

// literalExpression returns an expression for text that every match of an RE2 holds, or "" if that says too little.
func literalExpression(source string) string {
	const telling = 3

	e := expressionOf(source)
	if shortest(e.literals) < telling {
		return ""
	}

	alternatives := make([]string, len(e.literals))
	for i, literal := range e.literals {
		alternatives[i] = escaped(literal, e.anyCase)
	}
	return "(" + strings.Join(alternatives, "|") + ")"
}

// escaped returns an expression for text as JSON spells it.
func escaped(literal string, anyCase bool) string {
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

// toolExpression applies a matcher to the payload, since the entry that all checks share lets other tools in too.
func toolExpression(event hook.Event, matcher string) string {
	names := text.Plain(event.Union([]string{matcher}))
	if names != "" && !strings.ContainsAny(names, `.*+?^$()[]{}\`) {
		return `"tool_name": ?"(` + names + `)"`
	}

	// The quotes around the tool's name stand in for the expression's anchors.
	inQuotes := strings.NewReplacer("[^", "[^", "^", `"`, "$", `"`, `\.`, `\.`, ".", `[^"]`, "(?:", "(")
	return `"tool_name": ?("[^"]*)?(` + cmp.Or(inQuotes.Replace(names), `"`) + ")"
}
