package git

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"

	"sentinela/recipes/internal/shell"
)

const (
	heads    = "refs/heads/"
	tags     = "refs/tags/"
	remotes  = "refs/remotes/"
	detached = "HEAD"
)

// repo is where a repository keeps its files. The zero repo is a folder outside any.
type repo struct{ top, gitDir, common string }

// Locate returns the working tree that holds dir and the folder of data that its worktrees share, or "" outside git.
func Locate(dir string) (top, common string) {
	r := discover(dir, func(string) (repo, bool) { return repo{}, false })
	return r.top, r.common
}

func discover(dir string, planned func(dir string) (repo, bool)) repo {
	for ; ; dir = filepath.Dir(dir) {
		if r, found := planned(dir); found {
			return r
		}
		if r := open(filepath.Join(dir, ".git")); r.gitDir != "" {
			r.top = dir
			return r
		}
		if dir == filepath.Dir(dir) {
			return repo{}
		}
		if strings.HasSuffix(dir, ".git") && exists(filepath.Join(dir, "HEAD")) {
			return open(dir)
		}
	}
}

func open(gitDir string) repo {
	if !exists(filepath.Join(gitDir, "HEAD")) {
		target, isLink := strings.CutPrefix(readLine(gitDir), "gitdir: ")
		if !isLink {
			return repo{}
		}
		gitDir = filepath.Clean(shell.Join(filepath.Dir(gitDir), target))
	}
	return repo{gitDir: gitDir, common: filepath.Clean(shell.Join(gitDir, readLine(filepath.Join(gitDir, "commondir"))))}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(bytes.TrimSpace(data))
}

func (c *Call) repo() repo {
	if c.located == nil {
		c.cmd.Spend(10)
		r := c.locate()
		c.located = &r
	}
	return *c.located
}

func (c *Call) locate() repo {
	unknown := repo{shell.Unknown, shell.Unknown, shell.Unknown}
	if !shell.Known(c.dir+c.gitDir) || len(c.dir) > 4096 {
		return unknown
	}
	dir := shell.Physical(c.dir)
	if c.gitDir != "" {
		r := open(shell.Physical(shell.Join(dir, c.gitDir)))
		r.top = filepath.Clean(shell.Join(dir, c.workTree))
		return r
	}
	planned := false
	r := discover(dir, func(dir string) (repo, bool) {
		common, found := c.cmd.Fact("repo:" + dir)
		planned = found
		return repo{dir, filepath.Join(dir, ".git"), common}, found
	})
	if !planned && r.gitDir == "" && !exists(dir) {
		return unknown
	}
	return r
}

// git asks the real git, which must be given only commands that read.
func (c *Call) git(env []string, args ...string) string {
	r := c.repo()
	dir, gitDir := r.top, r.gitDir
	if !exists(gitDir) {
		gitDir = r.common // a worktree that the line has yet to add
	}
	if !exists(dir) {
		dir = string(filepath.Separator)
	}
	env = append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_DIR="+cmp.Or(gitDir, os.DevNull))
	key := strings.Join(slices.Concat(env, args, []string{dir}), "\x00")
	if _, asked := c.cache[key]; !asked {
		c.cmd.Spend(500)
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		out, _ := cmd.Output() // what fails for us fails for the user's command too
		c.cache[key] = string(out)
	}
	return c.cache[key]
}

// usesReftable reports whether refs are in git's binary format, which only git can read for us.
func (c *Call) usesReftable() bool { return exists(filepath.Join(c.repo().common, "reftable")) }

// head returns the ref of the current branch, detached, Unknown, or "" outside a repository.
func (c *Call) head() string {
	r := c.repo()
	if head, moved := c.cmd.Fact("head:" + r.gitDir); moved {
		return head
	}
	if r.gitDir == "" || r.gitDir == shell.Unknown {
		return r.gitDir
	}
	return cmp.Or(c.symbolic("HEAD"), detached)
}

func (c *Call) moveHead(ref string) {
	c.cmd.Record("previous:"+c.repo().gitDir, c.head())
	c.cmd.Record("head:"+c.repo().gitDir, ref)
}

// symbolic returns the ref that a symbolic ref points at.
func (c *Call) symbolic(ref string) string {
	if c.usesReftable() {
		return strings.TrimSpace(c.git(nil, "symbolic-ref", "--quiet", "--", ref))
	}
	dir := c.repo().common
	if ref == "HEAD" {
		dir = c.repo().gitDir
	}
	if target, found := strings.CutPrefix(readLine(filepath.Join(dir, ref)), "ref: "); found {
		return target
	}
	return ""
}

func (c *Call) setRef(ref string, present bool) {
	c.cmd.Record("ref:"+c.repo().common+":"+ref, strconv.FormatBool(present))
}

func (c *Call) hasRef(ref string) bool {
	common := c.repo().common
	if fact, changed := c.cmd.Fact("ref:" + common + ":" + ref); changed {
		return fact == "true"
	}
	switch {
	case common == "" || !shell.Known(common+ref) || !strings.HasPrefix(ref, "refs/") || strings.Contains(ref, ".."):
		return false
	case c.usesReftable():
		return slices.Contains(c.refs(ref), ref)
	}
	info, err := os.Stat(filepath.Join(common, ref))
	return err == nil && !info.IsDir() || isPacked(filepath.Join(common, "packed-refs"), ref)
}

// isPacked bisects the sorted packed-refs file, so that thousands of branches cost no more than a few.
func isPacked(path, ref string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	const block = 4096
	buffer := make([]byte, 3*block)
	after := sort.Search(int(info.Size()/block), func(i int) bool {
		n, _ := file.ReadAt(buffer[:block], int64(i+1)*block)
		_, lines, _ := bytes.Cut(buffer[:n], []byte("\n"))
		_, name, _ := bytes.Cut(lines, []byte(" ")) // passes over a tag's "^id" line, which has no space
		name, _, whole := bytes.Cut(name, []byte("\n"))
		return !whole || string(name) > ref
	})
	n, _ := file.ReadAt(buffer, int64(after)*block)
	return bytes.Contains(buffer[:n], []byte(" "+ref+"\n"))
}

// refs lists the refs that start with prefix.
func (c *Call) refs(prefix string) (refs []string) {
	folder := prefix[:strings.LastIndexByte(prefix, '/')+1]
	for ref := range strings.FieldsSeq(c.git(nil, "for-each-ref", "--format=%(refname)", "--", cmp.Or(folder, "refs/"))) {
		if _, changed := c.cmd.Fact("ref:" + c.repo().common + ":" + ref); !changed && strings.HasPrefix(ref, prefix) {
			refs = append(refs, ref)
		}
	}
	for rest, fact := range c.cmd.Facts("ref:" + c.repo().common + ":" + prefix) {
		if fact == "true" {
			refs = append(refs, prefix+rest)
		}
	}
	c.cmd.Spend(len(refs) / 16)
	slices.Sort(refs)
	return refs
}

// resolve returns the ref that a name stands for, or "".
func (c *Call) resolve(name string) string {
	switch name {
	case "HEAD", "@":
		return c.head()
	case "-", "@{-1}":
		if previous, moved := c.cmd.Fact("previous:" + c.repo().gitDir); moved {
			return previous
		}
		return cmp.Or(strings.TrimSpace(c.git(nil, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "@{-1}")), shell.Unknown)
	case "@{u}", "@{upstream}", "HEAD@{u}", "HEAD@{upstream}":
		return c.upstream()
	}
	if !shell.Known(name) {
		return shell.Unknown
	}
	for _, ref := range []string{name, "refs/" + name, tags + name, heads + name, remotes + name, remotes + name + "/HEAD"} {
		if c.hasRef(ref) {
			return cmp.Or(c.symbolic(ref), ref)
		}
	}
	return ""
}

func (c *Call) upstream() string {
	branch, config := strings.TrimPrefix(c.head(), heads), c.config()
	remote, merge := config.last("branch."+branch+".remote"), config.last("branch."+branch+".merge")
	switch {
	case !shell.Known(branch):
		return shell.Unknown
	case remote == "." || merge == "":
		return merge
	}
	return remotes + remote + "/" + strings.TrimPrefix(merge, heads)
}
