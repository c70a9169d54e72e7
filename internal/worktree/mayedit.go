package worktree

import (
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// plainPrograms start no other program, and change no file except through an option that the analysis finds.
const plainPrograms = `
	ls cat head tail wc grep egrep fgrep rg ag tree stat file du df diff cmp comm sort cut tr nl tac rev column paste
	fold less more jq sed echo printf date sleep pwd which type whoami id uname hostname printenv ps basename dirname
	realpath readlink seq expr md5sum sha1sum sha256sum shasum od base64 true false test [ mkdir`

// predictablePrograms change no file, or only the files that the analysis of their arguments finds.
const predictablePrograms = plainPrograms + " fd uniq yq awk xxd mktemp rm mv cp ln touch tee chmod wait"

// checkers are test runners and linters, which change no source file unless an option asks them to.
const checkers = `
	pytest py.test mypy pyright flake8 pylint tsc eslint jest vitest mocha shellcheck golangci-lint staticcheck
	rspec phpunit`

// MayEdit reports whether a command may change files that its arguments do not name. It is true for "make" and "git
// pull", and false for "rm a.go" and "npm test".
func MayEdit(command *effects.Command) bool {
	if command.Git != nil {
		return gitChangesFiles(command.Git[0], command.Git[1:])
	}
	return command.Opaque && !wordlist.Has(predictablePrograms, command.Name) && !onlyChecks(command.Name, command.Args)
}

// onlyChecks reports whether a command only tests, lints or builds the project, going by its name and arguments.
func onlyChecks(name string, args []string) bool {
	if slices.ContainsFunc(args, asksForChanges) {
		return false
	}

	o := getopt.Parse(args, "-C= --prefix= --filter= --workspace=")
	switch verb := o.Operand(0); name {
	case "python", "python3":
		runsModule := len(args) > 1 && args[0] == "-m"
		return runsModule && (args[1] == "unittest" || onlyChecks(args[1], args[2:]))
	case "npm", "pnpm", "yarn", "bun":
		return isCheckName(verb) || verb == "run" && isCheckName(o.Operand(1))
	case "make", "just":
		mayEdit := func(target string) bool { return !isCheckName(target) }
		return verb != "" && !slices.ContainsFunc(o.Operands, mayEdit)
	case "go":
		return wordlist.Has("test vet build list version doc", verb)
	case "cargo", "ruff", "biome":
		return isCheckName(verb) || wordlist.Has("clippy build", verb) || o.Has("--check")
	case "prettier", "black", "rustfmt":
		return o.Has("--check")
	case "gofmt", "shfmt":
		return !o.Has("-w")
	case "gh":
		return !slices.Contains(o.Operands, "checkout") && !slices.Contains(o.Operands, "download") && verb != "repo"
	}
	return wordlist.Has(checkers, name)
}

// asksForChanges reports whether an argument is an option such as --fix, --write or --update-snapshots.
func asksForChanges(arg string) bool {
	option := strings.TrimLeft(arg, "-")
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(option, prefix) }
	fixes := slices.ContainsFunc([]string{"fix", "write", "apply"}, hasPrefix)
	updates := option == "u" || strings.Contains(option, "update")
	return option != arg && (fixes || updates)
}

// isCheckName reports whether the name of a script or target suggests that it only checks. That is true of lint:all,
// but not of lint:fix.
func isCheckName(script string) bool {
	words := strings.FieldsFunc(script, func(r rune) bool { return r == ':' || r == '-' || r == '_' })
	hasAny := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return hasAny("test", "tests", "lint", "check", "typecheck", "vet") && !hasAny("fix", "update", "write")
}

// gitChangesFiles reports whether a git command may change files in the working tree.
func gitChangesFiles(subcommand string, args []string) bool {
	o := getopt.Parse(args, "-b= -B= -c= -C= --create= --orphan=")
	switch subcommand {
	case "checkout", "switch":
		// A new branch that starts at HEAD leaves the files as they are.
		return len(o.Operands) > 0 && o.Operand(0) != "HEAD" || o.Has("-f", "--force", "--discard-changes")
	case "stash":
		return o.Operand(0) != "list" && o.Operand(0) != "show"
	case "reset":
		return o.Has("--hard", "--merge", "--keep")
	case "restore":
		return !o.Has("-S", "--staged") || o.Has("-W", "--worktree")
	case "rm", "apply":
		return !o.Has("--cached", "--check", "--stat", "-n", "--dry-run")
	case "clean", "mv":
		return !o.Has("-n", "--dry-run")
	case "submodule":
		return o.Operand(0) != "" && o.Operand(0) != "status"
	case "pull", "merge", "rebase", "cherry-pick", "revert", "am":
		return true
	}
	return false
}
