package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/generator"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/shellwords"
	"sentinela/recipes/rules"
)

// asRule spells the rule that would make the command work, and names a recipe that does the same job.
func (h *hookExam) asRule(unset []string) string {
	advice := ""
	if rule := h.rule(unset); rule != "" {
		advice = ", or replace this hook with a rule in " + h.Name(h.Manifest) + " and run sentinela apply:" +
			strings.ReplaceAll(strings.TrimRight(rule, "\n"), "\n", "\n  ")
	}

	if recipe := generator.RecipeFor(h.handler); recipe != "" {
		advice += "\nthe recipe " + recipe + " may do this job: sentinela list " + recipe
	}
	return advice
}

// rule returns the manifest's text for a rule that runs the command, or "" if no rule sets its variables.
func (h *hookExam) rule(unset []string) string {
	if h.execForm {
		return ""
	}

	command := h.ruleCommand()
	for _, variable := range unset {
		provided := ruleVariable(variable)
		if provided == "" {
			return ""
		}
		command = regexp.MustCompile(`\b`+variable+`\b`).ReplaceAllString(command, provided)
	}

	line, _ := settings.Position(h.text, h.words[0].Start)
	values := engine.Values{"event": {string(h.event.Name)}, "run": {command}}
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

// ruleCommand adds an exit 0 after a last `test && exit 1`, with which a rule would also block when the test fails.
func (h *hookExam) ruleCommand() string {
	command := h.handler.Command()
	file, err := shellwords.Parse(command)
	exits := slices.ContainsFunc(h.actions(trace.Exit), func(a *trace.Action) bool {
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

// ruleVariable returns the variable that a rule sets in place of an invented one, or "".
func ruleVariable(invented string) string {
	switch {
	case strings.Contains(invented, "FILE"):
		return "FILE_PATH"
	case strings.Contains(invented, "TOOL_NAME"):
		return "TOOL_NAME"
	case strings.Contains(invented, "EXIT_CODE"):
		return "EXIT_CODE"
	}
	return ""
}
