package checks

import (
	"strings"
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
)

func TestASuggestedGateSaysWhichToolIsNotInstalled(t *testing.T) {
	const ruff = "[tool.ruff]\n"
	scripts := func(all string) string { return `{"scripts": {` + all + `}}` }
	lint := scripts(`"lint": "some-lint ."`)
	const inModules = "node_modules/.bin/some-lint"

	for name, c := range map[string]struct {
		files            []string
		missing, install string
	}{
		"uv":      {[]string{"pyproject.toml", ruff, "uv.lock", ""}, "ruff", ".venv/bin/ruff"},
		"poetry":  {[]string{"pyproject.toml", ruff, "poetry.lock", ""}, "ruff", ".venv/bin/ruff"},
		"package": {[]string{"my api/pyproject.toml", ruff, "my api/uv.lock", ""}, "ruff", "my api/.venv/bin/ruff"},
		"npm":     {[]string{"package.json", lint}, "some-lint", inModules},
		"web":     {[]string{"web/package.json", lint, "web/yarn.lock", ""}, "some-lint", "web/" + inModules},
		"pnp":     {[]string{"package.json", lint, "yarn.lock", ""}, "some-lint", ".pnp.cjs"},
		"nested": {
			[]string{"package.json", scripts(`"lint": "npm run js && true", "js": "echo a && CI=1 some-lint"`)},
			"some-lint", inModules,
		},
		"workspaces": {[]string{"package.json", scripts(`"lint": "pnpm -r lint"`)}, "node_modules", inModules},
		"make":       {[]string{"Makefile", "lint: a\na:\n\t@echo a\n\tsome-lint .\n"}, "some-lint", "../bin/some-lint"},

		"no tool":  {files: []string{"package.json", scripts(`"lint": "test -f a"`)}},
		"circular": {files: []string{"package.json", scripts(`"lint": "npm run lint"`)}},
		"built":    {files: []string{"Makefile", "lint: out\n\tout/lint\n"}},
		"own path": {files: []string{"Makefile", "export PATH := tools:$(PATH)\nlint:\n\tsome-lint\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := scratch.New(t)
			for launcher := range strings.FieldsSeq("uv poetry npm pnpm yarn make") {
				p.Program("../bin/"+launcher, "exit 1")
			}
			p.Write(c.files...)

			for _, recipe := range []*engine.Recipe{StopGate, CommitGate} {
				_, values := recipe.Suggest(p.Dir)
				if got := recipe.With(values).Missing(p.Dir); c.missing != "" {
					p.Has(got, "cannot find "+c.missing+",")
				}
			}
			if c.install != "" {
				p.Program(c.install, "exit 1")
			}
			scratch.Equal(t, "with its tools", StopGate.With(nil).Missing(p.Dir), "")
		})
	}
}
