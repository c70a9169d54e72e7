package rule

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
)

// Effect is what the client makes of a flawed rule.
type Effect int

// The effects.
const (
	Skipped Effect = iota // The rule is not loaded.
	Dead                  // The rule is loaded, but never matches what it names.
	Suspect               // The rule probably means something other than was intended.
	Comment               // The text was not meant as a rule, but the client complains of it.
)

// Flaw is what is wrong with a rule.
type Flaw struct {
	Effect Effect
	Reason string
	// Fix holds the rules to write instead, if there is one right answer. Otherwise Advice says what to do.
	Fix    []string
	Advice string
}

// fixable returns a flaw that is fixed by writing the given rules instead.
func fixable(effect Effect, reason string, fix ...string) *Flaw {
	return &Flaw{Effect: effect, Reason: reason, Fix: fix}
}

// advised returns a flaw that the user has to fix, with advice on how.
func advised(effect Effect, reason, advice string) *Flaw {
	return &Flaw{Effect: effect, Reason: reason, Advice: advice}
}

// File is the settings file that a rule stands in.
type File struct {
	// Source is the folder that a pattern with one leading slash starts from. It may be "" if it is not known.
	Source string
	// OfProject is set if that folder is the project.
	OfProject bool
}

// Check returns the flaw of a rule, or nil for a sound one.
func Check(text string, list List, file File) *Flaw {
	const maxRules = 32

	flaw := firstFlaw(text, list, file)
	if flaw == nil {
		return nil
	}

	// A fix may have flaws of its own: Write($HOME/x) becomes Edit($HOME/x), and then Edit(~/x). So fixes are checked
	// and fixed in turn, up to a limit, since each group of braces multiplies the rules.
	for i, steps := 0, 0; i < len(flaw.Fix); steps++ {
		if steps > 4*maxRules || len(flaw.Fix) > maxRules {
			return advised(flaw.Effect, flaw.Reason, "write plain rules, one for each case")
		}
		switch next := firstFlaw(flaw.Fix[i], list, file); {
		case next != nil && next.Fix != nil:
			flaw.Fix = slices.Replace(flaw.Fix, i, i+1, next.Fix...)
		case next != nil && next.Effect == Skipped:
			return advised(flaw.Effect, flaw.Reason+", and "+next.Reason, next.Advice)
		default:
			i++
		}
	}
	return flaw
}

// firstFlaw returns the most serious flaw of a rule, without checking the fix that it proposes.
func firstFlaw(text string, list List, file File) *Flaw {
	r, wellFormed := split(text, list)
	switch {
	case r.IsComment() && wellFormed:
		return nil
	case r.IsComment():
		return advised(Comment, "Claude Code reports an invalid rule at each start", "delete it, or its parentheses")
	case !wellFormed:
		return r.syntaxFlaw()
	}

	if flaw := r.loadFlaw(); flaw != nil {
		return flaw
	}
	if flaw := r.toolFlaw(); flaw != nil || r.Pattern == "" {
		return flaw
	}
	return r.patternFlaw(file)
}

// IsComment recognizes the comments that people put in a list as strings, since JSON has none.
func (r Rule) IsComment() bool {
	return strings.HasPrefix(r.Text, "//") || strings.HasPrefix(r.Text, "#")
}

// withPattern spells the rule with another pattern, in which backslashes and parentheses stand for themselves.
func (r Rule) withPattern(pattern string) string {
	return r.Tool + "(" + strings.ReplaceAll(pattern, `\\`, `\\\\`) + ")"
}

// renamed spells the rule for another tool.
func (r Rule) renamed(tool string) string { return tool + r.Text[len(r.Tool):] }

// syntaxFlaw describes a rule whose parentheses are not in order.
func (r Rule) syntaxFlaw() *Flaw {
	const reason = `a rule is Tool or Tool(pattern), and ends at its ")"`

	trimmed := strings.TrimSpace(r.Text)
	if _, wellFormed := split(trimmed, r.List); wellFormed {
		return fixable(Skipped, reason, trimmed)
	}
	if strings.HasSuffix(trimmed, "*") && strings.Count(trimmed, "(") == 1 && !strings.Contains(trimmed, ")") {
		return fixable(Skipped, reason, trimmed+")")
	}
	return advised(Skipped, reason, "close the parenthesis, and write one rule in each string")
}

// loadFlaw says why the client does not load a rule whose parentheses are in order. It is nil if the client does.
func (r Rule) loadFlaw() *Flaw {
	first, _ := utf8.DecodeRuneInString(r.Tool)
	switch {
	case strings.TrimSpace(r.Text) == "":
		return advised(Skipped, "it is empty", "delete it")
	case r.Text == r.Tool+"()":
		return advised(Skipped, "its parentheses are empty", "write a pattern, or delete them to cover every call")
	case r.List == Allow && strings.Contains(r.Tool, "*") && !r.namesLiteralServer():
		return advised(Skipped, "an allow rule may have a * in a tool's name only after mcp__SERVER__",
			"write a rule for each tool or server")
	case r.isMCP():
		return r.mcpLoadFlaw()
	case unicode.IsLower(first) && !strings.Contains(r.Tool, "_"):
		return r.lowerCaseFlaw()
	case r.Tool == "Bash" && r.Pattern == ":*":
		return advised(Skipped, "no command stands before :*", "name one, or write Bash to cover every command")
	case wordlist.Has("Read Edit Write Glob NotebookEdit", r.Tool) && strings.Contains(r.Pattern, ":*"):
		return advised(Skipped, ":* is for commands only", "write * for part of a name, or /** for a folder's contents")
	case r.Tool == "WebSearch" && strings.ContainsAny(r.Pattern, "*?"):
		return advised(Skipped, "WebSearch takes no wildcard", "write WebSearch alone")
	case r.Tool == "WebFetch" && r.Pattern != "":
		return r.fetchLoadFlaw()
	}
	return nil
}

// namesLiteralServer reports whether the rule is for tools of one MCP server that is named without a wildcard, as in
// mcp__github__get_*.
func (r Rule) namesLiteralServer() bool {
	server, _, hasTool := strings.Cut(strings.TrimPrefix(r.Tool, "mcp__"), "__")
	return r.isMCP() && hasTool && !strings.Contains(server, "*")
}

// mcpLoadFlaw is loadFlaw for a rule about MCP tools.
func (r Rule) mcpLoadFlaw() *Flaw {
	const reason = "an MCP rule takes parentheses only as (field:value), on one tool, in deny or ask"

	_, _, testsField := r.Parameter()
	switch namesOneTool := !r.namesServer() && !strings.Contains(r.Tool, "*"); {
	case r.IsBare(), testsField && namesOneTool:
		return nil
	case r.Pattern == "":
		return fixable(Skipped, reason, r.Tool)
	}
	return advised(Skipped, reason, "delete the parentheses to cover every call")
}

// lowerCaseFlaw describes a rule that starts in lower case, such as "bash(ls)" or "npm test".
func (r Rule) lowerCaseFlaw() *Flaw {
	const reason = "a rule starts with a tool's name, which starts with a capital"

	if near := text.Misspelt(r.Tool, strings.Fields(knownTools)); strings.EqualFold(near, r.Tool) {
		return fixable(Skipped, reason, r.renamed(near))
	}
	if r.IsBare() {
		return advised(Skipped, reason, fmt.Sprintf("for a shell command, write %.200q", "Bash("+r.Text+" *)"))
	}
	return advised(Skipped, reason, "name a tool such as Bash, Read or Edit")
}

// fetchLoadFlaw is loadFlaw for a WebFetch rule. A URL can be fixed only if it names a whole host, since a rule for the
// domain would otherwise cover more than was written.
func (r Rule) fetchLoadFlaw() *Flaw {
	const reason = "WebFetch takes domain: and a host name"

	target, isDomain := strings.CutPrefix(r.Pattern, "domain:")
	if isDomain && !strings.Contains(target, "://") {
		return nil
	}
	if !strings.Contains(target, "://") {
		target = "https://" + target
	}

	address, err := url.Parse(target)
	hasPlainHost := err == nil && address.Host != "" && !strings.Contains(address.Host, ":")
	if !hasPlainHost || address.User != nil || strings.Trim(address.RequestURI(), "/*") != "" {
		return advised(Skipped, reason, "write WebFetch(domain:HOST), which covers the whole host")
	}
	return fixable(Skipped, reason, r.withPattern("domain:"+address.Host))
}
