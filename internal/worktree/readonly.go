package worktree

import (
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/mcp"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// readingPrograms change no file, except through a redirection or an option that the analysis finds. Any program that
// one of them starts, as find and xargs do, is a command of its own.
const readingPrograms = plainPrograms + `
	: cd pushd popd export set unset local read find xargs command env time timeout`

const readingGit = `status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list cat-file describe
	shortlog for-each-ref merge-base name-rev check-ignore diff-tree show-ref version help`

// OnlyReads reports whether a command line is known to leave every file and ref as it is. Unlike [MayEdit], it does
// not trust a test runner or a linter, since those run the project's own code.
func OnlyReads(e *effects.Effects) bool {
	mayWrite := func(command *effects.Command) bool { return !commandOnlyReads(command) }
	isFile := func(file effects.File) bool { return !strings.HasPrefix(file.Path, "/dev/") }

	return len(e.Gaps.Unparsed) == 0 && !e.Gaps.TooDeep && !e.Gaps.Exhausted &&
		!slices.ContainsFunc(e.Commands, mayWrite) && !slices.ContainsFunc(e.Writes().Accesses, isFile)
}

func commandOnlyReads(command *effects.Command) bool {
	if command.Git == nil {
		// An argument that is not known may be -delete, or -i.
		optionsAreKnown := !wordlist.Has("find sed sort xargs env command", command.Name) ||
			shell.Known(strings.Join(command.Args, ""))
		deletes := slices.Contains(command.Args, "-delete")
		return wordlist.Has(readingPrograms, command.Name) && optionsAreKnown && !deletes
	}

	o := getopt.Parse(command.Git[1:], "")
	switch subcommand := command.Git[0]; subcommand {
	case "branch", "tag", "remote":
		return len(o.Operands) == 0
	case "stash", "worktree":
		return wordlist.Has("list show", o.Operand(0))
	default:
		return wordlist.Has(readingGit, subcommand) && !o.Has("--output")
	}
}

// IsReadingTool reports whether the name of an MCP tool says that it only reads, as mcp__docs__search_pages does.
func IsReadingTool(name string) bool {
	if !strings.HasPrefix(name, mcp.Prefix) {
		return false
	}
	own := strings.ToLower(name[strings.LastIndex(name, "__")+2:])
	words := strings.FieldsFunc(own, func(r rune) bool { return r == '_' || r == '-' })
	return len(words) > 0 && wordlist.Has("get list read search", words[0]) && !slices.Contains(words, "and") &&
		!slices.Contains(words, "replace")
}
