package git

import (
	"cmp"
	"path/filepath"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
)

// simulateQuery models the read-only commands whose output or status commonly feeds another command, as in "git push
// origin $(git branch --show-current)". An option that is not modelled makes the output unknown. Answered is false if
// the command is not such a query.
func (c *Call) simulateQuery() (status shell.Status, answered bool) {
	name := c.Operand(0)

	switch c.Subcommand {
	case "branch":
		return c.queryBranch()
	case "remote":
		return c.queryRemote()
	case "config":
		getsOne := len(c.Operands) == 1 && c.Only("--get --default") && !c.configuresOtherFile()
		if getsOne && c.cmd.Captured() && shell.Known(name+c.Repo().Common) {
			return c.printLine(cmp.Or(c.config().last(canonicalKey(name)), c.Value("--default"))), true
		}
	case "rev-parse":
		return c.revParse(), true
	case "name-rev":
		if c.Has("--name-only") && c.Only("--name-only") && name == "HEAD" {
			return c.printLine(shortRef(strings.Replace(c.head(), detached, shell.Unknown, 1))), true
		}
	case "describe":
		if c.cmd.Captured() && c.Value("--abbrev") == "0" && !c.Has("--all", "--always") {
			// In "git push origin $(git describe --abbrev=0)", all that matters is that the name is a tag.
			const anyTag = shell.Unknown + "(a tag)"
			c.setRef(tags+anyTag, true)
			return c.printLine(anyTag), true
		}
	case "ls-files":
		c.listFiles(c.Only("-z -c --cached -m --modified -o --others -i --ignored -d --deleted --exclude-standard"))
		return shell.Likely, true
	case "symbolic-ref":
		if len(c.Operands) == 1 && c.Only("-q --quiet --short") {
			return c.symbolicRef(name), true
		}
	case "show-ref":
		if name != "" && c.Only("-q --quiet --verify") {
			c.cmd.Print(shell.Unknown)
			return c.verify(name), true
		}
	case "grep":
		// An option such as --open-files-in-pager could run a program.
		const harmless = "-l -L --files-with-matches --name-only -z -e -E -F -P -i -w -I --untracked"
		c.listFiles(c.Has("-l", "-L", "--files-with-matches", "--name-only") && c.Only(harmless))
		return shell.Unsure, true
	case "diff", "diff-index", "merge-base", "ls-remote":
		c.cmd.Print(shell.Unknown)
		return shell.Unsure, true
	case "status", "log", "show":
		c.cmd.Print(shell.Unknown)
		return shell.Likely, true
	}
	return shell.Unsure, false
}

// queryBranch models "git branch --show-current", and a plain listing whose pattern has at most one "*".
func (c *Call) queryBranch() (status shell.Status, answered bool) {
	if !c.cmd.Captured() {
		return shell.Likely, c.Has("--show-current")
	}

	head := c.head()
	if c.Has("--show-current") {
		if strings.HasPrefix(head, heads) || head == shell.Unknown {
			c.cmd.Print(shortRef(head) + "\n")
		}
		return shell.Succeeds, true
	}

	pattern := cmp.Or(c.Operand(0), "*")
	hasPattern := len(c.Operands) == 1 && c.Has("--list")
	isListing := c.Only("--list") && (len(c.Operands) == 0 || hasPattern)
	isSimple := !strings.ContainsAny(strings.Replace(pattern, "*", "", 1), "*?[")
	isKnown := shell.Known(pattern+head) && head != detached
	if !isListing || !isSimple || !isKnown {
		return shell.Unsure, false
	}

	var listing strings.Builder
	for _, ref := range c.refs(heads) {
		mark := "  "
		if ref == head {
			mark = "* "
		}
		if _, matches := mapGlob(heads+pattern, "", ref); matches {
			listing.WriteString(mark + shortRef(ref) + "\n")
		}
	}
	c.cmd.Print(listing.String())
	return shell.Succeeds, true
}

// queryRemote models "git remote" and "git remote get-url".
func (c *Call) queryRemote() (status shell.Status, answered bool) {
	switch name := c.Operand(1); {
	case !c.cmd.Captured() || !c.Only("") || !shell.Known(name+c.Repo().Common):
	case len(c.Operands) == 0:
		return c.printLine(strings.Join(c.config().remotes(), "\n")), true
	case c.Operand(0) == "get-url":
		return c.printLine(c.config().last("remote." + name + ".url")), true
	}
	return shell.Unsure, false
}

// listFiles models "git ls-files" or "git grep -l" by running the command itself. That is safe only if the caller has
// checked that the options do nothing but list files, which it says with onlyLists.
func (c *Call) listFiles(onlyLists bool) {
	if !onlyLists || !shell.Known(strings.Join(c.Args, "")) || !c.cmd.ListsFiles() {
		c.cmd.Print(shell.Unknown)
		return
	}

	here := []string{"-C", paths.Physical(c.dir), "--work-tree", c.Repo().Top, c.Subcommand, "-z"}
	output := c.gitOutput(nil, append(here, c.Args...)...)
	c.cmd.PrintFiles(text.Records(output))
}

// symbolicRef models "git symbolic-ref name", which fails for a ref that is not symbolic and for a detached HEAD.
func (c *Call) symbolicRef(name string) shell.Status {
	target := c.followSymbolic(name)
	if name == "HEAD" {
		target = c.head()
	}
	if target == name {
		return shell.Unlikely
	}
	return c.printRef(target, c.Has("--short"))
}

// printRef is like [Call.printLine], for a ref that may be wanted in its short form.
func (c *Call) printRef(ref string, short bool) shell.Status {
	if short {
		ref = shortRef(ref)
	}
	return c.printLine(ref)
}

// printLine prints the one line of a query's output. A query that has nothing to print is assumed to fail.
func (c *Call) printLine(text string) shell.Status {
	if text == "" {
		return shell.Unlikely
	}

	c.cmd.Print(text + "\n")
	if !shell.Known(text) {
		return shell.Likely
	}
	return shell.Succeeds
}

// revParse models the forms of "git rev-parse" that print a folder or a ref, or verify a name.
func (c *Call) revParse() shell.Status {
	name := c.Operand(0)
	isOnly := func(option string) bool { return c.Has(option) && c.Only(option+" --path-format") && name == "" }
	namesRef := c.Has("--abbrev-ref", "--symbolic-full-name") &&
		c.Only("--abbrev-ref --symbolic-full-name --verify -q --quiet")

	switch {
	case isOnly("--show-toplevel"):
		return c.printLine(c.Repo().Top)
	case isOnly("--show-cdup"):
		if up, err := filepath.Rel(paths.Physical(c.dir), c.Repo().Top); err == nil {
			c.cmd.Print(strings.TrimPrefix(filepath.ToSlash(up)+"/", "./") + "\n")
			return shell.Succeeds
		}
	case isOnly("--git-common-dir"), isOnly("--git-dir"), isOnly("--absolute-git-dir"):
		return c.printLine(c.gitFolder())
	case namesRef && len(c.Operands) == 1 && !strings.Contains(name, "{push}"):
		return c.printRef(c.resolve(name), c.Has("--abbrev-ref"))
	}

	c.cmd.Print(shell.Unknown)
	if len(c.Operands) == 1 && c.Has("--verify") {
		return c.verify(name)
	}
	return shell.Likely
}

// gitFolder spells the repository's git folder as rev-parse does. That is ".git" at the top of the main working tree,
// and otherwise an absolute path.
func (c *Call) gitFolder() string {
	dir := c.Repo().GitDir
	if c.Has("--git-common-dir") {
		dir = c.Repo().Common
	}
	if dir == filepath.Join(paths.Physical(c.dir), ".git") && !c.Has("--absolute-git-dir", "--path-format") {
		return ".git"
	}
	return dir
}

// verify returns the status of a command that succeeds if a name stands for a commit.
func (c *Call) verify(name string) shell.Status {
	ref := c.resolve(name)
	mayExistAnyway := ref == "" && (c.happened(fetched) || isRevision(name))
	if mayExistAnyway || !shell.Known(ref+c.Repo().Common) {
		return shell.Unsure
	}
	return shell.StatusOf(ref != "")
}
