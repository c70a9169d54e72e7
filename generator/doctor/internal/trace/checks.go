package trace

import (
	"path"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
)

// check reads a linter or a test run, which either passes or fails with the given status.
func (s *shell) check(at Place, name string, status int, sc scope) {
	s.printUnknown(at, sc)
	passed := withStatus(s.now, 0)

	failure := Action{Place: at, Kind: FailedCheck, Text: name, Stream: sc.stdout.stream}
	if sc.filter != "" {
		failure.Stream = Stdout
		if !s.pipefail {
			failure.Filter = sc.filter
		}
	}

	s.act(failure, sc)
	s.now = join(passed, withStatus(s.now, status))
}

// checkIn names the linter, type checker or test run that a command is, with the status of its failure.
// One that is told to fix files is none.
func checkIn(args []string) (name string, status int) {
	const (
		runners = "npx bunx pnpx uvx uv poetry pipenv bundle python python3 run exec" +
			" -m --no-install --no -y --yes -s --silent"
		checks = "tsc vue-tsc eslint stylelint jest vitest mypy pyright pytest flake8 pylint shellcheck" +
			" rubocop rspec golangci-lint phpstan phpunit"
		drivers = "npm pnpm yarn bun deno go cargo make just ruff biome dotnet mix gradle gradlew mvn mvnw"
		tasks   = `^(test|lint|check|type-?check|check-types|vet|clippy|build)(:|$)`
	)

	if pattern.In(strings.Join(args, " "), `\b(auto)?fix\b|--write`) {
		return "", 0
	}

	driver := ""
	for _, arg := range args {
		arg = path.Base(arg)
		switch {
		case IsOneOf(arg, checks):
			name = arg
		case driver != "" && pattern.Get(tasks).MatchString(arg):
			name = driver + " " + arg
		case IsOneOf(arg, drivers):
			driver = arg
			continue
		case IsOneOf(arg, runners):
			continue
		}
		break
	}

	// These give 2 for a fault, and a package's script passes its status on.
	if driver == "make" || pattern.In(name, `tsc$|type|build$`) {
		return name, 2
	}
	return name, 1
}
