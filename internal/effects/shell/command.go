package shell

import (
	"cmp"
	"iter"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one program that would run. Its methods read and change the state of the walk, so it is valid only until
// the visitor returns.
type Command struct {
	Name string   // This is the program's name without its folder or ".exe".
	Args []string // The first is the program as it was written. Parts may be [Unknown].
	Dir  string
	// Depth counts the wrappers and scripts through which the program is started. It is 1 for rm in sudo rm.
	Depth int

	// words holds the words of the line that Args end with. It is nil unless each argument is one word of the line.
	words []*syntax.Word
	w     *walker
}

// Path resolves a file argument against the program's folder.
func (c *Command) Path(name string) string { return Join(c.Dir, name) }

// Span is a range of byte offsets in the command line. To is exclusive.
type Span struct{ From, To int }

// Spans returns where each argument stands in the line, or nil for a command from a script or a variable.
func (c *Command) Spans() []Span {
	if len(c.words) < len(c.Args) {
		return nil
	}

	spans := make([]Span, len(c.Args))
	for i, word := range c.words[len(c.words)-len(c.Args):] {
		spans[i] = Span{From: int(word.Pos().Offset()), To: int(word.End().Offset())}
	}
	return spans
}

// Env returns a variable of the program's environment, or "" if it is not exported.
func (c *Command) Env(name string) string {
	if v := c.w.variable(name); v.Exported {
		return v.String()
	}
	return ""
}

// Exports yields the variables that the line itself has put in the environment.
func (c *Command) Exports() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for name, v := range c.w.vars.values {
			if v.Exported && !yield(name, v.String()) {
				return
			}
		}
	}
}

// Print adds text to the program's standard output.
func (c *Command) Print(text string) { c.w.print(text) }

// Input returns the text of a small file that the program is given or, for the name "", of its standard input. Text
// that cannot be read is [Unknown].
func (c *Command) Input(name string) string {
	if name == "" && c.w.stdin.file == "" {
		return c.w.stdin.text
	}
	text, found := c.w.readScript(c.Path(cmp.Or(name, c.w.stdin.file)))
	if !found {
		return Unknown
	}
	return text
}

// ListsFiles reports whether the model of a program such as ls should do the work of finding the files that it prints.
// That is so if another command reads the output and the visitor allows a search.
func (c *Command) ListsFiles() bool { return c.w.capturing && c.w.maySearch() }

// PrintFiles prints the names one to a line, and raises the budget so that later commands can handle each file.
func (c *Command) PrintFiles(names []string) {
	c.w.allowForFiles(len(names))
	if len(names) > 0 {
		c.w.print(strings.Join(names, "\n") + "\n")
	}
}

// Redirects lists the files that the program's streams are redirected to and from.
func (c *Command) Redirects() []Redirect {
	const usual = 3 // There is one for each standard stream.

	// In { a; b; } >x >y, every command has all the redirections, so a long list costs work for each command.
	c.w.spend(max(0, len(c.w.redirects)-usual))
	return c.w.redirects
}

// InSubstitution reports whether the program runs in a command substitution, and so before the redirections around it.
func (c *Command) InSubstitution() bool { return c.w.inSubstitution }

// Captured reports whether the program's output goes to a pipe, a substitution or a file.
func (c *Command) Captured() bool { return c.w.capturing }

// Fact returns what an earlier command of the line stored under key with [Command.Record].
func (c *Command) Fact(key string) (string, bool) {
	value, found := c.w.facts.values[key]
	return value, found
}

// Facts yields the facts whose keys start with prefix, with the prefix removed from the keys.
func (c *Command) Facts(prefix string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for key, value := range c.w.facts.values {
			if rest, found := strings.CutPrefix(key, prefix); found && !yield(rest, value) {
				return
			}
		}
	}
}

// Record stores a fact for later commands, such as the branch that git has switched to. A fact outlives a subshell, but
// is dropped with a branch of a condition that the walk does not carry on from.
func (c *Command) Record(key, value string) { c.w.facts.set(key, value) }

// RecordIfSucceeds is for a program that is unlikely to succeed, and returns [Unlikely]. The facts that record stores
// are seen only by the commands that depend on the program's success, as after "&&".
func (c *Command) RecordIfSucceeds(record func()) Status {
	actual := c.w.snapshot().facts
	record()

	c.w.factsOnSuccess = c.w.facts.values
	c.w.facts = actual
	return Unlikely
}

// MarkFilesChanged records that the program may have changed files, so that the disk no longer decides a test such as
// [ -f x ].
func (c *Command) MarkFilesChanged() { c.w.diskMayDiffer = true }

// Spend counts costly work against the walk's limit.
func (c *Command) Spend(steps int) { c.w.spend(steps) }

// GiveUp ends the walk, as when its limit is reached.
func (c *Command) GiveUp() { c.w.exhaust() }

// Start follows the program whose name and arguments are Args[from:], started in dir.
func (c *Command) Start(from int, dir string) Status {
	return c.w.subshell(func() Status {
		c.w.dir = dir
		return c.w.exec(c.Args[from:], c.words)
	})
}

// Shell follows a script that the program starts in dir, with NAME=value pairs added to the environment.
func (c *Command) Shell(script, dir string, params []string, env ...string) Status {
	return c.w.subshell(func() Status {
		c.w.dir = dir
		c.w.exportPairs(env)
		return c.w.newShell(script, "sh", params)
	})
}
