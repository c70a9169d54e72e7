package checkpoint

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/loss"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Forecast judges the plain threats of a command line against the work that is on disk.
type Forecast struct {
	// Root is that of the session's project.
	Root string
	// State is the project's state, or nil if it could not be read.
	State *State
	// IsSaved is set if a checkpoint holds the state.
	IsSaved bool
	// MadeByAgent tells the files outside any repository that the agent itself created.
	MadeByAgent func(path string) bool

	others map[string]*State // These are the repositories outside the project, by their tops.
}

// Losses returns the work that the threats would destroy and that is saved nowhere else. A file that only a checkpoint
// holds counts, unless it is ignored or is the agent's own scratch file.
func (f *Forecast) Losses(ctx context.Context, threats loss.Threats) (losses Losses) {
	f.others = map[string]*State{}
	states, byState := lists.Group(threats.Files, f.stateOf)
	for _, threat := range byState[nil] {
		losses.Files = append(losses.Files, f.unsavedOutside(threat)...)
	}
	for _, state := range slices.DeleteFunc(states, func(state *State) bool { return state == nil }) {
		losses.Files = append(losses.Files, state.unsavedFiles(ctx, byState[state], state == f.State && f.IsSaved)...)
		losses.Repositories = append(losses.Repositories, state.removedRepositories(ctx, byState[state], f.Root)...)
	}

	tops, byTop := lists.Group(threats.Refs, threatenedTop)
	for _, top := range slices.DeleteFunc(tops, func(top string) bool { return top == "" }) {
		losses.Refs = append(losses.Refs, git{ctx: ctx, dir: top}.unsavedRefs(byTop[top])...)
	}
	return losses
}

// stateOf returns the state of the project or of the other repository that a threat aims at, or nil if there is none.
func (f *Forecast) stateOf(threat loss.FileThreat) *State {
	// This is quicker than paths.Inside, which matters for a command that names every file.
	rest, isBelow := strings.CutPrefix(threat.Path, f.Root)
	if f.State != nil && isBelow && (rest == "" || os.IsPathSeparator(rest[0])) {
		return f.State
	}

	r := repo.Find(threat.Path)
	if r.Top == "" || f.isDisposable(threat.Path) && r.Common != repo.Find(f.Root).Common {
		return nil
	}
	if _, isKnown := f.others[r.Top]; !isKnown {
		// If git fails, the files count as being in no repository.
		f.others[r.Top], _ = ProjectAt(r.Top).Look(Options{})
	}
	return f.others[r.Top]
}

// unsavedOutside returns the target of a threat if it has content that git knows nothing of.
func (f *Forecast) unsavedOutside(threat loss.FileThreat) (unsaved []File) {
	if f.isDisposable(threat.Path) {
		return nil
	}

	_ = filepath.WalkDir(threat.Path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && isRegenerableFolder(path, false) {
			return fs.SkipDir
		}
		file, _ := statFile(path)
		if file.Size == 0 || !file.Mode.IsRegular() || !threat.Reaches(path, false) || f.MadeByAgent(path) {
			return nil
		}
		if !onlyEdits(threat, path) {
			unsaved = []File{{Path: threat.Path, Kind: Outside}}
		}
		return fs.SkipAll
	})
	return unsaved
}

const (
	systemFolders = "/tmp /var /usr /opt /etc /bin /sbin /lib /run /dev /proc /sys /nix"
	homeCaches    = `.cache Library/Caches Library/Logs Library/Developer/Xcode/DerivedData .Trash .local/share/Trash
		.npm .pnpm-store .local/share/pnpm .yarn/berry/cache .bun/install/cache go/pkg go/bin .cargo/registry .cargo/git
		.cargo/bin .rustup .m2/repository .gradle/caches .nuget/packages`
)

// isDisposable reports whether a path is a temporary file, a cache or a part of the system.
func (f *Forecast) isDisposable(path string) bool {
	home := paths.Physical(paths.Home())
	folders := append(strings.Fields(systemFolders), os.TempDir(), os.Getenv("XDG_CACHE_HOME"),
		os.Getenv("CLAUDE_CODE_TMPDIR"))
	for name := range strings.FieldsSeq(homeCaches) {
		folders = append(folders, filepath.Join(home, name))
	}

	return slices.ContainsFunc(folders, func(folder string) bool {
		if !filepath.IsAbs(folder) {
			return false
		}
		folder = paths.Physical(folder)

		// A project or a home may itself be in such a folder. With /tmp/demo/project, all of /tmp/demo is then kept.
		surrounds := func(kept string) bool {
			first, _, _ := strings.Cut(paths.Display(folder, kept), "/")
			return paths.Inside(folder, kept) && (path == folder || paths.Inside(filepath.Join(folder, first), path))
		}
		return paths.Inside(folder, path) && !surrounds(f.Root) && !surrounds(home)
	})
}

// unsavedFiles returns the state's files that the threats destroy, and whose content is nowhere else.
func (s *State) unsavedFiles(ctx context.Context, threats []loss.FileThreat, isSaved bool) (unsaved []File) {
	// A command may threaten every file of a large repository, of which few hold unsaved work.
	byPath := map[string][]loss.FileThreat{}
	for _, file := range s.Files {
		for path := file.Path; path != filepath.Dir(path); path = filepath.Dir(path) {
			byPath[path] = nil
		}
	}
	for _, threat := range threats {
		if earlier, matters := byPath[threat.Path]; matters {
			byPath[threat.Path] = append(earlier, threat)
		}
	}

	var doomed, survivors []File
	for _, file := range s.Files {
		switch {
		case file.Kind == GitFile || file.Kind == Absent:
		case !isReachedBy(byPath, file) && !s.leavesOutTarget(file, threats):
			survivors = append(survivors, file)
		case file.isWorthAWord(isSaved):
			doomed = append(doomed, file)
		}
	}

	keepsIndex := !slices.ContainsFunc(threats, func(threat loss.FileThreat) bool { return threat.ResetsIndex })
	return s.withoutBackup(ctx, doomed, survivors, keepsIndex)
}

// isReachedBy reports whether a threat at the file, or at a folder above it, destroys the file.
func isReachedBy(threats map[string][]loss.FileThreat, file File) bool {
	destroys := func(threat loss.FileThreat) bool {
		isHarmless := threat.Replaces && (file.ByAgent || onlyEdits(threat, file.Path))
		return !isHarmless && threat.Reaches(file.Path, file.Kind == Modified)
	}

	for path := file.Path; path != filepath.Dir(path); path = filepath.Dir(path) {
		if slices.ContainsFunc(threats[path], destroys) {
			return true
		}
	}
	return false
}

// onlyEdits reports whether a threat gives a file a text that is known, and that keeps most of the present one.
func onlyEdits(threat loss.FileThreat, path string) bool {
	return threat.NewText != "" && isEdit(readStart(path), []byte(threat.NewText))
}

// leavesOutTarget reports whether file is a folder that the checkpoint left out, with a threat's target inside it.
func (s *State) leavesOutTarget(file File, threats []loss.FileThreat) bool {
	return file.Mode.IsDir() && slices.ContainsFunc(threats, func(threat loss.FileThreat) bool {
		isSaved := func(other File) bool { return other.Path == threat.Path && other.Sum != "" }
		isInside := paths.Inside(file.Path, threat.Path) && paths.Exists(threat.Path)
		return isInside && !slices.ContainsFunc(s.Files, isSaved)
	})
}

// removedRepositories returns the tops of the repositories whose commits a threat deletes.
func (s *State) removedRepositories(ctx context.Context, threats []loss.FileThreat, root string) (tops []string) {
	for _, r := range s.Repositories {
		objects := filepath.Join(r.GitDir, "objects")
		isRemoved := slices.ContainsFunc(threats, func(threat loss.FileThreat) bool {
			return !threat.Replaces && strings.HasPrefix(objects, threat.Path) && paths.Inside(threat.Path, objects) &&
				threat.Reaches(objects, true)
		})
		if isRemoved && (r.Top == root && r.Head != "" || (git{ctx: ctx, dir: r.Top}).hasOwnCommits(r)) {
			tops = append(tops, r.Top)
		}
	}
	return tops
}

// threatenedTop returns the top of the repository that may lose commits by a threat, or "" if there is none.
func threatenedTop(threat loss.RefThreat) string {
	// Nearly every switch leaves a branch, which the file HEAD shows without starting git.
	r := repo.Find(threat.Dir)
	head := repo.ReadLine(filepath.Join(r.GitDir, HeadRef))
	isOnBranch := strings.HasPrefix(head, "ref: ") && !strings.HasSuffix(head, ".invalid")
	if threat.Name == loss.DetachedHead && isOnBranch {
		return ""
	}
	return r.Top
}

// unsavedRefs returns the refs whose commits would be left with no ref, and whose content is nowhere else.
func (g git) unsavedRefs(threats []loss.RefThreat) (lost []LostRef) {
	refs, _ := g.refs()
	branch := g.ask("symbolic-ref", "--quiet", HeadRef)
	if branch == "" {
		refs = append(refs, Ref{Name: HeadRef, ID: g.resolve(HeadRef)})
	}

	var doomed []LostRef
	var targets []string
	keepsFiles := true
	for _, threat := range threats {
		target := ""
		if threat.Target != "" {
			if target = g.resolve(threat.Target); target == "" {
				continue // Git will refuse the command, or the operand is a file.
			}
		}
		for _, ref := range refsOf(threat, refs, branch) {
			doomed = append(doomed, LostRef{Ref: ref, Top: g.dir, After: target})
		}
		targets = append(targets, target)
		keepsFiles = keepsFiles && !threat.DiscardsFiles
	}

	refs = slices.DeleteFunc(refs, func(ref Ref) bool {
		return slices.ContainsFunc(doomed, func(other LostRef) bool { return other.Ref == ref })
	})
	k := &keepers{git: g, commits: idsOf(refs, targets...), files: keepsFiles}
	for _, ref := range doomed[:min(len(doomed), maxLostRefs)] {
		if ref.Commits = k.lostCommits(ref); ref.Commits > 0 && !slices.Contains(lost, ref) {
			lost = append(lost, ref)
		}
	}
	return lost
}

// refsOf returns the refs that a threat stands for. Branch is the full name of the current one, or "".
func refsOf(threat loss.RefThreat, refs []Ref, branch string) []Ref {
	name := threat.Name
	switch name {
	case loss.Head:
		name = cmp.Or(branch, HeadRef)
	case loss.DetachedHead:
		name = HeadRef
	}

	named := slices.DeleteFunc(slices.Clone(refs), func(ref Ref) bool { return ref.Name != name })
	if name == StashRef && threat.Position != loss.AllStashes {
		return named[min(threat.Position, len(named)):min(threat.Position+1, len(named))]
	}
	return named
}
