package loss

import (
	"path/filepath"
	"slices"

	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// saves is what the commands so far may have put somewhere safe.
type saves struct {
	paths              []string // These were copied, moved, archived or filtered into another file.
	tracked, untracked bool     // Such files were committed, stashed or written to a patch.
	staged             bool
	stashed            bool
	refs               bool // Commits may have gained another ref.
	switched           bool // HEAD may no longer be where it is now.
}

func (s saves) mayHold(path string, isTracked bool) bool {
	return isTracked && s.tracked || !isTracked && s.untracked ||
		slices.ContainsFunc(s.paths, func(saved string) bool { return paths.Inside(saved, path) })
}

// noteCopies takes the operands of a command that writes some file to be saved there, as in cp notes.md notes.bak.
func (f *finder) noteCopies(command *effects.Command, operands []string) {
	f.saved.paths = slices.Clip(f.saved.paths) // The earlier threats keep the list as it was for them.
	for _, operand := range operands {
		path := shell.Join(command.Dir, operand)
		if !shell.Known(path) {
			continue
		}

		path = f.effects.Disk.Physical(path)
		f.saved.paths = append(f.saved.paths, path)
		if wordlist.Has(copiers, command.Name) && len(f.Copies) < maxCopies && paths.Exists(path) {
			f.addCopy(path, destinationOf(command, operands, path))
		}
	}
}

// maxCopies bounds [Threats.Copies], which is stored until the call ends.
const maxCopies = 200

func (f *finder) addCopy(source, destination string) {
	if !paths.Inside(source, destination) && shell.Known(destination) {
		f.Copies = append(f.Copies, Copy{source, destination})
	}
}

// destinationOf returns where one of the [copiers] puts a source.
func destinationOf(command *effects.Command, operands []string, source string) string {
	if extension := map[string]string{"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz"}[command.Name]; extension != "" {
		return source + extension
	}
	if wordlist.Has("tar zip 7z", command.Name) { // The archive is the first operand that looks like a file.
		i := slices.IndexFunc(operands, func(operand string) bool { return filepath.Ext(operand) != "" })
		return shell.Join(command.Dir, operands[max(i, 0)])
	}

	destination := shell.Join(command.Dir, operands[len(operands)-1])
	if paths.IsDir(destination) {
		return filepath.Join(destination, filepath.Base(source))
	}
	return destination
}

// noteGitSaves records what a git command may have put somewhere safe, for the commands that follow.
func (f *finder) noteGitSaves(command *effects.Command, o getopt.Options) {
	switch command.Git[0] {
	case "add":
		f.saved.staged = true
	case "commit":
		f.saved.tracked = true
		f.saved.untracked = f.saved.untracked || f.saved.staged
	case "diff":
		// With --quiet, the line asks whether there are changes, and presumably goes on only if there are none.
		f.saved.tracked = f.saved.tracked || len(f.writes[command]) > 0 || o.Has("--output", "--quiet", "--exit-code")
		if patch := f.writes[command]; len(patch) > 0 && !o.Has("--stat", "--name-only", "--name-status") {
			f.Copies = append(f.Copies, Copy{Destination: patch[0].Path})
		}
	case "status":
		f.saved.tracked = f.saved.tracked || o.Has("--porcelain") // The line presumably tests for changes.
	case "stash":
		if action := o.Operand(0); wordlist.Has("apply pop branch", action) {
			f.saved.refs = true
		} else if !wordlist.Has("list show drop clear", action) {
			f.saved.tracked, f.saved.stashed = true, true
			f.saved.untracked = f.saved.untracked || f.saved.staged || o.Has("-u", "-a", "--include-untracked", "--all")
		}
	case "checkout", "switch":
		f.saved.switched = true
		f.saved.refs = f.saved.refs || o.Has("-b", "-c", "--create")
	case "branch", "tag":
		f.saved.refs = f.saved.refs || len(o.Operands) > 0 && !o.Has("-d", "-D", "--delete")
	case "push", "merge", "pull", "rebase", "cherry-pick", "bundle", "format-patch":
		f.saved.refs = true
	}
}
