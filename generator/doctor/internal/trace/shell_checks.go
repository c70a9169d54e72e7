package trace

import (
	"path"
	"strings"

	"sentinela/internal/effects/wrappers"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// check reads a linter or a test run. It splits the live paths into those on which the check passes, and those on which
// it fails with the given status.
func (s *shellReader) check(words []Word, name string, status int, sc scope) {
	at := words[0].Place
	s.printUnknown(at, Lines, sc)
	passed := withStatus(s.live, 0)

	failure := Action{Place: at, Text: name, Command: name, Stream: sc.stdout.stream}
	if first, last := words[0].node, words[len(words)-1].node; first != nil && last != nil {
		failure.Command = s.src.text[first.Pos().Offset():last.End().Offset()]
	}
	// In `npm test | tail` the output still reaches the client, but without pipefail the status does not.
	if sc.filter != "" {
		failure.Stream = Stdout
		if !s.pipefail {
			failure.Filter = sc.filter
		}
	}

	s.record(&s.FailedChecks, failure, sc)
	s.live = join(passed, withStatus(s.live, status))
}

// checkName returns the name of the linter, type checker or test run that a command starts, such as "npm test", and the
// status with which it fails. The name is "" for any other command, and for a linter that is told to fix files.
func checkName(args []string) (name string, status int) {
	const (
		// These words may come before the check, as in `python -m pytest` and `npm run -s lint`.
		skipped = "python python3 -m run exec -s --silent -y --yes"
		checks  = "tsc vue-tsc eslint stylelint jest vitest mypy pyright pytest flake8 pylint shellcheck" +
			" rubocop rspec golangci-lint phpstan phpunit"
		drivers = "npm pnpm yarn bun deno go cargo make just ruff biome dotnet mix gradle gradlew mvn mvnw"
		tasks   = `^(test|lint|check|type-?check|check-types|vet|clippy|build)(:|$)`
	)

	if regex.Matches(strings.Join(args, " "), `\b(auto)?fix\b|--write`) {
		return "", 0
	}

	// A driver is a program such as npm or make, which is a check only together with a task such as test.
	driver := ""
	for len(args) > 0 {
		arg := path.Base(args[0])
		args = args[1:]

		switch call, starts := wrappers.Unwrap(arg, args); {
		case starts && !wrappers.Is(arg): // A package runner, as in `npx tsc` or `uv run pytest`.
			args = call.Command
			continue
		case wordlist.Has(checks, arg):
			name = arg
		case driver != "" && regex.Matches(arg, tasks):
			name = driver + " " + arg
		case wordlist.Has(drivers, arg):
			driver = arg
			continue
		case wordlist.Has(skipped, arg):
			continue
		}
		break
	}

	// Make and tsc exit with 2 on a fault, and a package's script that runs tsc passes that status on.
	if driver == "make" || regex.Matches(name, `tsc$|type|build$`) {
		return name, 2
	}
	return name, 1
}
