package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// restoreIndex stages what was staged for the files. It leaves an entry that has been staged anew since the call.
func (r *restorer) restoreIndex(repository Repository, files []File) error {
	files = slices.DeleteFunc(files, func(file File) bool { return file.Index.ID == "" })
	if r.dryRun || len(files) == 0 || !isThere(repository) {
		return nil
	}

	g := r.gitIn(r.ctx, repository)
	head := g.resolve(HeadRef)
	var ids []string
	var entries strings.Builder
	for _, file := range files {
		// On another commit than the checkpoint's, an entry that was not staged then would be a staged change now.
		if file.isStaged() || head == repository.Head {
			ids = append(ids, file.Index.ID)
			name := paths.Display(repository.Top, file.Path)
			fmt.Fprintf(&entries, "%s %s\t%s\x00", file.Index.Mode, file.Index.ID, name)
		}
	}

	if err := r.bringBackObjects(repository, ids); err != nil {
		return err
	}
	_, err := g.run(entries.String(), "update-index", "-z", "--index-info")
	return err
}

// restoreGitFolder puts back a git folder that has gone, with its objects and its index.
func (r *restorer) restoreGitFolder(repository Repository) (err error) {
	objects := filepath.Join(repository.Common, "objects")
	err = errors.Join(os.MkdirAll(filepath.Join(repository.Common, "refs"), 0o777), os.MkdirAll(objects, 0o777))

	var staged []File
	for _, file := range r.Files {
		isOwn := paths.Inside(repository.Common, file.Path) || file.Path == filepath.Join(repository.Top, ".git")
		if file.Kind == GitFile && isOwn && sumOnDisk(file.Path) == "" {
			err = cmp.Or(err, r.extract(file, file.Path))
		}
		if file.isStaged() && r.repositoryOf(file) == repository {
			staged = append(staged, file)
		}
	}

	// A copy across disks is first written beside its destination, which is now the repository.
	mirror := objectMirror{temporaries: objects, room: math.MaxInt64}
	if !mirror.update(r.keptObjects(repository), objects) {
		err = cmp.Or(err, errors.New("some of its objects could not be put back"))
	}
	if err != nil || paths.Exists(filepath.Join(repository.GitDir, "index")) {
		return err
	}

	if repository.Head != "" {
		_, err = r.gitIn(r.ctx, repository).run("", "read-tree", repository.Head)
	}
	return cmp.Or(err, r.restoreIndex(repository, staged))
}

// restoreRef brings back a ref's commits. It moves a branch only forward, and only if nobody has moved it since the
// call. Otherwise the commits get a new branch, so that no later commit is dropped.
func (r *restorer) restoreRef(repository Repository, ref LostRef) {
	g := r.gitIn(r.ctx, repository)
	refs, _ := g.refs()
	if slices.ContainsFunc(refs, func(other Ref) bool { return other.ID == ref.ID }) {
		return
	}

	name, expected := ref.Name, g.resolve(ref.Name)
	canMove := expected == "" || expected == ref.After && g.wasMovedBack(ref)
	if name != StashRef && (name == HeadRef || !canMove) {
		name, expected = "refs/heads/restored/"+r.id+"/"+filepath.Base(ref.Name), ""
	}

	r.do(Step{Path: repository.Top, Ref: name}, func() error {
		err := r.bringBackObjects(repository, []string{ref.ID})
		if err == nil && name == StashRef {
			_, err = g.run("", "stash", "store", "--message", ref.Subject, ref.ID)
		} else if err == nil {
			_, err = g.run("", "update-ref", "-m", "sentinela restore", name, ref.ID, expected)
		}
		return err
	})
}

// bringBackObjects gives a repository the objects that some commits or blobs need, and that git may have pruned.
func (r *restorer) bringBackObjects(repository Repository, ids []string) error {
	g := r.gitIn(r.ctx, repository)
	needed, err := g.run(strings.Join(ids, "\n"),
		"rev-list", "--objects", "--no-object-names", "--stdin", "--not", "--all")
	if err != nil || needed == "" {
		return err
	}

	alone := git{ctx: r.ctx, dir: repository.Top}
	if found, _ := alone.run(needed, "cat-file", "--batch-check"); !strings.Contains(found, " missing\n") {
		return nil
	}
	_, err = g.run(needed, "pack-objects", "--quiet", filepath.Join(repository.Common, "objects", "pack", "pack"))
	return err
}

// checkOut writes files of the checkpoint's commit through an index of its own, so that git applies its filters.
func (r *restorer) checkOut(repository Repository, files []File) error {
	if err := os.MkdirAll(r.scratch, 0o700); err != nil {
		return err
	}
	g := r.gitIn(r.ctx, repository)
	g.env = append(g.env, "GIT_INDEX_FILE="+filepath.Join(r.scratch, store.Key(repository.Top)+".index"))

	var names strings.Builder
	for _, file := range files {
		names.WriteString(paths.Display(repository.Top, file.Path) + "\x00")
	}
	if _, err := g.run("", "-c", "core.splitIndex=false", "read-tree", repository.Head); err != nil {
		return err
	}
	_, err := g.run(names.String(), "checkout-index", "--force", "-z", "--stdin")
	return err
}
