package generator

// A session that starts in a subfolder does not read the project's settings, but it reads the local ones at the top of
// the repository. With subfolders = true those get a copy of the project's entries. The client runs equal commands
// once, so the copies cost a session at the top nothing.

import (
	"path/filepath"
	"slices"

	"sentinela/generator/handlers"
	"sentinela/generator/manifest"
	"sentinela/generator/transaction"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
)

// IsPersonal reports whether a file that a project's plan writes stays on this machine, as the copies do.
func (t Target) IsPersonal(path string) bool {
	isExcludeFile := filepath.Base(path) == "exclude" && !t.IsPolicyFile(path)
	return t.Scope == settings.Project && (path == settings.Local.Path(t.Project) || isExcludeFile)
}

// GuardsSubfolders reports whether the project's entries reach a session that starts in a subfolder.
func (t Target) GuardsSubfolders() bool {
	main := repo.Find(t.Project).MainCheckout()
	return t.isAtTop() && handlers.HasCopies(textfile.Read(settings.Local.Path(main)))
}

func (t Target) isAtTop() bool { return repo.Find(t.Project).Top == t.Project }

// planCopies makes the copies follow the entries as the plan leaves them. They need no backup for that reason, and an
// undo leaves alone what the client has since written to the same file.
func (p *Plan) planCopies() {
	if p.Scope != settings.Project {
		return
	}
	source := ""
	if readablePart(p.finalText(p.Lock)).Top.Get(manifest.SubfoldersKey).Bool() {
		source = p.finalText(p.Settings)
	}

	path := settings.Local.Path(p.Project)
	before, err := readFile(path)
	text := textfile.Decode(before)
	if !handlers.HasCopies(source) && !handlers.HasCopies(text) {
		return
	}
	if obstacle := p.obstacleToCopies(path, text, err); obstacle != "" {
		if !p.GuardsSubfolders() {
			p.warn("a session that starts in a subfolder is not guarded, because %s", obstacle)
		}
		return
	}

	merged := handlers.MergeCopies(text, source)
	if !holdsNothing(merged) {
		p.keepOutOfGit(path)
	}
	p.Add(Change{Path: path, Before: before, After: p.merged(path, before, merged)})
}

// finalText returns what a file will hold, whether or not the plan has read it.
func (p *Plan) finalText(path string) string {
	if text, planned := p.textAfter(path); planned {
		return text
	}
	return textfile.Read(path)
}

// obstacleToCopies says why the local settings cannot take the copies, or returns "". One person's file must not keep
// the team's from being written, so this is no error.
func (p *Plan) obstacleToCopies(path, text string, readErr error) string {
	root, faults := settings.Parse(text)
	faults = append(faults, settings.Faults(root)...)
	tracked, _ := p.git("ls-files", "--", path)

	switch repository := repo.Find(p.Project); {
	case !p.isAtTop():
		return "subfolders = true works only for a project at the top of a git repository"
	case repository.MainCheckout() != p.Project:
		return "a worktree shares the local settings of " + repository.MainCheckout() + "; run sentinela apply there"
	case tracked != "":
		return p.Name(path) + " is committed; run: git rm --cached " + p.Name(path)
	case readErr != nil || p.CheckLinks(path) != nil || slices.ContainsFunc(faults, discardsFile):
		return p.Name(path) + " cannot be used; run: sentinela doctor"
	}
	return ""
}

// RestoreCopies gives a fresh clone the copies of the entries that the project has. It changes no tracked file,
// replaces no copy and approves nothing, so it is safe where nobody watches.
func RestoreCopies(t Target) error {
	p := &Plan{Target: t}
	if t.GuardsSubfolders() {
		return nil
	}
	p.planCopies()

	var write transaction.Transaction
	defer write.CleanUp()
	if err := p.stage(&write); err != nil {
		return err
	}
	return write.Commit()
}
