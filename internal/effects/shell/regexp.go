package shell

import (
	"regexp"
	"strings"
	"sync"

	"sentinela/internal/sys/getopt"
)

// The expressions that read other expressions are compiled on first use.
var (
	// unlikeGo finds what Go reads differently: most escaped letters, and a line break.
	unlikeGo = lazyRegexp(`\\[<>ac-rt-vx-zA-RT-VX-Z0-9]|\n`)
	// innerAnchor finds a ^ or $ in the middle of a basic expression, where it is plain text.
	innerAnchor = lazyRegexp(`[^|(\[\\]\^|[^\\]\$[^\\\]]`)
	// basicToken finds what a basic expression spells differently from an extended one.
	basicToken = lazyRegexp(`\\.|[(){}|+?]|^\^?\*`)
)

func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// posixRegexp compiles an extended or a basic expression, and reports whether Go reads it as POSIX does.
func posixRegexp(expr string, extended bool) (*regexp.Regexp, bool) {
	const longest = 200
	hasInnerAnchor := func() bool { return !extended && innerAnchor().MatchString(expr) }
	if len(expr) > longest || unlikeGo().MatchString(expr) || hasInnerAnchor() {
		return nil, false
	}
	if !extended {
		expr = basicToken().ReplaceAllStringFunc(expr, extendedToken)
	}

	compiled, err := regexp.Compile(expr)
	if err != nil {
		return nil, false
	}
	compiled.Longest()
	return compiled, true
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

// grepPattern compiles a pattern under grep's options -E, -F, -x, -w and -i, and reports whether it is modelled.
func grepPattern(pattern string, options getopt.Options) (*regexp.Regexp, bool) {
	if options.Has("-F") {
		pattern = regexp.QuoteMeta(pattern)
	}
	inner, valid := posixRegexp(pattern, options.Has("-E", "-F"))
	if !valid || !options.Has("-x", "-w", "-i") {
		return inner, valid
	}

	expr := inner.String()
	if options.Has("-x") {
		expr = "^(" + expr + ")$"
	}
	if options.Has("-w") {
		expr = `(^|\W)(` + expr + `)(\W|$)`
	}
	if options.Has("-i") {
		expr = "(?i:" + expr + ")"
	}
	return posixRegexp(expr, true)
}
