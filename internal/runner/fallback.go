package runner

import (
	"os"
	"regexp"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/lock"
	"sentinela/internal/sys/textfile"
)

const lockIsUnusable = "sentinela cannot use its lock"

// fallbacks returns checks that refuse what the entry would refuse without sentinela. They use the patterns that are
// left in the damaged lock, and the default patterns of the guards that the entry names.
func (l loader) fallbacks(damagedText string) (checks []*engine.Check) {
	if l.command.Warn || !l.command.Guard {
		return nil
	}

	for _, pattern := range lock.FallbackPatterns(damagedText) {
		if check := fallback("sentinela", pattern, lockIsUnusable); check != nil {
			checks = append(checks, check)
		}
	}
	return append(checks, l.defaultFallbacks(l.guardNames(), lockIsUnusable)...)
}

// guardNames returns the names in the guard's entry. Only some entries pass them to the hook, so the others are read
// from the settings.
func (l loader) guardNames() (names []string) {
	if l.command.Names != nil {
		return l.command.Names
	}

	root, _ := settings.Parse(textfile.Read(l.command.Scope.Path(os.Getenv("CLAUDE_PROJECT_DIR"))))
	for _, handler := range settings.Handlers(root.Member("hooks")) {
		if command, ours := entry.Parse(handler.Command()); ours && command.Guard {
			names = append(names, command.Names...)
		}
	}
	return names
}

// defaultFallbacks returns the fallbacks for the guards among the named recipes, with their default options.
func (l loader) defaultFallbacks(names []string, cause string) (checks []*engine.Check) {
	for _, name := range names {
		if recipe := l.catalogue.Find(name); recipe != nil && recipe.New(name).FallbackPattern() != "" {
			checks = append(checks, fallback(name, recipe.New(name).FallbackPattern(), cause))
		}
	}
	return checks
}

// fallback returns a check that takes the place of a guard which cannot run, or nil if there is no pattern. Cause ends
// the sentence "NAME cannot check this call, because ...".
func fallback(name, pattern, cause string) *engine.Check {
	if pattern == "" {
		return nil
	}
	return &engine.Check{Recipe: &engine.Recipe{}, Name: name, Runner: &refusal{pattern, cause}}
}

// refusal denies every call whose payload matches a pattern.
type refusal struct{ pattern, cause string }

func (*refusal) Hooks() []engine.Hook { return []engine.Hook{engine.Guarding("")} }

func (r *refusal) Run(pass *engine.Pass) (hook.Reply, error) {
	// A pattern that a merge has garbled does not compile, and then matches nothing.
	if matches, _ := regexp.MatchString(r.pattern, pass.Raw); !matches {
		return hook.Reply{}, nil
	}
	return engine.Deny("%s cannot check this call, because %s. Ask the user to run: sentinela doctor",
		pass.Check.Name, r.cause), nil
}
