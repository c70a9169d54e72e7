package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"sentinela/internal/client/settings"
	"sentinela/internal/sys/textfile"
)

const maxScript = 256 << 10

// source is a text of code.
type source struct {
	file string
	text string
	// within is the place of the word that holds the text, as for sh -c.
	within *Place
	// editable is set for the hook's own command.
	editable bool
}

func (s source) place(offset int) Place {
	switch {
	case s.within != nil:
		return *s.within
	case s.file == "":
		return Place{}
	}

	line, column := settings.Position(s.text, min(offset, len(s.text)))
	return Place{File: s.file, Line: line, Column: column}
}

func (s source) span(from, to int) *Span {
	if !s.editable {
		return nil
	}
	return &Span{From: from, To: to}
}

// load reads a script. If it cannot, the trace becomes partial.
func (t *tracer) load(file string) (source, bool) {
	text, err := readScript(file)
	if err != nil {
		t.skip(file, err)
		return source{}, false
	}

	if !slices.Contains(t.Scripts, file) {
		t.Scripts = append(t.Scripts, file)
		t.code = append(t.code, text)
	}
	return source{file: file, text: text}, true
}

// skip gives up on a script. One that does not exist needs no note, since its [Use] tells.
func (t *tracer) skip(file string, reason error) {
	t.Partial = true
	if file != "" && !errors.Is(reason, fs.ErrNotExist) {
		t.Skipped = append(t.Skipped, Skipped{File: file, Reason: reason.Error()})
	}
}

func readScript(file string) (string, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "", errors.New("cannot be read")
	case err != nil:
		return "", fs.ErrNotExist
	case !info.Mode().IsRegular():
		return "", errors.New("is not a regular file")
	case info.Size() > maxScript:
		return "", fmt.Errorf("is larger than %d KiB", maxScript>>10)
	}

	data, err := os.ReadFile(file)
	if err != nil {
		return "", errors.New("cannot be read")
	}

	text := strings.TrimPrefix(textfile.Decode(data), "\uFEFF")
	if strings.Contains(text, "\x00") {
		return "", errors.New("is binary")
	}
	return text, nil
}

type language int

const (
	otherLanguage language = iota
	shellLanguage
	python
	javaScript
	jq
)

func languageOf(interpreter string) language {
	switch {
	case IsOneOf(interpreter, "sh bash dash zsh"):
		return shellLanguage
	case strings.HasPrefix(interpreter, "python"), interpreter == "py":
		return python
	case IsOneOf(interpreter, "node bun deno tsx ts-node"):
		return javaScript
	}
	return otherLanguage
}

// interpreterFor names a program that runs files like this one, or returns "" if the name is not a script's.
func interpreterFor(file string) string {
	switch extension := path.Ext(file); {
	case IsOneOf(extension, ".sh .bash"):
		return "bash"
	case extension == ".py":
		return "python"
	case IsOneOf(extension, ".js .mjs .cjs .ts .mts"):
		return "node"
	case IsOneOf(extension, ".rb .pl .php .bb"):
		return extension[1:]
	}
	return ""
}

// IsScript reports whether a file's name marks it as a script.
func IsScript(file string) bool { return interpreterFor(file) != "" }

// shebang returns the interpreter that a script's first line names, and that line's other words.
func shebang(text string) (interpreter string, options []string) {
	line, _, _ := strings.Cut(text, "\n")
	command, found := strings.CutPrefix(line, "#!")
	if !found {
		return "sh", nil // the shell that was asked to start it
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
