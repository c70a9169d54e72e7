package turn

import (
	"encoding/json"
	"os"
	"slices"
	"time"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/store"
)

// claims records who edited a file, so that agents which share a folder are not blamed for each other's work.
type claims []fileClaim

type fileClaim struct {
	Session  string
	Scope    settings.Scope
	Modified time.Time // the file's time as that edit left it
}

// claimsNote is shared by all sessions. Filed under the day, it is forgotten as a session's notes are.
func claimsNote(path string) store.Note {
	return store.SessionNote("edits of "+time.Now().Format(time.DateOnly), path)
}

func claimsOn(path string) (found claims) {
	_ = json.Unmarshal([]byte(claimsNote(path).Get()), &found) // none is as good as a damaged note
	return found
}

func modified(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Claim records that the files are now as this session made them.
func Claim(pass *engine.Pass, files []string) {
	for _, path := range files {
		others := slices.DeleteFunc(claimsOn(path), func(c fileClaim) bool {
			return c.Session == pass.Session && c.Scope == pass.Check.Scope
		})
		own := fileClaim{Session: pass.Session, Scope: pass.Check.Scope, Modified: modified(path)}
		data, _ := json.Marshal(append(others, own))
		_ = claimsNote(path).Set(string(data)) // at worst another agent's gate runs
	}
}

// settle reports whether the file's last change is accounted for: by another session, or earlier by these checks.
func (all claims) settle(pass *engine.Pass, path string) bool {
	now := modified(path)
	return slices.ContainsFunc(all, func(c fileClaim) bool {
		return c.Modified.Equal(now) && (c.Session != pass.Session || c.Scope == pass.Check.Scope)
	})
}

// onlyByOthers reports whether another session made the file's last change, and this one none since a time.
func (all claims) onlyByOthers(session, path string, since time.Time) bool {
	now := modified(path)
	byOther := func(c fileClaim) bool { return c.Session != session && c.Modified.Equal(now) }
	byUs := func(c fileClaim) bool { return c.Session == session && c.Modified.After(since.Add(-hookDelay)) }
	return slices.ContainsFunc(all, byOther) && !slices.ContainsFunc(all, byUs)
}
