// Package files works out which files a program reads or writes. It is the one place that knows which programs write.
//
// [Of] and [OfGit] turn a command into a list of [Access] values. Common programs, such as rm, cp and sed, each have a
// small model of their arguments. Any other program is judged by convention: for example, -o names an output.
//
// An Access is only a path and how it is used. [Reach] resolves an Access against the disk, to the files behind links
// and inside folders. That is slow, so it is done only when a check asks.
package files

import (
	"slices"
	"strings"

	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// Access is one read or write of a path. The path may be partly [shell.Unknown].
type Access struct {
	Path  string
	Write bool
	// Tree is set if everything under a folder is accessed too, as by rm -r.
	Tree bool
	// From is set when a folder is copied or moved to Path. It is where the files that will appear at Path are now.
	From string
	// Link is set when a symlink at Path is itself replaced or removed, and not followed.
	Link bool
}

// These are the usual kinds of access, without a path.
var (
	read     = Access{}
	readTree = Access{Tree: true}
	write    = Access{Write: true}
	removal  = Access{Write: true, Tree: true, Link: true}
)

// program is one run of a program, and the accesses found so far.
type program struct {
	name     string
	args     []string
	dir      string
	input    func(name string) string // It reads a file or, for "", the standard input.
	accesses []Access
	// Options holds the arguments, parsed as the program's model says.
	getopt.Options
}

func (p *program) path(name string) string { return shell.Join(p.dir, name) }

// add records an access of the given kind to each name, except "-", which stands for a standard stream.
func (p *program) add(kind Access, names ...string) {
	p.accesses = slices.Grow(p.accesses, len(names))
	for _, name := range names {
		if name != "" && name != "-" {
			kind.Path = p.path(name)
			p.accesses = append(p.accesses, kind)
		}
	}
}

// Of lists what a program does with the files in its arguments. For a program with no model, finding the files that it
// only reads takes a look at the disk, which is done only if reads is set.
func Of(cmd *shell.Command, reads bool) []Access {
	// Only patch uses files that no argument names: it finds them in its input.
	if len(cmd.Args) == 1 && cmd.Name != "patch" {
		return nil
	}

	p := &program{name: cmd.Name, args: cmd.Args[1:], dir: cmd.Dir, input: cmd.Input}
	if model := modelOf(cmd.Name); model != nil {
		p.Options = getopt.Parse(p.args, model.options)
		model.find(p)
	} else if !usesNoFiles(cmd.Name) {
		p.byConvention(reads)
	}
	return p.accesses
}

// Knows reports whether [Of] knows what a program does with its arguments, and need not go by convention.
func Knows(name string) bool { return modelOf(name) != nil || usesNoFiles(name) }

// OfGit lists what a git command does to the working tree.
func OfGit(call *git.Call) []Access {
	p := &program{Options: call.Options, dir: call.Cwd()}
	printsFiles := wordlist.Has("show diff blame cat-file", call.Subcommand) ||
		call.Subcommand == "log" && p.Has("-p", "--patch")

	switch {
	case call.Subcommand == "mv" && !p.Has("-n", "--dry-run"):
		p.move()
	case call.Subcommand == "grep":
		p.Options = getopt.Parse(call.Args, grepOptions)
		p.grep()
	case call.Subcommand == "apply" && !p.Has("--check", "--stat", "--cached"):
		p.addPatchedFiles(call.Input(p.Operand(0)))
	case printsFiles && !p.Has("--stat", "--name-only", "--name-status", "--quiet"):
		for _, operand := range p.Operands {
			p.add(read, operand[strings.IndexByte(operand, ':')+1:]) // A file may be named as in HEAD:.env.
		}
	}

	for _, change := range call.Changes() {
		path, isFolder := strings.CutSuffix(change, "/")
		p.accesses = append(p.accesses, Access{Path: path, Write: true, Tree: isFolder, Link: true})
	}
	return p.accesses
}
