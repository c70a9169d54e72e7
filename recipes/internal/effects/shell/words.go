package shell

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func text(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (w *walker) variable(name string) expand.Variable {
	switch name {
	case "@", "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, w.params...)}
	case "#":
		return text(strconv.Itoa(len(w.params)))
	case "0":
		return text(w.name)
	case "BASH_SOURCE":
		return text(cmp.Or(w.sourced, w.name))
	case "PWD":
		return text(w.dir)
	case "?":
		if w.last == Succeeds {
			return text("0")
		}
		return text(Unknown)
	case "$", "!", "-", "_", "RANDOM", "SECONDS", "PPID", "UID", "EUID", "OSTYPE", "BASH_VERSION", "BASH_REMATCH", "PIPESTATUS":
		return text(Unknown)
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 && n <= len(w.params) {
		return text(w.params[n-1])
	}
	if v, assigned := w.vars.values[name]; assigned {
		return v
	}
	if value, inherited := os.LookupEnv(name); inherited && name != "OLDPWD" {
		v := text(value)
		v.Exported = true
		return v
	}
	// The agent's shell may have a variable that the hook lacks: empty on the first pass, unknown on the second.
	if slices.Contains(w.guessed, name) {
		if w.tossUp = true; w.second {
			return text(Unknown)
		}
	}
	return expand.Variable{}
}

func (w *walker) setVar(name, value string) {
	old, v := w.variable(name), text(value)
	v.Exported, v.Local = old.Exported, old.Local
	w.vars.set(name, v)
}

func (w *walker) export(name, value string) {
	v := text(value)
	v.Exported = true
	w.vars.set(name, v)
}

// environ lets the expand package read and write the walker's variables.
type environ struct{ *walker }

func (e environ) Get(name string) expand.Variable {
	v := e.variable(name)
	if name != "PWD" && name != "IFS" && (!Known(v.Str) || slices.Contains(v.List, Unknown)) {
		e.tainted = true
	}
	if !e.spend(len(v.Str)/256 + len(v.List)/16) {
		return text(Unknown)
	}
	return v
}

func (e environ) Each(func(string, expand.Variable) bool) {}

func (e environ) Set(name string, v expand.Variable) error {
	e.setVar(name, v.String())
	return nil
}

func (w *walker) config() *expand.Config {
	return &expand.Config{
		Env: environ{w},
		CmdSubst: func(out io.Writer, cmd *syntax.CmdSubst) error {
			_, err := io.WriteString(out, w.substitute(cmd.Stmts))
			return err
		},
		ProcSubst: func(cmd *syntax.ProcSubst) (string, error) {
			path := "/dev/fd/" + strconv.Itoa(int(cmd.Pos().Offset()))
			w.writeFile(path, w.substitute(cmd.Stmts), false)
			return path, nil
		},
		ReadDir2: w.readDir,
	}
}

func (w *walker) readDir(dir string) ([]fs.DirEntry, error) {
	if !w.spend(20) {
		return nil, fs.ErrNotExist
	}
	entries, err := w.listDir(dir)
	w.spend(len(entries) / 8)
	return entries, err
}

func (w *walker) substitute(stmts []*syntax.Stmt) string {
	tainted, guessed, inWord := w.tainted, w.guessed, w.inWord
	w.guessed, w.inWord = nil, true
	out := w.capture(func() Status { return w.stmts(stmts) }).text
	if len(stmts) == 1 && stmts[0].Cmd == nil {
		out = Unknown // $(<file)
	}
	w.tainted, w.guessed, w.inWord = tainted || !Known(out), guessed, inWord
	return out
}

// skim visits the substitutions in a node that is not evaluated, and forgets the variables that it may assign.
func (w *walker) skim(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		var target syntax.ArithmExpr
		switch node := node.(type) {
		case *syntax.CmdSubst:
			w.substitute(node.Stmts)
			return false
		case *syntax.BinaryArithm:
			if op := node.Op.String(); strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
				target = node.X
			}
		case *syntax.UnaryArithm:
			target = node.X
		}
		if word, ok := target.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			w.setVar(word.Lit(), Unknown)
		}
		return true
	})
}

// expand turns a word into one string by one of the expand package's functions.
func (w *walker) expand(word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	w.tainted = false
	value, err := how(w.config(), word)
	switch {
	case err != nil:
		w.skim(word)
		return Unknown
	case len(value) > maxText:
		return Unknown
	case w.tainted && Known(value): // arithmetic or trimming has dropped the marker
		return value + Unknown
	}
	return value
}

func (w *walker) literal(word *syntax.Word) string { return w.expand(word, expand.Literal) }

func (w *walker) fields(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		if lit := word.Lit(); lit != "" && !strings.ContainsAny(lit, `\~{*?[`) {
			fields = append(fields, lit)
			continue
		}
		w.tainted = false
		expanded, err := expand.Fields(w.config(), word)
		switch {
		case err != nil || !w.spend(len(expanded)):
			expanded = []string{w.literal(word)}
			if strings.Contains(expanded[0], "{") {
				expanded[0] = Unknown
			}
		case w.tainted && len(expanded) <= 1 && Known(strings.Join(expanded, "")):
			expanded = []string{strings.Join(expanded, "") + Unknown}
		}
		fields = append(fields, expanded...)
	}
	return fields
}

// guess notes the variables that parts use without a default.
func (w *walker) guess(parts []syntax.WordPart) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			w.guess(part.Parts)
		case *syntax.ParamExp:
			if part.Exp == nil && part.Param != nil && syntax.ValidName(part.Param.Value) && len(w.guessed) < 100 {
				w.guessed = append(w.guessed, part.Param.Value)
			}
		}
	}
}

func (w *walker) assign(a *syntax.Assign) {
	name := a.Name.Value
	if a.Array == nil {
		if a.Value != nil {
			w.guess(a.Value.Parts)
		}
		value := w.literal(a.Value)
		w.guessed = nil
		switch {
		case a.Index != nil:
			w.vars.set(name, expand.Variable{Set: true, Kind: expand.Indexed, List: []string{Unknown}})
		case a.Append:
			w.setVar(name, w.variable(name).String()+value)
		default:
			w.setVar(name, value)
		}
		return
	}
	list := []string{}
	if a.Append {
		list = append(list, w.variable(name).List...)
	}
	for _, element := range a.Array.Elems {
		if element.Value != nil {
			list = append(list, w.fields(element.Value)...)
		}
		if element.Index != nil {
			list = []string{Unknown}
		}
	}
	w.spend(len(list) / 16)
	w.vars.set(name, expand.Variable{Set: true, Kind: expand.Indexed, List: list})
}

func (w *walker) declare(clause *syntax.DeclClause) {
	exported, local := clause.Variant.Value == "export", clause.Variant.Value == "local"
	for _, a := range clause.Args {
		if a.Name == nil {
			for _, word := range w.fields(a.Value) {
				exported = exported || word == "-x"
				if name, value, found := strings.Cut(word, "="); found {
					w.export(name, value)
				}
			}
			continue
		}
		if !a.Naked {
			w.assign(a)
		}
		v := w.variable(a.Name.Value)
		v.Exported, v.Local = v.Exported || exported, v.Local || local
		w.vars.set(a.Name.Value, v)
	}
}

// Split returns the words of text, if it is nothing but words without expansions.
func Split(text string) (words []string, ok bool) {
	if isBareWords(text) { // as most are, and every rule's are split on every call
		return strings.Fields(text), true
	}

	file, err := Parse(": " + text)
	if err != nil {
		return nil, false
	}
	commands, plain := Plain(file)
	if !plain || len(commands) != 1 || len(file.Stmts[0].Redirs) > 0 {
		return nil, false
	}
	return commands[0][1:], true
}

func isBareWords(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		isAlphanumeric := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
		return !isAlphanumeric && !strings.ContainsRune(" -_./=:@+,", r)
	})
}

// Plain returns the commands of a script that is only lists and pipes of literal words,
// with no assignment, no expansion and no redirection to a file.
func Plain(file *syntax.File) (commands [][]string, plain bool) {
	plain = true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.CallExpr:
			words, err := expand.Fields(&expand.Config{}, node.Args...)
			commands, plain = append(commands, words), plain && err == nil
		case *syntax.Redirect:
			target := node.Word.Lit()
			plain = plain && (target == "/dev/null" || node.Op == syntax.DplOut && (target == "1" || target == "2"))
		default:
			plain = false
		}
		return plain
	})
	return commands, plain
}
