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

// redirectTargets is where the redirections of one statement lead.
type redirectTargets struct {
	stdin     *stream // This is nil if the input is not redirected.
	stdout    string  // This is the path of a file, or "" if the output is not redirected.
	appending bool
}

// redirected runs a statement's command with its redirections in force.
func (w *walker) redirected(stmt *syntax.Stmt) Status {
	if len(stmt.Redirs) == 0 {
		return w.command(stmt.Cmd)
	}

	defer func(outer []Redirect) { w.redirects = outer }(w.redirects)
	w.redirects = slices.Clip(w.redirects) // Earlier commands still hold the list, so the first append must copy it.
	w.spend(len(w.redirects) / 8)

	var pipes redirectTargets
	for _, redirect := range stmt.Redirs {
		w.applyRedirect(&pipes, redirect)
	}

	if pipes.stdin != nil {
		outer := w.stdin
		w.stdin = *pipes.stdin
		defer func() { w.stdin = outer }()
	}
	if pipes.stdout != "" {
		restore := w.divertOutput(pipes.stdout != devNull)
		defer func() { w.writeFile(pipes.stdout, restore().text, pipes.appending) }()
	}
	return w.command(stmt.Cmd)
}

// applyRedirect applies one redirection to a statement's streams.
func (w *walker) applyRedirect(pipes *redirectTargets, redirect *syntax.Redirect) {
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		pipes.stdin = &stream{text: w.heredoc(redirect)}
	case syntax.WordHdoc:
		pipes.stdin = &stream{text: w.literal(redirect.Word) + "\n"}
	case syntax.DplIn:
	default:
		for _, name := range w.fields(redirect.Word) {
			w.applyFileRedirect(pipes, redirect, name)
		}
	}
}

// applyFileRedirect applies a redirection whose target, name, is a file or the number of another stream.
func (w *walker) applyFileRedirect(pipes *redirectTargets, redirect *syntax.Redirect, name string) {
	isStdout := redirect.N == nil || redirect.N.Value == "1"

	switch {
	case redirect.Op == syntax.RdrIn:
		path := w.open(name, redirect.Op)
		pipes.stdin = &stream{text: w.writtenText(path), file: path}
	case redirect.Op == syntax.DplOut && strings.Trim(name, "0123456789-") == "": // An example is >&2.
		if isStdout {
			pipes.stdout = devNull
		}
	case isStdout:
		pipes.stdout = w.open(name, redirect.Op)
		pipes.appending = appends(redirect.Op)
	default:
		w.open(name, redirect.Op)
	}
}

// open tells the visitor of a file that a redirection names, and returns its path.
func (w *walker) open(name string, op syntax.RedirOperator) string {
	path := Join(w.dir, name)
	if name == devNull || w.assumedDeleted(path) {
		return path
	}

	redirect := Redirect{Path: path, Write: op != syntax.RdrIn, SearchSkipped: w.searchSkipped}
	redirect.Truncate = redirect.Write && !appends(op) && op != syntax.RdrInOut
	w.redirects = append(w.redirects, redirect)
	if w.visit.Redirect != nil {
		w.visit.Redirect(redirect)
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
