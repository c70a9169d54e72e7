// Package install puts the hook program in ~/.sentinela/bin, where the entries in a settings file start it. Hooks
// therefore do not depend on the client's PATH, and one home serves any number of projects.
package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/generator/migrate"
	"sentinela/generator/transaction"
	"sentinela/internal/entry"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/version"
)

// Hook installs the hook program, unless a newer one is there. Notes are things that the user should hear about.
func Hook() (notes []string, err error) {
	homes, err := store.Homes()
	if err != nil {
		return nil, err
	}

	for _, home := range homes {
		kept, err := installIn(filepath.Join(home, "bin"))
		if err != nil {
			return nil, err
		}
		if kept != "" {
			notes = append(notes, fmt.Sprintf("the installed hook program is newer (%s) than this sentinela (%s), "+
				"and was kept; upgrade sentinela", kept, version.Current))
		}
	}
	return slices.Compact(notes), nil
}

// InstalledVersion returns the version of the installed hook program, or "" if it is absent or does not start.
// Where there are two, as there may be on Windows, it returns the older version.
func InstalledVersion() string {
	homes, err := store.Homes()
	if err != nil {
		return ""
	}

	var versions []string
	for _, home := range homes {
		versions = append(versions, versionOf(proc.Executable(filepath.Join(home, "bin"), entry.Program)))
	}
	return slices.MinFunc(versions, version.Compare)
}

// Source returns the path of the program that is to be the hook. That is the lean program if one of the same version
// came with this one, and otherwise this one.
func Source() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}

	lean := proc.Executable(filepath.Dir(paths.Physical(self)), entry.LeanProgram)
	if version.Compare(versionOf(lean), version.Current) == 0 {
		return lean, nil
	}
	return self, nil
}

// installIn returns the version of a newer hook program that it left in place, if there is one.
func installIn(bin string) (kept string, err error) {
	// Every version takes the lock of this name.
	unlock, err := transaction.Lock(proc.Executable(bin, "sentinela"))
	if err != nil {
		return "", err
	}
	defer unlock()

	for _, name := range paths.Names(bin) {
		if strings.Contains(name, transaction.MovedAside) {
			_ = os.Remove(filepath.Join(bin, name)) // This fails while the program still runs.
		}
	}

	source, err := Source()
	if err != nil {
		return "", err
	}

	hook := proc.Executable(bin, entry.Program)
	if !isCopy(source, hook) {
		if installed := versionOf(hook); version.Compare(installed, version.Current) > 0 {
			return installed, nil
		}
		if err := copyProgram(source, hook); err != nil {
			return "", err
		}
	}
	return "", upgradeEarlierInstall(bin)
}

// upgradeEarlierInstall replaces the copy of the whole program that 0.2.0 kept in the folder. That release reads the
// copy's version, and so learns not to put its own hook back. A copy of 0.1.0 stays, since it leaves the hook alone.
func upgradeEarlierInstall(bin string) error {
	earlier := proc.Executable(bin, "sentinela")
	self, err := os.Executable()
	if err != nil || !paths.Exists(earlier) || isCopy(self, earlier) {
		return err
	}
	if version.Compare(versionOf(earlier), "0.2.0") < 0 {
		return nil
	}

	_ = os.Remove(proc.Executable(bin, entry.LeanProgram)) // The hook was a link to it, and is now a file.
	if migrate.KeepProgramBehindLinks(earlier) != nil {
		return nil // The links still need the earlier program where it is.
	}
	return copyProgram(self, earlier)
}

// versionOf asks a program for its version, and returns "" if it gives none.
func versionOf(program string) string {
	// The whole program prints its version only under its own name in earlier releases, and the hook may link to it.
	out, _ := proc.Command{Args: []string{paths.Physical(program), "--version"}, Timeout: 5 * time.Second}.Output()
	words := strings.Fields(out)
	if len(words) == 0 || !version.IsValid(words[len(words)-1]) {
		return ""
	}
	return strings.TrimPrefix(words[len(words)-1], "v")
}

// copyProgram replaces an executable in one step, even while it runs. The caller holds the lock for it.
func copyProgram(from, to string) error {
	info, statErr := os.Stat(from)
	content, err := os.ReadFile(from)
	if err := cmp.Or(statErr, err); err != nil {
		return err
	}

	transaction.RemoveLeftovers(to)
	staged, err := transaction.Stage(to, content, 0o755)
	if err != nil {
		return err
	}
	if err := os.Chtimes(staged.Temporary, info.ModTime(), info.ModTime()); err != nil {
		return err
	}
	return staged.Commit()
}

// isCopy compares size and time, which a copy keeps, so that a run does not have to read both programs.
func isCopy(source, installed string) bool {
	original, sourceErr := os.Stat(source)
	copied, copyErr := os.Stat(installed)
	if sourceErr != nil || copyErr != nil || !paths.IsExecutable(installed) {
		return false
	}
	return copied.Size() == original.Size() && copied.ModTime().Equal(original.ModTime())
}
