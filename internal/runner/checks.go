package runner

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/text"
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
	required := strings.TrimPrefix(file.Top.Get("requires").Str, "v")
	if semver.Compare("v"+required, "v"+l.version) > 0 {
		s.warnings = append(s.warnings,
			fmt.Sprintf("these hooks need sentinela %s, and this is %s, so some may not work. "+
				"Upgrade sentinela, then run: sentinela apply", text.Plain(required), l.version))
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
		return standIn(name, section.Refuse), []string{section.Name}
	}

	check = recipe.New(name, engine.Format2)
	check.Scope = string(l.command.Scope)
	for _, field := range section.Fields {
		if !lock.IsAnnotation(field.Key) && !check.Set(field.Key, field.Values()) {
			unknown = append(unknown, section.Name+"."+field.Key)
		}
	}

	if unknown != nil && check.IsRule() {
		return standIn(name, section.Refuse), unknown
	}
	return check, unknown
}

// standIns refuse what the entry would without sentinela: what is left of the lock's expressions, and
// the defaults of the guards that it names.
func (l loader) standIns(damagedText string) (checks []*engine.Check) {
	if l.command.Warn || !l.command.Guard {
		return nil
	}

	for _, expression := range lock.Refusals(damagedText) {
		if check := standIn("sentinela", expression); check != nil {
			checks = append(checks, check)
		}
	}
	for _, name := range l.command.Names {
		if recipe := l.catalogue.Find(name); recipe != nil {
			if mentions := recipe.New(name, engine.Format2).Mentions(); mentions != "" {
				checks = append(checks, standIn(name, mentions))
			}
		}
	}
	return checks
}

// refusal takes the place of a guard that cannot run.
type refusal struct{ mentions string }

var standInRecipe = &engine.Recipe{}

func standIn(name, mentions string) *engine.Check {
	if mentions == "" {
		return nil
	}
	return &engine.Check{Recipe: standInRecipe, Name: name, Format: engine.Format2, Runner: &refusal{mentions}}
}

func (*refusal) Hooks(engine.Format) []engine.Hook { return []engine.Hook{engine.Guarding("")} }

func (r *refusal) Run(pass *engine.Pass) (hook.Reply, error) {
	if mentioned, _ := regexp.MatchString(r.mentions, pass.Raw); !mentioned { // a garbled expression matches nothing
		return hook.Reply{}, nil
	}
	return engine.Deny("%s cannot check this call, because sentinela cannot use its lock. "+
		"Ask the user to run: sentinela doctor", pass.Check.Name), nil
}
