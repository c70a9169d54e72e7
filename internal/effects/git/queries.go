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

// simulateQuery models the read-only commands whose output or status commonly feeds another command, as in "git push
// origin $(git branch --show-current)". An option that is not modelled makes the output unknown. Answered is false if
// the command is not such a query.
func (c *Call) simulateQuery() (status shell.Status, answered bool) {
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
			return c.printLine(shortRef(strings.Replace(c.head(), detached, shell.Unknown, 1))), true
		}
	case "describe":
		if c.cmd.Captured() && o.Value("--abbrev") == "0" && !o.Has("--all", "--always") {
			// In "git push origin $(git describe --abbrev=0)", all that matters is that the name is a tag.
			const anyTag = shell.Unknown + "(a tag)"
			c.setRef(tags+anyTag, true)
			return c.printLine(anyTag), true
		}
	case "ls-files":
		c.listFiles(o.Only("-z -c --cached -m --modified -o --others -i --ignored -d --deleted --exclude-standard"))
		return shell.Likely, true
	case "symbolic-ref":
		if len(o.Operands) == 1 && o.Only("-q --quiet --short") {
			return c.printRef(c.symbolicRefOutput(name), o.Has("--short")), true
		}
	case "show-ref":
		if name != "" && o.Only("-q --quiet --verify") {
			c.cmd.Print(shell.Unknown)
			return c.verify(name), true
		}
	case "grep":
		c.listFiles(grepOnlyLists(c.Args))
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
func (c *Call) queryBranch(o getopt.Options) (status shell.Status, answered bool) {
	if !c.cmd.Captured() {
		return shell.Likely, o.Has("--show-current")
	}

	head := c.head()
	if o.Has("--show-current") {
		if strings.HasPrefix(head, heads) || head == shell.Unknown {
			c.cmd.Print(shortRef(head) + "\n")
		}
		return shell.Succeeds, true
	}

	pattern := cmp.Or(o.Operand(0), "*")
	hasPattern := len(o.Operands) == 1 && o.Has("--list")
	isListing := o.Only("--list") && (len(o.Operands) == 0 || hasPattern)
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
func (c *Call) queryRemote(o getopt.Options) (status shell.Status, answered bool) {
	switch name := o.Operand(1); {
	case !c.cmd.Captured() || !o.Only("") || !shell.Known(name+c.Repo().Common):
	case len(o.Operands) == 0:
		return c.printLine(strings.Join(c.config().remotes(), "\n")), true
	case o.Operand(0) == "get-url":
		return c.printLine(c.config().last("remote." + name + ".url")), true
	}
	return shell.Unsure, false
}

// queryConfig models a "git config" that gets one value.
func (c *Call) queryConfig() (status shell.Status, answered bool) {
	action, o := c.configCommand()
	key := o.Operand(0)
	isPlainGet := action == configGet && o.Only("--get --default")
	if !isPlainGet || !c.cmd.Captured() || !shell.Known(key+c.Repo().Common) {
		return shell.Unsure, false
	}
	return c.printLine(cmp.Or(c.config().last(canonicalKey(key)), o.Value("--default"))), true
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

// grepOnlyLists reports whether the arguments of "git grep" ask for file names, with no option that could run a
// program, as --open-files-in-pager does.
func grepOnlyLists(args []string) bool {
	const harmless = "-l -L --files-with-matches --name-only -z -e -E -F -P -i -w -I --untracked"
	o := getopt.Parse(args, "-e=")
	return o.Has("-l", "-L", "--files-with-matches", "--name-only") && o.Only(harmless)
}

// symbolicRefOutput returns what "git symbolic-ref name" prints, or "" where it fails.
func (c *Call) symbolicRefOutput(name string) string {
	switch {
	case name != "HEAD":
		return c.resolveSymbolic(name)
	case c.head() == detached:
		return ""
	}
	return c.head()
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
func (c *Call) revParse(o getopt.Options) shell.Status {
	name := o.Operand(0)
	isOnly := func(option string) bool { return o.Has(option) && o.Only(option+" --path-format") && name == "" }
	namesRef := o.Has("--abbrev-ref", "--symbolic-full-name") &&
		o.Only("--abbrev-ref --symbolic-full-name --verify -q --quiet")

	switch {
	case isOnly("--show-toplevel"):
		return c.printLine(c.Repo().Top)
	case isOnly("--show-cdup"):
		if up, err := filepath.Rel(paths.Physical(c.dir), c.Repo().Top); err == nil {
			c.cmd.Print(strings.TrimPrefix(filepath.ToSlash(up)+"/", "./") + "\n")
			return shell.Succeeds
		}
	case isOnly("--git-common-dir"), isOnly("--git-dir"), isOnly("--absolute-git-dir"):
		return c.printLine(c.gitFolder(o))
	case namesRef && len(o.Operands) == 1 && !strings.Contains(name, "{push}"):
		return c.printRef(c.resolve(name), o.Has("--abbrev-ref"))
	}

	c.cmd.Print(shell.Unknown)
	if len(o.Operands) == 1 && o.Has("--verify") {
		return c.verify(name)
	}
	return shell.Likely
}

// gitFolder spells the repository's git folder as rev-parse does. That is ".git" at the top of the main working tree,
// and otherwise an absolute path.
func (c *Call) gitFolder(o getopt.Options) string {
	dir := c.Repo().GitDir
	if o.Has("--git-common-dir") {
		dir = c.Repo().Common
	}
	if dir == filepath.Join(paths.Physical(c.dir), ".git") && !o.Has("--absolute-git-dir", "--path-format") {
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
