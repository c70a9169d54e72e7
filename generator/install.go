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

	"sentinela/generator/internal/manifest"
	"sentinela/recipes"
	"sentinela/recipes/entry"
)

// version is replaced at link time in a release.
var version = recipes.Version

// Version returns this program's version.
func Version() string { return version }

func companionPath(name string) (string, error) {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return recipes.Home("bin", name)
}

// Companions reports the version of the installed companions, or "" if they are absent or do not start,
// and whether that is older (-1) or newer (+1) than this program.
func Companions() (installed string, age int) {
	path, _ := companionPath("sentinela")
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output()
	if words := strings.Fields(string(out)); len(words) > 0 {
		installed = strings.TrimPrefix(words[len(words)-1], "v")
	}
	if !semver.IsValid("v" + installed) {
		return "", -1
	}
	return installed, semver.Compare("v"+installed, "v"+strings.TrimPrefix(version, "v"))
}

// installCompanions copies this program to ~/.sentinela/bin and gives it every recipe's name,
// so that a recipe which a teammate adds works without another apply.
func installCompanions() (notes []string, err error) {
	binary, err := companionPath("sentinela")
	if err != nil {
		return nil, err
	}
	unlock, err := recipes.Lock(binary)
	if err != nil {
		return nil, err
	}
	defer unlock()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	source, err := os.Stat(self)
	if err != nil {
		return nil, err
	}
	// A copy keeps its source's time, which spares every later run from reading both.
	copied, err := os.Stat(binary)
	runnable := err == nil && (copied.Mode()&0o100 != 0 || runtime.GOOS == "windows")
	if !runnable || copied.Size() != source.Size() || !copied.ModTime().Equal(source.ModTime()) {
		if installed, age := Companions(); age > 0 {
			notes = append(notes, fmt.Sprintf("the installed companions are newer (%s) than this sentinela (%s), and were kept; upgrade sentinela", installed, version))
		} else if err := copyProgram(self, binary, source.ModTime()); err != nil {
			return nil, err
		}
	}
	for _, name := range companionNames() {
		path, _ := companionPath(name)
		if err := link(binary, path); err != nil {
			return nil, err
		}
	}
	return notes, nil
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

	path, _ := companionPath(entry.Program)
	_, err := os.Stat(path)
	return err == nil || !slices.ContainsFunc(s.Entries, Entry.Shared)
}

func copyProgram(from, to string, modified time.Time) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	r, err := stage(to, source, 0o755)
	if err != nil {
		return err
	}
	if err := errors.Join(os.Chmod(r.temporary, 0o755), os.Chtimes(r.temporary, modified, modified)); err != nil {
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
	if runtime.GOOS != "windows" {
		return err
	}
	leftovers, _ := filepath.Glob(r.path + ".old-*")
	for _, old := range leftovers {
		_ = os.Remove(old) // fails while it still runs
	}
	if err != nil && os.Rename(r.path, fmt.Sprintf("%s.old-%d", r.path, time.Now().UnixNano())) == nil {
		err = r.commit()
	}
	return err
}
