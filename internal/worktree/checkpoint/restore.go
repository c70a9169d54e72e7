package checkpoint

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
	"sentinela/internal/worktree"
)

// Step is one thing that a restore does, or leaves undone.
type Step struct {
	// Path is a file, or the top of the repository that has the ref or is itself restored.
	Path string `json:"path"`
	// Ref is the branch, tag or stash that comes back. It is "" for a file, and ".git" for a whole repository.
	Ref string `json:"ref,omitempty"`
	// Problem says why the step is left undone, or is "".
	Problem string `json:"reason,omitempty"`
}

// Request says what to restore from a checkpoint.
type Request struct {
	// Paths are absolute paths of files or folders. With none, all that the call took is restored.
	Paths  []string
	DryRun bool
}

// restorer puts back some of one checkpoint.
type restorer struct {
	*comparison
	id     string
	dryRun bool
	steps  []Step
}

// Restore puts back what a call took, or the given paths, as they were at a checkpoint. It only adds and replaces, and
// first takes another checkpoint, whose id it returns. It leaves a file that has changed again since the call, unless
// the request gives that file's path.
func Restore(checkpoint *Checkpoint, request Request) (steps []Step, undoID string, err error) {
	p := ProjectAt(checkpoint.Root)
	c, err := p.comparison(context.Background(), checkpoint)
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(c.scratch)
	r := &restorer{comparison: c, id: checkpoint.ID, dryRun: request.DryRun}

	wanted, err := r.wanted(request.Paths)
	if err != nil {
		return nil, "", err
	}
	if !request.DryRun && !wanted.IsEmpty() {
		// Without this checkpoint, a file that is replaced could not be had back. Adding files is safe without one.
		before, _, err := p.Take(Options{Trigger: BeforeRestore, Call: "sentinela restore " + checkpoint.ID})
		if err == nil {
			undoID = before.ID
		} else if slices.ContainsFunc(wanted.Files, replacesAFile) && paths.IsDir(p.Root) {
			return nil, "", fmt.Errorf("nothing was restored, as the present files could not be saved first: %w", err)
		}
	}

	_, filesIn := lists.Group(wanted.Files, c.repositoryOf)
	for _, repository := range c.Repositories {
		r.restoreIn(repository, wanted, filesIn[repository])
	}
	r.restoreFiles(Repository{}, filesIn[Repository{}])
	return r.steps, undoID, nil
}

func replacesAFile(file File) bool {
	now := sumOnDisk(file.Path)
	return now != "" && now != file.Sum
}

// wanted returns what the request stands for.
func (r *restorer) wanted(requested []string) (Losses, error) {
	if len(requested) == 0 && !r.earlier.IsEmpty() {
		return r.earlier, nil
	}
	if len(requested) == 0 {
		// No hook saw the end of this call, so what is missing now comes back, and what has changed is only named.
		err := r.run(nil)
		for i := range r.found.Files {
			r.found.Files[i].SumAfter = ""
		}
		return r.found, err
	}

	held := byPath(slices.DeleteFunc(slices.Clone(r.Files), func(file File) bool { return file.Kind == Absent }))
	var wanted Losses
	for _, repository := range r.Repositories {
		maps.Copy(held, byPath(r.committedFiles(repository)))
		isRequested := func(path string) bool { return paths.Inside(path, filepath.Join(repository.Top, ".git")) }
		if !isThere(repository) && slices.ContainsFunc(requested, isRequested) {
			wanted.Repositories = append(wanted.Repositories, repository.Top)
		}
	}

	for _, path := range requested {
		files := filesAt(path, held)
		if len(files) == 0 && len(wanted.Repositories) == 0 {
			return Losses{}, fmt.Errorf("the checkpoint %s has nothing at %s; to see what it took, run: "+
				"sentinela restore --list", r.id, paths.Display(r.Root, path))
		}
		wanted.Files = append(wanted.Files, files...)
	}
	return wanted, nil
}

// filesAt returns the files at or under a path, marked so that they replace whatever is there now. A file of a git
// folder comes only by its own name, since putting back old refs unasked would drop newer commits.
func filesAt(path string, held map[string]File) (files []File) {
	for _, file := range held {
		if file.Path == path || file.Kind != GitFile && paths.Inside(path, file.Path) {
			file.SumAfter = sumOnDisk(file.Path)
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// restoreIn restores the part of what is wanted that belongs to one repository: its git folder, its refs, and then its
// files and their entries in the index.
func (r *restorer) restoreIn(repository Repository, wanted Losses, files []File) {
	// A nested clone whose commits were all pushed is no loss by itself, but its files need it.
	if !isThere(repository) && (len(files) > 0 || slices.Contains(wanted.Repositories, repository.Top)) {
		r.do(Step{Path: repository.Top, Ref: ".git"}, func() error { return r.restoreGitFolder(repository) })
	}
	for _, ref := range wanted.Refs {
		if ref.Top == repository.Top {
			r.restoreRef(repository, ref)
		}
	}
	if err := r.restoreIndex(repository, r.restoreFiles(repository, files)); err != nil {
		r.steps = append(r.steps, Step{Path: repository.Top, Ref: "the index", Problem: firstLine(err)})
	}
}

// do carries a step out, unless it has a problem already or this is a dry run, and records how it went.
func (r *restorer) do(step Step, action func() error) bool {
	if step.Problem == "" && !r.dryRun {
		if err := action(); err != nil {
			step.Problem = firstLine(err)
		}
	}
	r.steps = append(r.steps, step)
	return step.Problem == ""
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return text.Plain(line)
}

// restoreFiles puts files back from the store, or from the checkpoint's commit if only git has them. It returns those
// that are then as they were.
func (r *restorer) restoreFiles(repository Repository, files []File) (restored []File) {
	var onlyInGit []string
	for _, file := range files {
		if file.Kind == Committed && file.Sum == "" {
			onlyInGit = append(onlyInGit, file.Path)
		}
	}
	ids := worktree.BlobIDs(r.ctx, repository.Top, onlyInGit)

	var toCheckOut []File
	for _, file := range files {
		now, _ := statFile(file.Path)
		id, isHashed := ids[file.Path]
		isLikeItsCopy := file.Sum != "" && now.Mode == file.Mode && sumOnDisk(file.Path) == file.Sum
		isUnrunnable := file.Head.Mode == repo.ExecutableMode && !paths.IsExecutable(file.Path)
		if file.Kind == Absent || isLikeItsCopy || isHashed && id == file.Head.ID && !isUnrunnable {
			restored = append(restored, file)
		} else if problem := r.obstacle(file); problem == "" && file.Sum == "" {
			toCheckOut = append(toCheckOut, file)
		} else if r.do(Step{Path: file.Path, Problem: problem}, func() error { return r.extract(file, file.Path) }) {
			restored = append(restored, file)
		}
	}

	checkOut := sync.OnceValue(func() error { return r.checkOut(repository, toCheckOut) })
	for _, file := range toCheckOut {
		if r.do(Step{Path: file.Path}, checkOut) {
			restored = append(restored, file)
		}
	}
	return restored
}

// obstacle says why a file must not be written, or returns "".
func (r *restorer) obstacle(file File) string {
	dir := filepath.Dir(file.Path)
	now, isFile := statFile(file.Path)
	_, absent := os.Lstat(file.Path)

	switch {
	case file.IsLeftOut():
		return "it was too large for a checkpoint"
	case paths.Physical(dir) != dir:
		return "one of its folders is now a link"
	case absent == nil && !isFile && len(paths.Names(file.Path)) > 0:
		return "it is now a folder"
	case now.Size > MaxFileSize:
		return "the file that is there now is too large to be saved first"
	case isFile && !slices.Contains([]string{file.SumAfter, file.Sum}, sumOnDisk(file.Path)):
		return fmt.Sprintf("it has changed again since; to replace it, run: sentinela restore %s %s",
			r.id, shellwords.Quote(file.Path))
	}
	return ""
}
