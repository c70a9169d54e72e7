package authorship

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/effects/powershell"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
)

type kind int

const (
	created  kind = iota // it was not there before
	seen                 // it was there: it has been read or edited
	written              // created or replaced
	touched              // created if it was not there
	appended             // the same, but most often it was
	copied
	moved
	removed
	ran // a program that may have created any file
)

// event is one thing that a call did to a path.
type event struct {
	kind     kind
	number   int
	call     *call
	path     string
	source   string // of a copy or a move
	replaced bool   // by an edited copy, which is born anew
}

// log is the events of a conversation.
type log struct {
	count   int
	byPath  map[string][]event
	runs    []event
	outputs []string            // the files that output was sent to
	copies  map[string][]string // by their source
	// sources gives the files that each result was filtered from: sort notes > notes.tmp
	sources  map[string][]string
	physical map[string]string
}

func newLog(calls []*call) *log {
	l := &log{
		byPath:   map[string][]event{},
		sources:  map[string][]string{},
		copies:   map[string][]string{},
		physical: map[string]string{},
	}
	for _, c := range calls {
		switch {
		case c.IsShell():
			l.addLine(c)
		case c.created:
			l.add(event{kind: created, call: c, path: l.locate(c.dir, c.Path)})
		case c.Path != "":
			l.add(event{kind: seen, call: c, path: l.locate(c.dir, c.Path)})
		}
	}
	return l
}

func (l *log) add(e event) {
	e.number = l.count
	l.count++
	l.byPath[e.path] = append(l.byPath[e.path], e)
}

func (l *log) locate(dir, name string) string {
	dir, name = filepath.Split(filepath.Clean(shell.Join(dir, name)))
	if l.physical[dir] == "" {
		l.physical[dir] = paths.Physical(dir)
	}
	return filepath.Join(l.physical[dir], name)
}

// line reads one shell call.
type line struct {
	*log
	call *call
	read []string // the files that it has read so far
	// generates is set if a program may have created files that the line does not name, and rewrites if one may have
	// replaced such files, which gives a user's file a new birth.
	generates, rewrites bool
}

func (l *log) addLine(c *call) {
	run := event{kind: ran, number: l.count, call: c}
	l.count++

	script := c.Command
	if c.Name == "PowerShell" {
		script = powershell.ToBash(script)
	}

	c.branches = hasBranches(script)

	reader := &line{log: l, call: c}
	shell.Walk(script, c.dir, shell.Visitor{Command: reader.command, Files: reader})
	if reader.generates && !reader.rewrites {
		l.runs = append(l.runs, run)
	}
}

func hasBranches(script string) (found bool) {
	file, err := shellwords.Parse(script)
	if err != nil {
		return true
	}

	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.IfClause, *syntax.CaseClause, *syntax.WhileClause, *syntax.ForClause:
			found = true
		case *syntax.BinaryCmd:
			found = found || node.Op == syntax.OrStmt || node.Op == syntax.AndStmt && len(file.Stmts) > 1
		}
		return !found
	})
	return found
}

// ReadDir implements [shell.FileModel]. What a pattern matches now says nothing of what it matched then.
func (*line) ReadDir(*shell.Command, string) ([]fs.DirEntry, error) { return nil, fs.ErrNotExist }

// Written implements [shell.FileModel].
func (l *line) Written(at *shell.Command, redirect shell.Redirect, _ string) {
	l.generates = l.generates || !isExact(redirect.Path)
	l.write(at.Dir, redirect.Path, redirect.Truncate)
}

func (l *line) write(dir, name string, truncate bool) {
	e := event{kind: appended, call: l.call, path: l.locate(dir, name)}
	if truncate {
		e.kind = written
		l.sources[e.path] = l.read
		l.outputs = append(l.outputs, e.path)
	}
	l.add(e)
}

func (l *line) note(kind kind, dir string, names []string) {
	for _, name := range names {
		l.add(event{kind: kind, call: l.call, path: l.locate(dir, name)})
	}
}

func (l *line) command(c *shell.Command) (shell.Status, bool) {
	o := getopt.Parse(c.Args[1:], "")

	switch c.Name {
	case "[", "test", "[[":
		return shell.Unsure, true // the files are not as they were
	case "touch", "mkdir":
		l.note(touched, c.Dir, o.Operands)
		l.generates = l.generates || !isExact(strings.Join(o.Operands, ""))
	case "tee":
		for _, name := range o.Operands {
			l.write(c.Dir, name, !o.Has("-a", "--append"))
		}
	case "rm", "unlink":
		if !l.call.failed {
			l.note(removed, c.Dir, o.Operands)
		}
	case "mv", "cp":
		l.transfer(c, o.Operands)
	case "cat", "head", "tail", "sort", "grep", "sed", "gsed", "awk", "jq", "wc":
		l.filter(c, o)
	case "git":
		l.git(c)
	case "cd", "ls", "echo", "printf", "sleep", "find", "rg", "pwd", "true", "wait", "diff", "stat":
	default:
		l.generates = true
		l.rewrites = l.rewrites || slices.Contains([]string{"patch", "rsync", "sponge", "dos2unix"}, c.Name) ||
			(c.Name == "perl" || c.Name == "ruby") && o.Has("-i")
		l.note(touched, c.Dir, getopt.Parse(c.Args[1:], "-o= --output=").Values("-o", "--output"))
	}
	return shell.Unsure, false
}

func isExact(name string) bool { return !strings.ContainsAny(name, "*?["+shell.Unknown) }

func (l *line) filter(c *shell.Command, o getopt.Options) {
	inPlace := strings.HasSuffix(c.Name, "sed") && o.Has("-i", "--in-place")
	files := o.Operands
	if slices.Contains([]string{"grep", "sed", "gsed", "awk", "jq"}, c.Name) {
		files = o.After(1)
	}
	l.rewrites = l.rewrites || inPlace && !isExact(strings.Join(files, ""))

	for _, name := range files {
		path := l.locate(c.Dir, name)
		l.read = append(slices.Clip(l.read), path)
		if inPlace || !l.call.failed {
			l.add(event{kind: seen, call: l.call, path: path, replaced: inPlace})
		}
	}
}

func (l *line) transfer(c *shell.Command, operands []string) {
	if len(operands) < 2 {
		return
	}

	kind := copied
	if c.Name == "mv" {
		kind = moved
	}
	if !isExact(strings.Join(operands, "")) {
		l.rewrites = l.rewrites || kind == moved
		l.generates = true
		return
	}

	last := len(operands) - 1
	target := l.locate(c.Dir, operands[last])
	for _, name := range operands[:last] {
		e := event{kind: kind, call: l.call, source: l.locate(c.Dir, name), path: target}
		if into := filepath.Join(target, filepath.Base(e.source)); paths.Exists(into) || last > 1 {
			e.path = into
		}

		l.copies[e.source] = append(l.copies[e.source], e.path)
		if slices.Contains(l.sources[e.source], e.path) {
			e = event{kind: seen, call: l.call, path: e.path, replaced: true}
		}
		l.add(e)
	}
}

func (l *line) git(c *shell.Command) {
	o := getopt.Parse(c.Args[1:], "+ -C= -c=")
	switch o.Operand(0) {
	case "clone", "init", "format-patch", "archive", "bundle":
		l.generates = true
	case "stash", "checkout", "switch", "restore", "reset", "apply", "am", "merge", "pull", "rebase", "cherry-pick",
		"revert", "worktree":
		l.rewrites = true
	}
}
