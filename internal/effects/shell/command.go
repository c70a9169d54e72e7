package shell

import (
	"cmp"
	"iter"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one program that would run. It is valid only during the visit.
type Command struct {
	Name string // of the program, without its folder or ".exe"
	Args []string
	Dir  string
	// Depth counts the wrappers and scripts through which it is started.
	Depth int

	words []*syntax.Word // those that Args end with, if each is one word of the line itself
	w     *walker
}

// Path resolves a file argument.
func (c *Command) Path(name string) string { return Join(c.Dir, name) }

// Span is a stretch of the command line, in bytes.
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

// Env returns a variable of the program's environment.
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

// Print gives the program's output.
func (c *Command) Print(text string) { c.w.print(text) }

// Input returns the text of a small file that the program is given or, for "", of its standard input.
// What cannot be read is [Unknown].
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

// ListsFiles reports whether the files that the program prints are to be found: a later command may use them.
func (c *Command) ListsFiles() bool { return c.w.capturing && c.w.maySearch() }

// PrintFiles gives the output of a program that lists files.
func (c *Command) PrintFiles(names []string) {
	c.w.found(len(names))
	if len(names) > 0 {
		c.w.print(strings.Join(names, "\n") + "\n")
	}
}

// Unlisted reports whether a list of files was left unknown earlier in the line, so that a search may tell what
// this program's unknown arguments are.
func (c *Command) Unlisted() bool { return c.w.unlisted }

// Redirects lists the files that the program's streams are redirected to and from.
func (c *Command) Redirects() []Redirect {
	const usual = 3 // one for each stream

	// In { a; b; } >x >y, each command has them all.
	c.w.spend(max(0, len(c.w.opened)-usual))
	return c.w.opened
}

// Gone reports whether the program runs only on the supposition that a file no longer exists.
func (c *Command) Gone(path string) bool { return c.w.takenAsGone(path) }

// Captured reports whether something reads the program's output.
func (c *Command) Captured() bool { return c.w.capturing }

// Fact returns what an earlier command of the line recorded under key.
func (c *Command) Fact(key string) (string, bool) {
	value, found := c.w.facts.values[key]
	return value, found
}

// Facts yields the facts whose keys start with prefix, less the prefix.
func (c *Command) Facts(prefix string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for key, value := range c.w.facts.values {
			if rest, found := strings.CutPrefix(key, prefix); found && !yield(rest, value) {
				return
			}
		}
	}
}

// Record keeps a fact for later commands.
func (c *Command) Record(key, value string) { c.w.facts.set(key, value) }

// Suppose is for a program that is unlikely to succeed. What record does holds only for the commands that depend
// on its success, as after "&&".
func (c *Command) Suppose(record func()) Status {
	actual := c.w.snapshot().facts
	record()

	c.w.supposed = c.w.facts.values
	c.w.facts = actual
	return Unlikely
}

// Disturb notes that the program may have changed files.
func (c *Command) Disturb() { c.w.disturbed = true }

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
