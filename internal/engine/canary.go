package engine

import (
	"strings"

	"sentinela/internal/client/hook"
)

// ExampleOf returns a name that a pattern matches.
func ExampleOf(pattern string) string {
	for {
		open := strings.IndexAny(pattern, "{[")
		length := strings.IndexAny(pattern[max(open, 0):], "}]")
		if open < 0 || length < 2 {
			return strings.NewReplacer("**", "x", "*", "x", "?", "x").Replace(pattern)
		}

		choice, _, _ := strings.Cut(pattern[open+1:open+length], ",")
		if pattern[open] == '[' {
			choice = pattern[open+1 : open+2]
		}
		pattern = pattern[:open] + choice + pattern[open+length+1:]
	}
}

// WriteTo makes a call that changes a file which a pattern, as in .gitignore, matches.
func WriteTo(pattern string) hook.ToolCall {
	path := strings.TrimPrefix(ExampleOf(pattern), "/")
	if strings.HasSuffix(path, "/") {
		path += "x"
	}
	return hook.ToolCall{Name: "Write", Path: path}
}
