package loss

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/internal/effects"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

const (
	maxEntries = 200_000 // of the folders that are searched
	timeLimit  = 6 * time.Second
)

var (
	errTooMany     = errors.New("it reaches too many files to search")
	errTooBranched = errors.New("it can go too many ways to follow")
	errTooSlow     = errors.New("reading the repository takes too long")
)

// disk reads the files and repositories as they are before the line. All the worlds of a line share it.
type disk struct {
	ctx      context.Context
	scope    Scope
	readDir  func(dir string) ([]fs.DirEntry, error)
	statusOf func(repo.Repo) repo.Answer
	deadline time.Time
	entries  int
	err      error // the first reason why the answer may be incomplete

	answers  map[string]gitAnswer
	statuses map[string]*status
	contents map[string]*content
	listings map[string][]string
	resolved map[string]string
	globbed  map[string]bool // the folders in which the line expands a pattern
	places   *places
}

type gitAnswer struct {
	output string
	err    error
}

func newDisk(ctx context.Context, call *effects.Effects, scope Scope) *disk {
	return &disk{
		ctx:      ctx,
		scope:    scope,
		readDir:  call.Disk.ReadDir,
		statusOf: call.Status,
		deadline: time.Now().Add(timeLimit),
		answers:  map[string]gitAnswer{},
		statuses: map[string]*status{},
		contents: map[string]*content{},
		listings: map[string][]string{},
		resolved: map[string]string{},
		globbed:  map[string]bool{},
	}
}

func (d *disk) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// spend counts one entry of a folder, and reports whether the search may go on.
func (d *disk) spend() bool {
	const entriesPerLook = 1000

	if d.entries++; d.entries%entriesPerLook == 0 && !d.inTime() {
		d.entries = maxEntries + 1 // so that the guard asks before its deadline blocks the call
	}
	if d.entries > maxEntries {
		d.fail(errTooMany)
	}
	return d.entries <= maxEntries
}

func (d *disk) inTime() bool {
	if d.ctx.Err() != nil || time.Now().After(d.deadline) {
		d.fail(errTooSlow)
		return false
	}
	return true
}

// try asks git something that it may refuse, such as the id of a name. It must be given only commands that read.
func (d *disk) try(r repo.Repo, input string, args ...string) (string, error) {
	key := strings.Join(append([]string{r.GitDir, r.Top, input}, args...), "\x00")
	if answer, asked := d.answers[key]; asked {
		return answer.output, answer.err
	}
	if !d.inTime() {
		return "", errTooSlow
	}

	// A file-system monitor is a program that the repository names, and a partial clone would fetch what it lacks.
	command := repo.Git(cmp.Or(r.Top, r.GitDir), append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1")
	if r.Top != "" && repo.Find(r.Top).GitDir != r.GitDir {
		command.Env = append(command.Env, "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Top)
	}
	command.Stdin = input
	command.Context = d.ctx
	command.Timeout = time.Until(d.deadline)

	output, err := command.Output()
	if err != nil {
		d.inTime()
	}
	d.answers[key] = gitAnswer{output: output, err: err}
	return output, err
}

// git asks something that must succeed.
func (d *disk) git(r repo.Repo, input string, args ...string) string {
	output, err := d.try(r, input, args...)
	if err != nil {
		d.fail(fmt.Errorf("cannot read the repository in %s: %w", cmp.Or(r.Top, r.GitDir), err))
	}
	return output
}

// ignored returns those of a working tree's paths that git ignores and that have nothing tracked in them.
func (d *disk) ignored(r repo.Repo, names []string) map[string]bool {
	found := map[string]bool{}
	if len(names) == 0 {
		return found
	}

	// It fails if there is none. The "./" keeps a name that starts with a colon from being read as magic.
	output, _ := d.try(r, "./"+strings.Join(names, "\x00./")+"\x00", "check-ignore", "--stdin", "-z")
	for _, name := range text.Records(output) {
		found[strings.TrimPrefix(name, "./")] = true
	}
	return found
}

func (d *disk) names(dir string) []string {
	if _, listed := d.listings[dir]; !listed {
		d.listings[dir] = paths.Names(dir)
	}
	return d.listings[dir]
}

// places tells where nobody keeps work.
type places struct {
	project    string
	home       string
	disposable []string
}

func (d *disk) where() *places {
	if d.places != nil {
		return d.places
	}

	home := paths.Home()
	p := &places{project: paths.Physical(d.scope.Project), home: paths.Physical(home)}

	folders := []string{os.TempDir(), os.Getenv("XDG_CACHE_HOME"), os.Getenv("CLAUDE_CODE_TMPDIR")}
	folders = append(folders, strings.Fields("/tmp /var /usr /opt /etc /bin /sbin /lib /run /dev /proc /sys /nix")...)
	for name := range strings.FieldsSeq(".cache Library/Caches Library/Logs Library/Developer/Xcode/DerivedData " +
		".Trash .local/share/Trash .npm .pnpm-store .local/share/pnpm .yarn/berry/cache .bun/install/cache go/pkg " +
		"go/bin .cargo/registry .cargo/git .cargo/bin .rustup .m2/repository .gradle/caches .nuget/packages") {
		folders = append(folders, filepath.Join(p.home, name))
	}

	for _, folder := range folders {
		if filepath.IsAbs(folder) {
			p.disposable = append(p.disposable, paths.Physical(folder))
		}
	}
	d.places = p
	return p
}

// isDisposable reports whether a path is a temporary file, a cache or a part of the system. A project or a home may
// itself be in such a folder, and then what is around it, as in /tmp/demo/project and /tmp/demo/worktree, is not.
func (d *disk) isDisposable(path string) bool {
	p := d.where()
	return slices.ContainsFunc(p.disposable, func(folder string) bool {
		if !within(folder, path) {
			return false
		}

		for _, kept := range []string{p.project, p.home} {
			if below, inside := relative(folder, kept); inside {
				first, _, _ := strings.Cut(below, "/")
				if path == folder || within(filepath.Join(folder, first), path) {
					return false
				}
			}
		}
		return true
	})
}

// within is [paths.Inside] for clean paths, which is asked too often here for the cost of cleaning them.
func within(dir, path string) bool {
	_, inside := relative(dir, path)
	return inside
}

// relative returns a clean path as git names it from dir: with slashes, and "" for dir itself.
func relative(dir, path string) (name string, inside bool) {
	rest, found := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	if !found || dir == "" || rest != "" && rest[0] != filepath.Separator {
		return "", false
	}
	return strings.TrimPrefix(filepath.ToSlash(rest), "/"), true
}

// physical is [paths.Physical], for the few folders that are asked about many times.
func (d *disk) physical(path string) string {
	if d.resolved[path] == "" {
		d.resolved[path] = paths.Physical(path)
	}
	return d.resolved[path]
}
