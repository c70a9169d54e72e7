package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/generator"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/shellwords"
	"sentinela/recipes/rules"
)

// ruleAdvice returns text to append to a fix. The text shows a manifest rule that would make the command work, and
// names a recipe that does the same job.
func (h *hookChecker) ruleAdvice() string {
	advice := ""
	if rule := h.ruleText(); rule != "" {
		advice = ", or replace this hook with a rule in " + h.Name(h.Manifest) + " and run sentinela apply:" +
			strings.ReplaceAll(strings.TrimRight(rule, "\n"), "\n", "\n  ")
	}

	if recipe := generator.RecipeFor(h.handler); recipe != "" {
		advice += "\nthe recipe " + recipe + " may do this job: sentinela list " + recipe
	}
	return advice
}

// ruleText returns the manifest's text for a rule that runs the command. It returns "" if a rule cannot supply all of
// the unset variables.
func (h *hookChecker) ruleText() string {
	if h.execForm {
		return ""
	}

	command := h.ruleCommand()
	for _, variable := range h.unset {
		// A rule sets a variable in place of some invented ones, such as FILE_PATH for CLAUDE_FILE_PATHS.
		provided := regex.Get(`FILE|TOOL_NAME|EXIT_CODE`).FindString(variable)
		if provided == "" {
			return ""
		}
		provided = strings.Replace(provided, "FILE", "FILE_PATH", 1)
		command = regex.Get(`\b`+variable+`\b`).ReplaceAllString(command, provided)
	}

	line, _ := settings.Position(h.Text, h.words[0].Start)
	values := engine.Values{"event": {h.eventName()}, "run": {command}}
	if matcher := h.handler.Matcher(); matcher != "" && h.event.MatchesOn != "" {
		_, fixed := h.event.CheckMatcher(matcher)
		values["matcher"] = []string{cmp.Or(fixed, matcher)}
	}

	instance := engine.Instance{Recipe: rules.Recipe, Name: fmt.Sprint("hook-", line), Values: values}
	rule, err := manifest.Set("", instance)
	if err != nil || instance.Validate() != nil {
		return ""
	}
	return rule
}

// ruleCommand returns the command as a rule should run it. A rule blocks on any failure, so a final `test && exit 1`
// would also block when the test fails; `; exit 0` is added to prevent that.
func (h *hookChecker) ruleCommand() string {
	command := h.handler.Command()
	file, err := shellwords.Parse(command)
	exits := slices.ContainsFunc(h.Exits, func(a *trace.Action) bool {
		return a.Status > 0 && a.File == ""
	})
	if err != nil || len(file.Stmts) == 0 || !exits {
		return command
	}

	if list, ok := file.Stmts[len(file.Stmts)-1].Cmd.(*syntax.BinaryCmd); ok && list.Op == syntax.AndStmt {
		return command[:list.End().Offset()] + "; exit 0"
	}
	return command
}
