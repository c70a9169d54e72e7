package permission

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
)

// Decision is what the rules say about a call.
type Decision string

// The decisions.
const (
	Deny  = Decision(rule.Deny)
	Ask   = Decision(rule.Ask)
	Allow = Decision(rule.Allow)
	None  = Decision("none")
)

// Outcome is what the client then does, if no hook steps in.
type Outcome string

// The outcomes.
const (
	Runs   Outcome = "runs"
	Asks   Outcome = "asks"
	Denied Outcome = "denied"
)

// Verdict is the answer of the permissions to one call.
type Verdict struct {
	Decision Decision
	// Rule and Scope are "" if no rule decides. Of the rules that allow a line's commands, Rule is the first.
	Rule    string
	Scope   settings.Scope
	Outcome Outcome
}

func verdictOf(r rule.Rule, f file) Verdict {
	outcome := Runs
	switch r.List {
	case rule.Deny:
		outcome = Denied
	case rule.Ask:
		outcome = Asks
	}
	return Verdict{Decision: Decision(r.List), Rule: r.Text, Scope: f.scope, Outcome: outcome}
}

func noRule(outcome Outcome) Verdict { return Verdict{Decision: None, Outcome: outcome} }

// call is a tool call under a policy.
type call struct {
	*Policy
	tool  hook.ToolCall
	input gjson.Result
	dir   string
	mode  string
	line  line // of a shell tool
}

func (p *Policy) newCall(tool hook.ToolCall, dir, mode string) call {
	c := call{
		Policy: p,
		tool:   tool,
		input:  gjson.Parse(tool.Input),
		dir:    cmp.Or(dir, p.start),
		mode:   cmp.Or(mode, p.mode),
	}
	if tool.IsShell() {
		c.line = c.readLine()
	}
	return c
}

// Objection returns the deny or ask rule that covers a call made in dir, if there is one.
func (p *Policy) Objection(tool hook.ToolCall, dir string) (Verdict, bool) {
	if len(p.files) == 0 {
		return Verdict{}, false
	}
	return p.newCall(tool, dir, "").objection()
}

// Decide answers for a call made in dir, in a permission mode or, for "", in that of the settings.
func (p *Policy) Decide(tool hook.ToolCall, dir, mode string) Verdict {
	c := p.newCall(tool, dir, mode)
	verdict, objected := c.objection()
	if !objected {
		verdict = c.consent()
	}

	switch {
	case verdict.Outcome == Asks && c.mode == "dontAsk":
		verdict.Decision = Deny
		verdict.Outcome = Denied
	case verdict.Decision == None && c.mode == "bypassPermissions":
		verdict.Outcome = Runs
	}
	return verdict
}

func (c call) objection() (Verdict, bool) {
	for _, list := range []rule.List{rule.Deny, rule.Ask} {
		if verdict, found := c.find(list, c.matches); found {
			return verdict, true
		}
		if verdict, found := c.fileObjection(list); found {
			return verdict, true
		}
	}
	return Verdict{}, false
}

// matches tests a rule by itself. Path rules, and allow rules for commands, only work together with others.
func (c call) matches(r rule.Rule) bool {
	if c.tool.IsShell() && c.isShellRule(r) && r.List != rule.Allow && c.line.mentions(c.inLineCase(r)) {
		return true
	}
	if !r.Names(c.tool.Name) {
		return false
	}
	if field, value, ok := r.Parameter(); ok {
		given := c.input.Get(gjson.Escape(field))
		if given.Exists() && given.Type != gjson.JSON && rule.MatchesValue(value, given.String()) {
			return true
		}
	}

	switch {
	case r.Pattern == "":
		return true
	case c.tool.Name == "WebFetch":
		address, err := url.Parse(c.input.Get("url").Str)
		return err == nil && r.MatchesHost(address.Hostname())
	case c.tool.Name == "WebSearch":
		return r.Pattern == c.input.Get("query").Str
	case c.tool.Name == "Skill":
		return r.List != rule.Ask && r.MatchesSkill(c.input.Get("skill").Str)
	case r.Names("Agent"):
		return r.List != rule.Ask && r.Pattern == cmp.Or(c.input.Get("subagent_type").Str, "general-purpose")
	}
	return false
}

// consent answers for a call that no deny or ask rule covers.
func (c call) consent() Verdict {
	if c.tool.IsShell() {
		return c.shellConsent()
	}
	if use, isFileTool := c.fileUse(); isFileTool {
		return c.fileConsent(use)
	}
	if verdict, found := c.find(rule.Allow, c.matches); found {
		return verdict
	}

	asking := []string{"WebFetch", "WebSearch", "Skill", "ExitPlanMode", "AskUserQuestion", "Artifact", "Workflow"}
	if strings.HasPrefix(c.tool.Name, "mcp__") || slices.Contains(asking, c.tool.Name) {
		return noRule(Asks)
	}
	return noRule(Runs)
}
