// Package git models what git commands would do, from the repository's files and read-only queries.
// Start with [Simulate]. Changes made earlier in a line are kept as the walk's facts, on top of what is on disk.
package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wordlist"
)

// Call is one git command, with global options read and aliases expanded.
type Call struct {
	Subcommand string
	Args       []string
	// OnSwitch, if set, is told of a change of branch that git may refuse, and says whether to take it as refused.
	OnSwitch func(*Switch) (refused bool)

	cmd        *shell.Command
	dir        string
	gitDir     string
	workTree   string
	parameters string // -c settings, as GIT_CONFIG_PARAMETERS spells them
	located    *repo.Repo
	cache      *Cache
	skipped    bool
}

// Cache holds git's answers for the length of one analysis. It is safe to share between goroutines.
type Cache struct {
	questions sync.Map // each a func() repo.Answer, which starts git once
}

// IsProgram reports whether a program takes git's own command line.
func IsProgram(name string) bool { return name == "git" || name == "hub" }

// Simulate models cmd if it is git, after showing it to see.
func Simulate(cmd *shell.Command, cache *Cache, see func(*Call)) (shell.Status, bool) {
	args := cmd.Args[1:]
	subcommand, isDashed := strings.CutPrefix(cmd.Name, "git-")

	switch {
	case checksOutPullRequest(cmd.Name, args):
		(&Call{cmd: cmd, cache: cache, dir: cmd.Dir}).moveHead(shell.Unknown)
		return shell.Likely, true
	case isDashed && IsBuiltin(subcommand):
		args = append([]string{subcommand}, args...)
	case IsProgram(cmd.Name):
	case shell.Known(cmd.Name) || !slices.Contains(args, "push"): // $GIT push may well be git
		return shell.Unsure, false
	}

	c := &Call{
		cmd:        cmd,
		cache:      cache,
		dir:        cmd.Dir,
		gitDir:     cmd.Env("GIT_DIR"),
		workTree:   cmd.Env("GIT_WORK_TREE"),
		parameters: cmd.Env("GIT_CONFIG_PARAMETERS"),
	}
	return c.run(args, see), true
}

func checksOutPullRequest(program string, args []string) bool {
	if !wordlist.Has("gh glab hub", program) || len(args) < 2 {
		return false
	}
	return args[0] == "co" && program == "gh" || wordlist.Has("pr mr", args[0]) && args[1] == "checkout"
}

// Certain reports whether the program is known to be git.
func (c *Call) Certain() bool { return shell.Known(c.cmd.Name) }

// GlobalOptions reads git's arguments up to its subcommand, which is the first operand.
func GlobalOptions(args []string) getopt.Options {
	return getopt.Parse(args, "+ -C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source=")
}

func (c *Call) run(args []string, see func(*Call)) shell.Status {
	const maxAliases = 10
	for range maxAliases {
		o := GlobalOptions(args)
		c.applyGlobalOptions(o)
		c.Subcommand = o.Operand(0)
		c.Args = o.After(1)
		if c.Subcommand == "" || o.Has("--help", "-h", "--version") {
			c.cmd.Print(shell.Unknown)
			return shell.Likely
		}

		alias := c.alias()
		if script, isScript := strings.CutPrefix(alias, "!"); isScript {
			return c.runAlias(script)
		}
		if words, _ := shellwords.Split(alias); len(words) > 0 {
			args = slices.Concat(words, c.Args)
			continue
		}

		see(c)
		return c.effect()
	}
	return shell.Fails
}

func (c *Call) applyGlobalOptions(o getopt.Options) {
	for _, dir := range o.Values("-C") {
		c.dir = shell.Join(c.dir, dir)
		c.located = nil
	}
	c.gitDir = cmp.Or(o.Value("--git-dir"), c.gitDir)
	c.workTree = cmp.Or(o.Value("--work-tree"), c.workTree)

	settings := o.Values("-c")
	for _, pair := range o.Values("--config-env") {
		key, variable, _ := strings.Cut(pair, "=")
		settings = append(settings, key+"="+c.cmd.Env(variable))
	}
	for _, setting := range settings {
		c.parameters = strings.TrimSpace(c.parameters + " '" + strings.ReplaceAll(setting, "'", `'\''`) + "'")
	}
}

// OnlyEditsRefs reports whether all that is modelled of the command is a change to refs or configuration.
func (c *Call) OnlyEditsRefs() bool {
	if wordlist.Has("branch config remote symbolic-ref", c.Subcommand) {
		return !c.cmd.Captured()
	}

	const editors = "checkout switch worktree clone init fetch pull tag stash reset restore add merge"
	return wordlist.Has(editors, c.Subcommand)
}

// ReadsRefs reports whether what is modelled of the command depends on refs or configuration.
func (c *Call) ReadsRefs() bool {
	const readers = "push send-pack http-push subtree commit rev-parse show-ref name-rev " +
		"branch config remote symbolic-ref"
	return !c.OnlyEditsRefs() && (wordlist.Has(readers, c.Subcommand) || !IsBuiltin(c.Subcommand))
}

// Skip leaves the command unmodelled, which spares the disk and git. It is for one that [Call.OnlyEditsRefs], in a
// line where no later one [Call.ReadsRefs].
func (c *Call) Skip() { c.skipped = true }

// effect records what the command changes and prints what it would print.
func (c *Call) effect() shell.Status {
	if !c.skipped {
		if status, answered := c.query(); answered {
			return status
		}
	}

	c.cmd.Print(shell.Unknown)
	c.cmd.Disturb()
	if c.skipped {
		return shell.Likely
	}

	c.noteTidying()
	switch c.Subcommand {
	case "checkout", "switch":
		return c.checkout()
	case "branch":
		return c.branch()
	case "rebase":
		return c.rebase()
	case "worktree":
		return c.worktree()
	case "init":
		c.initialize()
	case "clone":
		c.clone()
	case "config":
		c.configure()
	case "remote":
		c.remote()
	case "fetch":
		c.fetch()
	case "pull":
		c.fetch()
		c.startBranch()
	case "commit", "merge", "cherry-pick", "am", "reset":
		c.startBranch()
	case "tag", "update-ref", "symbolic-ref", "stash":
		c.editRef()
	case "bisect":
		c.bisect()
	case "submodule":
		c.submodule()
	}
	return shell.Likely
}

// startBranch creates the current branch, which does not exist until it has a commit.
func (c *Call) startBranch() {
	if head := c.head(); strings.HasPrefix(head, heads) && shell.Known(head) && !c.hasRef(head) {
		c.setRef(head, true)
	}
}

func (c *Call) bisect() {
	if !slices.Equal(c.Args, []string{"reset"}) {
		return
	}
	if start := heads + repo.ReadLine(c.repo().GitDir+"/BISECT_START"); c.hasRef(start) {
		c.moveHead(start)
	}
}

// submodule follows the script of git submodule foreach.
func (c *Call) submodule() {
	o := getopt.Parse(c.Args, "+")
	if o.Operand(0) != "foreach" {
		return
	}

	script := strings.Join(getopt.Parse(o.After(1), "+").Operands, " ")
	declared := c.git(nil, "config", "-z", "--file=.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	for entry := range strings.SplitSeq(declared, "\x00") {
		_, name, found := strings.Cut(entry, "\n")
		if dir := filepath.Join(c.repo().Top, name); found && paths.Exists(filepath.Join(dir, ".git")) {
			c.cmd.Shell(script, dir, nil)
		}
	}
}

func (c *Call) path(name string) string { return filepath.Clean(shell.Join(c.dir, name)) }
