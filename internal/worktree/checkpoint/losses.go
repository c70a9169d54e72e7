package checkpoint

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"
)

// Losses is work that a call took, or would take, and that is saved nowhere else.
type Losses struct {
	Files []File
	Refs  []LostRef
	// Repositories holds the tops of the working trees whose git folder goes.
	Repositories []string
}

// IsEmpty reports whether nothing is lost.
func (l Losses) IsEmpty() bool { return len(l.Files)+len(l.Refs)+len(l.Repositories) == 0 }

// LostRef is a ref that reached commits which nothing reaches any more.
type LostRef struct {
	Ref
	Top string // This is the top of its repository.
	// After is where the call left the ref, or "" if the call deleted it.
	After   string `json:",omitempty"`
	Commits int
}

func (l Losses) worthANotice() Losses {
	l.Files = slices.DeleteFunc(slices.Clone(l.Files), func(file File) bool { return file.Fate == "" })
	return l
}

// Describe names the first few losses on one line, and counts the rest. Show spells a path for the reader.
func (l Losses) Describe(show func(path string) string) string {
	const maxNamed = 8

	var parts []string
	for _, top := range l.Repositories {
		parts = append(parts, "the repository itself ("+show(filepath.Join(top, ".git"))+")")
	}
	for _, ref := range l.Refs {
		parts = append(parts, ref.Describe())
	}
	for _, file := range l.Files[:min(len(l.Files), maxNamed)] {
		parts = append(parts, show(file.Path)+" ("+cmp.Or(string(file.Fate), file.describeKind())+")")
	}

	parts = parts[:min(len(parts), maxNamed)]
	parts = lists.Map(parts, func(part string) string { return text.Clip(text.Plain(part), 200) })
	if rest := len(l.Repositories) + len(l.Refs) + len(l.Files) - len(parts); rest > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, ", ")
}

// Describe says which commits are lost, as in "2 commits on topic".
func (r LostRef) Describe() string {
	if r.Name == StashRef {
		return fmt.Sprintf("the stash %q", r.Subject)
	}
	return text.Count(r.Commits, "commit") + " on " + ShortName(r.Name)
}

// ShortName returns a ref's name as people write it.
func ShortName(ref string) string {
	for _, prefix := range []string{"refs/heads/", "refs/tags/", "refs/remotes/", "refs/"} {
		if name, found := strings.CutPrefix(ref, prefix); found {
			return name
		}
	}
	return ref
}

func (f File) describeKind() string {
	switch {
	case f.Kind == Outside:
		return "in no checkpoint"
	case f.IsLeftOut():
		return "too large for a checkpoint"
	case f.Kind == Modified || f.Kind == Overlooked:
		return "uncommitted changes"
	case f.Kind == Ignored:
		return "ignored"
	case f.Kind == Committed:
		return "committed"
	}
	return "untracked"
}
