package loss

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"sentinela/internal/sys/repo"
)

const (
	maxText   = 2 << 20   // of a file that is compared by lines
	maxHashed = 256 << 20 // of one that is compared whole
)

// content is what a file holds.
type content struct {
	size   int64
	text   string
	isText bool
	counts lines
}

// lines counts how often each line that is not blank occurs.
type lines map[string]int

func ofText(text string) *content {
	return &content{size: int64(len(text)), text: text, isText: !strings.Contains(text, "\x00")}
}

func (c *content) lines() lines {
	if c.counts == nil {
		c.counts = lines{}
		for line := range strings.Lines(strings.TrimPrefix(c.text, "\uFEFF")) {
			line = strings.TrimRight(line, " \t\r\n")
			if line != "" && c.isText {
				c.counts[line]++
			}
		}
	}
	return c.counts
}

func (d *disk) content(n *node) *content {
	switch {
	case !n.isFile():
		return ofText("")
	case n.blob != "":
		d.fetch(*n.repo, []*node{n})
		return d.contents[n.blob]
	case n.origin == "":
		return ofText(n.text)
	}

	if d.contents[n.origin] == nil {
		d.contents[n.origin] = readFile(n.origin)
	}
	return d.contents[n.origin]
}

func readFile(path string) *content {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return ofText("")
	}

	if info.Size() <= maxText {
		if data, err := os.ReadFile(path); err == nil {
			return ofText(string(data))
		}
	}
	return &content{size: info.Size()}
}

// fetch reads the blobs among the nodes, with one process for all of them.
func (d *disk) fetch(r repo.Repo, nodes []*node) {
	var wanted []string
	for _, n := range nodes {
		if n != nil && n.blob != "" && d.contents[n.blob] == nil {
			d.contents[n.blob] = &content{size: -1}
			wanted = append(wanted, n.blob)
		}
	}

	var small []string
	for id, size := range d.sizes(r, wanted) {
		d.contents[id].size = size
		if size <= maxText {
			small = append(small, id)
		}
	}
	if len(small) == 0 {
		return
	}

	output := d.git(r, asLines(small), "cat-file", "--batch=%(objectname)")
	for _, id := range small {
		rest, found := strings.CutPrefix(output, id+"\n")
		size := int(d.contents[id].size)
		if !found || len(rest) <= size {
			return
		}
		d.contents[id] = ofText(rest[:size])
		output = rest[size+1:]
	}
}

// sizes returns the size of each of the objects that the repository has.
func (d *disk) sizes(r repo.Repo, ids []string) map[string]int64 {
	sizes := map[string]int64{}
	if len(ids) == 0 {
		return sizes
	}

	for line := range strings.Lines(d.git(r, asLines(ids), "cat-file", "--batch-check=%(objectname) %(objectsize)")) {
		id, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		if size, err := strconv.ParseInt(number, 10, 64); err == nil {
			sizes[id] = size
		}
	}
	return sizes
}

// objectID returns the id that git gives an object, in a repository whose ids are like the sample.
func objectID(kind string, size int64, data io.Reader, sample string) string {
	hash := sha1.New()
	if len(sample) == 2*sha256.Size {
		hash = sha256.New()
	}

	fmt.Fprintf(hash, "%s %d\x00", kind, size)
	if _, err := io.Copy(hash, data); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func emptyTree(sample string) string { return objectID("tree", 0, strings.NewReader(""), sample) }

// blobID returns the id that a file's content has in git, or "" if it cannot be told.
func (d *disk) blobID(n *node, sample string) string {
	if n.blob != "" {
		return n.blob
	}

	c := d.content(n)
	if c.size == int64(len(c.text)) {
		return objectID("blob", c.size, strings.NewReader(c.text), sample)
	}
	if c.size > maxHashed {
		return ""
	}

	file, err := os.Open(n.origin)
	if err != nil {
		return ""
	}
	defer file.Close()
	return objectID("blob", c.size, file, sample)
}

// equal reports whether two files hold the same bytes.
func (d *disk) equal(a, b *node) bool {
	if !b.isFile() || d.content(a).size != d.content(b).size {
		return false
	}

	sample := max(a.blob, b.blob)
	id := d.blobID(a, sample)
	return id != "" && id == d.blobID(b, sample)
}

// added returns the lines that one version has more of than another.
func added(version, base lines) lines {
	more := lines{}
	for line, count := range version {
		if count > base[line] {
			more[line] = count - base[line]
		}
	}
	return more
}

// found counts how many of the lines a file has, as they are or as the additions of a patch.
func (l lines) found(file lines) (count int) {
	for line := range l {
		if file[line] > 0 || file["+"+line] > 0 {
			count++
		}
	}
	return count
}

func isConflictMarker(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	return marker == "<<<<<<<" || marker == "|||||||" || line == "=======" || marker == ">>>>>>>"
}

// hasAll reports whether the content has each of the lines.
func (c *content) hasAll(wanted lines) bool {
	for line := range wanted {
		if !strings.Contains(c.text, line) { // most files are ruled out without being split
			return false
		}
		break
	}
	return wanted.found(c.lines()) == len(wanted)
}

// isQuotedIn reports whether a text has any of the content's lines in it.
func (c *content) isQuotedIn(text string) bool {
	for line := range c.lines() {
		if strings.Contains(text, line) {
			return true
		}
	}
	return false
}

// asPatch returns the lines that a patch from git adds, and the files that it adds them to.
func (c *content) asPatch() (additions lines, names []string, isPatch bool) {
	if !strings.HasPrefix(c.text, "diff --git ") {
		return nil, nil, false
	}

	additions = lines{}
	for line := range c.lines() {
		if name, isHeader := strings.CutPrefix(line, "+++ b/"); isHeader {
			names = append(names, name)
		} else if len(line) > 1 && line[0] == '+' && line != "+++ /dev/null" {
			additions[line[1:]] = 1
		}
	}
	return additions, names, true
}
