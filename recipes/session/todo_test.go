package session

import (
	"strings"
	"testing"

	"sentinela/internal/sys/scratch"
)

func TestTodoSummary(t *testing.T) {
	for markdown, want := range map[string]string{
		"# Title\n":                     "is empty: ",
		"- [ ] a\n1. - [/] b\n- [x] c":  "has 2 open items: - a, - b",
		"```\n- [ ] a\n```\n- [ ] b":    "has 1 open item: - b",
		"<!--\n- [ ] a\n-->\n> - [ ] b": "has 1 open item: - b",
		"- [x] a\n- b\nprose":           "has 0 open items, and 1 item without a checkbox: - b",
		"[]string\n[x](url)":            "has no checkboxes to count, but 2 lines of text: []string, [x](url)",
	} {
		summary, items := parseTodo(markdown).summarise()
		scratch.Equal(t, markdown, summary+": "+strings.Join(items, ", "), want)
	}
}
