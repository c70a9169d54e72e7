package shell

import (
	"regexp"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/regex"
)

// These expressions read other expressions.
const (
	// unlikeGo finds what Go reads differently: most escaped letters, and a line break.
	unlikeGo = `\\[<>ac-rt-vx-zA-RT-VX-Z0-9]|\n`
	// innerAnchor finds a ^ or $ in the middle of a basic expression, where it is plain text.
	innerAnchor = `[^|(\[\\]\^|[^\\]\$[^\\\]]`
	// basicToken finds what a basic expression spells differently from an extended one.
	basicToken = `\\.|[(){}|+?]|^\^?\*`
)

// posixRegexp compiles an extended or a basic expression. It returns nil unless Go reads it as POSIX does.
func posixRegexp(expr string, extended bool) *regexp.Regexp {
	const longest = 200
	if len(expr) > longest || regex.Matches(expr, unlikeGo) || !extended && regex.Matches(expr, innerAnchor) {
		return nil
	}
	if !extended {
		expr = regex.Get(basicToken).ReplaceAllStringFunc(expr, extendedToken)
	}

	compiled, err := regexp.Compile(expr)
	if err == nil {
		compiled.Longest()
	}
	return compiled
}

// extendedToken respells a token of a basic expression, in which a backslash gives ( ) { } | + ? their meaning.
func extendedToken(token string) string {
	last := token[len(token)-1:]
	switch {
	case token[0] != '\\':
		return token[:len(token)-1] + `\` + last
	case strings.ContainsAny(last, "(){}|+?"):
		return last
	}
	return token
}

// grepPattern compiles grep's patterns, under its options -E, -F, -x, -w and -i, into one expression that matches a
// line of any text. It returns nil if a pattern is not modelled.
func grepPattern(patterns []string, options getopt.Options) *regexp.Regexp {
	var alternatives []string
	for _, pattern := range patterns {
		if options.Has("-F") {
			pattern = regexp.QuoteMeta(pattern)
		}
		compiled := posixRegexp(pattern, options.Has("-E", "-F"))
		if compiled == nil || !Known(pattern) {
			return nil
		}
		alternatives = append(alternatives, compiled.String())
	}

	expr := "(?:" + strings.Join(alternatives, "|") + ")"
	if options.Has("-x") {
		expr = "^" + expr + "$"
	}
	if options.Has("-w") {
		expr = `(^|\W)` + expr + `(\W|$)`
	}
	if options.Has("-i") {
		expr = "(?i)" + expr
	}
	compiled, _ := regexp.Compile("(?m)" + expr)
	return compiled
}

// matchStatus decides whether an expression matches. It is [Unsure] for nil, which stands for one that is not modelled.
func matchStatus(expr *regexp.Regexp, subject string) Status {
	if expr == nil || !Known(subject+expr.String()) {
		return Unsure
	}
	return StatusOf(expr.MatchString(subject))
}
