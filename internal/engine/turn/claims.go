package turn

import (
	"os"
	"slices"
	"time"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/store"
)

// fileClaim is the latest edit of a file that one scope's checks saw one session make. With these, agents that
// share a folder are not blamed for each other's work.
type fileClaim struct {
	Session  string
	Scope    settings.Scope
	Modified time.Time // The file's modification time after that edit.
}

// claimsOn returns the stored claims on a file, which all sessions share. They are filed under a made-up session
// that is named after the day, so that they expire as a session's state does.
func claimsOn(path string) store.Value[[]fileClaim] {
	return store.SessionValue[[]fileClaim]("edits of "+time.Now().Format(time.DateOnly), path)
}

// modTime returns a file's modification time, or zero if the file is missing.
func modTime(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Claim records that this session made the latest change to each of the files.
func Claim(pass *engine.Pass, files []string) {
	for _, path := range files {
		others := slices.DeleteFunc(claimsOn(path).Get(), func(c fileClaim) bool {
			return c.Session == pass.Session && c.Scope == pass.Check.Scope
		})
		own := fileClaim{Session: pass.Session, Scope: pass.Check.Scope, Modified: modTime(path)}
		_ = claimsOn(path).Set(append(others, own)) // At worst, another agent's gate runs needlessly.
	}
}

// isAccountedFor reports whether a file's last change has been claimed already: by another session, or earlier by this
// scope's checks.
func isAccountedFor(pass *engine.Pass, path string) bool {
	now := modTime(path)
	return slices.ContainsFunc(claimsOn(path).Get(), func(c fileClaim) bool {
		return c.Modified.Equal(now) && (c.Session != pass.Session || c.Scope == pass.Check.Scope)
	})
}

// isOnlyByOthers reports whether another session made the file's last change, and the given session has not changed the
// file since the given time.
func isOnlyByOthers(session, path string, since time.Time) bool {
	now := modTime(path)
	byOther := func(c fileClaim) bool { return c.Session != session && c.Modified.Equal(now) }
	byUs := func(c fileClaim) bool { return c.Session == session && c.Modified.After(since.Add(-hookDelay)) }
	all := claimsOn(path).Get()
	return slices.ContainsFunc(all, byOther) && !slices.ContainsFunc(all, byUs)
}
