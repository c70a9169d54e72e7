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

	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/repo"
)

const (
	heads    = "refs/heads/"
	tags     = "refs/tags/"
	remotes  = "refs/remotes/"
	detached = "HEAD"
)

func (c *Call) repo() repo.Repo {
	if c.located == nil {
		c.cmd.Spend(10)
		r := c.locate()
		c.located = &r
	}
	return *c.located
}

func (c *Call) locate() repo.Repo {
	unknown := repo.Repo{Top: shell.Unknown, GitDir: shell.Unknown, Common: shell.Unknown}
	if !shell.Known(c.dir+c.gitDir) || len(c.dir) > 4096 {
		return unknown
	}
	dir := paths.Physical(c.dir)
	if c.gitDir != "" {
		r := repo.Open(paths.Physical(shell.Join(dir, c.gitDir)))
		r.Top = filepath.Clean(shell.Join(dir, c.workTree))
		return r
	}
	planned := false
	r := repo.FindPlanned(dir, func(dir string) (repo.Repo, bool) {
		common, found := c.cmd.Fact("repo:" + dir)
		planned = found
		return repo.Repo{Top: dir, GitDir: filepath.Join(dir, ".git"), Common: common}, found
	})
	if !planned && r.GitDir == "" && !paths.Exists(dir) {
		return unknown
	}
	return r
}

// git asks the real git, which must be given only commands that read.
func (c *Call) git(env []string, args ...string) string {
	r := c.repo()
	dir, gitDir := r.Top, r.GitDir
	if !paths.Exists(gitDir) {
		gitDir = r.Common // a worktree that the line has yet to add
	}
	if !paths.Exists(dir) {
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
func (c *Call) usesReftable() bool { return paths.Exists(filepath.Join(c.repo().Common, "reftable")) }

// head returns the ref of the current branch, detached, Unknown, or "" outside a repository.
func (c *Call) head() string {
	r := c.repo()
	if head, moved := c.cmd.Fact("head:" + r.GitDir); moved {
		return head
	}
	if r.GitDir == "" || r.GitDir == shell.Unknown {
		return r.GitDir
	}
	return cmp.Or(c.symbolic("HEAD"), detached)
}

func (c *Call) moveHead(ref string) {
	c.cmd.Record("previous:"+c.repo().GitDir, c.head())
	c.cmd.Record("head:"+c.repo().GitDir, ref)
}

// symbolic returns the ref that a symbolic ref points at.
func (c *Call) symbolic(ref string) string {
	if c.usesReftable() {
		return strings.TrimSpace(c.git(nil, "symbolic-ref", "--quiet", "--", ref))
	}
	dir := c.repo().Common
	if ref == "HEAD" {
		dir = c.repo().GitDir
	}
	if target, found := strings.CutPrefix(repo.ReadLine(filepath.Join(dir, ref)), "ref: "); found {
		return target
	}
	return ""
}

func (c *Call) setRef(ref string, present bool) {
	c.cmd.Record("ref:"+c.repo().Common+":"+ref, strconv.FormatBool(present))
}

func (c *Call) hasRef(ref string) bool {
	common := c.repo().Common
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
		if _, changed := c.cmd.Fact("ref:" + c.repo().Common + ":" + ref); !changed && strings.HasPrefix(ref, prefix) {
			refs = append(refs, ref)
		}
	}
	for rest, fact := range c.cmd.Facts("ref:" + c.repo().Common + ":" + prefix) {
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
		if previous, moved := c.cmd.Fact("previous:" + c.repo().GitDir); moved {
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
