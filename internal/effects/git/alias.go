package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
)

// maxAliases bounds a chain of aliases, which may be a loop.
const maxAliases = 10

// IsBuiltin reports whether name is one of git's common commands. Git ignores an alias of such a name.
func IsBuiltin(name string) bool {
	const builtins = `
		add am apply archive bisect blame branch bundle cat-file check-attr check-ignore checkout cherry cherry-pick
		clean clone commit config count-objects describe diff diff-files diff-index diff-tree difftool fetch
		for-each-ref format-patch fsck gc grep hash-object help http-push init log ls-files ls-remote ls-tree
		maintenance merge merge-base merge-tree mergetool mv name-rev notes prune pull push range-diff rebase reflog
		remote repack reset restore rev-list rev-parse revert rm send-pack shortlog show show-branch show-ref
		sparse-checkout stash status submodule subtree switch symbolic-ref tag update-index update-ref verify-commit
		version worktree`
	return wordlist.Has(builtins, name)
}

// expandAliases replaces the aliases in git's arguments, up to a real subcommand or an alias that is a shell script,
// which it returns with its "!". Setting looks up a key of the configuration, given git's global options.
func expandAliases(args []string, setting func(globals []string, key string) string) (_ []string, script string) {
	for range maxAliases {
		globals, name, rest := split(args)
		if name == "" || IsBuiltin(name) {
			break
		}

		// Only a recent git reads the second key.
		alias := cmp.Or(setting(globals, "alias."+strings.ToLower(name)), setting(globals, "alias."+name+".command"))
		if alias == "" || alias[0] == '!' {
			return args, alias
		}

		words, isLiteral := shellwords.Split(alias)
		if !isLiteral { // Git gives no meaning to characters such as "$" and "*".
			words = strings.Fields(alias)
		}
		args = slices.Concat(globals, words, rest)
	}
	return args, ""
}

func split(args []string) (globals []string, subcommand string, rest []string) {
	operands := GlobalOptions(args).Operands
	subcommand, rest = getopt.Shift(operands)
	return args[:len(args)-len(operands)], subcommand, rest
}

// Expand splits the arguments of a git command that is about to run in this process's folder and environment. It asks
// git for the aliases, and expands all but those that are shell scripts.
func Expand(args []string) (globals []string, subcommand string, rest []string) {
	args, _ = expandAliases(args, func(globals []string, key string) string {
		answer := repo.Query("", nil, slices.Concat(globals, []string{"config", "--get", key})...)
		return strings.TrimSpace(answer.Output)
	})
	return split(args)
}

// autocorrect returns "push" for a name such as "psuh" if help.autocorrect has git run its guess, and else the name.
func (c *Call) autocorrect(name string) string {
	if IsBuiltin(name) || text.Misspelt(name, []string{"push"}) == "" {
		return name
	}
	mode := strings.ToLower(c.config().last("help.autocorrect"))
	if mode == "" || wordlist.Has("0 false off no never show prompt", mode) {
		return name
	}
	return "push"
}

// runAlias follows the script of an alias that starts with "!". Git runs such a script at the top of the working tree,
// and passes on its arguments and -c settings.
func (c *Call) runAlias(script string) shell.Status {
	if len(c.Args) > 0 {
		script += ` "$@"`
	}
	return c.cmd.Shell(script, cmp.Or(c.Repo().Top, c.dir), c.Args, "GIT_CONFIG_PARAMETERS="+c.configParameters)
}
