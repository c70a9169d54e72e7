// Package git predicts what the git commands of a shell line would do: where a push or a commit would land, which files
// a command would overwrite, and which branch is checked out afterwards. It never runs a command that changes anything.
//
// The shell walker hands each program to [Simulate], which reads git's global options, expands aliases, and shows the
// resulting [Call] to the caller. The caller asks what it needs to know, through [Call.Push], [Call.Commit] or
// [Call.Changes]. Simulate then records the command's effect on refs and configuration, for the commands that follow:
//
//	git switch -c topic && git push -u origin HEAD   # pushes topic, though it does not exist yet
//
// The state of a repository therefore has two layers. The stored state is what is on disk. It is read straight from
// git's files where that is simple, and otherwise from read-only git commands, whose answers a [Cache] keeps. On top of
// it lie the changes made earlier in the line, which are kept as facts of the walk (see [shell.Command.Record]).
//
// Any name or path may contain [shell.Unknown], for text that only running the line would reveal. Most models return a
// [shell.Status], which tells the walker whether to follow the "&&" or the "||" after the command.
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
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
)

// Call is one git command, after its global options have been read and its aliases expanded.
type Call struct {
	Subcommand string
	Args       []string
	// Options holds the same arguments, parsed.
	getopt.Options

	cmd              *shell.Command
	dir              string     // The working directory, after any -C.
	gitDir           string     // The value of --git-dir or GIT_DIR.
	workTree         string     // The value of --work-tree or GIT_WORK_TREE.
	configParameters string     // The -c settings, quoted as in GIT_CONFIG_PARAMETERS.
	located          *repo.Repo // The result of [Call.Repo], or nil until it is first needed.
	cache            *Cache
	skipped          bool // See [Call.Skip].
}

// Cache holds git's answers for the length of one analysis. The zero Cache is ready to use, and is safe to share
// between goroutines.
type Cache struct {
	queries sync.Map // Each value is a func() repo.Answer, which starts git only on its first call.
	packed  sync.Map // This holds the text of each repository's packed-refs file.
}

// IsProgram reports whether a program takes git's own command line.
func IsProgram(name string) bool { return name == "git" || name == "hub" }

// Simulate models cmd, and reports whether it is a git command. It passes the command to see before it records the
// command's effects, so see observes the repository as the command finds it.
func Simulate(cmd *shell.Command, cache *Cache, see func(*Call)) (shell.Status, bool) {
	args := cmd.Args[1:]
	subcommand, isDashed := strings.CutPrefix(cmd.Name, "git-")

	switch {
	case checksOutPullRequest(cmd.Name, args):
		return (&Call{cmd: cmd, cache: cache, dir: cmd.Dir}).moveHead(shell.Unknown), true
	case isDashed && IsBuiltin(subcommand):
		args = append([]string{subcommand}, args...)
	case IsProgram(cmd.Name):
	case shell.Known(cmd.Name) || !slices.Contains(args, "push"): // "$GIT push" may well be git.
		return shell.Unsure, false
	}

	c := &Call{
		cmd:              cmd,
		cache:            cache,
		dir:              cmd.Dir,
		gitDir:           cmd.Env("GIT_DIR"),
		workTree:         cmd.Env("GIT_WORK_TREE"),
		configParameters: cmd.Env("GIT_CONFIG_PARAMETERS"),
	}
	return c.run(args, see), true
}

// checksOutPullRequest recognises commands such as "gh pr checkout 12", which switch to a branch whose name only the
// server knows.
func checksOutPullRequest(program string, args []string) bool {
	if !wordlist.Has("gh glab hub", program) || len(args) < 2 {
		return false
	}
	if args[0] == "issue" && args[1] == "develop" {
		return getopt.Parse(args, "-b= -n= -R=").Has("-c", "--checkout")
	}
	isShortForm := program == "gh" && args[0] == "co"
	return isShortForm || wordlist.Has("pr mr", args[0]) && wordlist.Has("checkout co", args[1])
}

// IsCertainlyGit reports whether the program is known to be git. It is false for "$GIT push".
func (c *Call) IsCertainlyGit() bool { return shell.Known(c.cmd.Name) }

// run expands aliases until it reaches a real subcommand, which it shows to see and then simulates.
func (c *Call) run(args []string, see func(*Call)) shell.Status {
	args, alias := expandAliases(args, func(globals []string, key string) string {
		soFar := *c
		soFar.applyGlobalOptions(GlobalOptions(globals))
		return soFar.config().last(key)
	})

	o := GlobalOptions(args)
	c.applyGlobalOptions(o)
	c.Subcommand = c.autocorrect(o.Operand(0))
	c.Args = o.After(1)
	c.Options = Options(c.Subcommand, c.Args)

	switch {
	case c.Subcommand == "" || o.Has("--help", "-h", "--version"):
		c.cmd.Print(shell.Unknown)
		return shell.Likely
	case alias != "":
		return c.runAlias(alias[1:])
	}
	see(c)
	return c.simulate()
}

// applyGlobalOptions takes in the options that choose the repository or add configuration.
func (c *Call) applyGlobalOptions(o getopt.Options) {
	for _, dir := range o.Values("-C") {
		c.dir = shell.Join(c.dir, dir)
	}
	c.gitDir = cmp.Or(o.Value("--git-dir"), c.gitDir)
	c.workTree = cmp.Or(o.Value("--work-tree"), c.workTree)

	settings := o.Values("-c")
	for _, pair := range o.Values("--config-env") {
		key, variable, _ := strings.Cut(pair, "=")
		settings = append(settings, key+"="+c.cmd.Env(variable))
	}
	for _, setting := range settings {
		quoted := "'" + strings.ReplaceAll(setting, "'", `'\''`) + "'"
		c.configParameters = strings.TrimSpace(c.configParameters + " " + quoted)
	}
}

// OnlyEditsRefs reports whether the model of the command does no more than change refs or configuration.
func (c *Call) OnlyEditsRefs() bool {
	if wordlist.Has("branch config remote symbolic-ref", c.Subcommand) {
		return !c.cmd.Captured() // In "$(git branch --show-current)", the output is modelled too.
	}

	if c.Subcommand == "pull" {
		return len(c.Operands) < 2 // Only the pull of a named branch can count as a commit.
	}

	const editors = "checkout switch worktree clone init fetch tag stash reset restore"
	return wordlist.Has(editors, c.Subcommand)
}

// ReadsRefs reports whether the model of the command depends on refs or configuration.
func (c *Call) ReadsRefs() bool {
	const readers = "push send-pack http-push subtree commit rev-parse show-ref name-rev " +
		"branch config remote symbolic-ref"
	reads := wordlist.Has(readers, c.Subcommand) || commitsFromOthers(c.Subcommand) || !IsBuiltin(c.Subcommand)
	return reads && !c.OnlyEditsRefs()
}

// Skip leaves the command unmodelled, which saves reading the disk and starting git. It is safe if [Call.OnlyEditsRefs]
// is true, and [Call.ReadsRefs] is false for every later command of the line.
func (c *Call) Skip() { c.skipped = true }

// simulate records what the command would change, and gives the walker the output that the command would print.
func (c *Call) simulate() shell.Status {
	if !c.skipped {
		if status, answered := c.simulateQuery(); answered {
			return status
		}
	}

	c.cmd.Print(shell.Unknown)
	c.cmd.MarkFilesChanged()
	if c.skipped {
		return shell.Likely
	}

	if wordlist.Has("commit stash reset", c.Subcommand) || c.MayChangeFiles() || c.Has("--abort", "--continue") {
		c.recordEvent(changesPutAway)
	}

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
		c.createUnbornBranch()
	case "commit", "merge", "cherry-pick", "am", "reset":
		c.createUnbornBranch()
	case "tag", "update-ref", "symbolic-ref", "stash":
		c.editRef()
	case "submodule":
		c.submodule()
	}
	return shell.Likely
}

// submodule follows the script of "git submodule foreach" in each submodule that is checked out.
func (c *Call) submodule() {
	verb, rest := getopt.Shift(getopt.Parse(c.Args, "+").Operands)
	if verb != "foreach" {
		return
	}

	script := strings.Join(getopt.Parse(rest, "+").Operands, " ")
	declared := c.gitOutput(nil, "config", "-z", "--file=.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	for _, entry := range text.Records(declared) {
		_, name, found := strings.Cut(entry, "\n")
		if dir := filepath.Join(c.Repo().Top, name); found && paths.Exists(filepath.Join(dir, ".git")) {
			c.cmd.Shell(script, dir, nil)
		}
	}
}

// path resolves a file name against the directory in which git runs.
func (c *Call) path(name string) string { return filepath.Clean(shell.Join(c.dir, name)) }

// Cwd returns the directory in which git would run, after any -C.
func (c *Call) Cwd() string { return c.dir }

// Input returns the text of a small file that the command is given or, for "", of its standard input.
func (c *Call) Input(name string) string { return c.cmd.Input(name) }
