package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
)

// Step is one thing that a restore does, or leaves undone.
type Step struct {
	// Path is a file, or the top of the repository that has the ref or is itself restored.
	Path string
	// Ref is the branch, tag or stash that comes back. It is "" for a file, and ".git" for a whole repository.
	Ref string
	// Problem says why the step is left undone, or is "".
	Problem string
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

	for _, repository := range c.Repositories {
		r.restoreIn(repository, wanted)
	}
	for _, file := range wanted.Files {
		if _, inRepository := c.repositoryOf(file.Path); !inRepository {
			r.restoreFile(file)
		}
	}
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
		err := r.run()
		for i := range r.found.Files {
			r.found.Files[i].SumAfter = ""
		}
		return r.found, err
	}

	held := slices.DeleteFunc(slices.Clone(r.Files), func(file File) bool { return file.Kind == Absent })
	listed := byPath(r.Files)
	var wanted Losses
	for _, repository := range r.Repositories {
		for _, file := range r.savedTree(repository) {
			if _, isListed := listed[file.Path]; !isListed {
				held = append(held, file)
			}
		}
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
func filesAt(path string, held []File) (files []File) {
	for _, file := range held {
		if file.Path == path || file.Kind != GitFile && paths.Inside(path, file.Path) {
			file.SumAfter = sumOnDisk(file.Path)
			files = append(files, file)
		}
	}
	return files
}

func (r *restorer) savedTree(repository Repository) []File {
	saved, remove, err := r.savedGit(r.ctx, repository)
	if err != nil || repository.Head == "" {
		return nil
	}
	defer remove()
	return saved.tree(repository.Top, repository.Head)
}

// restoreIn restores the part of what is wanted that belongs to one repository: its git folder, its refs, and then its
// files and their entries in the index.
func (r *restorer) restoreIn(repository Repository, wanted Losses) {
	var files []File
	for _, file := range wanted.Files {
		if holder, _ := r.repositoryOf(file.Path); holder.Top == repository.Top {
			files = append(files, file)
		}
	}

	// A nested clone whose commits were all pushed is no loss by itself, but its files need it.
	if !isThere(repository) && (len(files) > 0 || slices.Contains(wanted.Repositories, repository.Top)) {
		r.do(Step{Path: repository.Top, Ref: ".git"}, func() error { return r.restoreGitFolder(repository) })
	}
	for _, ref := range wanted.Refs {
		if ref.Top == repository.Top {
			r.restoreRef(repository, ref)
		}
	}

	var restored, committed []File
	for _, file := range files {
		if file.Kind == Committed && file.Sum == "" {
			committed = append(committed, file)
		} else if r.restoreFile(file) {
			restored = append(restored, file)
		}
	}
	restored = append(restored, r.restoreCommitted(repository, committed)...)

	if err := r.restoreIndex(repository, restored); err != nil {
		r.steps = append(r.steps, Step{Path: repository.Top, Ref: "the index", Problem: firstLine(err)})
	}
}

// do carries a step out, unless this is a dry run, and records how it went.
func (r *restorer) do(step Step, action func() error) bool {
	if !r.dryRun {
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

// restoreFile puts back a file whose content the store has, and reports whether the file is then as it was.
func (r *restorer) restoreFile(file File) bool {
	now, _ := statFile(file.Path)
	if file.Kind == Absent || file.Sum != "" && now.Mode == file.Mode && sumOnDisk(file.Path) == file.Sum {
		return true
	}

	problem := r.obstacle(file)
	if file.IsLeftOut() {
		problem = "it was too large for a checkpoint"
	}
	if problem != "" {
		r.steps = append(r.steps, Step{Path: file.Path, Problem: problem})
		return false
	}
	return r.do(Step{Path: file.Path}, func() error { return r.extract(file, file.Path) })
}

// obstacle says why a file must not be written, or returns "".
func (r *restorer) obstacle(file File) string {
	dir := filepath.Dir(file.Path)
	now, isFile := statFile(file.Path)
	_, absent := os.Lstat(file.Path)

	switch {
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
