package session

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/transcript"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/templates"
)

// Snapshot is the recipe that saves the conversation before the client compacts it, and afterwards tells the model
// where the copy is.
var Snapshot = &engine.Recipe{
	Name:          "snapshot",
	Summary:       "Saves the conversation before compaction",
	Job:           engine.Records,
	Story:         "Before `/compact`, the conversation is saved under `.claude/snapshots`.",
	DetectPattern: `^PreCompact .*transcript_path`,
	Details: "It writes readable Markdown and a copy of the raw transcript, owner-only and ignored by git, and " +
		"never overwrites. After compaction the model is told where they are. It never blocks compaction. " +
		"Nothing in them is redacted.",
	Default: &snapshot{Dir: ".claude/snapshots", Keep: 20},
	Example: &snapshot{Dir: "~/snapshots", Keep: 100},
}

// snapshot holds the recipe's options.
type snapshot struct {
	Dir  engine.FilePath `help:"Where to save"`
	Keep int             `min:"1" help:"How many snapshots to keep"`
}

func (*snapshot) Hooks() []engine.Hook {
	return []engine.Hook{
		{Event: hook.PreCompact, Stage: engine.Verify},
		{Event: hook.SessionStart, Matcher: "compact"},
	}
}

// Run saves a snapshot before compaction, and names it to the model when the session restarts afterwards.
func (o *snapshot) Run(pass *engine.Pass) (hook.Reply, error) {
	latest := engine.SessionValue[string](pass, "latest") // It is the Markdown file that this session saved last.
	if pass.Event == hook.PreCompact {
		return hook.Reply{}, o.save(pass, latest)
	}

	if pass.Source != "compact" || !paths.IsFile(latest.Get()) {
		return hook.Reply{}, nil
	}
	told := "The conversation before compaction is saved in " + latest.Get() +
		". Read it for any detail that the summary lost."
	return hook.Reply{Context: told}, nil
}

// A snapshot is named after its time, so that names sort by age. The first constant is a layout for time.Format, and
// the second is a glob that matches its results.
const (
	snapshotName    = "snapshot-20060102-150405.000"
	snapshotPattern = "snapshot-????????-??????.???"
)

// save writes a snapshot of the session's transcript, and deletes the oldest snapshots beyond Keep.
func (o *snapshot) save(pass *engine.Pass, latest store.Value[string]) error {
	// Without a limit, the garbage from a few huge records takes peak memory close to 50 MB.
	debug.SetMemoryLimit(24 << 20)

	// If this save fails, the model must not be pointed to an older snapshot. An error here does not stop the save,
	// and the Set at the end reports its cause.
	_ = latest.Set("")

	if !paths.IsFile(pass.TranscriptPath) {
		return fmt.Errorf("there is no transcript at %q", pass.TranscriptPath)
	}
	source, err := os.Open(pass.TranscriptPath)
	if err != nil {
		return err
	}
	defer source.Close()

	folder, err := store.OpenFolder(pass.Project, string(o.Dir))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Ignore(snapshotPattern + ".*"); err != nil {
		return err
	}

	name, err := writeUnderFreeName(folder, pass.Session, source)
	if err != nil {
		return err
	}
	return errors.Join(latest.Set(filepath.Join(folder.Path, name+".md")), pruneSnapshots(folder, o.Keep))
}

// writeUnderFreeName writes a snapshot, and returns its name without an extension. If another session has taken the
// name of this millisecond, it tries the next one.
func writeUnderFreeName(folder store.Folder, session string, source io.Reader) (name string, err error) {
	for now := time.Now().UTC(); ; now = now.Add(time.Millisecond) {
		name = now.Format(snapshotName)
		header := templates.Fill("snapshot",
			"time", now.Format(time.RFC3339),
			"session", text.Plain(session),
			"raw", name+".jsonl")

		if err := writeSnapshot(folder, name, header, source); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
	}
}

// writeSnapshot reads source once, into name.md as Markdown and into name.jsonl unchanged. It fails with [fs.ErrExist]
// rather than overwrite a file, and removes its own files if a write fails.
func writeSnapshot(folder store.Folder, name, header string, source io.Reader) (err error) {
	var files []*os.File
	defer func() {
		for _, file := range files {
			err = errors.Join(err, file.Close())
			if err != nil {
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
	_, _ = markdown.WriteString(header) // Flush reports a failed write.
	return errors.Join(transcript.Render(markdown, io.TeeReader(source, files[1])), markdown.Flush())
}

// pruneSnapshots deletes all but the newest keep snapshots.
func pruneSnapshots(folder store.Folder, keep int) error {
	names, err := fs.Glob(folder.FS(), snapshotPattern+".md") // The names come sorted.
	for _, name := range names[:max(0, len(names)-keep)] {
		err = errors.Join(err, folder.Remove(name))
		_ = folder.Remove(strings.TrimSuffix(name, ".md") + ".jsonl") // The user may have deleted this large file.
	}
	return err
}

// LimitIn says what the recipe cannot do in a client other than Claude Code.
func (*snapshot) LimitIn(hook.Client) string {
	return "it saves nothing, since it reads only Claude Code's transcripts"
}
