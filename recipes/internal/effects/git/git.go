// Package git models what git commands would do, from the repository's files and read-only queries.
// Start with [Simulate]. Changes made earlier in a line are kept as the walk's facts, on top of what is on disk.
package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/repo"
)

// Call is one git command, with global options read and aliases expanded.
type Call struct {
	Subcommand string
	Args       []string

	cmd        *shell.Command
	dir        string
	gitDir     string
	workTree   string
	parameters string // -c settings, as GIT_CONFIG_PARAMETERS spells them
	located    *repo.Repo
	cache      Cache
}

// Cache holds git's answers for the length of one walk.
type Cache map[string]string

// Simulate models cmd if it is git, after showing it to see.
func Simulate(cmd *shell.Command, cache Cache, see func(*Call)) (shell.Status, bool) {
	c := &Call{cmd: cmd, cache: cache, dir: cmd.Dir}
	switch args := cmd.Args[1:]; {
	case cmd.Name == "gh" && len(args) > 1 && (args[0] == "co" || args[0] == "pr" && args[1] == "checkout"):
		c.moveHead(shell.Unknown)
		return shell.Likely, true
	case cmd.Name == "git", !shell.Known(cmd.Name) && slices.Contains(args, "push"):
		c.gitDir, c.workTree = cmd.Env("GIT_DIR"), cmd.Env("GIT_WORK_TREE")
		c.parameters = cmd.Env("GIT_CONFIG_PARAMETERS")
		return c.run(args, see), true
	}
	return shell.Unsure, false
}

// Certain reports whether the program is known to be git.
func (c *Call) Certain() bool { return shell.Known(c.cmd.Name) }

func (c *Call) run(args []string, see func(*Call)) shell.Status {
	const maxAliases = 10
	for range maxAliases {
		o := shell.ParseOptions(args, "+ -C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source=")
		c.globalOptions(o)
		if c.Subcommand, c.Args = o.Operand(0), o.After(1); c.Subcommand == "" || o.Has("--help", "-h", "--version") {
			return shell.Likely
		}
		alias := ""
		if !isBuiltin(c.Subcommand) {
			alias = c.config().last("alias." + strings.ToLower(c.Subcommand))
		}
		if script, isShell := strings.CutPrefix(alias, "!"); isShell {
			if len(c.Args) > 0 {
				script += ` "$@"`
			}
			return c.cmd.Shell(script, cmp.Or(c.repo().Top, c.dir), c.Args, "GIT_CONFIG_PARAMETERS="+c.parameters)
		}
		words, _ := shell.Split(alias)
		if len(words) == 0 {
			see(c)
			return c.effect()
		}
		args = slices.Concat(words, c.Args)
	}
	return shell.Fails
}

func (c *Call) globalOptions(o shell.Options) {
	for _, dir := range o.Values("-C") {
		c.dir, c.located = shell.Join(c.dir, dir), nil
	}
	c.gitDir, c.workTree = cmp.Or(o.Value("--git-dir"), c.gitDir), cmp.Or(o.Value("--work-tree"), c.workTree)
	settings := o.Values("-c")
	for _, pair := range o.Values("--config-env") {
		key, variable, _ := strings.Cut(pair, "=")
		settings = append(settings, key+"="+c.cmd.Env(variable))
	}
	for _, setting := range settings {
		c.parameters = strings.TrimSpace(c.parameters + " '" + strings.ReplaceAll(setting, "'", `'\''`) + "'")
	}
}

// isBuiltin spares the common commands a look at the configuration: git ignores an alias of a command's name.
func isBuiltin(name string) bool {
	const builtins = " add am apply archive bisect blame branch bundle cat-file check-ignore checkout cherry cherry-pick clean clone commit" +
		" config count-objects describe diff diff-index diff-tree fetch for-each-ref format-patch fsck gc grep hash-object help init log" +
		" ls-files ls-remote ls-tree merge merge-base mv name-rev notes pull push range-diff rebase reflog remote reset restore rev-list" +
		" rev-parse revert rm send-pack shortlog show show-ref sparse-checkout stash status submodule subtree switch symbolic-ref tag" +
		" update-index update-ref version worktree "
	return strings.Contains(builtins, " "+name+" ")
}

// effect records what the command changes and prints what it would print.
func (c *Call) effect() shell.Status {
	if status, answered := c.query(); answered {
		return status
	}
	c.cmd.Print(shell.Unknown)
	c.cmd.Disturb()
	switch c.Subcommand {
	case "checkout", "switch":
		return c.checkout()
	case "branch":
		return c.branch()
	case "rebase":
		c.rebase()
	case "worktree":
		return c.worktree()
	case "clone", "init":
		c.create()
	case "config":
		c.configure()
	case "remote":
		c.remote()
	case "fetch", "pull":
		c.fetch()
	case "tag", "update-ref", "symbolic-ref", "stash":
		c.editRef()
	case "bisect":
		if start := repo.ReadLine(c.repo().GitDir + "/BISECT_START"); slices.Equal(c.Args, []string{"reset"}) && c.hasRef(heads+start) {
			c.moveHead(heads + start)
		}
	case "submodule":
		if o := shell.ParseOptions(c.Args, "+"); o.Operand(0) == "foreach" {
			c.inSubmodules(strings.Join(shell.ParseOptions(o.After(1), "+").Operands, " "))
		}
	}
	return shell.Likely
}

func (c *Call) inSubmodules(script string) {
	for entry := range strings.SplitSeq(c.git(nil, "config", "-z", "--file=.gitmodules", "--get-regexp", `^submodule\..*\.path$`), "\x00") {
		if _, dir, found := strings.Cut(entry, "\n"); found && paths.Exists(filepath.Join(c.repo().Top, dir, ".git")) {
			c.cmd.Shell(script, filepath.Join(c.repo().Top, dir), nil)
		}
	}
}

func (c *Call) path(name string) string { return filepath.Clean(shell.Join(c.dir, name)) }
