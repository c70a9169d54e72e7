package runner

import (
	"fmt"
	"strings"

	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/version"
)

// trusted returns the checks of a lock that has been in force before.
func (l loader) trusted(lockText string) setup {
	file, _ := lock.ParseTrusted(lockText)
	return l.checksOf(file)
}

// validated returns the checks of a lock that is new to this machine, or says how it is damaged.
func (l loader) validated(f found) (setup, error) {
	if f.readErr != nil {
		return setup{}, f.readErr
	}
	file, err := lock.Parse(f.text)
	if err != nil {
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

func (l loader) checksOf(file lock.File) setup {
	s := setup{checks: make([]*engine.Check, 0, len(file.Sections))}
	required := file.Top.Get("requires").Str
	if version.Compare(required, version.Current) > 0 {
		s.warnings = append(s.warnings,
			fmt.Sprintf("these hooks need sentinela %s, and this is %s, so some may not work. "+
				"Upgrade sentinela, then run: sentinela apply", text.Plain(required), version.Current))
	}

	for _, section := range file.Sections {
		kind, name, _ := strings.Cut(section.Name, ".")
		recipeName := name
		if kind == "rules" {
			recipeName = engine.RuleRecipe
		} else if kind != "recipes" {
			continue // it is for apply, and not for the hook
		}

		check, unknown := l.checkOf(l.catalogue.Find(recipeName), name, section)
		s.unknown = append(s.unknown, unknown...)
		if check != nil {
			s.checks = append(s.checks, check)
		}
	}
	return s
}

// checkOf runs a recipe without the options that it does not know. A rule would then match more than was meant,
// so it counts as not installed, as does a recipe that this version lacks.
func (l loader) checkOf(
	recipe *engine.Recipe, name string, section lock.Section,
) (check *engine.Check, unknown []string) {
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
