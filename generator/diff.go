package generator

import (
	"strings"

	"sentinela/internal/sys/textfile"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the plan as a unified diff, with credentials masked.
func (p *Plan) Diff() string {
	var diff strings.Builder
	for _, change := range p.Changes {
		diff.WriteString(change.diff(p.Name(change.Path)))
	}
	return diff.String()
}

func (c Change) diff(name string) string {
	label := func(side string, content []byte) string {
		switch {
		case content == nil:
			return "/dev/null"
		case strings.HasPrefix(name, "."):
			return side + name
		}
		return name
	}

	before := textfile.Decode(c.Before)
	after := textfile.Decode(c.After)
	return maskCredentials(udiff.Unified(label("a/", c.Before), label("b/", c.After), before, after), before, after)
}
