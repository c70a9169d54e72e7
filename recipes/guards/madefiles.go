package guards

import (
	"slices"

	"github.com/tidwall/gjson"

	"sentinela/internal/effects"
	"sentinela/internal/effects/loss"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/worktree/authorship"
)

// maxNoted is how many new files of one call are noted, since each note is a file of its own.
const maxNoted = 200

// agentOf returns what is known of the agent's work. Where there is no transcript to read, that is the new files that
// its calls have named, to which this call's are added.
func agentOf(pass *engine.Pass) loss.Agent {
	if pass.TranscriptPath != "" {
		return authorship.New(pass.TranscriptPath, pass.Cwd, gjson.Get(pass.Raw, "tool_use_id").Str)
	}

	noted := notedFiles{pass}
	for _, path := range newFiles(pass) {
		_ = noted.note(path).Set(true) // at worst the user is asked
	}
	return noted
}

type notedFiles struct{ pass *engine.Pass }

func (n notedFiles) note(path string) store.Value[bool] {
	return engine.SessionValue[bool](n.pass, "made "+path)
}

func (n notedFiles) Made(path string) bool { return n.note(path).Get() && paths.IsFile(path) }

func (notedFiles) Backups(string) []string { return nil }

func newFiles(pass *engine.Pass) (files []string) {
	if pass.Probe || pass.Tool.IsEdit() && pass.Tool.Name != "Write" {
		return nil
	}

	uses := pass.Effects().Writes().Accesses
	if slices.ContainsFunc(uses, func(use effects.File) bool { return use.Link }) {
		return nil // what it moves is someone's work under a new name
	}
	for _, use := range uses {
		if len(files) == maxNoted || !shell.Known(use.Path) || paths.Exists(use.Path) {
			continue
		}
		if path := paths.Physical(use.Path); !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	return files
}
