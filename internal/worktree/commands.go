package worktree

import (
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/sys/getopt"
)

// These programs change no file, or only those that the analysis of their arguments names.
const transparent = " ls cat head tail wc grep egrep fgrep rg ag fd tree stat file du df diff cmp comm sort uniq " +
	"cut tr nl tac rev column paste fold less more jq yq sed awk echo printf date sleep pwd which type whoami id " +
	"uname hostname printenv ps basename dirname realpath readlink seq expr md5sum sha1sum sha256sum shasum od xxd " +
	"base64 true false test [ mkdir mktemp rm mv cp ln touch tee chmod wait "

// These only judge the project, unless they are asked to fix it.
const judges = " pytest py.test mypy pyright flake8 pylint tsc eslint jest vitest mocha shellcheck golangci-lint " +
	"staticcheck rspec phpunit "

// MayEdit reports whether a command may change files that its arguments do not name.
func MayEdit(command *effects.Command) bool {
	if command.Git != nil {
		return gitChangesFiles(command.Git[0], command.Git[1:])
	}
	if !command.Opaque || strings.Contains(transparent, " "+command.Name+" ") {
		return false
	}
	return !onlyJudges(command.Name, command.Args)
}

func onlyJudges(name string, args []string) bool {
	if slices.ContainsFunc(args, asksForChanges) {
		return false
	}

	o := getopt.Parse(args, "-C= --prefix= --filter= --workspace=")
	switch verb := o.Operand(0); name {
	case "python", "python3":
		return len(args) > 1 && args[0] == "-m" && (args[1] == "unittest" || onlyJudges(args[1], args[2:]))
	case "npm", "pnpm", "yarn", "bun":
		return namesCheck(verb) || verb == "run" && namesCheck(o.Operand(1))
	case "make", "just":
		return verb != "" && !slices.ContainsFunc(o.Operands, func(target string) bool { return !namesCheck(target) })
	case "go":
		return slices.Contains([]string{"test", "vet", "build", "list", "version", "doc"}, verb)
	case "cargo", "ruff", "biome":
		return namesCheck(verb) || verb == "clippy" || verb == "build" || o.Has("--check")
	case "prettier", "black", "rustfmt":
		return o.Has("--check")
	case "gofmt", "shfmt":
		return !o.Has("-w")
	case "gh":
		return !slices.Contains(o.Operands, "checkout") && !slices.Contains(o.Operands, "download") && verb != "repo"
	}
	return strings.Contains(judges, " "+name+" ")
}

func asksForChanges(arg string) bool {
	option := strings.TrimLeft(arg, "-")
	return option != arg && (option == "u" || strings.HasPrefix(option, "fix") || strings.HasPrefix(option, "write") ||
		strings.HasPrefix(option, "apply") || strings.Contains(option, "update"))
}

// namesCheck reports whether a script or target is named as one that only checks: lint:all, but not lint:fix.
func namesCheck(script string) bool {
	words := strings.FieldsFunc(script, func(r rune) bool { return r == ':' || r == '-' || r == '_' })
	hasAny := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return hasAny("test", "tests", "lint", "check", "typecheck", "vet") && !hasAny("fix", "update", "write")
}

func gitChangesFiles(subcommand string, args []string) bool {
	o := getopt.Parse(args, "-b= -B= -c= -C= --create= --orphan=")
	switch subcommand {
	case "checkout", "switch":
		// A new branch from here leaves the files as they are.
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
