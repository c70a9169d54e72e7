package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const devNull = "/dev/null"

// print adds text to the standard output, if anything reads that.
func (w *walker) print(text string) {
	if !w.capturing {
		return
	}

	w.stdout.text += text
	if len(w.stdout.text) > w.textLimit() || !w.spend(len(w.stdout.text)/4096) {
		w.stdout.text = w.tooLong()
	}
}

// Lines splits a program's output into lines, and keeps the empty ones.
func Lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// redirected runs a statement's command with its redirections in force.
func (w *walker) redirected(stmt *syntax.Stmt) Status {
	if len(stmt.Redirs) == 0 {
		return w.command(stmt.Cmd)
	}

	defer func(outer []Redirect) { w.redirects = outer }(w.redirects)
	w.redirects = slices.Clip(w.redirects) // Earlier commands still hold the list, so the first append must copy it.
	w.spend(len(w.redirects) / 8)

	var input *stream
	output, appending := "", false
	for _, redirect := range stmt.Redirs {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = &stream{text: w.heredoc(redirect)}
		case syntax.WordHdoc:
			input = &stream{text: w.literal(redirect.Word) + "\n"}
		case syntax.RdrIn:
			path := w.open(redirect)
			input = &stream{text: w.writtenText(path), file: path}
		case syntax.DplIn:
		default:
			if path := w.open(redirect); redirect.N == nil || redirect.N.Value == "1" {
				output, appending = path, appends(redirect.Op)
			}
		}
	}

	if input != nil {
		defer func(outer stream) { w.stdin = outer }(w.stdin)
		w.stdin = *input
	}
	if output != "" {
		restore := w.divertOutput(output != devNull)
		defer func() { w.writeFile(output, restore().text, appending) }()
	}
	return w.command(stmt.Cmd)
}

// open tells the visitor of the file that a redirection names, and returns its path. Another stream, as in >&2, counts
// as /dev/null, since no command reads it.
func (w *walker) open(redirect *syntax.Redirect) (path string) {
	op := redirect.Op
	for _, name := range w.fields(redirect.Word) {
		if name == devNull || op == syntax.DplOut && strings.Trim(name, "0123456789-") == "" {
			return devNull
		}

		path = Join(w.dir, name)
		opened := Redirect{Path: path, Write: op != syntax.RdrIn}
		opened.Truncate = opened.Write && !appends(op) && op != syntax.RdrInOut
		w.redirects = append(w.redirects, opened)
		if w.visit.Redirect != nil {
			w.visit.Redirect(opened)
		}
	}
	return path
}

// appends reports whether a redirection adds to the end of its file.
func appends(op syntax.RedirOperator) bool { return strings.Contains(op.String(), ">>") }

// heredoc returns the text of a here-document, which is expanded unless its delimiter is quoted.
func (w *walker) heredoc(redirect *syntax.Redirect) string {
	delimiter := redirect.Word.Lit()
	isQuoted := delimiter == "" || strings.Contains(delimiter, `\`)
	if isQuoted && redirect.Hdoc != nil {
		return redirect.Hdoc.Lit()
	}
	return w.expand(redirect.Hdoc, expand.Document)
}

// writeFile remembers what the line puts in a file, in case it then runs or reads that file.
func (w *walker) writeFile(path, text string, appending bool) {
	path = filepath.Clean(path)
	if path == filepath.Clean(devNull) {
		return
	}
	if w.visit.Write != nil {
		w.visit.Write(path, text, appending)
	}

	w.diskMayDiffer = true
	if appending {
		text = w.facts.values[appendedKey+path] + text
		w.spend(len(text) / 4096)
		w.facts.set(appendedKey+path, text)
		return
	}
	w.facts.set(writtenKey+path, text)
	w.facts.set(appendedKey+path, "")
}

// writtenText returns the content of a file that the line itself has written from the start, as in
// done < <(find .). The content of any other file is [Unknown].
func (w *walker) writtenText(path string) string {
	path = filepath.Clean(path)
	start, isWritten := w.facts.values[writtenKey+path]
	if !isWritten {
		return Unknown
	}
	return start + w.facts.values[appendedKey+path]
}

// readScript returns the text of a small local file, as earlier commands of the line left it. For a binary file, found
// is false but the text is still returned.
func (w *walker) readScript(path string) (text string, found bool) {
	text, found = w.facts.values[writtenKey+filepath.Clean(path)]
	if !found {
		text, found = readSmallFile(path)
	}

	appended := w.facts.values[appendedKey+filepath.Clean(path)]
	text += appended
	return text, (found || appended != "") && !strings.Contains(text, "\x00")
}

// readSmallFile reads a regular file of at most maxScript bytes. It skips a file of size 0, which is the size that the
// files of /proc claim: reading one of those may never end.
func readSmallFile(path string) (text string, found bool) {
	info, err := os.Stat(path)
	isRegular := err == nil && info.Mode().IsRegular()
	if !isRegular || info.Size() == 0 || info.Size() > maxScript {
		return "", false
	}

	data, err := os.ReadFile(path)
	return strings.TrimPrefix(string(data), "\uFEFF"), err == nil
}
