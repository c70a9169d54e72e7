package checkpoint

import (
	"cmp"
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
	state, copied, err := p.survey(options, previous, p.saveBlob)
	if err != nil {
		return nil, nil, err
	}

	checkpoint := &Checkpoint{
		Version:      recordVersion,
		ID:           newID(started),
		Root:         p.Root,
		Time:         started,
		Trigger:      options.Trigger,
		Call:         options.Call,
		Repositories: state.Repositories,
		GitState:     state.gitState(),
	}
	if checkpoint.GitState != previous.GitState {
		copied += p.keepObjects(checkpoint)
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
	state, _, err := p.survey(options, cmp.Or(p.Latest(), &Checkpoint{}), sumOf)
	return state, err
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

// survey returns the project's state, and the size of the files that it had to give to read. The sums of the others
// come from the previous checkpoint.
func (p Project) survey(options Options, previous *Checkpoint, read digest) (state *State, size int64, err error) {
	deadline := time.Now().Add(MaxTime)
	if state, err = p.scan(options.Status); err != nil {
		return nil, 0, err
	}

	earlier, _ := p.loadFiles(previous.Files) // Without them, every file is read again.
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

	if size, err = state.fillInSums(read, deadline); err != nil {
		return nil, 0, err
	}
	state.attribute(earlier, previous, options.Trigger)
	return state, size, nil
}

// fillInSums reads the files that have no sum yet and are within the bounds, smallest first, and returns their size.
func (s *State) fillInSums(read digest, deadline time.Time) (size int64, err error) {
	var unread []*File
	room := int64(MaxTotalSize)
	for i, file := range s.Files {
		switch {
		case file.Sum != "":
			room -= file.Size
		case file.Kind != Absent && file.Mode&fs.ModeDir == 0 && file.Size <= MaxFileSize:
			unread = append(unread, &s.Files[i])
		}
	}
	slices.SortStableFunc(unread, func(a, b *File) int { return cmp.Compare(a.Size, b.Size) })

	for _, file := range unread {
		if err != nil || size+file.Size > room || time.Now().After(deadline) {
			break
		}
		file.Sum, err = read.ofFile(file.Path)
		size += file.Size
	}
	return size, err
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
