package migrate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/transaction"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/store"
)

// KeepProgramBehindLinks lets the installed program of an earlier release be replaced while the entries of format 1
// go on running it. One home serves many projects, and some may not be converted for a long time.
//
// Each of the recipes' symbolic links to the program becomes a hard link, as the links on Windows always were. The
// caller holds the lock for the program.
func KeepProgramBehindLinks(program string) error {
	for name := range strings.FieldsSeq(recipeNames) {
		link := proc.Executable(filepath.Dir(program), name)
		if target, _ := os.Readlink(link); target != filepath.Base(program) {
			continue
		}

		hardLink := transaction.Replacement{Path: link, Temporary: link + ".new"}
		_ = os.Remove(hardLink.Temporary) // A run that was killed may have left it.
		if err := os.Link(program, hardLink.Temporary); err != nil {
			return err
		}
		if err := hardLink.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// IsInstalled reports whether this machine has every link that the entries start.
func IsInstalled(entries []Entry) bool {
	bin, _ := store.Home("bin")
	return !slices.ContainsFunc(entries, func(old Entry) bool {
		return old.Instance.Recipe != nil && !paths.Exists(proc.Executable(bin, old.Instance.Recipe.Name))
	})
}

// ApproveChange tells the config-guard of an earlier release that sentinela itself is changing the settings file at
// path, which holds the text before. A running session would otherwise take the conversion for the loss of its guards.
func ApproveChange(path, before string) error {
	// That guard keeps a line for each thing that the file must not lose. This line leaves only disableAllHooks.
	const nothingToLose = "gained disableAllHooks\t"

	if root, _ := settings.Parse(before); len(Entries(root)) == 0 {
		return nil
	}
	return store.SharedText("guards of " + paths.Physical(path)).Set(nothingToLose)
}
