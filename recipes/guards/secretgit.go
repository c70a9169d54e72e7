package guards

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
	"sentinela/internal/sys/wordlist"
	"sentinela/internal/worktree"
)

const (
	// maxScanned bounds the text that is searched for one commit, so that a commit of a vendored tree is judged in
	// time.
	maxScanned = 32 << 20

	ifMadeUp = "If it is made up for a test, ask the user to add the file to secret-guard's fixtures."
)

// newCredential names the kind of a credential in text, which goes into a file, or returns "". It passes over those for
// which isOld is true. Of the secret files' values only the generated ones count outside .env, since a password for
// development often stands in a compose file too.
func (k *knownSecrets) newCredential(file, text string, isOld func(credential string) bool) string {
	if len(text) < shortestSecret || k.isFixture(file) {
		return ""
	}

	if kind := secrets.FirstNew(text, isOld); kind != "" {
		return string(kind)
	}
	for _, value := range k.values() {
		counts := secrets.MayBeKey(value) || filepath.Base(file) == ".env"
		if counts && strings.Contains(text, value) && !isOld(value) {
			return "a value from a secret file"
		}
	}
	return ""
}

// judgeWrites denies a call that puts a credential in a file which git does not ignore.
func (k *knownSecrets) judgeWrites() hook.Reply {
	call := k.pass.Effects()
	edits := slices.Clip(call.Edits)

	// What a script such as sed's adds is not known, but a credential would stand in its arguments.
	isEditor := func(c *effects.Command) bool { return c != nil && wordlist.Has("sed gsed perl yq", c.Name) }
	if slices.ContainsFunc(call.Commands, isEditor) {
		for _, use := range call.Writes().Accesses {
			if isEditor(use.By) {
				script := strings.Join(use.By.Args, "\n")
				if !strings.Contains(script, "://") {
					script = strings.ReplaceAll(script, "/", "\n") // The slashes of s/old/new/ belong to no value.
				}
				edits = append(edits, effects.Edit{Path: use.Path, Text: script})
			}
		}
	}

	for _, edit := range edits {
		file := paths.Physical(edit.Path)
		before := textfile.Read(file)
		added, _ := edit.Lines(before)
		kind := k.newCredential(file, strings.Join(added, "\n"), func(credential string) bool {
			return strings.Contains(before, credential)
		})
		if kind != "" && worktree.MayBeCommitted(file) {
			return engine.Deny("secret-guard: this would write %s to %s, which git does not ignore. "+
				"Read it from the environment, or use a placeholder. %s", kind, shown(k.pass, file), ifMadeUp)
		}
	}
	return hook.Reply{}
}

// judgeCommits denies a commit that would add a credential to the repository.
func (k *knownSecrets) judgeCommits() hook.Reply {
	for _, commit := range k.pass.Effects().Commits {
		if commit.Replays() {
			continue // Its content is in other commits, which CheckPush scans, and not in the index.
		}

		top := commit.Repo.Top
		files, _ := worktree.FilesOfCommit(commit)
		stale := worktree.ChangedSinceStaged(commit, files)
		scanned := 0

		for _, file := range files {
			if scanned > maxScanned || paths.IsLink(file) || isRewrittenBefore(commit, file) {
				continue
			}

			content := textfile.Read(file)
			if slices.Contains(stale, file) {
				content, _ = repo.Ask(top, "cat-file", "blob", ":0:"+paths.Display(top, file))
			}
			scanned += len(content)

			if kind := k.addedBy(top, "HEAD", file, content); kind != "" {
				return engine.Deny("secret-guard: this commit would hold %s, in %s. Take it out and stage the file "+
					"again, or unstage the file and add it to .gitignore. %s", kind, shown(k.pass, file), ifMadeUp)
			}
		}
	}
	return hook.Reply{}
}

// isRewrittenBefore reports whether the line changes a file and then stages it, so that its present content says
// nothing about the commit. The line may well be taking a credential out, or may add the file to .gitignore first.
func isRewrittenBefore(commit effects.Commit, file string) bool {
	isAdd := func(c *effects.Command) bool { return c.Git != nil && c.Git[0] == "add" }
	isStaged := commit.Options.Has("-a", "--all") || slices.ContainsFunc(commit.Before, isAdd)
	return isStaged && slices.ContainsFunc(commit.Written, func(use effects.File) bool {
		ignoresIt := filepath.Base(use.Path) == ".gitignore" && use.By != nil &&
			strings.Contains(strings.Join(use.By.Args, " "), filepath.Base(file))
		return use.Write && (ignoresIt || paths.Physical(use.Path) == file)
	})
}

// addedBy names the kind of a credential that text, a file's content, has and the parent commit has nowhere. It returns
// "" if there is none. What the repository held already is not the agent's doing.
func (k *knownSecrets) addedBy(top, parent, file, text string) string {
	if strings.Contains(text, "\x00") {
		return ""
	}

	return k.newCredential(file, text, func(credential string) bool {
		// Git searches by line, and the longest line of a private key is a part of its body.
		search := repo.Git(top, "grep", "--quiet", "--fixed-strings", "-f", "-", parent, "--")
		search.Stdin = slices.MaxFunc(strings.Split(credential, "\n"), func(a, b string) int { return len(a) - len(b) })
		_, err := search.Output()
		return err == nil
	})
}

// CheckPush refuses a push if a commit that no remote has yet adds a credential, even one that a later commit removes.
func (g *secretGuard) CheckPush(pass *engine.Pass, push engine.Push) (hook.Reply, error) {
	isOwn := push.Repo.IsSameAs(repo.Find(pass.Project))
	if !isOwn && !paths.IsRemote(push.URL) { // A test suite pushes between repositories of its own.
		return hook.Reply{}, nil
	}

	log := repo.Git(push.Repo.GitDir, "-c", "core.quotePath=false", "log", "--cc", "--root", "--unified=0",
		"--max-count=1000", "--format=%x00%h", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv",
		"--no-show-signature", "--ignore-missing")
	for _, update := range push.Updates {
		if update.New != "" {
			log.Stdin += update.New + "\n"
		}
		if update.New != "" && update.Old != "" {
			log.Stdin += "^" + update.Old + "\n"
		}
	}
	if log.Stdin == "" {
		return hook.Reply{}, nil
	}
	log.Args = append(log.Args, "--stdin", "--not", "--remotes")
	patches, err := log.Output()

	known := g.secretsOf(pass)
	for commit := range strings.SplitSeq(patches, "\x00") {
		id, _, _ := strings.Cut(commit, "\n")
		for diff := range strings.SplitSeq(commit, "\ndiff --") {
			name, added := addedLines(diff)
			file := filepath.Join(paths.Physical(push.Repo.Top), name)
			if kind := known.addedBy(push.Repo.GitDir, id+"^", file, added); kind != "" {
				return engine.Deny("secret-guard: commit %s adds %s to %s, so nothing was pushed. Rewrite that "+
					"commit without it; a later commit that removes it is not enough. %s",
					id, kind, effects.Readable(name), ifMadeUp), nil
			}
		}
	}
	return hook.Reply{}, err
}

// addedLines returns the name of the file in one file's diff, and the text that the diff adds to it.
func addedLines(diff string) (name, added string) {
	_, diff, _ = strings.Cut(diff, "\n+++ ")
	name, diff, _ = strings.Cut(diff, "\n")

	var text strings.Builder
	for line := range strings.Lines(diff) {
		if rest, isAdded := strings.CutPrefix(line, "+"); isAdded {
			text.WriteString(rest)
		}
	}
	return strings.Trim(name, "\t\""), text.String()
}
