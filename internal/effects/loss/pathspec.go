package loss

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
)

// pathspec is the files that a git command is limited to, as patterns from the top of the working tree.
type pathspec struct {
	included []string
	excluded []string
}

func (g gitCommand) pathspec(operands []string) (spec pathspec) {
	for _, operand := range g.listed(operands) {
		magic, name := splitMagic(operand)

		switch fromTop := strings.Contains(magic, "/") || strings.Contains(magic, "top"); {
		case strings.HasPrefix(name, shell.Unknown):
		case fromTop:
			name = strings.TrimPrefix(path.Clean("/"+name), "/")
		default:
			var inside bool
			name, inside = relative(g.repo.Top, g.locate(filepath.Clean(g.path(name))))
			if !inside {
				name = ".." // which matches nothing
			}
		}

		g.unsure = g.unsure || !shell.Known(name)
		if strings.ContainsAny(magic, "!^") || strings.Contains(magic, "exclude") {
			spec.excluded = append(spec.excluded, name)
		} else {
			spec.included = append(spec.included, name)
		}
	}
	return spec
}

// splitMagic reads :!name, :/name and :(exclude,top)name.
func splitMagic(operand string) (magic, name string) {
	if rest, found := strings.CutPrefix(operand, ":("); found {
		magic, name, _ = strings.Cut(rest, ")")
		return magic, name
	}
	if rest, found := strings.CutPrefix(operand, ":"); found {
		name = strings.TrimLeft(rest, "/!^")
		return rest[:len(rest)-len(name)], strings.TrimPrefix(name, ":")
	}
	return "", operand
}

func (s pathspec) matches(name string) bool {
	covers := func(pattern string) bool {
		return pattern == "" || name == pattern || strings.HasPrefix(name, pattern+"/") ||
			hasWildcards(pattern) && matchesWildcards(pattern, name)
	}
	return (len(s.included) == 0 || slices.ContainsFunc(s.included, covers)) && !slices.ContainsFunc(s.excluded, covers)
}

func (s pathspec) filter(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !s.matches(name) })
}

// literals returns the patterns that can only be one file or folder.
func (s pathspec) literals() []string {
	return slices.DeleteFunc(slices.Clone(s.included), func(name string) bool {
		return name == "" || name == ".." || hasWildcards(name)
	})
}

func hasWildcards(pattern string) bool { return strings.ContainsAny(pattern, "*?["+shell.Unknown) }

// matchesWildcards matches as git does a pathspec: a star goes past slashes. What is unknown is a star.
func matchesWildcards(pattern, name string) bool {
	const slash = "\x01"
	flatten := strings.NewReplacer(shell.Unknown, "*", "/**/", slash+"*", "**/", "*", "/", slash, "[!", "[^")
	matched, _ := path.Match(flatten.Replace(pattern), strings.ReplaceAll(name, "/", slash))
	return matched
}
