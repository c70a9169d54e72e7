package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/textfile"
	"sentinela/internal/sys/wordlist"
)

// maxScript is the size in bytes of the largest script that is read.
const maxScript = 256 << 10

// source is a text of code: a script, the hook's own command, or the argument of an interpreter.
type source struct {
	file string // The script's path, or "" for code that is in no file of its own.
	text string
	// within is the place of the word that holds the text, as for sh -c.
	within *Place
}

// place returns the position to report for an offset in the text.
func (s source) place(offset int) Place {
	switch {
	case s.within != nil:
		return *s.within
	case s.file == "":
		return Place{}
	}
	return Place{File: s.file, Content: s.text, Offset: min(offset, len(s.text))}
}

// of returns the text of a shell node, as it is written.
func (s source) of(node syntax.Node) string { return s.text[node.Pos().Offset():node.End().Offset()] }

// word returns a shell node as a word with the given value.
func (s source) word(node syntax.Node, text string) Word {
	offset := int(node.Pos().Offset())
	w := Word{Place: s.place(offset), Text: text, Written: s.of(node), node: node}
	if s.file == "" && s.within == nil {
		w.Start = &Position{Byte: offset}
	}
	return w
}

// load reads a script. The text of an error is fit to be the reason in a [Skipped].
func (t *tracer) load(file string) (source, error) {
	src := source{file: file}
	switch info, err := os.Stat(file); {
	case err != nil:
		return src, fs.ErrNotExist
	case !info.Mode().IsRegular():
		return src, errors.New("is not a regular file")
	case info.Size() > maxScript:
		return src, fmt.Errorf("is larger than %d KiB", maxScript>>10)
	}

	data, err := os.ReadFile(file)
	if err != nil {
		return src, errors.New("cannot be read")
	}
	src.text = strings.TrimPrefix(textfile.Decode(data), "\uFEFF")
	if strings.Contains(src.text, "\x00") {
		return src, errors.New("is binary")
	}

	if !slices.Contains(t.Scripts, file) {
		t.Scripts = append(t.Scripts, file)
		t.code = append(t.code, src.text)
	}
	return src, nil
}

// skip gives up on a script. A script that does not exist is not listed as skipped, because its [Reference] already
// leads to a finding.
func (t *tracer) skip(file string, reason error) {
	t.Partial = true
	if file != "" && !errors.Is(reason, fs.ErrNotExist) {
		t.Skipped = append(t.Skipped, Skipped{File: file, Reason: reason.Error()})
	}
}

// language is a language that the package can read.
type language int

const (
	otherLanguage language = iota
	shellLanguage
	python
	javaScript
	jq
)

// languageOf returns the language that an interpreter, such as python3, runs.
func languageOf(interpreter string) language {
	switch {
	case wordlist.Has("sh bash dash zsh", interpreter):
		return shellLanguage
	case strings.HasPrefix(interpreter, "python"), interpreter == "py":
		return python
	case wordlist.Has("node bun deno tsx ts-node", interpreter):
		return javaScript
	}
	return otherLanguage
}

// interpreterFor names a program that runs files like this one, or returns "" if the name is not a script's.
func interpreterFor(file string) string {
	switch extension := path.Ext(file); {
	case wordlist.Has(".sh .bash", extension):
		return "bash"
	case extension == ".py":
		return "python"
	case wordlist.Has(".js .mjs .cjs .ts .mts", extension):
		return "node"
	case wordlist.Has(".rb .pl .php .bb", extension):
		return extension[1:]
	}
	return ""
}

// IsScript reports whether a file's name marks it as a script.
func IsScript(file string) bool { return interpreterFor(file) != "" }

// shebang returns the interpreter that a script's first line names, and the words after it. The interpreter is "" if
// its language is not one that the package reads.
func shebang(text string) (interpreter string, options []string) {
	line, _, _ := strings.Cut(text, "\n")
	command, found := strings.CutPrefix(line, "#!")
	if !found {
		return "sh", nil // Without a #! line, the shell that starts the script also reads it.
	}

	words := strings.Fields(command)
	for i, word := range words {
		if name := path.Base(word); languageOf(name) != otherLanguage {
			return name, words[i+1:]
		} else if name == "uv" {
			return "python", nil
		}
	}
	return "", nil
}
