package generator

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

func (p *Plan) git(args ...string) (string, error) {
	out, err := repo.Git(p.Project, args...).Output()
	return strings.TrimSuffix(out, "\n"), err
}

// ToCommit names the files that the team needs in the repository. A scope that is one person's has none.
func (p *Plan) ToCommit() (names []string) {
	if p.Scope != settings.Project || !strings.HasPrefix(p.Name(p.Settings), ".claude/") {
		return nil
	}

	for _, path := range p.files() {
		// Codex's file holds nothing of sentinela's unless the plan has read it.
		text, planned := p.textAfter(path)
		staysAsItIs := !planned && path != p.CodexHooks() && paths.Exists(path)
		if text != "" || staysAsItIs {
			names = append(names, p.Name(path))
		}
	}
	if slices.ContainsFunc(p.Changes, func(change Change) bool { return p.IsPolicyFile(change.Path) }) {
		names = append(names, p.Name(lock.PolicyDir(p.Lock)))
	}
	return names
}

// Ignored returns a warning if git ignores any of the files to commit.
func (p *Plan) Ignored() (warnings []string) {
	toCommit := p.ToCommit()
	if !p.keepsContent || len(toCommit) == 0 {
		return nil
	}

	// The command fails when no file is ignored.
	ignored, _ := p.git(append([]string{"check-ignore", "--"}, toCommit...)...)
	if names := strings.Join(strings.Fields(ignored), " "); names != "" {
		warnings = append(warnings, "git ignores "+names+", so no other checkout gets these hooks; "+
			"to let them in, run: git add --force "+names)
	}
	return warnings
}

// keepOutOfGit plans to add the local scope's files to .git/info/exclude, which is itself not committed.
func (p *Plan) keepOutOfGit(files ...string) {
	names := lists.Map(files, func(file string) string { return ".claude/" + filepath.Base(file) })

	path, err := p.git("rev-parse", "--git-path", "info/exclude")
	if err != nil {
		// Sentinela does not write into a repository that git will not open, such as another user's.
		if reason, _, _ := strings.Cut(err.Error(), "\n"); repo.Find(p.Project).Top != "" {
			p.warn("%s are not excluded from git, and could be committed (%s); once git status works here, run: "+
				"sentinela apply --scope local", strings.Join(names, ", "), reason)
		}
		return
	}
	path = filepath.Clean(paths.Join(p.Project, path))
	before := p.read(path)

	text := string(before)
	for _, name := range names {
		text = p.exclude(text, name)
	}
	p.Add(Change{Path: path, Before: before, After: edited(before, text)})
}

// exclude returns the text of the exclude file with a line for name, unless git ignores that already.
func (p *Plan) exclude(text, name string) string {
	if tracked, _ := p.git("ls-files", "--", name); tracked != "" {
		p.warn("%s is committed; to keep it to yourself, run: git rm --cached %s", name, name)
	}

	line := "**/" + name + "\n"
	_, notIgnored := p.git("check-ignore", "--quiet", "--no-index", name)
	if notIgnored == nil || strings.Contains(text, line) {
		return text
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + line
}
