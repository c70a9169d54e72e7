package permission

import (
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
)

// These lists are the client's own knowledge of programs, as measured. They are not meant to be complete or right.

// fileReaders print the files that they are given.
const fileReaders = `cat head tail wc sort uniq stat file nl tac od hexdump base64 md5sum sha1sum sha256sum strings rev
	cut paste column diff cmp comm ls`

func among(names, name string) bool { return slices.Contains(strings.Fields(names), name) }

// namedFiles returns the files that the client finds among a command's arguments, as they are written there.
func namedFiles(args []string) []use {
	operands := func(spec string) []string { return getopt.Parse(args[1:], spec).Operands }

	switch name := args[0]; {
	case name == "ls" && len(operands("")) == 0:
		return reading(".")
	case name == "head", name == "tail":
		return reading(operands("-n= -c=")...)
	case name == "cut", name == "sort":
		return reading(operands("-d= -f= -c= -k= -t= -o=")...)
	case name == "cd", among(fileReaders, name):
		return reading(operands("")...)
	case name == "find":
		return reading(startingPoints(args[1:])...)
	case among("grep egrep fgrep rg jq awk", name):
		return searched(args[1:])
	case name == "git" && len(args) > 1 && args[1] == "diff":
		return reading(operands("")[1:]...)
	case name == "git" && len(args) > 1 && args[1] == "grep":
		return searched(args[2:])
	case name == "sed":
		return changing(searched(args[1:]), !sedOnlyPrints(args))
	case among("touch mkdir rm rmdir tee", name):
		return writing(operands("")...)
	case (name == "cp" || name == "mv") && len(operands("")) > 0:
		files := operands("")
		last := len(files) - 1
		return append(changing(reading(files[:last]...), name == "mv"), writing(files[last])...)
	}
	return nil
}

// startingPoints returns the arguments of find that come before its expression.
func startingPoints(args []string) []string {
	for i, arg := range args {
		if strings.IndexAny(arg, "-(!") == 0 {
			return args[:i]
		}
	}
	return args
}

// searched returns the files of a program whose first operand is a pattern or a script.
func searched(args []string) []use {
	options := getopt.Parse(args, "-e= -f= -m= -A= -B= -C= -g= -t= --include= --exclude=")
	if options.Has("-e", "-f") {
		return reading(append(options.Values("-f"), options.Operands...)...)
	}
	return reading(options.After(1)...)
}

func reading(names ...string) (uses []use) {
	for _, name := range names {
		uses = append(uses, use{path: name, reads: true})
	}
	return uses
}

func writing(names ...string) (uses []use) {
	for _, name := range names {
		uses = append(uses, use{path: name, writes: true})
	}
	return uses
}

func changing(uses []use, writes bool) []use {
	for i := range uses {
		uses[i].writes = writes
	}
	return uses
}

func sedOnlyPrints(args []string) bool {
	options := getopt.Parse(args[1:], "")
	return options.Has("-n") && options.Only("-n -E -r") && strings.Trim(options.Operand(0), "0123456789,$;p") == ""
}

// isReadOnly reports whether the client runs a command with no rule.
func isReadOnly(args []string) bool {
	const others = `cd pwd echo printf true false test sleep seq expr tr grep egrep fgrep rg jq tree du df which
		type whoami id date uname hostname basename dirname realpath readlink ps nproc history uptime free`

	options := getopt.Parse(args[1:], "")
	switch name := args[0]; name {
	case "git":
		return len(args) > 1 && isReadOnlyGit(args[1], args[2:])
	case "docker":
		return len(args) > 1 && among("ps images logs inspect", args[1])
	case "node", "python", "python3":
		return len(args) == 2 && (args[1] == "--version" || name == "node" && args[1] == "-v")
	case "find":
		return !needsExactRule(args)
	case "sed":
		return sedOnlyPrints(args) || len(options.Operands) == 1 && strings.HasPrefix(options.Operand(0), "s")
	case "sort":
		return !options.Has("-o", "--output")
	case "uniq":
		return len(options.Operands) == 0
	case "xargs":
		return len(args) > 1 && among("echo printf wc grep head tail", args[1])
	default:
		return among(fileReaders, name) || among(others, name)
	}
}

func isReadOnlyGit(subcommand string, args []string) bool {
	options := getopt.Parse(args, "")
	switch subcommand {
	case "status", "diff", "log", "show", "blame", "grep", "reflog", "describe", "shortlog", "rev-parse", "rev-list",
		"ls-files", "merge-base", "cat-file", "for-each-ref":
		return !options.Has("--output")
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

// needsExactRule reports whether a command can run others, so that no allow rule with a wildcard covers it.
func needsExactRule(args []string) bool {
	if args[0] == "find" {
		return slices.ContainsFunc(args, func(arg string) bool {
			return among("-exec -execdir -ok -okdir -delete", arg)
		})
	}
	return among("eval exec source . watch setsid ionice flock", args[0])
}
