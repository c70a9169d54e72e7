package hook

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"

	"github.com/hbollon/go-edlib"
)

// toolNames lists the common built-in tools, against which matchers are checked for mistakes.
var toolNames = []string{
	"Agent", "AskUserQuestion", "Bash", "Edit", "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "Glob", "Grep",
	"Monitor", "NotebookEdit", "PowerShell", "Read", "Skill", "Task", "TaskCreate", "TaskUpdate", "TodoWrite",
	"ToolSearch", "WebFetch", "WebSearch", "Write",
}

// isNameList reports whether the client reads a matcher as a list of exact names, such as "Write|Edit". It reads any
// other matcher as an unanchored regular expression.
func isNameList(matcher string) bool { return text.HasOnly(matcher, "|_, -") }

func isSeparator(r rune) bool { return r == '|' || r == ',' }

// splitNames returns the names in a matcher for which [isNameList] is true.
func splitNames(matcher string) []string {
	return lists.Map(strings.FieldsFunc(matcher, isSeparator), strings.TrimSpace)
}

// matchesAll reports whether the matcher lets every occurrence of the event through.
func (e Event) matchesAll(matcher string) bool {
	return e.MatchesOn == "" || matcher == "" || matcher == "*"
}

// Matches reports whether the client would run a group with this matcher for a value, such as a tool's name.
func (e Event) Matches(matcher, value string) bool {
	if e.matchesAll(matcher) {
		return true
	}
	if start, isOpen := strings.CutSuffix(matcher, ".*"); isOpen && isNameList(start) && !strings.Contains(start, "|") {
		return strings.Contains(value, start) // "mcp__.*" is tried on many calls, so it is not compiled.
	}
	if !isNameList(matcher) {
		matched, _ := regexp.MatchString(matcher, value)
		return matched
	}

	return slices.Contains(splitNames(matcher), value)
}

// Union returns one matcher that matches whatever any of the given ones does. The result does not depend on their
// order: "Write" and "Edit" give "Edit|Write", and "mcp__.*" and "Bash" give "^(Bash)$|mcp__.*".
//
// A tool that is named beside an expression, as in "Write|mcp__.*", is taken to be meant alone. The client would match
// that name inside others too, such as TodoWrite.
func (e Event) Union(matchers []string) string {
	var names, expressions []string
	for _, matcher := range matchers {
		switch {
		case e.matchesAll(matcher):
			return ""
		case e.Name == FileChanged: // This event's matcher lists the files to watch.
			names = append(names, strings.Split(matcher, "|")...)
		case isNameList(matcher):
			names = append(names, splitNames(matcher)...)
		case !e.OnTools(), strings.ContainsAny(matcher, `([\`): // A bar may then be part of one alternative.
			expressions = append(expressions, matcher)
		default:
			for alternative := range strings.SplitSeq(matcher, "|") {
				switch {
				case alternative == "Edit": // A guard on edits may rely on the client's matching both.
					names = append(names, "Edit", "NotebookEdit")
				case slices.Contains(toolNames, alternative):
					names = append(names, alternative)
				default:
					expressions = append(expressions, alternative)
				}
			}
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

// knownValues lists the values that the event's matcher is compared with, and reports whether there can be no others.
func (e Event) knownValues() (known []string, complete bool) {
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

// CheckMatcher says why a matcher, or one name in it, can never fire. The fault is "" for a sound matcher. If letter
// case is all that is wrong, fixed is the corrected matcher.
func (e Event) CheckMatcher(matcher string) (fault, fixed string) {
	if e.matchesAll(matcher) || e.Name == FileChanged {
		return "", ""
	}

	if !isNameList(matcher) {
		return e.checkRegex(matcher), ""
	}

	names := splitNames(matcher)
	known, complete := e.knownValues()
	recased := slices.Clone(names)
	canFire := false
	for i, name := range names {
		near := Nearest(name, known)
		// A name is not a mistake for another that the matcher lists too.
		hasSuggestion := near != "" && !slices.Contains(names, near)
		isTypo := hasSuggestion && len(name) > 3 && edlib.LevenshteinDistance(name, near) == 1
		switch {
		case near == name:
			canFire = true
		case hasSuggestion && strings.EqualFold(near, name):
			recased[i] = near
		case e.OnTools() && strings.HasPrefix(name, "mcp__") && strings.Count(name, "__") == 1:
			return fmt.Sprintf("%q is a server, not a tool; write %q", name, name+"__.*"), ""
		case name == "MultiEdit" && len(names) == 1:
			return `the client has no MultiEdit tool any more; write "Write|Edit"`, ""
		case e.OnTools() && isTypo:
			return fmt.Sprintf("no tool is called %q; write %q", name, near), ""
		case e.OnTools() && strings.Contains(name, " "):
			return fmt.Sprintf("no tool is called %q; join tool names with |", name), ""
		default:
			canFire = canFire || !complete
		}
	}

	if !slices.Equal(names, recased) {
		fixed = strings.Join(recased, "|")
		return fmt.Sprintf("matchers are case-sensitive; write %q", fixed), fixed
	}
	if !canFire {
		return fmt.Sprintf("%s matches on %s: %s", e.Name, e.MatchesOn, strings.Join(known, ", ")), ""
	}
	return "", ""
}

// checkRegex says why a matcher that is a regular expression can never fire, or returns "".
func (e Event) checkRegex(matcher string) string {
	for alternative := range strings.SplitSeq(matcher, "|") {
		tool, rest, found := strings.Cut(alternative, "(")
		// "Bash(git *)" is the syntax of a permission rule, but "Task(Create|Update)" is a sound expression.
		looksLikeRule := found && slices.Contains(toolNames, tool) && !strings.HasPrefix(rest, "?")
		matchesTool := func(expression string) bool { return e.matchesAnyTool(expression, tool) }
		if e.OnTools() && looksLikeRule && !slices.ContainsFunc([]string{matcher, alternative}, matchesTool) {
			return fmt.Sprintf(`a matcher sees only the tool's name; `+
				`write %q and put the pattern in the handler's "if"`, tool)
		}
	}
	if strings.HasPrefix(matcher, "(?i)") {
		return "the client's regular expressions have no (?i) flag; spell the names in their own case"
	}

	// Lookaround and backreferences are valid for the client, though not for Go.
	parsed, err := syntax.Parse(matcher, syntax.Perl)
	onlyInGo := []syntax.ErrorCode{syntax.ErrInvalidPerlOp, syntax.ErrInvalidEscape, syntax.ErrInvalidNamedCapture}
	if broken, failed := errors.AsType[*syntax.Error](err); failed && !slices.Contains(onlyInGo, broken.Code) {
		return fmt.Sprintf("it is not a valid regular expression (%s); match names such as \"Write|Edit\"", broken.Code)
	}

	switch {
	case err != nil || !e.OnTools() || e.matchesAnyTool(matcher, ""):
	// The matcher describes a command or a path, as `.*\.py$` and "Bash:git.*" do.
	case !canMatchName(parsed) || regexp.MustCompile(`^\w+:[^|]*$`).MatchString(matcher):
		return `a matcher sees only the tool's name, such as "Write|Edit"; ` +
			`test the command or the path in the handler's "if"`
	case strings.ContainsAny(matcher, "^$") && e.matchesAnyTool("(?i)"+matcher, ""):
		return "matchers are case-sensitive; spell the names as in \"Write|Edit\""
	}
	return ""
}

// canMatchName reports whether an expression can match text made of letters, digits, dashes and underscores.
func canMatchName(expr *syntax.Regexp) bool {
	switch expr.Op {
	case syntax.OpLiteral:
		return isNameList(string(expr.Rune)) && !strings.ContainsAny(string(expr.Rune), " ,|")
	case syntax.OpAlternate:
		return slices.ContainsFunc(expr.Sub, canMatchName)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(expr.Sub, func(sub *syntax.Regexp) bool { return !canMatchName(sub) })
	}
	return true
}

// matchesAnyTool reports whether the matcher fits one of the built-in tools whose names start with prefix.
func (e Event) matchesAnyTool(matcher, prefix string) bool {
	return slices.ContainsFunc(toolNames, func(tool string) bool {
		return strings.HasPrefix(tool, prefix) && e.Matches(matcher, tool)
	})
}
