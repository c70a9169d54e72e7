package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sentinela/generator/internal/manifest"
	"sentinela/recipes"
	"sentinela/recipes/hook/settings"
)

// asRule spells the rule that would make the command work, and names a recipe that does the same job.
func (s *script) asRule(unset []string) (advice string) {
	line, _ := settings.Position(s.text, s.value.Start)
	command, name := s.handler.Command(), fmt.Sprint("hook-", line)
	if s.endsInAnd > 0 && (s.exits1 || s.exits2) { // else `test && exit 1` would block when the test fails, too
		command = command[:s.endsInAnd] + "; exit 0"
	}
	for _, variable := range unset {
		i := slices.IndexFunc([]string{"FILE", "TOOL_NAME", "EXIT_CODE"},
			func(word string) bool { return strings.Contains(variable, word) })
		if i < 0 {
			name = ""
			break
		}
		command = regexp.MustCompile(`\b`+variable+`\b`).ReplaceAllString(command, []string{"FILE_PATH", "TOOL_NAME", "EXIT_CODE"}[i])
	}
	use := recipes.Use{Recipe: recipes.Rule(), Name: name, Values: recipes.Values{"event": {s.event.Name}, "run": {command}}}
	if _, mended := s.event.CheckMatcher(s.handler.Matcher()); s.handler.Matcher() != "" && s.event.MatchesOn != "" {
		use.Values["matcher"] = []string{cmp.Or(mended, s.handler.Matcher())}
	}
	if rule, err := manifest.Set("", use); err == nil && name != "" && use.Check() == nil && !s.handler.Member("args").Exists() {
		advice = ", or replace this hook with a rule in " + s.Name(s.Manifest) + " and run sentinela apply:" +
			strings.ReplaceAll(strings.TrimRight(rule, "\n"), "\n", "\n  ")
	}
	for _, pair := range [][2]string{
		{"prettier", "prettier"}, {"pytest", "pytest"}, {"push", "push-guard"}, {"protect", "protect-files"}, {".env", "protect-files"},
		{"tsc", "typecheck"}, {"mypy", "typecheck"}, {"notify-send", "notify"}, {"osascript", "notify"},
	} {
		if strings.Contains(command+" "+s.handler.Matcher(), pair[0]) {
			return advice + "\nthe recipe " + pair[1] + " may do this job: sentinela list " + pair[1]
		}
	}
	return advice
}
