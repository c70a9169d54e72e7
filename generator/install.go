package generator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"sentinela/generator/manifest"
	"sentinela/internal/entry"
	"sentinela/recipes"
)

// version is replaced at link time in a release.
var version = recipes.Version

// Version returns this program's version.
func Version() string { return version }

// binFolder is a place in which entries look for the companions.
type binFolder string

func binFolders() (folders []binFolder, err error) {
	homes, err := recipes.Homes()
	for _, home := range homes {
		folders = append(folders, binFolder(filepath.Join(home, "bin")))
	}
	return folders, err
}

func (b binFolder) program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(string(b), name)
}

// leanHook is the program that is only the hook companion, and starts faster than this one.
const leanHook = "sentinela-hook"

// Companions reports the version of the installed companions, or "" if they are absent or do not start,
// and whether that is older (-1) or newer (+1) than this program. Where there are two sets, it reports the older.
func Companions() (installed string, age int) {
	folders, err := binFolders()
	if err != nil {
		return "", -1
	}

	for i, bin := range folders {
		found, foundAge := versionOf(bin.program("sentinela"))
		if i == 0 || semver.Compare("v"+found, "v"+installed) < 0 {
			installed = found
			age = foundAge
		}
	}
	return installed, age
}

func versionOf(program string) (found string, age int) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()

	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output()
	if words := strings.Fields(string(out)); len(words) > 0 {
		found = strings.TrimPrefix(words[len(words)-1], "v")
	}

	if !semver.IsValid("v" + found) {
		return "", -1
	}
	return found, semver.Compare("v"+found, "v"+strings.TrimPrefix(version, "v"))
}

func installCompanions() (notes []string, err error) {
	folders, err := binFolders()
	if err != nil {
		return nil, err
	}

	for _, bin := range folders {
		more, err := bin.install()
		if err != nil {
			return nil, err
		}
		notes = append(notes, more...)
	}
	return slices.Compact(notes), nil
}

// install copies this program to the folder and gives it every companion's name,
// so that a recipe which a teammate adds works without another apply.
func (b binFolder) install() (notes []string, err error) {
	binary := b.program("sentinela")
	unlock, err := recipes.Lock(binary)
	if err != nil {
		return nil, err
	}
	defer unlock()
	b.removeMovedAside()

	self, err := os.Executable()
	if err != nil {
		return nil, err
	}

	if !isCopy(self, binary) {
		if installed, age := versionOf(binary); age > 0 {
			note := fmt.Sprintf("the installed companions are newer (%s) than this sentinela (%s), and were kept; "+
				"upgrade sentinela", installed, version)
			return []string{note}, b.linkMissing(binary)
		}
		if err := copyProgram(self, binary); err != nil {
			return nil, err
		}
	}

	for _, name := range companionNames() {
		if name == entry.Program {
			err = b.installHook(self, binary)
		} else {
			err = link(binary, b.program(name))
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// installHook prefers the lean program, if one of this version came with this one.
func (b binFolder) installHook(self, binary string) error {
	path := b.program(entry.Program)
	installed := b.program(leanHook)
	source := filepath.Join(filepath.Dir(recipes.RealPath(self)), filepath.Base(installed))

	if found, age := versionOf(source); found == "" || age != 0 {
		return link(binary, path)
	}
	if !isCopy(source, installed) {
		if err := copyProgram(source, installed); err != nil {
			return err
		}
	}
	return link(installed, path)
}

// linkMissing restores the companions that a newer program has lost, and leaves its others as it made them.
func (b binFolder) linkMissing(binary string) (err error) {
	for _, name := range companionNames() {
		if path := b.program(name); !exists(path) {
			err = errors.Join(err, link(binary, path))
		}
	}
	return err
}

// isCopy goes by size and time, which a copy keeps, and so spares every later run from reading both programs.
func isCopy(source, installed string) bool {
	original, sourceErr := os.Stat(source)
	copied, copyErr := os.Stat(installed)
	if sourceErr != nil || copyErr != nil {
		return false
	}

	runnable := copied.Mode()&0o100 != 0 || runtime.GOOS == "windows"
	return runnable && copied.Size() == original.Size() && copied.ModTime().Equal(original.ModTime())
}

// companionNames lists the hook of format 2, and each companion that an entry of format 1 may start.
func companionNames() []string {
	names := []string{entry.Program}
	for _, recipe := range append(recipes.All(), recipes.Rule()) {
		if recipe.Since <= manifest.Format1 {
			names = append(names, recipe.Name)
		}
	}
	return names
}

// Installed reports whether this machine has the companions that the entries start.
func (s *State) Installed() bool {
	if installed, _ := Companions(); installed == "" {
		return false
	}

	folders, _ := binFolders()
	lacksHook := func(bin binFolder) bool { return !exists(bin.program(entry.Program)) }
	return !slices.ContainsFunc(folders, lacksHook) || !slices.ContainsFunc(s.Entries, Entry.Shared)
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}

	removeLeftovers(to)
	r, err := stage(to, source, 0o755)
	if err != nil {
		return err
	}

	err = errors.Join(os.Chmod(r.temporary, 0o755), os.Chtimes(r.temporary, info.ModTime(), info.ModTime()))
	if err != nil {
		return err
	}
	return replaceProgram(r)
}

// link gives the binary another name. Windows allows few users a symlink, so there it is a hard link.
func link(binary, path string) error {
	target, err := os.Stat(binary)
	if err != nil {
		return err
	}
	if existing, err := os.Stat(path); err == nil && os.SameFile(existing, target) {
		return nil
	}
	r := replacement{path, path + ".new"}
	_ = os.Remove(r.temporary)
	if runtime.GOOS == "windows" {
		err = os.Link(binary, r.temporary)
	} else {
		err = os.Symlink(filepath.Base(binary), r.temporary)
	}
	if err != nil {
		return err
	}
	return replaceProgram(r)
}

// replaceProgram commits r. Windows cannot replace a running program, but can rename it out of the way.
func replaceProgram(r replacement) error {
	err := r.commit()
	if err == nil || runtime.GOOS != "windows" {
		return err
	}

	if os.Rename(r.path, fmt.Sprint(r.path, movedAside, time.Now().UnixNano())) != nil {
		return err
	}
	return r.commit()
}

// movedAside stands in the name of a program that was replaced while it ran.
const movedAside = ".old-"

func (b binFolder) removeMovedAside() {
	files, _ := os.ReadDir(string(b))
	for _, file := range files {
		if strings.Contains(file.Name(), movedAside) {
			_ = os.Remove(filepath.Join(string(b), file.Name())) // fails while it still runs
		}
	}
}
