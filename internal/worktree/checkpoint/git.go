package checkpoint

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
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
	command.Env = append([]string{"GIT_NO_LAZY_FETCH=1"}, g.env...)
	command.Stdin = stdin
	return command
}

func (g git) run(stdin string, args ...string) (string, error) {
	return g.command(stdin, args...).Output()
}

// gitIn returns git for a repository as it is now, which can also read the objects that only the store still has.
func (p Project) gitIn(ctx context.Context, r Repository) git {
	g := git{ctx: ctx, dir: r.Top}
	if kept := p.keptObjects(r); paths.IsDir(kept) {
		g.env = []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(kept)} // Its path may hold a colon.
	}
	return g
}

// savedGit returns git for a repository as the state has it, by writing its small files to a temporary folder. Git
// then reads the refs itself, whichever way it stores them. The caller calls remove when it is done.
func (s *State) savedGit(ctx context.Context, r Repository) (g git, remove func(), err error) {
	dir, err := os.MkdirTemp(s.path(blobsFolder), "new-*")
	if err != nil {
		return git{}, nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) }

	err = os.Mkdir(filepath.Join(dir, "refs"), 0o700)
	for _, file := range s.Files {
		name := paths.Display(r.Common, file.Path)
		isNeeded := !strings.HasPrefix(name, "hooks/") && !strings.HasPrefix(name, "modules/")
		if err == nil && file.Kind == GitFile && file.Sum != "" && paths.Inside(r.Common, file.Path) && isNeeded {
			err = s.extract(file, filepath.Join(dir, name))
		}
	}
	if err != nil {
		remove()
		return git{}, nil, fmt.Errorf("reading the saved refs: %w", err)
	}

	env := []string{
		"GIT_DIR=" + dir,
		"GIT_WORK_TREE=" + dir, // The configuration of a submodule names a working tree that may be gone.
		"GIT_OBJECT_DIRECTORY=" + s.keptObjects(r),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(r.Common, "objects")),
	}
	return git{ctx: ctx, dir: dir, env: env}, remove, nil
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

		stashes, _ := g.run("", "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", StashRef, "--")
		for _, stash := range text.Lines(stashes) {
			id, subject, _ := strings.Cut(stash, " ")
			refs = append(refs, Ref{Name: StashRef, ID: id, Subject: subject})
		}
	}
	return refs, err
}

// resolve returns the id of the commit that a revision names, or "".
func (g git) resolve(revision string) string {
	id, _ := g.run("", "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	return strings.TrimSpace(id)
}

// blob returns as much of a blob as is compared, or nothing if there is no such blob.
func (g git) blob(name string) []byte {
	if name == "" {
		return nil
	}
	var start startBuffer
	_ = g.command("", "cat-file", "blob", name).Stream(&start)
	return start.kept.Bytes()
}

// startBuffer keeps the first [maxComparedSize] bytes that are written to it.
type startBuffer struct{ kept bytes.Buffer }

func (b *startBuffer) Write(data []byte) (int, error) {
	b.kept.Write(data[:min(len(data), maxComparedSize-b.kept.Len())])
	return len(data), nil
}

// tree returns the files of a commit. They have no sums, since git has their content.
func (g git) tree(top, commit string) (files []File) {
	listing, _ := g.run("", "ls-tree", "-r", "-z", "--full-tree", commit)
	for _, record := range text.Records(listing) {
		description, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(description); len(fields) == 3 && fields[1] == "blob" {
			object := repo.Object{Mode: fields[0], ID: fields[2]}
			files = append(files, File{Path: filepath.Join(top, name), Kind: Committed, Head: object, Index: object})
		}
	}
	return files
}

// detachedHeads returns the commits at which the linked worktrees of a git folder stand with no branch.
func detachedHeads(common string) (ids []string) {
	for _, linked := range (repo.Repo{Common: common}).LinkedWorktrees() {
		head := repo.ReadLine(filepath.Join(linked.GitDir, HeadRef))
		if head != "" && !strings.HasPrefix(head, "ref:") {
			ids = append(ids, head)
		}
	}
	return ids
}
