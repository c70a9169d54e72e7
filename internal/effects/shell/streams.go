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

func (w *walker) print(text string) {
	if !w.capturing {
		return
	}

	w.stdout.text += text
	if len(w.stdout.text) > w.textLimit() || !w.spend(len(w.stdout.text)/4096) {
		w.stdout.text = w.tooLong()
	}
}

// lines splits a program's output.
func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// plumbing is where the redirections of one statement lead.
type plumbing struct {
	stdin     *stream
	stdout    string // a file
	appending bool
}

// redirected runs a statement's command with its redirections in force.
func (w *walker) redirected(stmt *syntax.Stmt) Status {
	if len(stmt.Redirs) == 0 {
		return w.command(stmt.Cmd)
	}

	defer w.closeRedirects(w.opened)
	w.opened = slices.Clip(w.opened) // earlier commands hold on to theirs, so the first append copies
	w.spend(len(w.opened) / 8)

	var pipes plumbing
	for _, redirect := range stmt.Redirs {
		w.connect(&pipes, redirect)
	}

	if pipes.stdin != nil {
		outer := w.stdin
		w.stdin = *pipes.stdin
		defer func() { w.stdin = outer }()
	}
	if pipes.stdout != "" {
		restore := w.divert(pipes.stdout != devNull)
		defer func() { w.writeFile(pipes.stdout, restore().text, pipes.appending) }()
	}
	return w.command(stmt.Cmd)
}

func (w *walker) connect(pipes *plumbing, redirect *syntax.Redirect) {
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		pipes.stdin = &stream{text: w.heredoc(redirect)}
	case syntax.WordHdoc:
		pipes.stdin = &stream{text: w.literal(redirect.Word) + "\n"}
	case syntax.DplIn:
	default:
		for _, name := range w.fields(redirect.Word) {
			w.connectFile(pipes, redirect, name)
		}
	}
}

func (w *walker) connectFile(pipes *plumbing, redirect *syntax.Redirect, name string) {
	isStdout := redirect.N == nil || redirect.N.Value == "1"

	switch {
	case redirect.Op == syntax.RdrIn:
		path := w.open(name, redirect.Op)
		pipes.stdin = &stream{text: w.writtenText(path), file: path}
	case redirect.Op == syntax.DplOut && strings.Trim(name, "0123456789-") == "": // >&2
		if isStdout {
			pipes.stdout = devNull
		}
	case isStdout:
		pipes.stdout = w.open(name, redirect.Op)
		pipes.appending = redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
	default:
		w.open(name, redirect.Op)
	}
}

// open tells the visitor of a file that a redirection names, and returns its path.
func (w *walker) open(name string, op syntax.RedirOperator) string {
	path := Join(w.dir, name)
	if name == devNull || w.takenAsGone(path) {
		return path
	}

	redirect := Redirect{Path: path, Write: op != syntax.RdrIn, Unlisted: w.unlisted}
	redirect.Truncate = redirect.Write && op != syntax.AppOut && op != syntax.AppAll && op != syntax.RdrInOut
	w.opened = append(w.opened, redirect)
	if w.visit.Redirect != nil {
		w.visit.Redirect(redirect)
	}
	return path
}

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

	w.disturbed = true
	if appending {
		text = w.facts.values["appended:"+path] + text
		w.spend(len(text) / 4096)
		w.facts.set("appended:"+path, text)
		return
	}
	w.facts.set("file:"+path, text)
	w.facts.set("appended:"+path, "")
}

// writtenText returns what is in a file that the line itself has written, as in done < <(find .), or else Unknown.
func (w *walker) writtenText(path string) string {
	path = filepath.Clean(path)
	text, written := w.facts.values["file:"+path]
	if !written {
		return Unknown
	}
	return text + w.facts.values["appended:"+path]
}

// readScript returns the text of a small local file, as earlier commands of the line left it.
func (w *walker) readScript(path string) (text string, found bool) {
	text, found = w.facts.values["file:"+filepath.Clean(path)]
	if !found {
		text, found = readSmallFile(path)
	}

	appended := w.facts.values["appended:"+filepath.Clean(path)]
	text += appended
	return text, (found || appended != "") && !strings.Contains(text, "\x00")
}

// readSmallFile leaves out size 0, which the files of /proc claim: reading one may never end.
func readSmallFile(path string) (text string, found bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxScript {
		return "", false
	}

	data, err := os.ReadFile(path)
	return strings.TrimPrefix(string(data), "\uFEFF"), err == nil
}
