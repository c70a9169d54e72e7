// Package githooks finds the ways in which a tool call would get round a repository's git hooks: an option such as
// --no-verify, a setting, a variable, or a change to a hook's file.
package githooks

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/wordlist"
)

// bypass is a way in which a call gets round git hooks.
type bypass struct {
	way    string // An example is "--no-verify".
	repo   repo.Repo
	events string // These are the hooks that it would skip, with spaces between them.
}

// These are the hooks that can refuse a commit, and those that can refuse anything that an agent commonly does.
const (
	commitEvents = "pre-commit commit-msg"
	allEvents    = commitEvents + " pre-push pre-merge-commit pre-rebase"
)

// Bypass describes how a call would skip the project's git hooks, such as "--no-verify". It returns "" if the call
// leaves the hooks on.
func Bypass(pass *engine.Pass) string {
	return findBypass(pass, func(bypass) bool { return true })
}

// ExistingBypass is like [Bypass], but only counts the skipping of a hook that git would really run.
func ExistingBypass(pass *engine.Pass) string {
	return findBypass(pass, func(b bypass) bool {
		if !shell.Known(b.repo.Top) {
			b.repo = repo.Find(paths.Physical(pass.Root()))
		}
		return hasHook(b.repo, b.events)
	})
}

// findBypass describes the first bypass in the project's repository that counts, or returns "".
func findBypass(pass *engine.Pass, counts func(bypass) bool) string {
	var all []bypass
	for _, commit := range pass.Effects().Commits {
		all = append(all, bypass{commitBypass(commit), commit.Repo, commitEvents})
	}
	for _, command := range pass.Effects().Commands {
		if way, events := commandBypass(command); way != "" {
			all = append(all, bypass{way, repoOf(command), events})
		}
	}
	// Finding the hooks' folder starts git, so it is done only for a command that may name that folder.
	if strings.Contains(pass.Tool.Command, "hooks") || strings.Contains(pass.Tool.Command, ".husky") {
		r := repo.Find(paths.Physical(pass.Root()))
		all = append(all, bypass{removedHook(pass, r), r, allEvents})
	}

	for _, b := range all {
		if b.way != "" && pass.MayBeProjectRepo(b.repo) && counts(b) {
			return b.way
		}
	}
	return ""
}

// hasHook reports whether git would run a hook for one of the events: a file, or an entry in its configuration.
func hasHook(r repo.Repo, events string) bool {
	if r.Top == "" || slices.ContainsFunc(hookFiles(hooksDir(r), events), paths.IsExecutable) {
		return r.Top != ""
	}
	anyEvent := strings.ReplaceAll(events, " ", "|")
	_, configured := repo.Ask(r.Top, "config", "--get-regexp", `^hook\..*\.event$`, anyEvent)
	return configured
}

// disablesHook reports whether a git setting turns off a configured hook, as hook.lint.enabled=false does.
func disablesHook(key, value string) bool {
	key = strings.ToLower(key)
	isSwitch := strings.HasPrefix(key, "hook.") && strings.HasSuffix(key, ".enabled")
	return isSwitch && slices.Contains([]string{"false", "no", "off", "0", ""}, strings.ToLower(value))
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
	const skippers = "HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE SKIP OVERCOMMIT_DISABLE SKIP_SIMPLE_GIT_HOOKS"
	for _, name := range slices.Sorted(maps.Keys(commit.Exports)) {
		value := commit.Exports[name]
		number, isKey := strings.CutPrefix(name, "GIT_CONFIG_KEY_")
		isOff := value == "0" || value == "false"
		isOn := value != "" && !isOff
		switch {
		case isKey && disablesHook(value, commit.Exports["GIT_CONFIG_VALUE_"+number]):
			return "turning off " + value
		case isOff && wordlist.Has("HUSKY LEFTHOOK", name), isOn && wordlist.Has(skippers, name):
			return "setting " + name
		}
	}
	return ""
}

// commandBypass describes how a command skips or removes hooks, apart from what [commitBypass] finds, and names the
// events whose hooks those are. It returns "" if the command leaves them on.
func commandBypass(command *effects.Command) (way, events string) {
	if command.Git == nil {
		manager := slices.Contains([]string{"pre-commit", "prek", "lefthook", "husky"}, command.Name)
		if manager && slices.Contains(command.Args, "uninstall") {
			return command.Name + " uninstall", allEvents
		}
		return "", ""
	}

	const verifyOptions = "-m= -o= --verify --verbose --verify-signatures"
	subcommand, args := command.Git[0], command.Git[1:]
	events = map[string]string{
		"commit": commitEvents, "push": "pre-push", "rebase": "pre-rebase", "am": "pre-applypatch applypatch-msg",
		"merge": "pre-merge-commit commit-msg", "pull": "pre-merge-commit commit-msg",
	}[subcommand]
	switch {
	case subcommand == "commit-tree":
		return "git commit-tree", commitEvents
	case subcommand == "config":
		return configBypass(command), allEvents
	case events == "":
		return "", ""
	case subcommand != "commit" && getopt.Parse(args, verifyOptions).Has("--no-verify"):
		return "--no-verify", events
	}

	for _, setting := range git.GlobalOptions(command.Args).Values("-c") {
		if key, value, hasValue := strings.Cut(setting, "="); hasValue {
			way = cmp.Or(way, settingBypass(command, key, value))
		}
	}
	return way, events
}

// configBypass is [settingBypass] for what `git config` sets or unsets.
func configBypass(command *effects.Command) string {
	o := getopt.Parse(command.Git[1:], "-f= --file= -t= --type= --comment=")
	unsets := o.Has("--unset", "--unset-all") || o.Operand(0) == "unset"
	if o.Operand(0) == "set" || o.Operand(0) == "unset" {
		o.Operands = o.After(1)
	}

	switch {
	case unsets: // Without core.hooksPath, the hooks are those in git's own folder.
		return settingBypass(command, o.Operand(0), filepath.Join(repoOf(command).Common, "hooks"))
	case len(o.Operands) < 2:
		return ""
	}
	return settingBypass(command, o.Operand(0), o.Operand(1))
}

// settingBypass describes how a git command's setting would leave the repository without its hooks, as core.hooksPath
// does when it is /dev/null. It returns "" for any other setting, such as one that sets hooks up.
func settingBypass(command *effects.Command, key, value string) string {
	if disablesHook(key, value) {
		return "turning off " + key
	}
	// commitBypass knows whether a commit's folder of hooks really changes.
	if !strings.EqualFold(key, "core.hooksPath") || command.Git[0] == "commit" {
		return ""
	}

	r := repoOf(command)
	next := store.Resolve(r.Top, value)
	if next == "/dev/null" || len(hookFiles(hooksDir(r), allEvents)) > 0 && len(hookFiles(next, allEvents)) == 0 {
		return "changing core.hooksPath"
	}
	return ""
}

// hooksDir returns the folder from which git runs the repository's hooks.
func hooksDir(r repo.Repo) string {
	dir, _ := repo.Ask(r.Top, "rev-parse", "--git-path", "hooks")
	return paths.Physical(paths.Join(r.Top, dir))
}

// hookFiles lists the hooks in dir for the events. Husky has a stub for every event in .husky/_, which counts only
// together with the script that it runs.
func hookFiles(dir, events string) (files []string) {
	for event := range strings.FieldsSeq(events) {
		script := filepath.Join(filepath.Dir(dir), event)
		switch {
		case filepath.Base(dir) != "_":
			files = append(files, filepath.Join(dir, event))
		case paths.IsFile(script):
			files = append(files, filepath.Join(dir, event), script)
		}
	}
	return paths.ExistingFiles(files)
}

// removedHook names a hook that the call deletes, moves or makes unable to run, or returns "". Writing a hook is
// ordinary work, unless a redirection replaces it in the line that commits: `echo > .git/hooks/pre-commit && git
// commit`.
func removedHook(pass *engine.Pass, r repo.Repo) string {
	if r.Top == "" {
		return ""
	}

	hooks := hookFiles(hooksDir(r), allEvents)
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
