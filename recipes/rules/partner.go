package rules

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// narrowsFiles reports whether the rule has a condition that looks at what is on the disk. Such a condition narrows
// changed if the rule has that, and the files of the call otherwise.
func (r *Rule) narrowsFiles() bool { return r.New || len(r.UnlessExists) > 0 }

// matchOnDisk tests the conditions new and unless_exists. If the file is already written, it is new if the last commit
// lacks it, and neither condition holds if it has been deleted.
func (e *evaluator) matchOnDisk(root, file string) bool {
	if !e.narrowsFiles() || e.isExample {
		return true
	}

	isWritten := e.isAboutChanges() || !e.call.Event.IsOneOf(hook.PreToolUse, hook.PermissionRequest)
	switch {
	case !shell.Known(file), paths.IsDir(file), isWritten && !paths.IsFile(file):
		return false
	case e.New && isWritten && !isUncommitted(file), e.New && !isWritten && paths.IsFile(file):
		return false
	}
	return !slices.ContainsFunc(e.UnlessExists, func(partner string) bool { return hasPartner(root, file, partner) })
}

// isUncommitted reports whether a file is in a repository whose last commit lacks it.
func isUncommitted(file string) bool {
	_, isCommitted := repo.Ask(filepath.Dir(file), "cat-file", "-e", "HEAD:./"+filepath.Base(file))
	return !isCommitted && repo.Find(filepath.Dir(file)).Top != ""
}

// hasPartner reports whether the partner of a file exists. In partner, {dir} stands for the file's folder and {name}
// for its name without the extension. A file that is itself such a partner, or is outside the project, needs none.
func hasPartner(root, file, partner string) bool {
	root, file = paths.Physical(root), paths.Physical(file)
	anyPartner := strings.NewReplacer("{dir}", "**", "{name}", "*").Replace(partner)
	if !paths.Inside(root, file) || (paths.Patterns{Root: root, Lines: []string{anyPartner}}).Match(file) {
		return true
	}

	name := filepath.ToSlash(paths.Display(root, file))
	fill := func(name string) string {
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		return path.Join(".", strings.NewReplacer("{dir}", path.Dir(name), "{name}", stem).Replace(partner))
	}
	if !strings.Contains(partner, "*") {
		return paths.IsFile(filepath.Join(root, fill(name)))
	}

	// The brackets of a name such as [id].ts are no wildcard.
	glob := ":(glob)" + fill(strings.ReplaceAll(name, "[", "[[]"))
	listed, ok := repo.Ask(root, "ls-files", "--cached", "--others", "--exclude-standard", "--", glob)
	return !ok || listed != "" // Outside a repository nothing shows that the partner is missing.
}
