package lock

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Error describes damage at one line of a lock. Lines are counted from 1.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// ErrNewer marks a lock in a format that a later sentinela writes.
var ErrNewer = errors.New("it is from a newer sentinela")

// Parse reads a lock, and fails with an [*Error] or [ErrNewer] if it cannot be trusted.
func Parse(text string) (File, error) {
	p := parser{seen: map[string]bool{}}
	return p.parse(text)
}

// ParseTrusted is a quicker [Parse] for text that Parse has accepted before. It skips the costly checks, and stops at
// the [ApplySection].
func ParseTrusted(text string) (File, error) {
	p := parser{trusted: true}
	return p.parse(text)
}

// usualSectionLines serves to estimate the number of sections. A rule takes a blank line, a name, a condition and an
// action.
const usualSectionLines = 4

// parser reads a lock line by line. The hook parses a lock on every call, so the parser allocates little.
type parser struct {
	trusted bool // The text has been checked before.

	file    File
	section *Section // It is the section that is being read.
	fields  []Field  // All sections share this array, so that one allocation serves them.
	first   int      // It is the index in fields at which the current section starts.

	hasVersion bool
	ended      bool            // The [end] line has been read.
	seen       map[string]bool // It holds the headings so far, and stays nil for trusted text.
}

func (p *parser) parse(text string) (File, error) {
	p.section = &p.file.Top
	lines := strings.Count(text, "\n")
	p.file.Sections = make([]Section, 0, lines/usualSectionLines)
	p.fields = make([]Field, 0, lines)

	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		number++
		line = strings.TrimSpace(line)
		if p.trusted && line == "["+ApplySection+"]" {
			return p.file, nil
		}

		switch err := p.parseLine(line); {
		case err == nil:
		case errors.Is(err, ErrNewer):
			return File{}, err
		default:
			return File{}, &Error{Line: number, Problem: err.Error()}
		}
	}

	if !p.ended {
		return File{}, &Error{Line: max(number, 1), Problem: "the file ends early"}
	}
	return p.file, nil
}

// parseLine reads one line, which has no space around it.
func (p *parser) parseLine(line string) error {
	switch {
	case line == "" || line[0] == '#':
		return nil
	case strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(line, "======="), strings.HasPrefix(line, ">>>>>>>"):
		return errors.New("merge conflict marker")
	case p.ended:
		return errors.New("text after " + lastLine)
	case line[0] == '[' && line[len(line)-1] == ']':
		return p.startSection(line)
	}

	key, value, found := strings.Cut(line, " = ")
	if !found {
		return errors.New("not a line that sentinela writes")
	}
	return p.addField(key, value)
}

// startSection reads a heading, such as "[recipes.notify]".
func (p *parser) startSection(line string) error {
	section := Section{Name: line[1 : len(line)-1]}
	switch {
	case !p.hasVersion:
		return errors.New("the version is missing")
	case line == lastLine:
		p.ended = true
		return nil
	case p.seen[line]:
		return fmt.Errorf("%.100s stands twice", line)
	case p.seen["["+ApplySection+"]"] && section.IsCheck():
		return fmt.Errorf("%.100s stands after [%s], where the hook does not look", line, ApplySection)
	case !p.trusted:
		p.seen[line] = true
	}

	p.file.Sections = append(p.file.Sections, section)
	p.section = &p.file.Sections[len(p.file.Sections)-1]
	p.first = len(p.fields)
	return nil
}

// addField adds a "key = value" line to the current section.
func (p *parser) addField(key, value string) error {
	switch {
	case !p.hasVersion && key == "version":
		return p.checkVersion(value)
	case key == refuseKey:
		p.section.FallbackPattern = strings.TrimSuffix(strings.TrimPrefix(value, refuseStart), refuseEnd)
		return nil
	case !p.trusted && !json.Valid([]byte(value)):
		return fmt.Errorf("the value of %.100s is cut or garbled", key)
	}

	p.fields = append(p.fields, Field{Key: key, JSON: value})
	p.section.Fields = slices.Clip(p.fields[p.first:])
	return nil
}

// checkVersion accepts only the format that this package writes.
func (p *parser) checkVersion(value string) error {
	p.hasVersion = true
	switch n, _ := strconv.Atoi(value); {
	case n > formatVersion:
		return ErrNewer
	case n < formatVersion:
		return errors.New("not a version of the lock")
	}
	return nil
}
