package recipes

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/store"
	"sentinela/recipes/internal/transcript"
	"sentinela/templates"
)

var snapshot = Recipe{
	Name:    "snapshot",
	Summary: "Saves the conversation before compaction",
	Details: "It writes readable Markdown and a copy of the raw transcript, owner-only and ignored by git, and never overwrites. After " +
		"compaction the model is told where they are. It never blocks compaction. Nothing in them is redacted.",
	Options: []Option{
		{Name: "dir", Kind: Path, Default: []string{".claude/snapshots"}, Example: []string{"~/snapshots"}, Help: "Where to save"},
		{Name: "keep", Kind: Number, Min: 1, Default: []string{"20"}, Example: []string{"100"}, Help: "How many snapshots to keep"},
	},
	hooks: func(Use) []Hook { return append(on("PreCompact", ""), on("SessionStart", "compact")...) },
	run: func(c *call) (hook.Reply, error) {
		if c.Event == "PreCompact" {
			return hook.Reply{}, saveSnapshot(c)
		}
		if path := c.note("latest").Get(); c.Source == "compact" && isFile(path) {
			return hook.Reply{Context: "The conversation before compaction is saved in " + path + ". Read it for any detail that the summary lost."}, nil
		}
		return hook.Reply{}, nil
	},
}

const (
	snapshotName    = "snapshot-20060102-150405.000"
	snapshotPattern = "snapshot-????????-??????.???"
)

func saveSnapshot(c *call) error {
	debug.SetMemoryLimit(24 << 20) // else the garbage of a few huge records takes the peak close to 50 MB
	if err := c.note("latest").Set(""); err != nil {
		return err
	}
	if !isFile(c.TranscriptPath) {
		return fmt.Errorf("there is no transcript at %q", c.TranscriptPath)
	}
	source, err := os.Open(c.TranscriptPath)
	if err != nil {
		return err
	}
	defer source.Close()
	folder, err := store.OpenFolder(c.project, c.text("dir"))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Ignore(snapshotPattern + ".*"); err != nil {
		return err
	}
	for now := time.Now().UTC(); ; now = now.Add(time.Millisecond) {
		name := now.Format(snapshotName)
		header := templates.Fill("snapshot", "time", now.Format(time.RFC3339), "session", plain(c.Session), "raw", name+".jsonl")
		if err := writeSnapshot(folder, name, header, source); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return err
		}
		return errors.Join(c.note("latest").Set(filepath.Join(folder.Path, name+".md")), pruneSnapshots(folder, c.number("keep")))
	}
}

func writeSnapshot(folder store.Folder, name, header string, source io.Reader) (err error) {
	var files []*os.File
	defer func() {
		for _, file := range files {
			if err = errors.Join(err, file.Close()); err != nil {
				_ = folder.Remove(filepath.Base(file.Name()))
			}
		}
	}()
	for _, extension := range []string{".md", ".jsonl"} {
		file, err := folder.OpenFile(name+extension, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	markdown := bufio.NewWriter(files[0])
	_, _ = markdown.WriteString(header) // Flush reports a failed write
	return errors.Join(transcript.Render(markdown, io.TeeReader(source, files[1])), markdown.Flush())
}

func pruneSnapshots(folder store.Folder, keep int) error {
	names, err := fs.Glob(folder.FS(), snapshotPattern+".md")
	slices.Sort(names)
	for _, name := range names[:max(0, len(names)-keep)] {
		err = errors.Join(err, folder.Remove(name))
		_ = folder.Remove(strings.TrimSuffix(name, ".md") + ".jsonl") // the user may have deleted it for its size
	}
	return err
}
