package recipes

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/internal/git"
)

// fingerprint changes when the files of the working tree do, and not when they are only staged or committed.
func fingerprint(root string) string {
	states := map[string]string{}
	if top, _ := git.Locate(root); top == "" || !readIndex(top, states) {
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

// readIndex takes each file's mode and id from git's index, and works them out for the files that differ from it.
func readIndex(top string, states map[string]string) bool {
	index, read := askGit(top, "ls-files", "-z", "--stage")
	status, compared := askGit(top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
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
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	if info.IsDir() && !isLink(path) && slices.Contains(fileNames(path), ".git") { // a submodule, or a repository of its own
		return fingerprint(path)
	}
	if !byContent || !info.Mode().IsRegular() || info.Size() > largest {
		return fmt.Sprint(info.Size(), info.ModTime())
	}
	content, _ := os.ReadFile(path)
	mode := "100644"
	if info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	return fmt.Sprintf("%s %x", mode, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}
