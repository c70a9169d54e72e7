// Package runner is the hook as a process. It reads one payload from the client, finds the checks that are on in its
// scope's lock, runs the engine and writes one reply. The package knows no recipe: [Main] is handed the catalogue.
//
// The process never reports a failure through its exit status, which the client would read as a verdict. A guard that
// cannot decide denies the call, and any other check that cannot work tells the user.
//
// The checks come from the first of these that can be used:
//
//   - the lock on disk, unless config-guard finds that a change which sentinela did not make has weakened it;
//   - the last good copy of that lock, which this machine keeps outside the project;
//   - the fallback patterns, which refuse the same calls as the entry does on a machine without sentinela.
package runner

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/version"
)

// IsHook reports whether a program with this path was started by an entry in a settings file, and not by a user.
func IsHook(program string) bool {
	return programName(program) == entry.Program || isStrayLink(program)
}

// Main answers one call from the client with one JSON object, or with nothing. Args starts with the program's path. If
// reading the input or running a guard takes too long, Main answers and ends the process.
func Main(catalogue engine.Catalogue, args []string, stdin io.Reader, stdout io.Writer) {
	program, args := args[0], args[1:]

	switch {
	case len(args) == 1 && args[0] == "--version":
		fmt.Fprintln(stdout, entry.LeanProgram, "version", version.Current)
	case len(args) == 3 && args[0] == engine.BackgroundFlag:
		if recipe := catalogue.Find(args[1]); recipe != nil && recipe.Background != nil {
			recipe.Background(args[2])
		}
	case len(args) > 2 && args[0] == "--git":
		fmt.Fprint(stdout, gitCommand(args[1], args[2:]))
	case len(args) == 3 && args[0] == "--pre-push":
		fmt.Fprint(stdout, checkPush(catalogue, args[1], args[2], stdin))
	case isStrayLink(program):
		command := entry.Command{Names: []string{programName(program)}}
		serve(loader{catalogue: catalogue, command: command, isStray: true}, stdin, stdout)
	default:
		serve(loader{catalogue: catalogue, command: entry.FromArgs(args)}, stdin, stdout)
	}
}

func programName(program string) string { return strings.TrimSuffix(filepath.Base(program), ".exe") }

// isStrayLink reports whether the program was started from the hooks' folder under a name that this version does not
// install. Another version of sentinela has made that link, for entries of its own.
func isStrayLink(program string) bool {
	folder := filepath.ToSlash(filepath.Dir(program)) + "/"
	name := programName(program)
	isOurName := name == entry.Program || name == entry.LeanProgram || name == "sentinela"
	return !isOurName && strings.HasSuffix(folder, strings.TrimPrefix(entry.Folder, "~"))
}

// straySetup tells the user that a stray link's entry does not run. If the entry is named after a guard, it refuses
// the calls that match the guard's default fallback pattern, as the entry itself would on a machine without sentinela.
func (l loader) straySetup() setup {
	warning := fmt.Sprintf("the entry for %s was written by another version of sentinela, "+
		"and this one cannot run it. To replace the entry, run: sentinela apply", text.Plain(l.command.Names[0]))
	checks := l.defaultFallbacks(l.command.Names, "its entry is from another version of sentinela")
	return setup{checks: checks, warnings: []string{warning}}
}
