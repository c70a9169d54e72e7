package worktree

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Trial makes copies of a working tree, in which checks can see what a commit would hold while the user's files stay
// where they are.
type Trial struct {
	// Differing lists the files that the commit would not hold as the working tree has them, sorted.
	Differing []string

	commit  effects.Commit
	held    map[string]repo.Object // What the commit would hold for each of the differing files.
	ignored []string
}

// NewTrial compares a commit with the working tree. It finds no difference if the line does not show what it stages.
func NewTrial(commit effects.Commit) Trial {
	trial := Trial{commit: commit, held: map[string]repo.Object{}}
	index := indexAt(commit)
	options := repo.StatusOptions{Untracked: repo.UntrackedAll, Ignored: true}
	status, err := repo.ReadStatus(index.top, options)
	if err != nil || !index.known {
		return trial
	}

	for _, file := range status.Entries {
		path := filepath.Join(index.top, file.Path)
		switch isStaged := index.staged[path] || index.committed[path]; {
		case file.Kind == repo.Ignored:
			trial.ignored = append(trial.ignored, path)
		case file.Kind == repo.Unmerged || paths.IsDir(path):
		case !isStaged:
			trial.held[path] = file.Head
		case !index.added[path] && file.Unstaged != repo.Unmodified:
			trial.held[path] = file.Index
		}
	}
	trial.Differing = slices.Sorted(maps.Keys(trial.held))
	return trial
}

// Copy fills the new folder dir with a repository of its own, which reads the real one's objects. Its files are those
// of the working tree or, with asCommitted, those of the commit. Copy also fails if a merge or its like would stop at a
// conflict.
func (trial Trial) Copy(dir string, asCommitted bool) error {
	own := trial.commit.Repo
	inCopy := func(path string) string { return filepath.Join(dir, strings.TrimPrefix(path, own.Top)) }
	format, _ := repo.Ask(own.Top, "rev-parse", "--show-object-format")
	files, _ := repo.List(own.Top, own.Top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err := gitAlone(filepath.Dir(dir), "init", "--template=", "--object-format="+format, dir); err != nil {
		return err
	}

	err := put(filepath.Join(dir, ".git/objects/info/alternates"), filepath.Join(own.Common, "objects"), repo.FileMode)
	if head, exists := repo.Ask(own.Top, "rev-parse", "--verify", "HEAD"); exists {
		err = errors.Join(err, gitAlone(dir, "update-ref", "HEAD", head))
	}
	for _, path := range files {
		if _, differs := trial.held[path]; !asCommitted || !differs {
			err = errors.Join(err, copyFile(path, inCopy(path)))
		}
	}
	for path, object := range trial.held {
		if asCommitted && object.ID != "" {
			name := "--path=" + paths.Display(own.Top, path)
			content, failure := repo.Git(own.Top, "cat-file", "--filters", name, object.ID).Output()
			err = errors.Join(err, failure, put(inCopy(path), content, object.Mode))
		}
	}

	if asCommitted && trial.commit.Replays() {
		return errors.Join(err, trial.replay(dir), trial.addIgnored(inCopy))
	}
	return errors.Join(err, gitAlone(dir, "add", "--all", "--force"), trial.addIgnored(inCopy))
}

// addIgnored links the installed dependencies into a copy, and copies small ignored files such as .env. Build output is
// left out, since a tool that goes by files' times would later take the copy's output for the working tree's.
func (trial Trial) addIgnored(inCopy func(string) string) (err error) {
	for _, path := range trial.ignored {
		isSmallFile := paths.IsFile(path) && stateOf(path, false).Size < maxHashedSize
		if isSmallFile || paths.IsDependencyFolder(filepath.Base(path)) {
			err = errors.Join(err, copyFile(path, inCopy(path)))
		}
	}
	return err
}

// replay makes the changes of a merge, a cherry-pick or a revert in the copy in dir. The copy has no branches, so it is
// given the ids of the commits.
func (trial Trial) replay(dir string) error {
	replay := trial.commit.Source
	ids, _ := repo.Ask(trial.commit.Repo.Top, append([]string{"rev-parse"}, replay.Operands...)...)
	args := []string{trial.commit.Subcommand, "--no-commit"}
	for _, value := range replay.Values("-X", "--strategy-option") {
		args = append(args, "--strategy-option="+value)
	}
	if trial.commit.Subcommand == "merge" {
		args = append(args, "--no-ff")
	} else if parent := replay.Value("-m", "--mainline"); parent != "" {
		args = append(args, "--mainline="+parent)
	}
	return errors.Join(gitAlone(dir, "reset"), gitAlone(dir, append(args, strings.Fields(ids)...)...))
}

// gitAlone runs git in a copy without the user's configuration, whose hooks, filters and signing have no place there.
func gitAlone(dir string, args ...string) error {
	command := repo.Git(dir, append([]string{"-c", "user.name=sentinela", "-c", "user.email="}, args...)...)
	command.Env = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	command.Unset = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}
	_, err := command.Output()
	return err
}

// copyFile copies a file or a link, if it exists. A folder, such as a submodule, becomes a link to itself.
func copyFile(from, to string) error {
	if target, err := os.Readlink(from); err == nil {
		return put(to, target, repo.LinkMode)
	}
	if paths.IsDir(from) {
		return put(to, from, repo.LinkMode)
	}
	if !paths.IsFile(from) {
		return nil
	}
	content, err := os.ReadFile(from)
	return errors.Join(err, put(to, string(content), stateOf(from, false).Mode))
}

// put creates a file or a link with one of git's modes. It never writes through a link, which may lead out of the copy.
func put(path, content, mode string) error {
	if dir := filepath.Dir(path); paths.Physical(dir) != dir || os.MkdirAll(dir, 0o700) != nil {
		return errors.New("cannot create " + dir)
	}

	_ = os.Remove(path) // It is usually absent.
	switch mode {
	case repo.LinkMode:
		return os.Symlink(content, path)
	case repo.ExecutableMode:
		return os.WriteFile(path, []byte(content), 0o700)
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
