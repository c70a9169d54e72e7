package permission

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/wordlist"
)

// isShellRule reports whether a rule's pattern is for this call's command line. Monitor runs under the rules of Bash.
func (c call) isShellRule(r rule.Rule) bool {
	return r.Pattern != "" && (r.IsFor(c.tool.Name) || c.tool.Name == "Monitor" && r.Tool == "Bash")
}

// foldCase puts a rule's pattern in lower case for PowerShell, which ignores case. The line is in lower case already.
func (c call) foldCase(r rule.Rule) rule.Rule {
	if c.tool.Name == "PowerShell" {
		r.Pattern = strings.ToLower(r.Pattern)
	}
	return r
}

// isRestrictedBy reports whether a deny or ask rule matches the whole line, or any command in it.
func (l commandLine) isRestrictedBy(r rule.Rule) bool {
	return r.Pattern == l.text || r.Pattern == l.normalized || slices.ContainsFunc(l.forms, r.MatchesCommand)
}

// shellApproval decides on a command line. It runs without a question only if every command is allowed or read-only,
// and keeps to the working folders.
func (c call) shellApproval() Verdict {
	editsProtected := func(a access) bool { return a.kind == edit && isProtected(c.start, a.path) }
	wholeTool := c.firstRule(rule.Allow, c.matches)
	wholeLine := c.firstRule(rule.Allow, func(r rule.Rule) bool {
		return c.isShellRule(r) && c.foldCase(r).Pattern == c.line.text
	})

	switch {
	case slices.ContainsFunc(c.line.accesses, editsProtected):
		return noRule(Asks)
	// A rule for the whole tool, such as Bash, allows any line.
	case wholeTool.Rule != "":
		return wholeTool
	case !c.line.expands && (c.line.cdCount > 1 || slices.ContainsFunc(c.line.accesses, c.needsApproval)):
		return noRule(Asks)
	// A rule that spells out the whole line allows it even if its syntax is complex.
	case wholeLine.Rule != "", c.line.complex:
		return cmp.Or(wholeLine, noRule(Asks))
	}

	// One command that needs approval decides for the line. Otherwise the first rule that allows a command is named.
	verdict := noRule(Runs)
	for _, cmd := range c.line.commands {
		if next := c.commandApproval(cmd); next.Outcome == Asks {
			return next
		} else if verdict.Decision == None {
			verdict = next
		}
	}
	return verdict
}

// needsApproval reports whether the client asks about a file that the line names. It always asks about a write whose
// target is unclear, as in `rm *.log` or `cd src && rm a`.
func (c call) needsApproval(a access) bool {
	isUnclear := strings.ContainsAny(a.path, "*?") || c.line.cdCount > 0 || a.path == c.start
	isJudged := a.redirect || !c.inWorkingFolders(a.path)
	return a.kind == edit && isUnclear || isJudged && c.pathApproval(a).Outcome == Asks
}

// commandApproval decides on one command of a line.
func (c call) commandApproval(cmd command) Verdict {
	if len(cmd.words) == 0 {
		return noRule(Runs)
	}

	args := cmd.program()
	// Whatever the rules allow, the client asks about `cd other && git status` and about `cp -r a b`.
	copiesWithOptions := wordlist.Has("cp mv", args[0]) && len(args) > 1 && strings.HasPrefix(args[1], "-")
	if args[0] == "git" && c.line.cdCount > 0 || copiesWithOptions {
		return noRule(Asks)
	}

	forms := cmd.allowForms()
	verdict := c.firstRule(rule.Allow, func(r rule.Rule) bool {
		r = c.foldCase(r)
		return c.isShellRule(r) && slices.ContainsFunc(forms, func(form string) bool {
			if r.IsExact() {
				return r.MatchesCommand(form)
			}
			matches := r.MatchesCommand(form) || r.MatchesCommand(strings.TrimPrefix(form, "xargs "))
			return matches && !needsExactRule(args)
		})
	})

	switch {
	case verdict.Rule != "":
		return verdict
	// A variable can change what a harmless program does, as in `PAGER=x git log`.
	case !cmd.harmlessEnvironment(), cmd.words[0].value == "env":
		return noRule(Asks)
	case isReadOnly(args) && !strings.Contains(cmd.text, "$HOME"),
		c.mode == "acceptEdits" && wordlist.Has("touch mkdir rm rmdir cp", args[0]):
		return noRule(Runs)
	}
	return noRule(Asks)
}
