package permission

import (
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
)

// isShellRule reports whether a rule's pattern is for this call's command line. Monitor runs under the rules of Bash.
func (c call) isShellRule(r rule.Rule) bool {
	return r.Pattern != "" && (r.Names(c.tool.Name) || c.tool.Name == "Monitor" && r.Tool == "Bash")
}

// inLineCase folds a rule as the line has been folded: PowerShell ignores letter case.
func (c call) inLineCase(r rule.Rule) rule.Rule {
	if c.tool.Name == "PowerShell" {
		r.Pattern = strings.ToLower(r.Pattern)
	}
	return r
}

// mentions reports whether a deny or ask rule matches any part of the line.
func (l line) mentions(r rule.Rule) bool {
	return l.isSpelledBy(r) || slices.ContainsFunc(l.forms, r.MatchesCommand)
}

func (l line) isSpelledBy(r rule.Rule) bool { return r.Pattern == l.text || r.Pattern == l.joined }

// shellConsent answers for a line: every command must be allowed or read-only, and keep to the working folders.
func (c call) shellConsent() Verdict {
	if slices.ContainsFunc(c.line.uses, func(u use) bool { return u.writes && isProtected(c.start, u.path) }) {
		return noRule(Asks)
	}
	if verdict, found := c.find(rule.Allow, c.matches); found {
		return verdict
	}
	if !c.line.expands && !c.filesAreInOrder() {
		return noRule(Asks)
	}

	verdict, found := c.find(rule.Allow, func(r rule.Rule) bool {
		return c.isShellRule(r) && c.inLineCase(r).Pattern == c.line.text
	})
	if found {
		return verdict
	}
	if c.line.complex {
		return noRule(Asks)
	}

	verdict = noRule(Runs)
	for _, cmd := range c.line.commands {
		next := c.commandConsent(cmd)
		if next.Outcome == Asks {
			return next
		}
		if verdict.Decision == None {
			verdict = next
		}
	}
	return verdict
}

func (c call) filesAreInOrder() bool {
	for _, u := range c.line.uses {
		isGlob := strings.ContainsAny(u.path, "*?")
		if u.writes && (isGlob || c.line.moves > 0 || u.path == c.start) {
			return false
		}
		if !c.inWorkingFolders(u.path) && c.pathConsent(u).Outcome == Asks {
			return false
		}
	}

	asks := slices.ContainsFunc(c.line.redirects, func(u use) bool { return c.pathConsent(u).Outcome == Asks })
	return !asks && c.line.moves <= 1
}

func (c call) commandConsent(cmd command) Verdict {
	if len(cmd.words) == 0 {
		return noRule(Runs)
	}

	args := cmd.program()
	hasOptions := len(args) > 1 && strings.HasPrefix(args[1], "-")
	if args[0] == "git" && c.line.moves > 0 || among("cp mv", args[0]) && hasOptions {
		return noRule(Asks)
	}

	forms := cmd.plainForms()
	verdict, found := c.find(rule.Allow, func(r rule.Rule) bool {
		if !c.isShellRule(r) {
			return false
		}

		r = c.inLineCase(r)
		if r.Exact() {
			return slices.ContainsFunc(forms, r.MatchesCommand)
		}
		return !needsExactRule(args) && slices.ContainsFunc(forms, func(form string) bool {
			return r.MatchesCommand(form) || r.MatchesCommand(strings.TrimPrefix(form, "xargs "))
		})
	})

	switch {
	case found:
		return verdict
	case !cmd.harmlessEnvironment(), cmd.words[0].value == "env":
		return noRule(Asks)
	case isReadOnly(args) && !strings.Contains(cmd.text, "$HOME"):
		return noRule(Runs)
	case c.mode == "acceptEdits" && among("touch mkdir rm rmdir cp", args[0]):
		return noRule(Runs)
	}
	return noRule(Asks)
}
