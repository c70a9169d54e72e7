package checkpoint

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/effects/loss"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// The names of refs that are no branch or tag.
const (
	StashRef = loss.Stash
	HeadRef  = loss.Head
)

// Ref is a branch, a tag, one stash or a detached HEAD.
type Ref struct {
	Name string // This is the full name, such as refs/heads/main. Every stash is [StashRef].
	ID   string
	// Subject is the message of a stash.
	Subject string `json:",omitempty"`
}

// git runs commands in one repository.
type git struct {
	ctx context.Context
	dir string
	env []string
}

func (g git) command(stdin string, args ...string) proc.Command {
	command := repo.Git(g.dir, args...)
	command.Context = g.ctx
	command.Env = slices.Concat(command.Env, []string{repo.NoLazyFetch}, g.env)
	command.Stdin = stdin
	return command
}

func (g git) run(stdin string, args ...string) (string, error) {
	return g.command(stdin, args...).Output()
}

// ask returns the output of a query without its last line break. A query that fails prints nothing.
func (g git) ask(args ...string) string {
	output, _ := g.run("", args...)
	return strings.TrimSuffix(output, "\n")
}

// gitIn returns git for a repository as it is now, which can also read the objects that only the store still has.
func (p Project) gitIn(ctx context.Context, r Repository) git {
	g := git{ctx: ctx, dir: r.Top}
	if kept := p.keptObjects(r); paths.IsDir(kept) {
		g.env = []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(kept)} // Its path may hold a colon.
	}
	return g
}

// refs lists every ref, and each stash from the newest on.
func (g git) refs() (refs []Ref, err error) {
	listing, err := g.run("", "for-each-ref", "--format=%(objectname) %(refname)")
	for _, line := range text.Lines(listing) {
		id, name, _ := strings.Cut(line, " ")
		if name != StashRef {
			refs = append(refs, Ref{Name: name, ID: id})
			continue
		}

		stashes := g.ask("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", StashRef, "--")
		for _, stash := range text.Lines(stashes) {
			id, subject, _ := strings.Cut(stash, " ")
			refs = append(refs, Ref{Name: StashRef, ID: id, Subject: subject})
		}
	}
	return refs, err
}

// resolve returns the id of the commit that a revision names, or "".
func (g git) resolve(revision string) string {
	return g.ask("rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
}

// blob returns as much of a blob as is compared, or nothing if there is no such blob.
func (g git) blob(name string) []byte {
	if name == "" {
		return nil
	}
	var start startBuffer
	_, _ = g.command("", "cat-file", "blob", name).RunTo(&start, io.Discard)
	return start.kept.Bytes()
}

// startBuffer keeps the first [maxComparedSize] bytes that are written to it.
type startBuffer struct{ kept bytes.Buffer }

func (b *startBuffer) Write(data []byte) (int, error) {
	b.kept.Write(data[:min(len(data), maxComparedSize-b.kept.Len())])
	return len(data), nil
}

// tree returns the files of a commit. They have no sums, since git has their content. They have no sizes either: in a
// partial clone, git 2.39 stops at the first blob that has not been fetched.
func (g git) tree(top, commit string) (files []File) {
	for _, record := range text.Records(g.ask("ls-tree", "-r", "-z", "--full-tree", commit)) {
		description, name, _ := strings.Cut(record, "\t") // The description is "MODE TYPE ID".
		if fields := strings.Fields(description); len(fields) == 3 && fields[1] == "blob" {
			object := repo.Object{Mode: fields[0], ID: fields[2]}
			files = append(files, File{Path: filepath.Join(top, name), Kind: Committed, Head: object, Index: object})
		}
	}
	return files
}

// detachedHeads returns the commits at which the linked worktrees of a git folder stand with no branch.
func detachedHeads(common string) (heads []Ref) {
	for _, linked := range (repo.Repo{Common: common}).LinkedWorktrees() {
		head := repo.ReadLine(filepath.Join(linked.GitDir, HeadRef))
		if head != "" && !strings.HasPrefix(head, "ref:") {
			heads = append(heads, Ref{Name: HeadRef, ID: head})
		}
	}
	return heads
}

// isLocal reports whether a ref holds the user's own work, and is no copy of what a remote has.
func (r Ref) isLocal() bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(r.Name, prefix) }
	return slices.ContainsFunc([]string{"refs/heads/", "refs/tags/", "refs/original/", StashRef, HeadRef}, hasPrefix)
}

// wasMovedBack reports whether the call left a ref at one of its own earlier commits.
func (g git) wasMovedBack(ref LostRef) bool {
	return ref.After != "" && g.ask("merge-base", ref.After, ref.ID) == ref.After
}

// hasOwnCommits reports whether commits would go with a nested repository's folder. A linked worktree keeps its
// branches in the main one, and a clone may have pushed everything.
func (g git) hasOwnCommits(r Repository) bool {
	if r.GitDir != r.Common || r.Head == "" {
		return false
	}
	unpushed, err := g.run("", "rev-list", "--max-count=1", "--branches", "--glob=refs/stas[h]", r.Head,
		"--not", "--remotes", "--tags")
	return err != nil || unpushed != ""
}
