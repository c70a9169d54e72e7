package engine

import (
	"strings"

	"sentinela/internal/client/hook"
)

// ExampleOf returns a name that a glob pattern matches, for a canary (see [Testable]). It takes the first of any
// alternatives and puts "x" for a wildcard: "{src,lib}/*.go" gives "src/x.go".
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

// WriteTo returns a Write call to a file that matches a pattern in the syntax of .gitignore.
func WriteTo(pattern string) hook.ToolCall {
	path := strings.TrimPrefix(ExampleOf(pattern), "/")
	if strings.HasSuffix(path, "/") {
		path += "x"
	}
	return hook.ToolCall{Name: "Write", Path: path}
}
