// Package pattern compiles regular expressions on first use, since every hook call would pay for them in an init.
package pattern

import (
	"regexp"
	"sync"
)

var compiled sync.Map

// Get returns the compiled form of an expression from our own source.
func Get(expression string) *regexp.Regexp {
	found, ok := compiled.Load(expression)
	if !ok {
		found, _ = compiled.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return found.(*regexp.Regexp)
}

// In reports whether an expression matches a part of text.
func In(text, expression string) bool { return Get(expression).MatchString(text) }
