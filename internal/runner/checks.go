package runner

import (
	"cmp"
	"fmt"
	"strings"

	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/version"
)

// parseTrusted returns the checks of a lock that has been in force before. Empty text gives no checks.
func (l loader) parseTrusted(lockText string) setup {
	file, _ := lock.ParseTrusted(lockText)
	return l.checksOf(file)
}

// parseAndValidate returns the checks of a lock that is new to this machine, or an error that says how it is damaged.
func (l loader) parseAndValidate(state lockState) (setup, error) {
	file, err := lock.Parse(state.text)
	if err := cmp.Or(state.readErr, err); err != nil {
		return setup{}, err
	}

	s := l.checksOf(file)
	for _, check := range s.checks {
		if err := check.Validate(); err != nil {
			return setup{}, fmt.Errorf("%s cannot work: %w", check.ID(), err)
		}
	}
	return s, nil
}

// checksOf builds a check for each recipe and rule of a lock, and records what this version does not know.
func (l loader) checksOf(file lock.File) setup {
	s := setup{checks: make([]*engine.Check, 0, len(file.Sections))}
	s.hasFiles = file.Top.Get(lock.FilesKey).Bool()
	required := file.Top.Get("requires").Str
	if version.Compare(required, version.Current) > 0 {
		s.warnings = append(s.warnings,
			fmt.Sprintf("these hooks need sentinela %s, and this is %s, so some may not work. "+
				"Upgrade sentinela, then run: sentinela apply", text.Plain(required), version.Current))
	}

	for _, section := range file.Sections {
		if !section.IsCheck() {
			continue
		}

		check, unknown := l.checkOf(section)
		s.unknown = append(s.unknown, unknown...)
		if check != nil {
			s.checks = append(s.checks, check)
			if section.Get(lock.RequiredKey).Bool() {
				s.required = append(s.required, check)
			}
		}
	}
	return s
}

// checkOf builds the check for one section, which a newer sentinela may have written. A recipe runs without the options
// that this version does not know. A rule without one of its conditions would match too much, so such a rule is
// replaced by its fallback, as is an unknown recipe. The check is nil if there is no fallback pattern.
func (l loader) checkOf(section lock.Section) (check *engine.Check, unknown []string) {
	kind, name, _ := strings.Cut(section.Name, ".")
	recipe := l.catalogue.Find(name)
	if kind == "rules" {
		recipe = l.catalogue.Find(engine.RuleRecipe)
	}
	if recipe == nil {
		return fallback(name, section.FallbackPattern, lockIsUnusable), []string{section.Name}
	}

	check = recipe.New(name)
	check.Scope = l.command.Scope
	for _, field := range section.Fields {
		if !lock.IsAnnotation(field.Key) && !check.Set(field.Key, field.Values()) {
			unknown = append(unknown, section.Name+"."+field.Key)
		}
	}

	if unknown != nil && check.IsRule() {
		return fallback(name, section.FallbackPattern, lockIsUnusable), unknown
	}
	return check, unknown
}
