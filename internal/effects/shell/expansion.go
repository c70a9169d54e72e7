package shell

import (
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/sys/lists"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// expandConfig connects the expand package to the walker's variables, substitutions and folders.
func (w *walker) expandConfig() *expand.Config {
	return &expand.Config{
		Env: environ{w},
		CmdSubst: func(out io.Writer, cmd *syntax.CmdSubst) error {
			_, err := io.WriteString(out, w.substitute(cmd.Stmts))
			return err
		},
		ProcSubst: func(cmd *syntax.ProcSubst) (string, error) {
			// The output of <(command) becomes a file, which the word's position in the line makes unique.
			path := "/dev/fd/" + strconv.Itoa(int(cmd.Pos().Offset()))
			w.writeFile(path, w.substitute(cmd.Stmts), false)
			return path, nil
		},
		ReadDir2: w.readDir,
		GlobStar: w.inZsh || w.hasOption("globstar"),
		DotGlob:  w.hasOption("dotglob"),
		NullGlob: w.hasOption("nullglob"),
	}
}

// substitute runs a command substitution and returns its output.
func (w *walker) substitute(stmts []*syntax.Stmt) string {
	// The commands inside expand words of their own, so the state of the enclosing word is put aside.
	hadReadUnknown := w.readUnknown
	wasInSubstitution := w.inSubstitution
	outerVars := w.expectedVars
	w.inSubstitution = true
	w.expectedVars = nil

	out := w.capture(func() Status { return w.stmts(stmts) }).text
	if len(stmts) == 1 && stmts[0].Cmd == nil {
		out = Unknown // The form $(<file) reads a file, with no command.
	}

	w.readUnknown = hadReadUnknown || !Known(out)
	w.inSubstitution = wasInSubstitution
	w.expectedVars = outerVars
	return out
}

// visitUnevaluated visits the substitutions in a node that is not evaluated, and makes the variables that the node may
// assign unknown. For let i+=$(wc -l <a), it visits wc and forgets i.
func (w *walker) visitUnevaluated(node syntax.Node) {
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

// isAssignment reports whether an arithmetic operator assigns, as "+=" does and "<=" does not.
func isAssignment(operator string) bool {
	return strings.HasSuffix(operator, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, operator)
}

// expand turns a word into one string, using one of the expand package's functions, such as [expand.Literal].
func (w *walker) expand(word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}

	w.readUnknown = false
	value, err := how(w.expandConfig(), word)
	switch {
	case err != nil:
		w.visitUnevaluated(word)
		return Unknown
	case len(value) > w.textLimit():
		return w.tooLong()
	case w.readUnknown && Known(value): // Arithmetic or trimming has dropped the marker, as in ${x##*/}.
		return value + Unknown
	}
	return value
}

func (w *walker) literal(word *syntax.Word) string { return w.expand(word, expand.Literal) }

// fields expands words as the arguments of a command, with splitting, braces and globs.
func (w *walker) fields(words ...*syntax.Word) []string {
	fields := make([]string, 0, len(words))
	for _, word := range words {
		// Most words need no expansion, and the expand package is slow.
		if lit := word.Lit(); lit != "" && !strings.ContainsAny(lit, `\~{*?[`) {
			fields = append(fields, lit)
			continue
		}

		w.readUnknown = false
		expanded, err := expand.Fields(w.expandConfig(), word)
		switch {
		case err != nil || !w.spend(len(expanded)):
			expanded = []string{w.literal(word)}
			if strings.Contains(expanded[0], "{") { // The braces may be too many to expand, as in {1..9999999}.
				expanded[0] = Unknown
			}
		// The word read something unknown, but the expansion has dropped the marker, as in ${x##*/}.
		case w.readUnknown && len(expanded) <= 1 && Known(strings.Join(expanded, "")):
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
		expanded = append(expanded, lists.Map(matches, filepath.ToSlash)...)
	}
	return expanded
}

// expectVariables records the variables that parts use without a default, such as $DIR but not ${DIR:-.}. If one of
// those is unset here, the line's author probably expects the agent's shell to have it.
func (w *walker) expectVariables(parts []syntax.WordPart) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			w.expectVariables(part.Parts)
		case *syntax.ParamExp:
			isPlainVariable := part.Exp == nil && part.Param != nil && syntax.ValidName(part.Param.Value)
			if isPlainVariable && len(w.expectedVars) < 100 {
				w.expectedVars = append(w.expectedVars, part.Param.Value)
			}
		}
	}
}
