// Package checkpoint keeps copies of a project's unsaved work, finds out what a tool call took, and puts it back.
//
// Nothing here predicts what a command does. [Project.Take] saves the work before a call, [Project.Compare] looks at
// the same files and refs afterwards, and [Restore] gives back what went. A [Forecast] is told what a command plainly
// destroys, and asks of that the same question as a comparison: is its content anywhere else?
//
// # What is stored
//
// A checkpoint holds the files that git could not give back: modified, untracked and ignored files, and the small
// files of each git folder, such as its refs and its configuration. Their bytes are copied as they are, so no filter
// or line-ending setting can change them. Commits and staged content are kept by hard links to git's object files,
// which git never edits in place. A checkpoint therefore survives rm -rf .git and git gc, and costs little disk.
//
// Each project has a folder under ~/.sentinela/checkpoints:
//
//	list/ID       one [Checkpoint], as JSON
//	blobs/SUM     the content of a file, or a list of files, named by its hash
//	objects/KEY/  the object files of one repository
//
// Every file is written under a temporary name and then renamed, and a checkpoint's record comes last. Calls and
// sessions that run side by side need no lock, and a kill or a full disk leaves earlier checkpoints whole.
package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
)

const (
	storeFolder   = "checkpoints"
	listFolder    = "list"
	blobsFolder   = "blobs"
	objectsFolder = "objects"

	recordVersion = 1
)

var errNewer = errors.New("is from a newer sentinela; upgrade this one")

// Trigger says why a checkpoint was taken.
type Trigger string

// The triggers.
const (
	AtPrompt      Trigger = "prompt"
	BeforeCall    Trigger = "call"
	BeforeRestore Trigger = "restore"
)

// Checkpoint is the record of one saved state.
type Checkpoint struct {
	Version int
	ID      string
	Root    string
	Time    time.Time
	Trigger Trigger
	// Call describes the tool call that came next, with credentials hidden.
	Call string

	Repositories []Repository
	// Files is the sum of the list of files.
	Files string
	// GitState changes whenever the repositories may need objects that are not kept yet. It is "" if some of git's
	// object files were too large to keep, or time ran out.
	GitState string

	// Taken says what the call took. It is nil if the call took nothing.
	Taken *Taken `json:",omitempty"`

	// SlowRuns counts the checkpoints in a row, up to this one, that took longer than [SlowTime].
	SlowRuns int
	// Growth estimates the bytes that the store has gained since a checkpoint last called for [Expire].
	Growth int64

	record string // This is the file from which the checkpoint was read.
}

// Repository is a git repository at the time of a checkpoint.
type Repository struct {
	repo.Repo
	Head   string // This is "" before the first commit.
	Branch string // This is "" on a detached HEAD.
}

// Project is a folder whose work is saved, together with the place where it is saved.
type Project struct {
	Root   string
	folder string // This is "" if the home folder is not known.
}

// Open returns the project for a session that works in dir. That is the whole repository which holds dir, since a git
// command there can reach all of it. A repository of dotfiles in the home folder does not count.
func Open(dir string) Project {
	dir = paths.Physical(dir)
	if top := repo.Find(dir).Top; top != "" && !HoldsHome(top) {
		dir = top
	}
	return ProjectAt(dir)
}

// ProjectAt returns the project with this root, which may since have lost its repository.
func ProjectAt(root string) Project {
	folder, _ := store.Home(storeFolder, store.Key(root))
	return Project{Root: root, folder: folder}
}

// Find returns the nearest project at or above dir that has checkpoints, or else the one that [Open] returns.
// It does not rely on git, because the repository may be what was destroyed.
func Find(dir string) Project {
	for above := paths.Physical(dir); above != filepath.Dir(above); above = filepath.Dir(above) {
		if project := ProjectAt(above); len(project.ids()) > 0 {
			return project
		}
	}
	return Open(dir)
}

// HoldsHome reports whether dir is the home folder or is above it, and so is too large to be a project.
func HoldsHome(dir string) bool { return paths.Inside(dir, paths.Physical(paths.Home())) }

// List returns the project's checkpoints, newest first. It passes over a record that cannot be read.
func (p Project) List() (checkpoints []*Checkpoint) {
	for _, id := range p.ids() {
		if checkpoint, err := p.read(id); err == nil {
			checkpoints = append(checkpoints, checkpoint)
		}
	}
	return checkpoints
}

// Latest returns the project's newest checkpoint, or nil.
func (p Project) Latest() *Checkpoint {
	for _, id := range p.ids() {
		if checkpoint, err := p.read(id); err == nil {
			return checkpoint
		}
	}
	return nil
}

// Lookup returns the checkpoint with an id. It searches the other projects too, since the call may have been made in
// another worktree, or have deleted the folder from which the user would ask.
func (p Project) Lookup(id string) (*Checkpoint, error) {
	for _, project := range append([]Project{p}, allProjects()...) {
		if checkpoint, err := project.read(id); !os.IsNotExist(err) {
			return checkpoint, err
		}
	}
	return nil, fmt.Errorf("there is no checkpoint %q; to see them, run: sentinela restore --list", id)
}

// allProjects returns every project that has a folder in the store. Their roots are not filled in.
func allProjects() (projects []Project) {
	parent, _ := store.Home(storeFolder)
	for _, name := range paths.Names(parent) {
		if folder := filepath.Join(parent, name); paths.IsDir(folder) {
			projects = append(projects, Project{folder: folder})
		}
	}
	return projects
}

func (p Project) path(elements ...string) string {
	return filepath.Join(p.folder, filepath.Join(elements...))
}

// ids lists the ids of the checkpoints, newest first.
func (p Project) ids() []string {
	if p.folder == "" {
		return nil
	}
	ids := paths.Names(p.path(listFolder))
	slices.Reverse(ids)
	return ids
}

func (p Project) read(id string) (*Checkpoint, error) {
	if id == "" || strings.ContainsAny(id, `/\.`) {
		return nil, os.ErrNotExist
	}
	checkpoint := Checkpoint{record: p.path(listFolder, id)}
	data, err := os.ReadFile(checkpoint.record)
	if err != nil {
		return nil, err
	}

	if err := json.Unmarshal(data, &checkpoint); err != nil {
		return nil, fmt.Errorf("the checkpoint %s is damaged; choose another from: sentinela restore --list", id)
	}
	if checkpoint.Version > recordVersion {
		return nil, fmt.Errorf("the checkpoint %s %w", id, errNewer)
	}
	return &checkpoint, nil
}

func (p Project) write(checkpoint *Checkpoint) error {
	data, err := json.Marshal(checkpoint)
	if err != nil {
		return err
	}
	return writeFile(p.path(blobsFolder), p.path(listFolder, checkpoint.ID), bytes.NewReader(data))
}

// newID returns an id that sorts after those of earlier checkpoints. Its random end keeps apart the checkpoints of
// calls that start in the same millisecond.
func newID(now time.Time) string {
	return strconv.FormatInt(now.UnixMilli(), 36) + fmt.Sprintf("%02s", strconv.FormatInt(rand.Int64N(36*36), 36))
}
