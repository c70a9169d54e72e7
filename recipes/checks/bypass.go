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

// hookBypass names the way in which a call goes round the project's git hooks, or returns "".
func hookBypass(pass *engine.Pass) string {
	for _, commit := range pass.Effects().Commits {
		if way := commitBypass(commit); way != "" && isOurs(pass, commit.Repo) {
			return way
		}
	}

	for _, command := range pass.Effects().Commands {
		if way := commandBypass(command); way != "" && isOurs(pass, repoOf(command)) {
			return way
		}
	}

	if strings.Contains(pass.Tool.Command, "hooks") || strings.Contains(pass.Tool.Command, ".husky") {
		return removedHook(pass)
	}
	return ""
}

func repoOf(command *effects.Command) repo.Repo {
	return repo.Find(paths.Physical(cmp.Or(command.GitCwd, command.Dir)))
}

func commitBypass(commit effects.Commit) string {
	skips := commit.Options.Has("--no-verify") || commit.Options.Has("-n")
	switch {
	case skips && !commit.Options.Has("--verify"):
		return "--no-verify"
	case commit.OtherHooks:
		return "changing core.hooksPath"
	}

	// The switches of husky, lefthook, pre-commit, overcommit and simple-git-hooks.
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

// turnsHooksOff reports whether a git config would leave a commit without its hooks. Setting them up passes.
func turnsHooksOff(r repo.Repo, o getopt.Options) bool {
	unsets := o.Has("--unset", "--unset-all") || o.Operand(0) == "unset"
	if o.Operand(0) == "set" || o.Operand(0) == "unset" {
		o.Operands = o.After(1)
	}
	if !strings.EqualFold(o.Operand(0), "core.hooksPath") || !unsets && len(o.Operands) < 2 {
		return false
	}

	next := store.Resolve(r.Top, o.Operand(1))
	if unsets {
		next = filepath.Join(r.Common, "hooks")
	}
	return next == "/dev/null" || len(commitHooks(hooksDir(r))) > 0 && len(commitHooks(next)) == 0
}

func hooksDir(r repo.Repo) string {
	dir, _ := repo.Ask(r.Top, "rev-parse", "--git-path", "hooks")
	return paths.Physical(paths.Join(r.Top, dir))
}

// commitHooks lists the hooks in dir that can refuse a commit.
func commitHooks(dir string) []string {
	return existing([]string{filepath.Join(dir, "pre-commit"), filepath.Join(dir, "commit-msg")})
}

// removedHook names a hook that the call deletes, moves or makes unable to run.
// Writing one is ordinary work, unless a redirection replaces it in the line that commits.
func removedHook(pass *engine.Pass) string {
	r := repo.Find(paths.Physical(pass.Root()))
	if r.Top == "" {
		return ""
	}

	hooks := commitHooks(hooksDir(r))
	for _, use := range pass.Effects().Writes().Uses {
		overwrites := use.By == nil && len(pass.Effects().Commits) > 0
		if !overwrites && (use.By == nil || !removes(use)) {
			continue
		}

		target := filepath.Join(paths.Physical(filepath.Dir(use.Path)), filepath.Base(use.Path))
		if i := slices.IndexFunc(hooks, func(path string) bool { return paths.Inside(target, path) }); i >= 0 {
			return "disabling " + paths.Shown(r.Top, hooks[i])
		}
	}
	return ""
}

func removes(use effects.File) bool {
	args := use.By.Args
	switch use.By.Name {
	case "rm", "unlink", "truncate":
		return true
	case "mv":
		return use.Tree
	case "chmod":
		return slices.ContainsFunc(args, func(mode string) bool {
			bits, err := strconv.ParseUint(mode, 8, 16)
			return err == nil && bits&0o100 == 0 || slices.Contains([]string{"-x", "a-x", "u-x", "ugo-x"}, mode)
		})
	}
	return false
}
