package shell

import (
	"io/fs"
	"path/filepath"
)

// FileModel is a visitor's own picture of the files, as the line changes them. The command that each method is given
// has no name: it only carries the facts of the way through the line that is being followed.
type FileModel interface {
	// Written is told of a redirection's text, which may be partly [Unknown], when its statement has ended.
	Written(at *Command, redirect Redirect, text string)
	// ReadDir lists a folder for a glob or a search.
	ReadDir(at *Command, dir string) ([]fs.DirEntry, error)
}

// InWord reports whether the program runs in a command substitution, and so before the redirections around it.
func (c *Command) InWord() bool { return c.w.inWord }

// closeRedirects ends a statement's own redirections, and goes back to those of the statement around it.
func (w *walker) closeRedirects(outer []Redirect) {
	own := w.opened[min(len(outer), len(w.opened)):]
	w.opened = outer
	if w.visit.Files == nil {
		return
	}

	for _, redirect := range own {
		if redirect.Write {
			w.visit.Files.Written(&Command{Dir: w.dir, w: w}, redirect, w.written(redirect))
		}
	}
}

// written returns what the line has put in a file since it was last emptied.
func (w *walker) written(redirect Redirect) string {
	path := filepath.Clean(redirect.Path)
	return w.facts.values["file:"+path] + w.facts.values["appended:"+path]
}

// listDir reads a folder for a glob or a search.
func (w *walker) listDir(dir string) ([]fs.DirEntry, error) {
	if w.visit.Files == nil {
		return w.readDir(dir)
	}
	if !w.spend(10) {
		return nil, fs.ErrNotExist
	}

	entries, err := w.visit.Files.ReadDir(&Command{Dir: w.dir, w: w}, dir)
	w.found(len(entries))
	w.spend(len(entries) / 8)
	return entries, err
}
