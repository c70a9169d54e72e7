package permission

import (
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// These lists are the client's own knowledge of programs, as measured. They are not meant to be complete or right.

// fileReaders print the files that they are given.
const fileReaders = `cat head tail wc sort uniq stat file nl tac od hexdump base64 md5sum sha1sum sha256sum strings rev
	cut paste column diff cmp comm ls`

// namedFiles returns the files that the client finds among a command's arguments, as they are written there: those that
// the command reads, and those that it changes.
func namedFiles(args []string) (reads, edits []string) {
	operands := func(spec string) []string { return getopt.Parse(args[1:], spec).Operands }

	switch name := args[0]; {
	case name == "ls" && len(operands("")) == 0:
		reads = []string{"."}
	case name == "head", name == "tail":
		reads = operands("-n= -c=")
	case name == "cut", name == "sort":
		reads = operands("-d= -f= -c= -k= -t= -o=")
	case name == "cd", wordlist.Has(fileReaders, name):
		reads = operands("")
	case name == "find":
		reads = startingPoints(args[1:])
	case name == "sed" && !sedOnlyPrints(args):
		return filesAfterPattern(args[1:]), filesAfterPattern(args[1:])
	case wordlist.Has("grep egrep fgrep rg jq awk sed", name):
		reads = filesAfterPattern(args[1:])
	case name == "git" && len(args) > 1 && args[1] == "diff":
		reads = operands("")[1:]
	case name == "git" && len(args) > 1 && args[1] == "grep":
		reads = filesAfterPattern(args[2:])
	case wordlist.Has("touch mkdir rm rmdir tee", name):
		edits = operands("")
	case (name == "cp" || name == "mv") && len(operands("")) > 0:
		edits = operands("")
		reads = edits[:len(edits)-1]
		if name == "cp" {
			edits = edits[len(reads):]
		}
	}
	return reads, edits
}

// startingPoints returns the arguments of find that come before its expression.
func startingPoints(args []string) []string {
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.IndexAny(arg, "-(!") == 0 }); i >= 0 {
		return args[:i]
	}
	return args
}

// filesAfterPattern returns the files that a program such as grep or sed reads. Its first operand is a pattern or a
// script, unless -e or -f gives that.
func filesAfterPattern(args []string) []string {
	options := getopt.Parse(args, "-e= -f= -m= -A= -B= -C= -g= -t= --include= --exclude=")
	if options.Has("-e", "-f") {
		return append(options.Values("-f"), options.Operands...)
	}
	return options.After(1)
}

// sedOnlyPrints recognizes a command that only prints ranges of lines, such as `sed -n 10,20p file`.
func sedOnlyPrints(args []string) bool {
	options := getopt.Parse(args[1:], "")
	return options.Has("-n") && options.Only("-n -E -r") && strings.Trim(options.Operand(0), "0123456789,$;p") == ""
}

// isReadOnly reports whether the client takes a command for harmless, and runs it without an allow rule.
func isReadOnly(args []string) bool {
	const others = `cd pwd echo printf true false test sleep seq expr tr grep egrep fgrep rg jq tree du df which
		type whoami id date uname hostname basename dirname realpath readlink ps nproc history uptime free`

	options := getopt.Parse(args[1:], "")
	switch name := args[0]; name {
	case "git":
		return len(args) > 1 && isReadOnlyGit(args[1], args[2:])
	case "docker":
		return len(args) > 1 && wordlist.Has("ps images logs inspect", args[1])
	case "node", "python", "python3":
		return len(args) == 2 && (args[1] == "--version" || name == "node" && args[1] == "-v")
	case "find":
		return !needsExactRule(args)
	// With one operand, as in `sed s/a/b/`, there is no file to change.
	case "sed":
		return sedOnlyPrints(args) || len(options.Operands) == 1 && strings.HasPrefix(options.Operand(0), "s")
	case "sort":
		return !options.Has("-o", "--output")
	// The second operand of uniq is a file to write, and the client asks about any operand.
	case "uniq":
		return len(options.Operands) == 0
	case "xargs":
		return len(args) > 1 && wordlist.Has("echo printf wc grep head tail", args[1])
	default:
		return wordlist.Has(fileReaders, name) || wordlist.Has(others, name)
	}
}

// isReadOnlyGit is [isReadOnly] for a subcommand of git.
func isReadOnlyGit(subcommand string, args []string) bool {
	options := getopt.Parse(args, "")
	switch subcommand {
	case "status", "diff", "log", "show", "blame", "grep", "reflog", "describe", "shortlog", "rev-parse", "rev-list",
		"ls-files", "merge-base", "cat-file", "for-each-ref":
		return !options.Has("--output")
	// With an operand and no --list, these create a branch or a tag.
	case "branch", "tag":
		return len(options.Operands) == 0 || options.Has("-l", "--list")
	case "remote":
		return len(options.Operands) == 0
	case "stash", "worktree":
		return options.Operand(0) == "list" || options.Operand(0) == "show"
	case "config":
		return options.Has("--get")
	}
	return false
}

// needsExactRule reports whether a command can run other commands or delete what it finds. No allow rule with a
// wildcard covers such a command.
func needsExactRule(args []string) bool {
	if args[0] == "find" {
		return slices.ContainsFunc(args, func(arg string) bool {
			return wordlist.Has("-exec -execdir -ok -okdir -delete", arg)
		})
	}
	return wordlist.Has("eval exec source . watch setsid ionice flock", args[0])
}
