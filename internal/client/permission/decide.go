package permission

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/wildcard"
	"sentinela/internal/sys/wordlist"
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

// Outcome is what the client does with a call, if no hook steps in.
type Outcome string

// The outcomes.
const (
	Runs   Outcome = "runs"
	Asks   Outcome = "asks"
	Denied Outcome = "denied"
)

// Verdict is the answer of the permissions to one call. Within the package the zero Verdict means that a step has no
// answer, so that [cmp.Or] gives the first answer among several steps.
type Verdict struct {
	Decision Decision `json:"decision"`
	// Rule and Scope are "" if no rule decides. If several rules allow the commands of a line, Rule is the first.
	Rule    string         `json:"rule"`
	Scope   settings.Scope `json:"scope"`
	Outcome Outcome        `json:"outcome"`
}

// verdictOf returns the verdict on a call that the rule decides.
func verdictOf(r rule.Rule, f ruleFile) Verdict {
	outcomes := map[rule.List]Outcome{rule.Deny: Denied, rule.Ask: Asks, rule.Allow: Runs}
	return Verdict{Decision: Decision(r.List), Rule: r.Text, Scope: f.scope, Outcome: outcomes[r.List]}
}

// noRule returns the verdict on a call that the client's defaults decide.
func noRule(outcome Outcome) Verdict { return Verdict{Decision: None, Outcome: outcome} }

// call is a tool call under a policy.
type call struct {
	*Policy
	tool  hook.ToolCall
	input gjson.Result
	dir   string
	mode  string
	line  commandLine // Set for a shell tool.
	file  access      // Set for a file tool.
}

func (p *Policy) newCall(tool hook.ToolCall, dir, mode string) call {
	c := call{
		Policy: p,
		tool:   tool,
		input:  gjson.Parse(tool.Input),
		dir:    cmp.Or(dir, p.start),
		mode:   cmp.Or(mode, p.mode),
	}

	switch {
	case tool.IsShell():
		c.line = c.readLine()
	case tool.IsEdit():
		c.file = access{path: c.resolve(c.dir, tool.Path), kind: edit}
	case tool.Name == "Read":
		c.file = access{path: c.resolve(c.dir, c.input.Get("file_path").Str), kind: read}
	case tool.Name == "Grep", tool.Name == "Glob":
		c.file = access{path: c.resolve(c.dir, c.input.Get("path").Str), kind: read}
	}
	return c
}

// Objection returns the deny or ask rule that covers a call made in dir, if there is one.
func (p *Policy) Objection(tool hook.ToolCall, dir string) (Verdict, bool) {
	if len(p.files) == 0 {
		return Verdict{}, false
	}
	verdict := p.newCall(tool, dir, "").objection()
	return verdict, verdict != Verdict{}
}

// Decide returns the verdict on a call made in dir under a permission mode. An empty mode stands for the default mode
// of the settings.
func (p *Policy) Decide(tool hook.ToolCall, dir, mode string) Verdict {
	c := p.newCall(tool, dir, mode)
	verdict := cmp.Or(c.objection(), c.approval())

	switch {
	// In this mode the client denies whatever it would have asked about.
	case verdict.Outcome == Asks && c.mode == "dontAsk":
		verdict.Decision = Deny
		verdict.Outcome = Denied
	// This mode skips the default questions, but deny and ask rules still hold.
	case verdict.Decision == None && c.mode == "bypassPermissions":
		verdict.Outcome = Runs
	}
	return verdict
}

// objection returns the deny rule that covers the call, or else the ask rule.
func (c call) objection() Verdict {
	return cmp.Or(
		c.firstRule(rule.Deny, c.matches), c.fileObjection(rule.Deny),
		c.firstRule(rule.Ask, c.matches), c.fileObjection(rule.Ask),
	)
}

// matches reports whether one rule covers the call by itself. It is false for path rules, and for allow rules with a
// command pattern, because those are judged together with other rules.
func (c call) matches(r rule.Rule) bool {
	restrictsCommands := c.tool.IsShell() && c.isShellRule(r) && r.List != rule.Allow
	if restrictsCommands && c.line.isRestrictedBy(c.foldCase(r)) {
		return true
	}
	if !r.IsFor(c.tool.Name) {
		return false
	}
	// A rule such as Bash(run_in_background:true) tests a field of the input, unless that is a list or an object.
	if field, value, ok := r.Parameter(); ok {
		given := c.input.Get(gjson.Escape(field))
		if given.Exists() && given.Type != gjson.JSON && wildcard.Match(value, given.String()) {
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
	// A rule such as Agent(Explore) names a kind of subagent. The client never asks by that name, nor by a skill's.
	case r.IsFor("Agent"):
		return r.List != rule.Ask && r.Pattern == cmp.Or(c.input.Get("subagent_type").Str, "general-purpose")
	}
	return false
}

// approval decides whether a call that no deny or ask rule covers runs at once, or needs the user's approval.
func (c call) approval() Verdict {
	const needApproval = "WebFetch WebSearch Skill ExitPlanMode AskUserQuestion Artifact Workflow"

	switch {
	case c.tool.IsShell():
		return c.shellApproval()
	case c.file.path != "":
		return c.fileApproval()
	case strings.HasPrefix(c.tool.Name, "mcp__"), wordlist.Has(needApproval, c.tool.Name):
		return cmp.Or(c.firstRule(rule.Allow, c.matches), noRule(Asks))
	}
	return cmp.Or(c.firstRule(rule.Allow, c.matches), noRule(Runs))
}
