package recipes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/recipes/checks"
)

// LimitIn says what the use cannot do in a client, or returns "".
func (u Use) LimitIn(client hook.Client) string {
	if client == hook.Claude {
		return ""
	}

	check := u.check()
	if u.Format <= engine.Format1 {
		return cmp.Or(format1Limit(check), recipeLimit(u, client))
	}
	return recipeLimit(u, client)
}

// format1Limit is for Copilot, the only other client that reads those entries.
func format1Limit(check *engine.Check) string {
	hooks := check.Hooks()
	switch {
	case hooks[0].Event == "PostToolBatch":
		return "it never runs until you run: sentinela migrate"
	case slices.ContainsFunc(hooks, func(h engine.Hook) bool { return h.Timeout > 0 && ownTimeout(h) == 0 }):
		return "it is cut off after 30 seconds until you run: sentinela migrate"
	}
	return ""
}

func recipeLimit(u Use, client hook.Client) string {
	const (
		noMessage      = "a message for the user was not seen to be shown"
		copilotRetries = 8
	)
	inCodex := client == hook.Codex

	switch name := u.Recipe.Name; {
	case u.IsRule() && client.Source(u.Events()[0]) == "":
		return "it does not run, for want of " + u.Events()[0]
	case u.IsRule() && u.Values["message"] != nil, name == "valeu-sandeco":
		return noMessage
	case name == "snapshot":
		return "it saves nothing, since it reads only Claude Code's transcripts"
	case name == "config-guard":
		return "it does not notice settings that change by another route"
	case name == "work-guard":
		return "it takes a file for the agent's own only if a call named it when it was new"
	case name == "notify" && inCodex:
		return "it raises no banner through the terminal, and none when the agent waits for you"
	case name == "notify":
		return "it raises no banner through the terminal"
	case name == "action-log" && inCodex:
		return "a command's exit code is null, and a patch that fails is not logged"
	case u.Recipe.declared == checks.StopGate && !inCodex && u.number("retries") > copilotRetries:
		return "the client lets the agent go after 8 returns in a row"
	}
	return ""
}

func (u Use) number(option string) int {
	n, _ := strconv.Atoi(strings.Join(u.Value(option), ""))
	return n
}

// GuardLimitIn says what no guard can do in a client, or returns "".
func GuardLimitIn(client hook.Client) string {
	if client != hook.Codex {
		return ""
	}
	return "a guard's question becomes a denial, and a command is judged in the session's folder, " +
		"since hooks are not told of a workdir that the call gives"
}
