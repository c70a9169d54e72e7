package loss

import (
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
)

// reading is a file's content on its way to wherever the output goes.
type reading struct {
	node   *node
	path   string
	whole  bool // no filter has dropped a part of it
	inWord bool // it was read for a command substitution
}

// passage is how much of its input a program's output holds.
type passage int

const (
	passesPart passage = iota
	passesAll
	passesNothing
	ignoresInput // it reads no file, or only starts the program that does
)

func passageOf(p program) passage {
	switch p.name {
	case "cat", "sort", "uniq", "tac", "nl", "tr", "tee", "sponge", "base64", "gzip", "bzip2", "xz", "zstd", "iconv",
		"diff", "fold", "fmt", "expand", "column", "paste", "dd":
		return passesAll
	case "sed", "gsed":
		if o := p.options("-e= -f="); !o.Has("-n", "--quiet", "-i") && !slices.ContainsFunc(p.args, deletesLines) {
			return passesAll
		}
	case "jq", "yq":
		if slices.Contains(p.args, ".") {
			return passesAll
		}
	case "wc", "cksum", "md5sum", "shasum", "sha1sum", "sha256sum":
		return passesNothing
	case "echo", "printf", "date", "ls", "stat", "du", "file", "find", "test", "[", "cd", "pwd", "basename", "dirname",
		"true", ":", "mktemp", "yes", "read", "tar", "zip", "curl", "wget", "rm", "unlink", "mv", "cp",
		"mkdir", "touch", "sudo", "env", "command", "time", "timeout", "nice", "xargs", "sh", "bash":
		return ignoresInput
	}
	return passesPart
}

func deletesLines(script string) bool {
	return strings.HasSuffix(script, "/d") || strings.Trim(script, "0123456789,$") == "d"
}

// changesFlow reports whether a program that changes no file is still worth a step.
func (w *world) changesFlow(p program) bool {
	return p.name == "yes" || p.name == "mktemp" || passageOf(p) != ignoresInput && (p.captured || len(w.flow) > 0)
}

// read follows the content of the files that a program is given into its output.
func (w *world) read(p program) {
	w.confirms = w.confirms || p.name == "yes"
	w.scratchFolder = w.scratchFolder || p.name == "mktemp" && p.options("").Has("-d", "--directory")
	w.grepped = w.grepped || (p.name == "grep" || p.name == "rg") && p.options("").Has("-l")

	passage := passageOf(p)
	if passage == ignoresInput {
		return
	}

	read := w.inputs(p, passage == passesAll)
	if len(read) == 0 && passage != passesAll { // it takes what is in the pipe
		for i := range w.flow {
			w.flow[i].whole = false
		}
	}

	writesFile := fileProgram(p.name) != nil
	switch {
	case passage == passesNothing && len(read) == 0, !p.captured && !writesFile:
		w.flow = slices.DeleteFunc(w.flow, func(r reading) bool { return !r.inWord || p.inWord })
	case passage != passesNothing && (p.captured || p.name == "tee" || p.name == "sponge"):
		w.flow = append(w.flow, read...)
	}

	for _, redirect := range p.redirects {
		if redirect.Truncate {
			w.cutOff(redirect.Path)
		}
	}
}

func (w *world) inputs(p program, whole bool) (read []reading) {
	var names []string
	if p.name != "tee" && p.name != "sponge" {
		names = slices.Clone(p.args)
	}
	for _, redirect := range p.redirects {
		if !redirect.Write {
			names = append(names, redirect.Path)
		}
	}

	for _, name := range names {
		path := w.resolve(p.path(name))
		if file := w.at(path); file.isFile() {
			read = append(read, reading{node: file, path: path, whole: whole, inWord: p.inWord})
		}
	}
	return read
}

// cutOff forgets a file that is emptied before it can be read: sort notes > notes
func (w *world) cutOff(path string) {
	path = w.resolve(path)
	w.flow = slices.DeleteFunc(w.flow, func(r reading) bool { return r.path == path && !r.inWord })
}

// drain returns a file of the given text, which holds what has been read on the way to it.
func (w *world) drain(text string) *node {
	file := &node{text: text}
	for _, r := range w.flow {
		switch {
		case r.inWord && shell.Known(text) && !w.disk.content(r.node).isQuotedIn(text):
		case r.whole && !r.inWord:
			file.copies = append(file.copies, r.node)
		default:
			file.edits = append(file.edits, r.node)
		}
	}

	w.flow = nil
	return file
}

// existing returns copies of what the operands name.
func (w *world) existing(p program, operands []string) (found []*node) {
	for _, operand := range operands {
		if n := w.at(w.resolve(p.path(operand))); n != nil {
			found = append(found, n.clone())
		}
	}
	return found
}
