package lock

import (
	"encoding/json"
	"strings"
)

// Salvage returns the lines of a damaged lock that can still be read: as one file, or one for each side of a conflict.
func Salvage(text string) []File {
	var ours, theirs salvager
	sides := []*salvager{&ours, &theirs}
	conflicted := false

	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "<<<<<<<"):
			conflicted = true
			sides = []*salvager{&ours}
		case strings.HasPrefix(line, "|||||||"): // what both started from
			sides = nil
		case strings.HasPrefix(line, "======="):
			sides = []*salvager{&theirs}
		case strings.HasPrefix(line, ">>>>>>>"):
			sides = []*salvager{&ours, &theirs}
		default:
			for _, side := range sides {
				side.line(line)
			}
		}
	}

	if conflicted {
		return []File{ours.File, theirs.File}
	}
	return []File{ours.File}
}

type salvager struct{ File }

func (s *salvager) line(line string) {
	key, value, _ := strings.Cut(line, " = ")
	switch {
	case strings.HasPrefix(line, "["):
		s.Sections = append(s.Sections, Section{Name: strings.TrimSuffix(line[1:], "]")})
	case json.Valid([]byte(value)) && len(s.Sections) > 0:
		section := &s.Sections[len(s.Sections)-1]
		section.Fields = append(section.Fields, Field{Key: key, JSON: value})
	}
}
