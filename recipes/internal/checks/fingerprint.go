package checks

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/internal/repo"
)

// fingerprint changes when the files of the working tree do, and not when they are only staged or committed.
func fingerprint(root string) string {
	states := map[string]string{}
	if top := repo.Find(root).Top; top == "" || top != root && isIgnored(root) || !readIndex(top, states) {
		walkProject(root, func(path string) { states[path] = fileState(path, false) })
	}
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(states)) {
		if states[name] != "" {
			fmt.Fprintln(sum, name, states[name])
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func isIgnored(dir string) bool {
	_, ignored := repo.Ask(filepath.Dir(dir), "check-ignore", "--quiet", "--", "./"+filepath.Base(dir))
	return ignored
}

// readIndex takes each file's mode and id from git's index, and works them out for the files that differ from it.
func readIndex(top string, states map[string]string) bool {
	index, read := repo.Ask(top, "ls-files", "-z", "--stage")
	status, compared := repo.Ask(top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	for entry := range strings.SplitSeq(index, "\x00") {
		if state, name, found := strings.Cut(entry, "\t"); found {
			states[name] = state[:strings.LastIndexByte(state, ' ')]
		}
	}
	const manyChanges = 1000
	changes := strings.FieldsFunc(status, func(r rune) bool { return r == 0 })
	for _, change := range changes {
		states[change[3:]] = fileState(filepath.Join(top, change[3:]), len(changes) < manyChanges)
	}
	return read && compared
}

func fileState(path string, byContent bool) string {
	const largest = 1 << 20
	blob := func(mode, content string) string {
		return fmt.Sprintf("%s %x", mode, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
	}
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return ""
	case info.Mode()&os.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return blob("120000", target)
	case info.IsDir():
		if top := repo.Find(path).Top; top == path { // a submodule, or a repository of its own
			return fingerprint(path)
		}
		return ""
	case !byContent || !info.Mode().IsRegular() || info.Size() > largest:
		return fmt.Sprint(info.Size(), info.ModTime())
	}
	content, _ := os.ReadFile(path)
	if info.Mode()&0o100 != 0 {
		return blob("100755", string(content))
	}
	return blob("100644", string(content))
}
