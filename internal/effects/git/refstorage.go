package git

import (
	"bytes"
	"os"
	"path/filepath"
	"sort"
	"strings"
)

// looseRefs lists the refs under a folder such as "refs/heads/" that are stored as one file each. Common is the
// repository's [repo.Repo.Common].
func looseRefs(common, folder string) (refs []string) {
	entries, _ := os.ReadDir(filepath.Join(common, folder))
	for _, entry := range entries {
		switch ref := folder + entry.Name(); {
		case entry.IsDir():
			refs = append(refs, looseRefs(common, ref+"/")...)
		case !strings.HasSuffix(ref, ".lock"):
			refs = append(refs, ref)
		}
	}
	return refs
}

// packedRefs lists the refs under a folder that are in the packed-refs file. A line of that file is an object id, a
// space and a ref.
func packedRefs(common, folder string) (refs []string) {
	data, _ := os.ReadFile(filepath.Join(common, "packed-refs"))
	for line := range strings.Lines(string(data)) {
		if _, ref, _ := strings.Cut(line, " "); strings.HasPrefix(ref, folder) {
			refs = append(refs, strings.TrimSpace(ref))
		}
	}
	return refs
}

// isPacked reports whether the packed-refs file has a ref. The file is sorted, so a binary search makes thousands of
// branches cost no more than a few.
func isPacked(common, ref string) bool {
	file, err := os.Open(filepath.Join(common, "packed-refs"))
	if err != nil {
		return false
	}
	defer file.Close()

	info, err := file.Stat()
	if err != nil {
		return false
	}

	// The search finds the last block whose first whole line does not sort after the ref. The ref's line starts in or
	// just after that block, and may run on into the next.
	const block = 4096
	buffer := make([]byte, 3*block)
	after := sort.Search(int(info.Size()/block), func(i int) bool {
		n, _ := file.ReadAt(buffer[:block], int64(i+1)*block)
		_, lines, _ := bytes.Cut(buffer[:n], []byte("\n"))
		_, name, _ := bytes.Cut(lines, []byte(" ")) // This skips a tag's "^id" line, which has no space.
		name, _, isWhole := bytes.Cut(name, []byte("\n"))
		return !isWhole || string(name) > ref
	})

	n, _ := file.ReadAt(buffer, int64(after)*block)
	return bytes.Contains(buffer[:n], []byte(" "+ref+"\n"))
}
