package rules

import (
	"cmp"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/text"
)

// Mentions returns the calls that a rule which objects refuses where sentinela is not installed.
func (r *Rule) Mentions(format engine.Format) string {
	if r.eventName() != "PreToolUse" || !r.objects() {
		return ""
	}

	var expressions []string
	for _, words := range r.prefixes() {
		expressions = append(expressions, commandExpression(words))
	}
	if len(r.Commands) == 0 {
		expressions = engine.PathExpressions(r.Paths)
	}

	switch {
	case len(expressions) > 0:
		return engine.Mentions(r.matcher(), expressions...)
	case format == engine.Format1:
		return "." // every call that the entry's matcher lets in
	}
	return toolExpression(r.event(), r.matcher())
}

func commandExpression(words []string) string {
	var expressions []string
	for _, word := range words {
		keyword := strings.Join(engine.Keywords([]string{strings.Trim(word, "!{")}), "")
		if keyword = strings.Trim(keyword, "-."); keyword != "" {
			expressions = append(expressions, engine.KeywordExpression(keyword))
		}
	}
	return `(\b|\\n)` + strings.Join(expressions, `\b[^;&|]*\b`) + `\b`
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
