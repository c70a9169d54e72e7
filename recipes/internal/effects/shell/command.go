package shell

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one program that would run. It is valid only during the visit.
type Command struct {
	Name string // of the program, without its folder or ".exe"
	Args []string
	Dir  string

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
func (c *Command) Input(name string) string {
	if name == "" && c.w.stdin.file == "" {
		return c.w.stdin.text
	}
	text, _ := c.w.readScript(c.Path(cmp.Or(name, c.w.stdin.file)))
	return text
}

// ListsFiles reports whether the files that the program prints are worth finding: a later command may change them.
func (c *Command) ListsFiles() bool {
	return c.w.capturing && c.w.changesFiles() && c.w.maySearch()
}

// Redirects lists the files that the program's streams are redirected to and from.
func (c *Command) Redirects() []Redirect { return c.w.opened }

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

// Disturb notes that the program may have changed files.
func (c *Command) Disturb() { c.w.disturbed = true }

// Spend counts costly work against the walk's limit.
func (c *Command) Spend(steps int) { c.w.spend(steps) }

// Shell follows a script that the program starts in dir, with NAME=value pairs added to the environment.
func (c *Command) Shell(script, dir string, params []string, env ...string) Status {
	return c.w.subshell(func() Status {
		c.w.dir = dir
		c.w.exportPairs(env)
		return c.w.newShell(script, "sh", params)
	})
}

// exportPairs exports the leading NAME=value words and returns the rest.
func (w *walker) exportPairs(words []string) []string {
	for ; len(words) > 0; words = words[1:] {
		name, value, found := strings.Cut(words[0], "=")
		if !found {
			break
		}
		w.export(name, value)
	}
	return words
}

func (w *walker) call(call *syntax.CallExpr) Status {
	if len(call.Args) == 0 {
		w.last = Succeeds
		for _, a := range call.Assigns {
			w.assign(a)
		}
		return w.last
	}
	// In a test, an unset variable is meant to be unset.
	if name := call.Args[0].Lit(); name != "[" && name != "test" {
		for _, word := range call.Args {
			w.guess(word.Parts)
		}
	}
	args := w.fields(call.Args...)
	w.guessed = nil
	if len(args) == 0 {
		return Succeeds
	}
	for _, a := range call.Assigns {
		name := a.Name.Value
		outer := w.variable(name)
		w.assign(a)
		w.export(name, w.variable(name).String())
		defer w.vars.set(name, outer)
	}
	if body := w.funcs.values[args[0]]; body != nil {
		return w.function(args[0], body, args[1:])
	}
	if len(w.frames) > 0 || len(args) != len(call.Args) {
		return w.exec(args, nil)
	}
	return w.exec(args, call.Args)
}

// exec runs a builtin or a program.
func (w *walker) exec(args []string, words []*syntax.Word) Status {
	if len(args) == 0 || !w.spend(1+len(args)/16) {
		return Likely
	}
	name := strings.TrimSuffix(strings.TrimSuffix(path.Base(strings.ReplaceAll(args[0], `\`, "/")), ".exe"), ".cmd")
	c := &Command{Name: name, Args: args, Dir: w.dir, words: words, w: w}
	if status, modelled := w.visit.Command(c); modelled {
		return status
	}
	if strings.Contains(args[0], "/") && !slices.Contains([]string{"/bin", "/usr/bin"}, path.Dir(args[0])) {
		if text, found := w.readScript(c.Path(args[0])); found && isShellScript(text) {
			return w.newShell(text, args[0], args[1:])
		}
	}
	for _, model := range []func(*Command) (Status, bool){w.builtin, w.filter, w.utility, w.launcher} {
		if status, modelled := model(c); modelled {
			return status
		}
	}
	if w.visit.Opaque != nil {
		w.visit.Opaque()
	}
	w.disturbed = true
	w.print(Unknown)
	return Likely
}

func isShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh", "ash"}, name)
}

func isShellScript(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	interpreter, found := strings.CutPrefix(first, "#!")
	return !found || slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool { return isShell(path.Base(word)) })
}
