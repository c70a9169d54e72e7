package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) print(text string) {
	if !w.capturing {
		return
	}
	if w.stdout.text += text; len(w.stdout.text) > maxText || !w.spend(len(w.stdout.text)/4096) {
		w.stdout.text = Unknown
	}
}

func (w *walker) open(name string, op syntax.RedirOperator) string {
	path := Join(w.dir, name)
	if name == "/dev/null" || w.takenAsGone(path) {
		return path
	}

	redirect := Redirect{Path: path, Write: op != syntax.RdrIn}
	redirect.Truncate = redirect.Write && op != syntax.AppOut && op != syntax.AppAll && op != syntax.RdrInOut
	w.opened = append(slices.Clip(w.opened), redirect)
	if w.visit.Redirect != nil {
		w.visit.Redirect(redirect)
	}
	return path
}

func (w *walker) redirected(redirects []*syntax.Redirect, run func() Status) Status {
	defer w.closeRedirects(w.opened)

	var stdin *stream
	target, appending := "", false
	for _, r := range redirects {
		fd := ""
		if r.N != nil {
			fd = r.N.Value
		}
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = &stream{text: w.heredoc(r)}
		case syntax.WordHdoc:
			stdin = &stream{text: w.literal(r.Word) + "\n"}
		case syntax.DplIn:
		default:
			for _, name := range w.fields(r.Word) {
				switch {
				case r.Op == syntax.RdrIn:
					stdin = &stream{Unknown, w.open(name, r.Op)}
				case r.Op == syntax.DplOut && strings.Trim(name, "0123456789-") == "":
					if fd == "" || fd == "1" {
						target = "/dev/null"
					}
				case fd == "" || fd == "1":
					target, appending = w.open(name, r.Op), r.Op == syntax.AppOut || r.Op == syntax.AppAll
				default:
					w.open(name, r.Op)
				}
			}
		}
	}
	if stdin != nil {
		outer := w.stdin
		w.stdin = *stdin
		defer func() { w.stdin = outer }()
	}
	if target != "" {
		stdout, capturing := w.stdout, w.capturing
		w.stdout, w.capturing = stream{}, target != "/dev/null"
		defer func() {
			w.writeFile(target, w.stdout.text, appending)
			w.stdout, w.capturing = stdout, capturing
		}()
	}
	return run()
}

func (w *walker) heredoc(r *syntax.Redirect) string {
	if delimiter := r.Word.Lit(); r.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
		return r.Hdoc.Lit()
	}
	return w.expand(r.Hdoc, expand.Document)
}

// writeFile remembers what the line puts in a file, in case it then runs that file.
func (w *walker) writeFile(path, text string, appending bool) {
	if path = filepath.Clean(path); path == filepath.Clean("/dev/null") {
		return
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

// isSmall leaves out size 0, which the files of /proc claim: reading one may never end.
func isSmall(size int64) bool { return size > 0 && size <= maxScript }

// readScript returns the text of a small local file, as earlier commands of the line left it.
func (w *walker) readScript(path string) (string, bool) {
	text, written := w.facts.values["file:"+filepath.Clean(path)]
	appended := w.facts.values["appended:"+filepath.Clean(path)]
	if info, err := os.Stat(path); !written && err == nil && info.Mode().IsRegular() && isSmall(info.Size()) {
		data, err := os.ReadFile(path)
		text, written = strings.TrimPrefix(string(data), "\uFEFF"), err == nil
	}
	text += appended
	return text, (written || appended != "") && !strings.Contains(text, "\x00")
}
