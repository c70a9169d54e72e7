package checks

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/engine"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
)

// hookBypass describes how a call would skip the project's git hooks, such as "--no-verify". It returns "" if the call
// leaves the hooks on.
func hookBypass(pass *engine.Pass) string {
	for _, commit := range pass.Effects().Commits {
		if way := commitBypass(commit); way != "" && mayBeProjectRepo(pass, commit.Repo) {
			return way
		}
	}

	for _, command := range pass.Effects().Commands {
		if way := commandBypass(command); way != "" && mayBeProjectRepo(pass, repoOf(command)) {
			return way
		}
	}

	// Finding the hooks' folder starts git, so it is done only for a command that may name that folder.
	if strings.Contains(pass.Tool.Command, "hooks") || strings.Contains(pass.Tool.Command, ".husky") {
		return removedHook(pass)
	}
	return ""
}

// repoOf returns the repository that a command works in, taking `git -C` into account.
func repoOf(command *effects.Command) repo.Repo {
	return repo.Find(paths.Physical(cmp.Or(command.GitCwd, command.Dir)))
}

// commitBypass describes the option or environment variable with which a commit skips the hooks, or returns "".
func commitBypass(commit effects.Commit) string {
	skips := commit.Options.Has("--no-verify") || commit.Options.Has("-n")
	switch {
	case skips && !commit.Options.Has("--verify"):
		return "--no-verify"
	case commit.OverridesHooks:
		return "changing core.hooksPath"
	}

	// These variables turn off husky, lefthook, pre-commit, overcommit and simple-git-hooks, as in `HUSKY=0 git
	// commit`.
	for _, name := range slices.Sorted(maps.Keys(commit.Exports)) {
		isOff := slices.Contains([]string{"0", "false"}, commit.Exports[name])
		switch name {
		case "HUSKY", "LEFTHOOK":
			if isOff {
				return "setting " + name
			}
		case "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "SKIP", "OVERCOMMIT_DISABLE", "SKIP_SIMPLE_GIT_HOOKS":
			if !isOff && commit.Exports[name] != "" {
				return "setting " + name
			}
		}
	}
	return ""
}

// commandBypass describes how a command other than `git commit` skips or removes the hooks, or returns "".
func commandBypass(command *effects.Command) string {
	if command.Git == nil {
		manager := slices.Contains([]string{"pre-commit", "prek", "lefthook", "husky"}, command.Name)
		if manager && slices.Contains(command.Args, "uninstall") {
			return command.Name + " uninstall"
		}
		return ""
	}

	switch subcommand, args := command.Git[0], command.Git[1:]; subcommand {
	case "commit-tree":
		return "git commit-tree"
	case "push", "merge", "pull", "rebase", "am":
		if getopt.Parse(args, "-m= -o= --verify --verbose --verify-signatures").Has("--no-verify") {
			return "--no-verify"
		}
	case "config":
		if turnsHooksOff(repoOf(command), getopt.Parse(args, "-f= --file= --type=")) {
			return "changing core.hooksPath"
		}
	}
	return ""
}

// turnsHooksOff reports whether `git config` with these options would leave commits without their hooks, as `git config
// core.hooksPath /dev/null` does. A command that sets hooks up does not count.
func turnsHooksOff(r repo.Repo, o getopt.Options) bool {
	unsets := o.Has("--unset", "--unset-all") || o.Operand(0) == "unset"
	if o.Operand(0) == "set" || o.Operand(0) == "unset" {
		o.Operands = o.After(1)
	}
	onlyReads := !unsets && len(o.Operands) < 2
	if onlyReads || !strings.EqualFold(o.Operand(0), "core.hooksPath") {
		return false
	}

	next := store.Resolve(r.Top, o.Operand(1))
	if unsets {
		next = filepath.Join(r.Common, "hooks")
	}
	return next == "/dev/null" || len(commitHooks(hooksDir(r))) > 0 && len(commitHooks(next)) == 0
}

// hooksDir returns the folder from which git runs the repository's hooks.
func hooksDir(r repo.Repo) string {
	dir, _ := repo.Ask(r.Top, "rev-parse", "--git-path", "hooks")
	return paths.Physical(paths.Join(r.Top, dir))
}

// commitHooks lists the hooks in dir that can refuse a commit.
func commitHooks(dir string) []string {
	return existingFiles([]string{filepath.Join(dir, "pre-commit"), filepath.Join(dir, "commit-msg")})
}

// removedHook names a commit hook that the call deletes, moves or makes unable to run, or returns "". Writing a hook is
// ordinary work, unless a redirection replaces it in the line that commits: `echo > .git/hooks/pre-commit && git
// commit`.
func removedHook(pass *engine.Pass) string {
	r := repo.Find(paths.Physical(pass.Root()))
	if r.Top == "" {
		return ""
	}

	hooks := commitHooks(hooksDir(r))
	for _, file := range pass.Effects().Writes().Accesses {
		overwritten := file.By == nil && len(pass.Effects().Commits) > 0
		disabled := file.By != nil && disablesFile(file)
		if !overwritten && !disabled {
			continue
		}

		target := filepath.Join(paths.Physical(filepath.Dir(file.Path)), filepath.Base(file.Path))
		if i := slices.IndexFunc(hooks, func(path string) bool { return paths.Inside(target, path) }); i >= 0 {
			return "disabling " + paths.Display(r.Top, hooks[i])
		}
	}
	return ""
}

// disablesFile reports whether the command that writes a file deletes it, empties it, moves it away or takes away its
// permission to execute.
func disablesFile(file effects.File) bool {
	switch file.By.Name {
	case "rm", "unlink", "truncate":
		return true
	case "mv":
		return file.Tree
	case "chmod":
		return slices.ContainsFunc(file.By.Args, func(mode string) bool {
			bits, err := strconv.ParseUint(mode, 8, 16)
			return err == nil && bits&0o100 == 0 || slices.Contains([]string{"-x", "a-x", "u-x", "ugo-x"}, mode)
		})
	}
	return false
}
