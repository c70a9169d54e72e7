package loss

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

const (
	heads   = "refs/heads/"
	tags    = "refs/tags/"
	remotes = "refs/remotes/"
	// detached, before the top of a working tree, stands for its HEAD while that is on no branch.
	detached = "HEAD:"
)

// commit is one that exists, and so has an id, or one that the line makes.
type commit struct {
	id string

	parents  []*commit
	files    snapshot
	top      string  // of the working tree in which it is made
	replaces *commit // an amended commit, which lives on in this one
}

// anchor returns the id of the nearest commit that exists, going back by first parents.
func (c *commit) anchor() string {
	for c != nil && c.id == "" && len(c.parents) > 0 {
		c = c.parents[0]
	}
	if c == nil {
		return ""
	}
	return c.id
}

// history is the refs of a repository.
type history struct {
	disk *disk
	repo repo.Repo

	refs      map[string]*commit
	stashes   []*commit         // the newest first
	heads     map[string]string // the ref that each working tree is on
	upstreams map[string]string
	aliases   map[string]string // the symbolic refs

	before        map[string]*commit
	stashesBefore []*commit
	fetched       bool
	stashDropped  bool
}

func (w *world) history(r repo.Repo) *history {
	if known := w.histories[r.Common]; known != nil {
		return known
	}

	h := &history{
		disk:      w.disk,
		repo:      r,
		refs:      map[string]*commit{},
		heads:     map[string]string{},
		upstreams: map[string]string{},
		aliases:   map[string]string{},
	}
	w.histories[r.Common] = h

	h.readRefs()
	h.readWorktrees()
	h.before = maps.Clone(h.refs)
	h.stashesBefore = slices.Clone(h.stashes)
	return h
}

func (h *history) readRefs() {
	const format = "--format=%(refname) %(objectname) %(upstream) %(symref)"
	for line := range strings.Lines(h.disk.git(h.repo, "", "for-each-ref", format)) {
		switch fields := strings.Split(strings.TrimRight(line, "\n"), " "); {
		case len(fields) < 4:
		case fields[3] != "":
			h.aliases[fields[0]] = fields[3]
		case fields[0] == "refs/stash":
			ids := h.disk.git(h.repo, "", "rev-list", "--walk-reflogs", "refs/stash", "--")
			for id := range strings.FieldsSeq(ids) {
				h.stashes = append(h.stashes, &commit{id: id})
			}
		default:
			h.refs[fields[0]] = &commit{id: fields[1]}
			h.upstreams[fields[0]] = fields[2]
		}
	}
}

func (h *history) readWorktrees() {
	var top, id string
	for line := range strings.Lines(h.disk.git(h.repo, "", "worktree", "list", "--porcelain")) {
		switch key, value, _ := strings.Cut(strings.TrimRight(line, "\n"), " "); key {
		case "worktree":
			if top == "" && h.repo.GitDir == h.repo.Common {
				value = cmp.Or(h.repo.Top, value) // for a submodule, git gives the git folder
			}
			top = paths.Physical(filepath.FromSlash(value))
		case "HEAD":
			id = value
		case "branch":
			h.heads[top] = value
		case "detached":
			h.heads[top] = detached + top
			h.refs[detached+top] = &commit{id: id}
		}
	}
}

// fullName returns the ref that a name stands for in a working tree, or "".
func (h *history) fullName(top, name string) string {
	if name == "HEAD" || name == "@" {
		return h.heads[top]
	}

	for _, suffix := range []string{"@{u}", "@{upstream}", "@{push}"} {
		if branch, found := strings.CutSuffix(name, suffix); found {
			return h.upstreams[h.fullName(top, cmp.Or(branch, "HEAD"))]
		}
	}

	spellings := []string{name, "refs/" + name, tags + name, heads + name, remotes + name, remotes + name + "/HEAD"}
	for _, ref := range spellings {
		ref = cmp.Or(h.aliases[ref], ref)
		if h.refs[ref] != nil {
			return ref
		}
	}
	return ""
}

// resolve returns the commit that a revision names, or nil.
func (h *history) resolve(top, revision string) *commit {
	if !shell.Known(revision) || revision == "" || revision[0] == '-' {
		return nil
	}

	name, steps := revision, ""
	if at := strings.IndexAny(revision, "~^"); at > 0 {
		name, steps = revision[:at], revision[at:]
	}

	ref := h.fullName(top, name)
	index, isStash := stashIndex(name)
	switch {
	case strings.HasPrefix(ref, tags) && h.refs[ref].id != "":
		return h.ancestor(h.refs[ref], steps+"^0") // the commit, and not a tag's own object
	case ref != "":
		return h.ancestor(h.refs[ref], steps)
	case isStash && index < len(h.stashes):
		return h.ancestor(h.stashes[index], steps)
	case isStash, h.before[heads+name] != nil:
		return nil
	}
	return h.existing(revision)
}

func (h *history) existing(revision string) *commit {
	id, err := h.disk.try(h.repo, "", "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if err != nil {
		return nil
	}
	return &commit{id: strings.TrimSpace(id)}
}

// ancestor follows steps such as ~2^2 from a commit.
func (h *history) ancestor(c *commit, steps string) *commit {
	for c != nil && steps != "" {
		if c.id != "" {
			return h.existing(c.id + steps)
		}

		rest := strings.TrimLeft(steps[1:], "0123456789")
		n, _ := strconv.Atoi(cmp.Or(steps[1:len(steps)-len(rest)], "1"))
		parent := n - 1
		if steps[0] == '~' && n > 0 {
			parent = 0
			rest = "~" + strconv.Itoa(n-1) + rest
		}

		switch {
		case n == 0:
		case parent < len(c.parents):
			c = c.parents[parent]
		default:
			return nil
		}
		steps = rest
	}
	return c
}

func stashIndex(name string) (index int, isStash bool) {
	rest, found := strings.CutPrefix(strings.TrimPrefix(name, "refs/"), "stash")
	if !found || rest == "" {
		return 0, found
	}

	index, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(rest, "@{"), "}"))
	return index, err == nil && index >= 0 && rest[0] == '@'
}

// mergeBase returns a commit that both descend from, or nil.
func (h *history) mergeBase(a, b *commit) *commit {
	switch {
	case a == nil || b == nil:
		return nil
	case a == b || a.id != "" && a.id == b.id:
		return a
	case a.id == "" && h.contains(a, b):
		return b
	case b.id == "" && h.contains(b, a):
		return a
	}

	id, err := h.disk.try(h.repo, "", "merge-base", a.anchor(), b.anchor())
	if err != nil {
		return nil
	}
	return &commit{id: strings.TrimSpace(id)}
}

// contains reports whether a commit is another or descends from it.
func (h *history) contains(c, other *commit) bool {
	switch {
	case c == nil || other == nil:
		return false
	case c == other:
		return true
	case c.id == "":
		return slices.ContainsFunc(c.parents, func(parent *commit) bool { return h.contains(parent, other) })
	}

	if other.id == "" {
		return false
	}
	base := h.mergeBase(c, other)
	return base != nil && base.id == other.id
}

// isCheckedOut reports whether some working tree is on a branch.
func (h *history) isCheckedOut(ref string) bool {
	return slices.Contains(slices.Collect(maps.Values(h.heads)), ref)
}

// set moves a ref, or with nil deletes it.
func (h *history) set(ref string, c *commit) {
	if c == nil {
		delete(h.refs, ref)
		return
	}
	h.refs[ref] = c
}
