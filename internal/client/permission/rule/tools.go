package rule

import (
	"fmt"
	"strings"

	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
)

// knownTools lists the names that the client accepts in a deny rule without a warning.
const knownTools = `Agent Artifact AskUserQuestion Bash BashOutput Cd CronCreate CronDelete CronList Edit EnterPlanMode
	EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillBash KillShell ListAgents ListMcpResourcesTool LSP Monitor
	NotebookEdit PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger REPL ReportFindings ScheduleWakeup
	SendMessage SendUserFile SendUserMessage ShareOnboardingGuide Skill Task TaskCreate TaskGet TaskList TaskOutput
	TaskStop TaskUpdate TeamCreate TeamDelete TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch Workflow Write`

// retiredTools lists the tools that only older clients had. A rule that still names one does no harm.
const retiredTools = "LS MultiEdit NotebookRead SlashCommand TodoRead"

// pathTool returns the tool whose rules cover the paths that a tool is given, or "" if it takes none.
func pathTool(tool string) string {
	switch tool {
	case "Edit", "Write", "MultiEdit", "NotebookEdit":
		return "Edit"
	case "Read", "Glob", "Grep", "LS", "NotebookRead":
		return "Read"
	}
	return ""
}

// toolFlaw checks the tool's name in a rule that the client loads.
func (r Rule) toolFlaw() *Flaw {
	switch name := strings.TrimSpace(r.Tool); {
	case wordlist.Has(knownTools, r.Tool), wordlist.Has(retiredTools, r.Tool):
		return nil
	case name != r.Tool:
		return fixable(Dead, "the space counts as part of the tool's name", r.renamed(name))
	case r.isMCP() && strings.HasSuffix(name, "__.*"):
		return fixable(Dead, "a rule is not a regular expression", strings.TrimSuffix(name, ".*")+"*")
	case r.isMCP() && strings.HasSuffix(name, "__"):
		return advised(Dead, "no tool follows the last __", "add a tool's name, or * for all of the server's")
	case r.isMCP(), strings.Contains(name, "*"):
		return nil
	case strings.HasPrefix(strings.ToLower(name), "mcp"):
		return advised(Suspect, "no tool has that name", "write mcp__SERVER__TOOL, with two underscores each time")
	}

	near := text.Misspelt(r.Tool, strings.Fields(knownTools))
	switch {
	case near != "" && strings.EqualFold(near, r.Tool):
		return fixable(Dead, "tool names are case-sensitive", r.renamed(near))
	case near != "":
		return advised(Dead, fmt.Sprintf("no tool is called %.100q", r.Tool), fmt.Sprintf("did you mean %q?", near))
	case r.List == Allow && r.IsBare() && !strings.ContainsAny(r.Tool, " |,./"):
		return nil // This is most likely a newer tool, and the rule is harmless if it is not.
	}
	return advised(Suspect, fmt.Sprintf("Claude Code 2.1.358 has no tool called %.100q", r.Tool),
		"unless a newer client has it, name one tool such as Bash, Read or Edit")
}
