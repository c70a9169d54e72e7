package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/shellwords"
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

// aliasKeys returns the settings that can define an alias. Only a recent git reads the second.
func aliasKeys(name string) []string {
	return []string{"alias." + strings.ToLower(name), "alias." + name + ".command"}
}

// Expand splits the arguments of a git command that is about to run in this process's folder and environment. It asks
// git for the aliases, and expands all but those that are shell scripts.
func Expand(args []string) (globals []string, subcommand string, rest []string) {
	for range maxAliases {
		operands := GlobalOptions(args).Operands
		globals = args[:len(args)-len(operands)]
		subcommand, rest = getopt.Shift(operands)
		if IsBuiltin(subcommand) {
			break
		}

		alias := ""
		for _, key := range aliasKeys(subcommand) {
			answer := repo.Query("", nil, slices.Concat(globals, []string{"config", "--get", key})...)
			alias = cmp.Or(alias, strings.TrimSpace(answer.Output))
		}
		if alias == "" || alias[0] == '!' {
			break
		}

		words, isLiteral := shellwords.Split(alias)
		if !isLiteral { // Git gives no meaning to characters such as "$" and "*".
			words = strings.Fields(alias)
		}
		args = slices.Concat(globals, words, rest)
	}
	return globals, subcommand, rest
}

// alias returns the text that git would put in place of the subcommand, or "". That is a configured alias or, with
// help.autocorrect, the command that git would guess, such as "push" for "psuh".
func (c *Call) alias() string {
	if IsBuiltin(c.Subcommand) {
		return ""
	}

	settings := c.config()
	for _, key := range aliasKeys(c.Subcommand) {
		if alias := settings.last(key); alias != "" {
			return alias
		}
	}

	mode := strings.ToLower(settings.last("help.autocorrect"))
	if mode == "" || wordlist.Has("0 false off no never show prompt", mode) {
		return ""
	}
	return c.autocorrection()
}

// autocorrection asks git which command it would run for a misspelt one. Git runs a guess only if there is a single
// candidate, so otherwise the result is "".
func (c *Call) autocorrection() string {
	const letters = "abcdefghijklmnopqrstuvwxyz-"
	env := c.configEnv()
	existing := strings.Fields(c.gitOutput(env, "--list-cmds=main,others"))
	if strings.Trim(strings.ToLower(c.Subcommand), letters) != "" || slices.Contains(existing, c.Subcommand) {
		return ""
	}

	// For a name that is not a command, "git help" lists the similar ones on standard error, each after a tab.
	var candidates []string
	answer := c.askGit(env, "-c", "help.autocorrect=0", "help", "--exclude-guides", c.Subcommand)
	for line := range strings.Lines(answer.Stderr) {
		if strings.HasPrefix(line, "\t") {
			candidates = append(candidates, strings.TrimSpace(line))
		}
	}
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}

// runAlias follows the script of an alias that starts with "!". Git runs such a script at the top of the working tree,
// and passes on its arguments and -c settings.
func (c *Call) runAlias(script string) shell.Status {
	if len(c.Args) > 0 {
		script += ` "$@"`
	}
	return c.cmd.Shell(script, cmp.Or(c.Repo().Top, c.dir), c.Args, "GIT_CONFIG_PARAMETERS="+c.configParameters)
}
