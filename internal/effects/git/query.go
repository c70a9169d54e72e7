package git

import (
	"cmp"
	"path/filepath"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
)

// query answers the read-only commands whose output or status commonly feeds another command.
// An option that is not modelled makes the output unknown.
func (c *Call) query() (status shell.Status, answered bool) {
	o := getopt.Parse(c.Args, "")
	name := o.Operand(0)

	switch c.Subcommand {
	case "branch":
		return c.queryBranch(o)
	case "remote":
		return c.queryRemote(o)
	case "config":
		return c.queryConfig()
	case "rev-parse":
		return c.revParse(o), true
	case "name-rev":
		if o.Has("--name-only") && o.Only("--name-only") && name == "HEAD" {
			return c.answer(shorten(strings.Replace(c.head(), detached, shell.Unknown, 1))), true
		}
	case "describe":
		if c.cmd.Captured() && o.Value("--abbrev") == "0" && !o.Has("--all", "--always") {
			const anyTag = shell.Unknown + "(a tag)" // which one does not matter
			c.setRef(tags+anyTag, true)
			return c.answer(anyTag), true
		}
	case "ls-files":
		c.listFiles(o)
		return shell.Likely, true
	case "symbolic-ref":
		if len(o.Operands) == 1 && o.Only("-q --quiet --short") {
			return c.answerRef(c.symbolicTarget(name), o.Has("--short")), true
		}
	case "show-ref":
		if name != "" && o.Only("-q --quiet --verify") {
			c.cmd.Print(shell.Unknown)
			return c.verify(name), true
		}
	case "grep":
		c.grepFiles()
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

func (c *Call) queryBranch(o getopt.Options) (status shell.Status, answered bool) {
	if !c.cmd.Captured() {
		return shell.Likely, o.Has("--show-current")
	}

	head := c.head()
	if o.Has("--show-current") {
		if strings.HasPrefix(head, heads) || head == shell.Unknown {
			c.cmd.Print(shorten(head) + "\n")
		}
		return shell.Succeeds, true
	}

	pattern := cmp.Or(o.Operand(0), "*")
	isListing := o.Only("--list") && (len(o.Operands) == 0 || len(o.Operands) == 1 && o.Has("--list"))
	isSimple := !strings.ContainsAny(strings.Replace(pattern, "*", "", 1), "*?[")
	if !isListing || !isSimple || !shell.Known(pattern+head) || head == detached {
		return shell.Unsure, false
	}

	var listing strings.Builder
	for _, ref := range c.refs(heads) {
		mark := "  "
		if ref == head {
			mark = "* "
		}
		if _, matches := mapGlob(heads+pattern, "", ref); matches {
			listing.WriteString(mark + shorten(ref) + "\n")
		}
	}
	c.cmd.Print(listing.String())
	return shell.Succeeds, true
}

func (c *Call) queryRemote(o getopt.Options) (status shell.Status, answered bool) {
	switch name := o.Operand(1); {
	case !c.cmd.Captured() || !o.Only("") || !shell.Known(name+c.repo().Common):
	case len(o.Operands) == 0:
		return c.answer(strings.Join(c.config().remotes(), "\n")), true
	case o.Operand(0) == "get-url":
		return c.answer(c.config().last("remote." + name + ".url")), true
	}
	return shell.Unsure, false
}

func (c *Call) queryConfig() (status shell.Status, answered bool) {
	action, o := c.configCommand()
	key := o.Operand(0)
	if action != getting || !c.cmd.Captured() || !o.Only("--get --default") || !shell.Known(key+c.repo().Common) {
		return shell.Unsure, false
	}
	return c.answer(cmp.Or(c.config().last(canonical(key)), o.Value("--default"))), true
}

// listFiles models git ls-files, by asking git the same.
func (c *Call) listFiles(o getopt.Options) {
	const modelled = "-z -c --cached -m --modified -o --others -i --ignored -d --deleted --exclude-standard"
	if !o.Only(modelled) || !shell.Known(strings.Join(c.Args, "")) || !c.cmd.ListsFiles() {
		c.cmd.Print(shell.Unknown)
		return
	}
	c.printFiles()
}

// grepFiles models git grep -l, by asking git the same.
func (c *Call) grepFiles() {
	const modelled = "-l -L --files-with-matches --name-only -z -e -E -F -P -i -w -I --untracked"
	o := getopt.Parse(c.Args, "-e=")
	listsNames := o.Has("-l", "-L", "--files-with-matches", "--name-only")
	if !listsNames || !o.Only(modelled) || !shell.Known(strings.Join(c.Args, "")) || !c.cmd.ListsFiles() {
		c.cmd.Print(shell.Unknown)
		return
	}
	c.printFiles()
}

// printFiles runs the command itself, which must be one that only lists files.
func (c *Call) printFiles() {
	here := []string{"-C", paths.Physical(c.dir), "--work-tree", c.repo().Top, c.Subcommand, "-z"}
	output := c.git(nil, append(here, c.Args...)...)
	c.cmd.PrintFiles(text.Records(output))
}

// symbolicTarget returns what git symbolic-ref prints, or "" where it fails.
func (c *Call) symbolicTarget(name string) string {
	switch {
	case name != "HEAD":
		return c.symbolic(name)
	case c.head() == detached:
		return ""
	}
	return c.head()
}

func (c *Call) answerRef(ref string, short bool) shell.Status {
	if short {
		ref = shorten(ref)
	}
	return c.answer(ref)
}

// answer prints a line. Having none to print is taken for a failure.
func (c *Call) answer(text string) shell.Status {
	if text == "" {
		return shell.Unlikely
	}

	c.cmd.Print(text + "\n")
	if !shell.Known(text) {
		return shell.Likely
	}
	return shell.Succeeds
}

func (c *Call) revParse(o getopt.Options) shell.Status {
	name := o.Operand(0)
	isOnly := func(option string) bool { return o.Has(option) && o.Only(option+" --path-format") && name == "" }
	namesRef := o.Has("--abbrev-ref", "--symbolic-full-name") &&
		o.Only("--abbrev-ref --symbolic-full-name --verify -q --quiet")

	switch {
	case isOnly("--show-toplevel"):
		return c.answer(c.repo().Top)
	case isOnly("--show-cdup"):
		if up, err := filepath.Rel(paths.Physical(c.dir), c.repo().Top); err == nil {
			c.cmd.Print(strings.TrimPrefix(filepath.ToSlash(up)+"/", "./") + "\n")
			return shell.Succeeds
		}
	case isOnly("--git-common-dir"), isOnly("--git-dir"), isOnly("--absolute-git-dir"):
		return c.answer(c.gitFolder(o))
	case namesRef && len(o.Operands) == 1 && !strings.Contains(name, "{push}"):
		return c.answerRef(c.resolve(name), o.Has("--abbrev-ref"))
	}

	c.cmd.Print(shell.Unknown)
	if len(o.Operands) == 1 && o.Has("--verify") {
		return c.verify(name)
	}
	return shell.Likely
}

// gitFolder spells the repository's folder as git does: relative at the top of its first working tree.
func (c *Call) gitFolder(o getopt.Options) string {
	dir := c.repo().GitDir
	if o.Has("--git-common-dir") {
		dir = c.repo().Common
	}
	if dir == filepath.Join(paths.Physical(c.dir), ".git") && !o.Has("--absolute-git-dir", "--path-format") {
		return ".git"
	}
	return dir
}

// verify says whether a name stands for a commit.
func (c *Call) verify(name string) shell.Status {
	ref := c.resolve(name)
	if !shell.Known(ref+c.repo().Common) || ref == "" && (c.noted(fetched) || isRevision(name)) {
		return shell.Unsure
	}
	return shell.StatusOf(ref != "")
}
