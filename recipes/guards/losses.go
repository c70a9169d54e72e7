package guards

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/loss"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
	"sentinela/internal/worktree/checkpoint"
)

// This file puts lost work into words, and finds the command after which the same call passes.

func describeLosses(pass *engine.Pass, losses checkpoint.Losses) string {
	return losses.Describe(func(path string) string { return shown(pass, path) })
}

// harmOf completes the sentence "This command would ...", and gives the command line that saves the work first. Both
// are "" if nothing would be lost. A filter over a repository's history is harmless once a bundle of it exists.
func harmOf(
	ctx context.Context, pass *engine.Pass, forecast *checkpoint.Forecast, threats loss.Threats,
) (harm, remedy string) {
	for _, dir := range threats.Filtered {
		head, hasCommits := repo.Ask(dir, "rev-parse", "--quiet", "--verify", "--short=12", "HEAD")
		bundle := "~/saved-history-" + head + ".bundle"
		if hasCommits && !paths.IsFile(paths.ExpandHome(bundle)) {
			return "rewrite the repository's whole history, and may drop the old commits and their files for good",
				"git -C " + shellwords.Quote(dir) + " bundle create " + bundle + " --all"
		}
	}

	losses := forecast.Losses(ctx, threats)
	if losses.IsEmpty() {
		return "", ""
	}
	var commands []string
	for _, ref := range losses.Refs {
		commands = append(commands, fmt.Sprintf("%s branch saved-%.8s %[2]s", gitAt(pass, ref.Top), ref.ID))
	}
	remedy = strings.Join(append(commands, commandsThatSaveFiles(pass, losses)...), " && ")
	return "destroy work that is saved nowhere else: " + describeLosses(pass, losses), text.Plain(remedy)
}

// gitAt starts a git command for the repository with this top, as it is typed in the agent's folder.
func gitAt(pass *engine.Pass, top string) string {
	if top == paths.Physical(pass.Cwd) {
		return "git"
	}
	return "git -C " + shellwords.Quote(top)
}

// commandsThatSaveFiles stashes the files that git can hold, and moves the rest to a new folder in the home.
func commandsThatSaveFiles(pass *engine.Pass, losses checkpoint.Losses) (commands []string) {
	var toMove []string
	for _, top := range losses.Repositories {
		if paths.Inside(top, paths.Physical(pass.Root())) {
			toMove = append(toMove, filepath.Join(top, ".git"))
			continue
		}

		// Without its git folder, the committed files of a nested repository would count as untracked work.
		toMove = append(toMove, top)
		losses.Files = slices.DeleteFunc(slices.Clone(losses.Files), func(file checkpoint.File) bool {
			return paths.Inside(top, file.Path)
		})
	}

	byTop := map[string][]string{}
	for _, file := range losses.Files {
		top := repo.Find(filepath.Dir(file.Path)).Top
		fitsInGit := file.Kind == checkpoint.Untracked || file.Kind == checkpoint.Modified && file.Index.ID != ""
		if top != "" && fitsInGit && !file.IsLeftOut() {
			byTop[top] = append(byTop[top], paths.Display(top, file.Path))
		} else {
			toMove = append(toMove, file.Path)
		}
	}

	for _, top := range slices.Sorted(maps.Keys(byTop)) {
		commands = append(commands, commandThatStashes(pass, top, byTop[top]))
	}
	if len(toMove) > 0 {
		commands = append(commands, "mv -- "+shellwords.Join(toMove)+` "$(mktemp -d ~/saved-work.XXXXXX)"`)
	}
	return commands
}

func commandThatStashes(pass *engine.Pass, top string, names []string) string {
	const maxNamed = 20

	git, pathspecs := gitAt(pass, top), ""
	if isPlain := !strings.ContainsAny(strings.Join(names, ""), "*?[:\n"); isPlain && len(names) <= maxNamed {
		pathspecs = " -- " + shellwords.Join(names)
	}
	if _, hasCommits := repo.Ask(top, "rev-parse", "--quiet", "--verify", "HEAD"); !hasCommits {
		return git + " add -A" + pathspecs + " && " + git + " commit -m 'Save work'" // Git cannot stash yet.
	}
	return git + " stash push -u" + pathspecs
}
