package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"sentinela/internal/sys/store"
)

// The bounds of one checkpoint. What is past them is recorded as left out.
const (
	MaxFileSize      = 100 << 20
	MaxTotalSize     = 1 << 30
	MaxFiles         = 20_000
	MaxIgnoredFolder = 2_000 // This counts the files under one ignored folder.
	MaxRepositories  = 50
	// MaxTime is how long a checkpoint goes on copying. The next checkpoint takes up what this one left out.
	MaxTime = 4 * time.Second
	// SlowTime is how long a checkpoint may take before it is too slow to come before every call.
	SlowTime = 500 * time.Millisecond
)

// ErrHoldsHome is returned for a project that is the home folder, or holds it. Saving that would fill the disk.
var ErrHoldsHome = errors.New("the project is your home folder, or holds it")

// callEndedFile is touched at the end of each call. Its time comes from the same clock as the times of other files.
const callEndedFile = "call-ended"

// Options says how a checkpoint is taken.
type Options struct {
	Trigger Trigger
	Call    string
	Status  StatusReader // If this is nil, the checkpoint runs git itself.
	// Protected, if set, tells the files of which any change is worth a notice.
	Protected func(path string) bool
}

// IsSlow reports whether checkpoints take too long to come before every call. One slow checkpoint says little, since
// the first has to copy everything, and the machine may have been busy.
func (c *Checkpoint) IsSlow() bool { return c != nil && c.SlowRuns >= 2 }

// Take saves the project's unsaved work. It writes only under ~/.sentinela.
func (p Project) Take(options Options) (*Checkpoint, *State, error) {
	started := time.Now()
	if err := p.prepare(); err != nil {
		return nil, nil, err
	}

	previous := cmp.Or(p.Latest(), &Checkpoint{})
	checkpoint := &Checkpoint{
		Version: recordVersion,
		ID:      newID(started),
		Root:    p.Root,
		Time:    started,
		Trigger: options.Trigger,
		Call:    options.Call,
	}
	state, earlier, err := p.currentState(options, previous)
	if err != nil {
		return nil, nil, err
	}

	ctx, cancel := context.WithDeadline(context.Background(), started.Add(MaxTime))
	defer cancel()
	copied, err := state.saveContent(ctx)
	if err != nil {
		return nil, nil, err
	}
	state.attribute(earlier, previous, options.Trigger)

	checkpoint.Repositories = state.Repositories
	checkpoint.GitState = state.gitState()
	if checkpoint.GitState != previous.GitState || previous.LacksObjects {
		linked, complete := p.keepObjects(ctx, state.Repositories)
		copied += linked
		checkpoint.LacksObjects = !complete
	}
	if checkpoint.Files, err = p.saveFiles(state.Files, previous.Files); err != nil {
		return nil, nil, err
	}

	checkpoint.noteCost(previous, copied)
	return checkpoint, state, p.write(checkpoint)
}

// Look returns the state that [Project.Take] would save, and writes nothing.
func (p Project) Look(options Options) (*State, error) {
	if HoldsHome(p.Root) {
		return nil, ErrHoldsHome
	}

	previous := cmp.Or(p.Latest(), &Checkpoint{})
	state, earlier, err := p.currentState(options, previous)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(context.Background(), MaxTime/2)
	defer cancel()
	_ = state.eachUnsaved(ctx, func(file *File) error {
		file.Sum = sumOnDisk(file.Path)
		return nil
	})
	state.attribute(earlier, previous, options.Trigger)
	return state, nil
}

// EndCall records that a call has ended. A file that changes after this, and before the next call, is the user's.
func (p Project) EndCall() {
	_ = os.WriteFile(p.path(callEndedFile), nil, 0o600) // Without this, the agent's files count as the user's.
}

func (p Project) prepare() error {
	switch {
	case p.folder == "":
		return &store.HomeError{}
	case HoldsHome(p.Root):
		return ErrHoldsHome
	}
	return errors.Join(os.MkdirAll(p.path(blobsFolder), 0o700), os.MkdirAll(p.path(listFolder), 0o700))
}

// currentState scans the project, and takes the sums of unchanged files from the previous checkpoint, whose files it
// returns.
func (p Project) currentState(options Options, previous *Checkpoint) (state *State, earlier []File, err error) {
	state, err = p.scan(options.Status)
	if err != nil {
		return nil, nil, err
	}

	earlier, _ = p.loadFiles(previous.Files) // Without them, every file is read again.
	if options.Trigger == AtPrompt {
		state.addInexactFiles(options.Protected)
	} else {
		state.carryOver(earlier)
	}

	known := byPath(earlier)
	for i := range state.Files {
		file := &state.Files[i]
		old, wasListed := known[file.Path]
		if wasListed && !old.recent && file.looksLike(old) && file.Kind != Absent {
			file.Sum = old.Sum
		}

		// Matching patterns is slow for thousands of files, so between prompts a file keeps its answer.
		switch {
		case options.Protected == nil || file.Kind == GitFile:
		case wasListed && options.Trigger != AtPrompt:
			file.Protected = old.Protected
		default:
			file.Protected = options.Protected(file.Path)
		}
	}
	return state, earlier, nil
}

// saveContent copies the files that the store lacks, and returns how many bytes that took.
func (s *State) saveContent(ctx context.Context) (copied int64, err error) {
	err = s.eachUnsaved(ctx, func(file *File) error {
		content, err := open(*file)
		if err != nil {
			return nil // The file has gone or may not be read, so it is left out.
		}
		defer content.Close()

		file.Sum, err = s.saveBlob(content)
		copied += file.Size
		return err
	})
	return copied, err
}

// eachUnsaved visits the files that have no sum yet and are within the bounds, smallest first, until ctx ends.
func (s *State) eachUnsaved(ctx context.Context, visit func(*File) error) error {
	var unsaved []*File
	var total int64
	for i, file := range s.Files {
		switch {
		case file.Sum != "":
			total += file.Size
		case file.Kind != Absent && file.Mode&fs.ModeDir == 0 && file.Size <= MaxFileSize:
			unsaved = append(unsaved, &s.Files[i])
		}
	}
	slices.SortStableFunc(unsaved, func(a, b *File) int { return cmp.Compare(a.Size, b.Size) })

	for _, file := range unsaved {
		if total += file.Size; total > MaxTotalSize || ctx.Err() != nil {
			return nil
		}
		if err := visit(file); err != nil {
			return err
		}
	}
	return nil
}

// saveFiles stores a list of files, unless it is the one with the sum known.
func (p Project) saveFiles(files []File, known string) (sum string, err error) {
	list := encodeFiles(files)
	if sum, _ = sumOf(strings.NewReader(list)); sum == known && sumOnDisk(p.blobPath(sum)) == sum {
		return sum, nil
	}
	return p.saveBlob(strings.NewReader(list))
}

// attribute works out which files are the agent's own, from what has changed since the previous checkpoint and when.
func (s *State) attribute(earlier []File, previous *Checkpoint, trigger Trigger) {
	var callEnded time.Time
	if info, err := os.Stat(s.path(callEndedFile)); err == nil && previous.Trigger != BeforeRestore {
		callEnded = info.ModTime()
	}
	if trigger == BeforeCall && callEnded.After(previous.Time.Add(-time.Second)) {
		callEnded = callEnded.Add(5 * time.Second) // A formatter rewrites the agent's files just after its call.
	}

	known := byPath(earlier)
	byContent := map[string]File{}
	for _, old := range earlier {
		if old.Size > 0 && !byContent[old.Sum].isUsers() {
			byContent[old.Sum] = old
		}
	}

	for i := range s.Files {
		file := &s.Files[i]
		written := time.Unix(0, file.ModTime)
		writtenByCall := earlier != nil && written.Before(callEnded) && written.After(previous.Time.Add(-time.Second))
		old, wasListed := known[file.Path]
		original, isCopy := byContent[file.Sum]

		switch {
		case wasListed && old.Kind != Committed && old.Kind != Absent:
			file.ByAgent = old.ByAgent && (old.Sum == file.Sum || writtenByCall)
		case isCopy && file.Sum != "": // Copying or moving the user's work does not make it the agent's.
			file.ByAgent = original.ByAgent
		default:
			file.ByAgent = writtenByCall
		}
	}
}

// isUsers reports whether the file is uncommitted work that the agent did not make.
func (f File) isUsers() bool { return f.Path != "" && !f.ByAgent }

// noteCost carries forward the counts that decide when checkpoints are too slow, and when the store is cleaned.
func (c *Checkpoint) noteCost(previous *Checkpoint, copied int64) {
	// Each checkpoint counts for this much, so that the store is also cleaned after many small ones.
	const nominalSize = 1 << 20

	if time.Since(c.Time) > SlowTime && previous.ID != "" {
		c.SlowRuns = previous.SlowRuns + 1
	}
	if !previous.callsForExpiry() {
		c.Growth = previous.Growth
	}
	c.Growth += copied + nominalSize
}
