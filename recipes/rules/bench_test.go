package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
	"sentinela/recipes/rules"
)

// BenchmarkRules is one call in a new process, less its start: every expression is still to be compiled.
func BenchmarkRules(b *testing.B) {
	w := newWorld(b)
	kinds := []string{
		"commands = ['tool%d run --force']",
		"commands = ['git push --option%d'] ;; unless = ['--dry-run']",
		`paths = ['*.ts'] ;; content = '\bforbidden%d\('`,
		`input.command = '(?i)drop\s+table\s+orders%d'`,
		"commands = ['deploy%d'] ;; branches = ['main']",
	}

	for _, count := range []int{50, 500} {
		var checks []*engine.Check
		for i := range count {
			checks = append(checks, rule(b, fmt.Sprintf(kinds[i%len(kinds)], i)+" ;; deny = 'no'"))
		}

		for name, call := range map[string]*engine.Call{
			"shell": w.bash("git status && npm run build 2>&1 | tail -20"),
			"write": w.write("src/a.ts", strings.Repeat("export const value = compute(1, 2)\n", 100)),
		} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					rules.ClearRegexpCache()
					scratch.Equal(b, "the reply", w.run(engine.NewCall(call.Payload, w.Dir), checks...), hook.Reply{})
				}
			})
		}
	}
}
