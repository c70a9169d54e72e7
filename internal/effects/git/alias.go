package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/wordlist"
)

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

// alias returns the text that git would put in place of the subcommand, or "". That is a configured alias or, with
// help.autocorrect, the command that git would guess, such as "push" for "psuh".
func (c *Call) alias() string {
	if IsBuiltin(c.Subcommand) {
		return ""
	}

	settings := c.config()
	if alias := settings.last("alias." + strings.ToLower(c.Subcommand)); alias != "" {
		return alias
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
