// Package loss lists what a command line plainly destroys: the files that it deletes or replaces, and the refs that it
// deletes or moves. It does not know whether those hold unsaved work. Package checkpoint answers that from the disk.
//
// The package is kept small on purpose. It has no model of how files and repositories change from one command to the
// next. Where an earlier command may have saved something, or a target is only known by running the line, it lists
// nothing. The call then runs, and a checkpoint covers whatever really happens.
package loss

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/files"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// Threats is what a line plainly destroys.
type Threats struct {
	Files []FileThreat
	Refs  []RefThreat
	// Filtered holds the folders in which the line runs a filter over all of a repository's history.
	Filtered []string
	// Discards is set if git is told to discard files. If git cannot list them, Files lacks them.
	Discards bool
	// Copies holds what the line puts in another place, where a checkpoint may not look for it.
	Copies []Copy
	Gaps   shell.Gaps
}

// Copy is a file or a folder that a command copies, moves, archives or writes to a patch.
type Copy struct {
	Source      string // This is "" for a patch, which holds the changes to tracked files.
	Destination string
}

// Holds reports whether the copy has been made, and the file at path went into it.
func (c Copy) Holds(path string, isTracked bool) bool {
	if info, err := os.Stat(c.Destination); err != nil || info.Size() == 0 {
		return false
	}
	if c.Source == "" {
		return isTracked
	}
	return paths.Inside(c.Source, path)
}

// IsEmpty reports whether the line plainly destroys nothing.
func (t Threats) IsEmpty() bool { return len(t.Files)+len(t.Refs)+len(t.Filtered) == 0 }

// FileThreat is a file, or a folder with all that it holds, that a command deletes or replaces.
type FileThreat struct {
	// Path has its links resolved, except a last one that is itself removed.
	Path string
	// From is set when a folder is copied over Path. Only the files that it also has are replaced.
	From string
	// Replaces is set if the file gets other content, which is NewText if that is known.
	Replaces bool
	NewText  string
	// ResetsIndex is set if what is staged for the file goes too.
	ResetsIndex bool
	// TrackedOnly is set if untracked files are safe from the command.
	TrackedOnly bool

	saved saves
}

// Reaches reports whether the threat destroys the file at path, which is at or under its own path.
func (t FileThreat) Reaches(path string, isTracked bool) bool {
	if t.From != "" && path != t.Path && !paths.Exists(filepath.Join(t.From, paths.Display(t.Path, path))) {
		return false
	}
	isStaged := t.saved.staged && !t.ResetsIndex
	return (isTracked || !t.TrackedOnly) && !isStaged && !t.saved.mayHold(path, isTracked)
}

// finder goes through a line's commands in order.
type finder struct {
	Threats
	effects *effects.Effects
	saved   saves
	// writes holds each command's changes to files.
	writes map[*effects.Command][]effects.File
}

// Find returns what a tool call plainly destroys.
func Find(e *effects.Effects) Threats {
	if len(e.Truncated) == 0 && !slices.ContainsFunc(e.Commands, mayDestroy) {
		return Threats{Gaps: e.Gaps}
	}

	f := &finder{effects: e, writes: map[*effects.Command][]effects.File{}}
	f.Gaps = e.Writes().Gaps
	for _, file := range e.Writes().Accesses {
		f.writes[file.By] = append(f.writes[file.By], file)
	}

	emptied := slices.Clone(e.Truncated)
	for _, command := range e.Writes().Commands {
		emptied = f.addRedirections(command, emptied)
		switch {
		case command.Improbable:
		case command.Git != nil:
			f.addGit(command)
		default:
			f.addProgram(command)
		}
	}

	// What is left is emptied by a redirection with no command of its own, as in "> notes.md".
	for _, path := range emptied {
		f.addEmptied(path)
	}
	f.addPushes()
	return f.Threats
}

// These programs delete the files that they write to, or replace their content. An editor such as sed is not one.
const (
	removers  = "rm unlink rimraf shred"
	replacers = "mv cp install ln rsync dd truncate tee sort curl wget"
	// These programs put the files that they are given in another place.
	copiers = "cp mv rsync scp tar zip 7z gzip bzip2 xz"
)

func mayDestroy(command *effects.Command) bool {
	if command.Git != nil {
		return wordlist.Has(destructiveGit, command.Git[0])
	}
	return wordlist.Has(removers, command.Name) || wordlist.Has(replacers, command.Name) ||
		wordlist.Has("find xargs git-filter-repo gzip bzip2 xz", command.Name)
}

// addRedirections adds the files that are emptied for a command, and returns the other emptied files.
func (f *finder) addRedirections(command *effects.Command, emptied []string) []string {
	return slices.DeleteFunc(emptied, func(path string) bool {
		isOwn := slices.ContainsFunc(f.writes[command], func(file effects.File) bool { return file.Path == path })
		if isOwn {
			f.addEmptied(path)
		}
		return isOwn
	})
}

func (f *finder) addEmptied(path string) {
	threat := FileThreat{Path: path, Replaces: true}
	for _, edit := range f.effects.Edits {
		if edit.Path == filepath.Clean(path) {
			threat.NewText += edit.Text
		}
	}
	f.addFile(threat, false)
}

func (f *finder) addProgram(command *effects.Command) {
	name, options := command.Name, getopt.Parse(command.Args, "")

	for _, file := range f.writes[command] {
		isSourceOfMove := name == "mv" && file.Tree
		switch {
		case wordlist.Has(removers, name) && (file.Link || name == "shred"), name == "rsync" && file.Tree:
			if file.Tree || !paths.IsDir(file.Path) { // Without -r, rm refuses a folder.
				f.addFile(FileThreat{Path: file.Path}, file.Link)
			}
		case wordlist.Has(replacers, name) && !isSourceOfMove && !keepsOldContent(name, options):
			f.addReplacement(file)
		}
	}

	if name == "git-filter-repo" {
		f.addFilter(command.Dir, options)
	}
	// A line that first compares two files knows more about them than is plain to see.
	if len(f.writes[command]) > 0 && !wordlist.Has(removers, name) || wordlist.Has(copiers+" cmp diff", name) {
		f.noteCopies(command, options.Operands)
	}
	f.saved.refs = f.saved.refs || wordlist.Has("gh glab", name)
}

// keepsOldContent reports whether a program's options spare the file that it would otherwise replace.
func keepsOldContent(name string, o getopt.Options) bool {
	switch name {
	case "tee":
		return o.Has("-a", "--append")
	case "ln":
		return !o.Has("-f", "--force")
	case "sort":
		return len(o.Operands) > 1 && o.Operands[0] == o.Operands[1]
	}
	return o.Has("--backup") || wordlist.Has("mv cp", name) && o.Has("-b")
}

func (f *finder) addReplacement(file effects.File) {
	// A file that an earlier command has read is being edited, as in jq . f > new && mv new f.
	isRead := func(other effects.File) bool { return !other.Write && other.Path == file.Path }
	if file.Redirected || paths.Exists(file.Path) && slices.ContainsFunc(f.effects.ReadsAndWrites().Accesses, isRead) {
		return
	}
	if file.From != "" || !paths.IsDir(file.Path) {
		f.addFile(FileThreat{Path: file.Path, From: file.From, Replaces: true}, file.Link)
	}
}

// addFile adds a threat to a path that is known and exists. With isLink, a link at the path is itself the target.
func (f *finder) addFile(threat FileThreat, isLink bool) {
	if shell.Known(threat.Path) && !strings.HasPrefix(threat.Path, shell.TempPrefix) {
		threat.Path = files.Access{Path: threat.Path, Link: isLink}.Physical(f.effects.Disk)
		threat.saved = f.saved
		f.Files = append(f.Files, threat)
	}
}
