package store

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"sentinela/internal/sys/paths"
)

const (
	day = 24 * time.Hour
	// maxUnused is how long state lasts without being used.
	maxUnused = 30 * day
	// manySessions is the number of sessions beyond which a session's state lasts only for two days.
	manySessions = 500
	// subjectEnding ends the name of the file that holds the folder which a text is about. See [Text.About].
	subjectEnding = ".about"
)

// markUsed puts off the expiry of a file. It writes at most once a day, so that reading stays cheap.
func markUsed(path string) {
	if isOlder(path, day) {
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
}

func isOlder(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > age
}

// forgetOldState deletes the sessions, shared texts and locks that have long been unused, except the texts about a
// folder that still exists.
func forgetOldState() {
	for _, folder := range []string{sessionsFolder, sharedFolder, locksFolder} {
		dir, _ := Home(folder)
		names := paths.Names(dir)
		limit := maxUnused
		if folder == sessionsFolder && len(names) > manySessions {
			limit = 2 * day
		}

		for _, name := range names {
			if path := filepath.Join(dir, name); isOlder(path, limit) && !subjectExists(path) {
				_ = os.RemoveAll(path)
			}
		}
	}
}

// subjectExists reports whether path is a text about a folder that exists, or the file that names that folder.
func subjectExists(path string) bool {
	subject, err := os.ReadFile(strings.TrimSuffix(path, subjectEnding) + subjectEnding)
	return err == nil && paths.Exists(string(subject))
}
