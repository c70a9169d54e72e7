package hook

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var toolNames = []string{
	"Agent", "AskUserQuestion", "Bash", "Edit", "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "Glob", "Grep",
	"Monitor", "NotebookEdit", "PowerShell", "Read", "Skill", "Task", "TaskCreate", "TaskUpdate", "TodoWrite",
	"ToolSearch", "WebFetch", "WebSearch", "Write",
}

// isPlain reports whether the client reads a matcher as exact names. Any other is an unanchored regex.
func isPlain(matcher string) bool {
	return !strings.ContainsFunc(matcher, func(r rune) bool {
		isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		return !isLetter && !strings.ContainsRune("|_, -0123456789", r)
	})
}

func isSeparator(r rune) bool { return r == '|' || r == ',' }

// plainNames splits a matcher that the client reads as exact names.
func plainNames(matcher string) (names []string, plain bool) {
	if !isPlain(matcher) {
		return nil, false
	}
	for name := range strings.FieldsFuncSeq(matcher, isSeparator) {
		names = append(names, strings.TrimSpace(name))
	}
	return names, true
}

// Matches reports whether the client would run a group with this matcher for value.
func (e Event) Matches(matcher, value string) bool {
	if e.MatchesOn == "" || matcher == "" || matcher == "*" {
		return true
	}
	if start, isOpen := strings.CutSuffix(matcher, ".*"); isOpen && isPlain(start) && !strings.Contains(start, "|") {
		return strings.Contains(value, start) // mcp__.* is tried on many calls, and needs no compiling
	}
	if !isPlain(matcher) {
		matched, _ := regexp.MatchString(matcher, value)
		return matched
	}

	for name := range strings.FieldsFuncSeq(matcher, isSeparator) {
		if strings.TrimSpace(name) == value {
			return true
		}
	}
	return false
}

// Union returns one matcher that matches whatever any of the given ones does, whatever their order.
func (e Event) Union(matchers []string) string {
	var names, expressions []string
	for _, matcher := range matchers {
		split, plain := plainNames(matcher)
		switch {
		case e.MatchesOn == "" || matcher == "" || matcher == "*":
			return ""
		case e.Name == FileChanged: // its matcher lists the files to watch
			names = append(names, strings.Split(matcher, "|")...)
		case plain:
			names = append(names, split...)
		default:
			expressions = append(expressions, matcher)
		}
	}

	slices.Sort(names)
	exact := strings.Join(slices.Compact(names), "|")
	if expressions == nil {
		return exact
	}

	if exact != "" {
		expressions = append(expressions, "^("+exact+")$")
	}
	slices.Sort(expressions)
	return strings.Join(slices.Compact(expressions), "|")
}

// values lists what the matcher is compared with, and whether the list is complete.
func (e Event) values() (known []string, complete bool) {
	switch {
	case e.OnTools():
		return toolNames, false
	case e.Name == SessionStart:
		return []string{"startup", "resume", "clear", "compact", "fork"}, true
	case e.Name == PreCompact, e.Name == PostCompact:
		return []string{"manual", "auto"}, true
	case e.Name == Setup:
		return []string{"init", "maintenance"}, true
	}
	return nil, false
}

// CheckMatcher says why a matcher, or one name in it, can never fire; fault is "" for a sound one.
// If letter case is all that is wrong, fixed is the right matcher.
func (e Event) CheckMatcher(matcher string) (fault, fixed string) {
	if e.MatchesOn == "" || e.Name == FileChanged || matcher == "" || matcher == "*" {
		return "", ""
	}

	names, plain := plainNames(matcher)
	if !plain {
		return e.checkRegex(matcher), ""
	}

	known, complete := e.values()
	recased := slices.Clone(names)
	alive := false
	for i, name := range names {
		near := Nearest(name, known)
		switch {
		case near == name:
			alive = true
		case strings.EqualFold(near, name) && !slices.Contains(names, near):
			recased[i] = near
		case e.OnTools() && strings.HasPrefix(name, "mcp__") && strings.Count(name, "__") == 1:
			return fmt.Sprintf("%q is a server, not a tool; write %q", name, name+"__.*"), ""
		case name == "MultiEdit" && len(names) == 1:
			return `the client has no MultiEdit tool any more; write "Write|Edit"`, ""
		case e.OnTools() && near != "" && len(name) > 3 && levenshtein.ComputeDistance(name, near) == 1 &&
			!slices.Contains(names, near):
			return fmt.Sprintf("no tool is called %q; write %q", name, near), ""
		case e.OnTools() && strings.Contains(name, " "):
			return fmt.Sprintf("no tool is called %q; join tool names with |", name), ""
		default:
			alive = alive || !complete
		}
	}

	if !slices.Equal(names, recased) {
		fixed = strings.Join(recased, "|")
		return fmt.Sprintf("matchers are case-sensitive; write %q", fixed), fixed
	}
	if !alive {
		return fmt.Sprintf("%s matches on %s: %s", e.Name, e.MatchesOn, strings.Join(known, ", ")), ""
	}
	return "", ""
}

func (e Event) checkRegex(matcher string) string {
	for alternative := range strings.SplitSeq(matcher, "|") {
		tool, rest, found := strings.Cut(alternative, "(")
		if found && e.OnTools() && slices.Contains(toolNames, tool) && !strings.HasPrefix(rest, "?") &&
			!e.matchesAnyTool(matcher, tool) && !e.matchesAnyTool(alternative, tool) {
			return fmt.Sprintf(`a matcher sees only the tool's name; `+
				`write %q and put the pattern in the handler's "if"`, tool)
		}
	}
	if strings.HasPrefix(matcher, "(?i)") {
		return "the client's regular expressions have no (?i) flag; spell the names in their own case"
	}

	// Lookaround and backreferences are valid for the client, though not for Go.
	var broken *syntax.Error
	parsed, err := syntax.Parse(matcher, syntax.Perl)
	onlyInGo := []syntax.ErrorCode{syntax.ErrInvalidPerlOp, syntax.ErrInvalidEscape, syntax.ErrInvalidNamedCapture}
	if errors.As(err, &broken) && !slices.Contains(onlyInGo, broken.Code) {
		return fmt.Sprintf("it is not a valid regular expression (%s); match names such as \"Write|Edit\"", broken.Code)
	}

	switch {
	case err != nil || !e.OnTools() || e.matchesAnyTool(matcher, ""):
	case !fitsAName(parsed) || regexp.MustCompile(`^\w+:[^|]*$`).MatchString(matcher):
		return `a matcher sees only the tool's name, such as "Write|Edit"; ` +
			`test the command or the path in the handler's "if"`
	case strings.ContainsAny(matcher, "^$") && e.matchesAnyTool("(?i)"+matcher, ""):
		return "matchers are case-sensitive; spell the names as in \"Write|Edit\""
	}
	return ""
}

// fitsAName reports whether an expression can match text of letters, digits, dashes and underscores.
func fitsAName(expr *syntax.Regexp) bool {
	switch expr.Op {
	case syntax.OpLiteral:
		_, plain := plainNames(string(expr.Rune))
		return plain && !strings.ContainsAny(string(expr.Rune), " ,|")
	case syntax.OpAlternate:
		return slices.ContainsFunc(expr.Sub, fitsAName)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(expr.Sub, func(sub *syntax.Regexp) bool { return !fitsAName(sub) })
	}
	return true
}

func (e Event) matchesAnyTool(matcher, prefix string) bool {
	return slices.ContainsFunc(toolNames, func(tool string) bool {
		return strings.HasPrefix(tool, prefix) && e.Matches(matcher, tool)
	})
}
