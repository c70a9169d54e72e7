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

// alias returns what git would put in the place of the subcommand, or "".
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
	return c.correction()
}

// correction asks git which command it would run for a misspelt one. It runs one only if there is a single candidate.
func (c *Call) correction() string {
	const letters = "abcdefghijklmnopqrstuvwxyz-"
	env := c.configEnv()
	existing := strings.Fields(c.git(env, "--list-cmds=main,others"))
	if strings.Trim(strings.ToLower(c.Subcommand), letters) != "" || slices.Contains(existing, c.Subcommand) {
		return ""
	}

	var candidates []string
	answer := c.ask(env, "-c", "help.autocorrect=0", "help", "--exclude-guides", c.Subcommand)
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

// runAlias follows an alias that starts with "!".
func (c *Call) runAlias(script string) shell.Status {
	if len(c.Args) > 0 {
		script += ` "$@"`
	}
	return c.cmd.Shell(script, cmp.Or(c.repo().Top, c.dir), c.Args, "GIT_CONFIG_PARAMETERS="+c.parameters)
}
