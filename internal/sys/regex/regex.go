// Package regex compiles regular expressions on first use, and keeps them for the life of the process.
//
// As package-level variables, expressions would be compiled at the start of every command and every hook call,
// whether or not it needs them. With this package an expression is a string constant, written where it is used.
package regex

import (
	"regexp"
	"sync"
)

// compiled maps the text of an expression to its *regexp.Regexp.
var compiled sync.Map

// Get returns the compiled form of an expression. It panics if the expression is invalid, so any text from a user must
// go through [regexp.QuoteMeta] first. It is safe for concurrent use.
func Get(expression string) *regexp.Regexp {
	found, ok := compiled.Load(expression)
	if !ok {
		found, _ = compiled.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return found.(*regexp.Regexp)
}

// Matches reports whether an expression matches any part of text.
func Matches(text, expression string) bool { return Get(expression).MatchString(text) }
