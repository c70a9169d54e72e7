package shell

import (
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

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
		ReadDir2: w.listDir,
		GlobStar: w.hasOption("globstar"),
		DotGlob:  w.hasOption("dotglob"),
		NullGlob: w.hasOption("nullglob"),
	}
}

func (w *walker) substitute(stmts []*syntax.Stmt) string {
	wasTainted := w.tainted
	wasInWord := w.inWord
	guessed := w.guessed
	w.inWord = true
	w.guessed = nil

	out := w.capture(func() Status { return w.stmts(stmts) }).text
	if len(stmts) == 1 && stmts[0].Cmd == nil {
		out = Unknown // $(<file)
	}

	w.tainted = wasTainted || !Known(out)
	w.inWord = wasInWord
	w.guessed = guessed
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
			if isAssignment(node.Op.String()) {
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

func isAssignment(operator string) bool {
	return strings.HasSuffix(operator, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, operator)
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
	case len(value) > w.textLimit():
		return w.tooLong()
	case w.tainted && Known(value): // arithmetic or trimming has dropped the marker
		return value + Unknown
	}
	return value
}

func (w *walker) literal(word *syntax.Word) string { return w.expand(word, expand.Literal) }

// fields expands words as the arguments of a command.
func (w *walker) fields(words ...*syntax.Word) []string {
	fields := make([]string, 0, len(words))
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
		case runtime.GOOS == "windows":
			expanded = globOnDrives(expanded)
		}
		fields = append(fields, expanded...)
	}
	return fields
}

// globOnDrives expands a pattern such as /c/folder/*, whose drive the expand package does not know.
func globOnDrives(fields []string) (expanded []string) {
	for _, field := range fields {
		var matches []string
		if strings.HasPrefix(field, "/") && strings.ContainsAny(field, "*?[") {
			matches, _ = filepath.Glob(Join("", field))
		}

		if matches == nil {
			expanded = append(expanded, field)
		}
		expanded = append(expanded, mapped(matches, filepath.ToSlash)...)
	}
	return expanded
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
