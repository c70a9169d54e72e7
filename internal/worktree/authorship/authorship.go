// Package authorship tells, from a conversation's transcript, which files the agent created. Start with [New].
//
// The transcript says outright whether the Write tool created a file. For a shell command it gives the line and the
// time that it ran, which is compared with the time at which the file system says that the file was created.
package authorship

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"sentinela/internal/sys/paths"
)

// Record is what the agent and its subagents have done to files in one conversation.
type Record struct{ log func() *log }

// New returns the record in a transcript, which is read on first use. One that cannot be read holds nothing.
// Calls that it gives no folder for are taken to have run in dir. Current is the id of the call being judged, if any.
func New(transcript, dir, current string) Record {
	return Record{log: sync.OnceValue(func() *log { return newLog(awaitCalls(transcript, dir, current)) })}
}

// Made reports whether the agent created the file or folder at a path without symlinks.
func (r Record) Made(path string) bool {
	l := r.log()
	return l.count > 0 && l.author(path, birthTime(path), l.count) == agent
}

// Backups lists the copies that the agent has made of a file, and the newest files that it has sent output to.
func (r Record) Backups(path string) []string {
	const most = 30
	l := r.log()

	found := slices.Clone(l.outputs[max(0, len(l.outputs)-most):])
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		for _, copied := range l.copies[at] {
			found = append(found, copied+path[len(at):])
		}
	}
	return slices.DeleteFunc(found, func(other string) bool { return other == path })
}

type author int

const (
	nobodyYet author = iota
	user
	agent
)

// author replays what has happened to a path before the event with the given number. The file that ends up there, or
// wherever it is moved to later, was born at the given time, which is zero if the file system does not tell.
func (l *log) author(path string, born time.Time, before int) (author author) {
	for _, e := range l.eventsOf(path, born) {
		if e.number >= before {
			break
		}

		inFolder := e.path != path
		switch {
		case e.kind == created:
			author = agent
		case e.kind == removed:
			author = nobodyYet
		case e.kind == moved, e.kind == copied && !paths.Exists(e.source):
			// It is what it was under its old name, if that is where it came from.
			if source := l.author(e.source+path[len(e.path):], born, e.number); source != agent && !inFolder {
				author = user
			} else if author == nobodyYet {
				author = source
			}
		case author != nobodyYet:
		case e.kind == seen && !inFolder:
			author = user
		case e.kind == seen:
		case e.gaveBirth(born, inFolder):
			author = agent
		}
	}
	return author
}

// eventsOf returns, in order, the events on a path and the folders above it, and the programs that ran at its birth.
func (l *log) eventsOf(path string, born time.Time) (events []event) {
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		events = append(events, l.byPath[at]...)
	}

	for _, run := range l.runs {
		replaced := func(e event) bool { return e.call == run.call && (e.kind == moved || e.replaced) }
		if run.call.spans(born) && !slices.ContainsFunc(events, replaced) {
			run.path = path
			events = append(events, run)
		}
	}

	slices.SortFunc(events, func(a, b event) int { return a.number - b.number })
	return events
}

// gaveBirth reports whether a step that writes to a path, or to a folder above it, is what created the file.
func (e event) gaveBirth(born time.Time, inFolder bool) bool {
	switch {
	case born.IsZero() || e.call.start.IsZero():
		return e.kind != appended && !e.call.failed
	case e.kind == written && !inFolder && !e.call.failed && !e.call.branches && modifiedBefore(e.path, e.call.start):
		return true // it was surely written then, so the file system keeps another time than the client
	case (e.kind == written || e.kind == copied) && !inFolder && !e.call.failed:
		return !born.Before(e.call.start.Add(-clockLag)) // an edit by renaming gives it a later birth
	}
	return e.call.spans(born)
}

func modifiedBefore(path string, moment time.Time) bool {
	info, err := os.Lstat(path)
	return err == nil && info.ModTime().Before(moment.Add(-clockLag))
}
