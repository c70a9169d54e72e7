package lock

import (
	"encoding/json"
	"strings"
)

// Salvage returns what can still be read of a damaged lock. It returns one file or, if the lock has a merge conflict,
// two: ours and theirs.
func Salvage(text string) []File {
	var ours, theirs salvager
	sides := []*salvager{&ours, &theirs} // These are the files that the next line belongs to.
	conflicted := false

	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "<<<<<<<"):
			conflicted = true
			sides = []*salvager{&ours}
		case strings.HasPrefix(line, "|||||||"): // The common ancestor's lines follow, and belong to neither side.
			sides = nil
		case strings.HasPrefix(line, "======="):
			sides = []*salvager{&theirs}
		case strings.HasPrefix(line, ">>>>>>>"):
			sides = []*salvager{&ours, &theirs}
		default:
			for _, side := range sides {
				side.addLine(line)
			}
		}
	}

	if conflicted {
		return []File{ours.File, theirs.File}
	}
	return []File{ours.File}
}

// salvager builds a file from the lines that are intact, and ignores the others.
type salvager struct{ File }

func (s *salvager) addLine(line string) {
	key, value, _ := strings.Cut(line, " = ")
	switch {
	case strings.HasPrefix(line, "["):
		s.Sections = append(s.Sections, Section{Name: strings.TrimSuffix(line[1:], "]")})
	case json.Valid([]byte(value)) && len(s.Sections) > 0:
		section := &s.Sections[len(s.Sections)-1]
		section.Fields = append(section.Fields, Field{Key: key, JSON: value})
	}
}
