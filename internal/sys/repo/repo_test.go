package repo

import (
	"fmt"
	"strings"
	"testing"

	"sentinela/internal/sys/scratch"
)

func TestReadStatus(t *testing.T) {
	p := scratch.New(t)
	p.Sh(`for f in edited gone 'old name' both; do echo "$f" > "$f"; done; echo build > .gitignore
		git init -q sub; git -C sub commit -q --allow-empty -m one; git add -A 2>&1; git commit -qm base
		git switch -qc other; echo theirs > both; git commit -qam theirs
		git switch -q main; echo ours > both; git commit -qam ours; git merge other || true
		echo more >> edited; chmod +x edited; rm gone; git mv 'old name' 'new name'
		mkdir build new; touch build/out new/file sub/extra`)

	const tracked = ".M edited, .D gone, A. new name, D. old name, .M sub, UU both"
	for _, c := range []struct {
		dir     string
		options StatusOptions
		want    string
	}{
		{".", StatusOptions{}, tracked + ", ?? new/"},
		{".", StatusOptions{Untracked: UntrackedAll, Ignored: true}, tracked + ", ?? new/file, !! build/"},
		{".", StatusOptions{Untracked: UntrackedNo, Pathspecs: []string{"new", "gone"}}, ".D gone"},
		{".", StatusOptions{Pathspecs: []string{"* name"}}, "A. new name, D. old name"},
		{"new", StatusOptions{Untracked: UntrackedAll, Pathspecs: []string{"file"}}, "?? new/file"},
	} {
		status, err := ReadStatus(p.Path(c.dir), c.options)
		scratch.Equal(t, "error", err, nil)
		var got []string
		for _, e := range status.Entries {
			got = append(got, fmt.Sprintf("%c%c %s", e.Staged, e.Unstaged, e.Path))
		}
		scratch.Equal(t, fmt.Sprint(c.options.Args()), strings.Join(got, ", "), c.want)
	}

	id := func(revision string) string { return strings.TrimSpace(p.Sh("git rev-parse " + revision)) }
	file := func(revision string) Object { return Object{FileMode, id(revision)} }
	status, _ := ReadStatus(p.Dir, StatusOptions{Branch: true})
	scratch.Equal(t, "head", status.Branch+" "+status.Head, "main "+id("HEAD"))
	scratch.Equal(t, "edited", status.Entries[0], StatusEntry{
		Path: "edited", Staged: Unmodified, Unstaged: 'M',
		Head: file(":edited"), Index: file(":edited"), WorktreeMode: ExecutableMode,
	})
	scratch.Equal(t, "the mode of a deleted file", status.Entries[1].WorktreeMode, "")
	scratch.Equal(t, "a new file in HEAD", status.Entries[2].Head, Object{})
	scratch.Equal(t, "submodule", status.Entries[4].IsSubmodule, true)
	scratch.Equal(t, "conflict", status.Entries[5], StatusEntry{
		Kind: Unmerged, Path: "both", Staged: 'U', Unstaged: 'U',
		Head: file(":2:both"), WorktreeMode: FileMode,
	})
}

func TestParseStatusSkipsWhatIsNotAnEntry(t *testing.T) {
	status := ParseStatus("# branch.oid (initial)\x00# branch.head (detached)\x00# stash 1\x001 .M N... 1006")
	scratch.Equal(t, "status", fmt.Sprint(status), fmt.Sprint(Status{}))
}

func TestQuery(t *testing.T) {
	p := scratch.New(t)
	t.Setenv("GIT_CONFIG", p.Path("absent"))
	scratch.Equal(t, "config", Query(p.Dir, nil, "config", "user.name"), Answer{Output: "test\n", OK: true})
	p.Has(Query(p.Dir, []string{"GIT_AUTHOR_NAME=other"}, "var", "GIT_AUTHOR_IDENT").Output, "other")
	scratch.Equal(t, "a failure", Query(p.Dir, nil, "config", "no.such").OK, false)
	scratch.Equal(t, "a missing folder", Query(p.Path("absent"), nil, "version").OK, false)
}

func TestFind(t *testing.T) {
	p := scratch.New(t)
	p.Sh("mkdir deep; git worktree add -q ../linked; git init -q --bare ../bare")
	common := p.Path(".git")
	for dir, want := range map[string]Repo{
		"deep":         {p.Dir, common, common},
		"../linked":    {p.Path("../linked"), p.Path(".git/worktrees/linked"), common},
		"../bare/refs": {"", p.Path("../bare"), p.Path("../bare")},
		"../home":      {},
	} {
		scratch.Equal(t, dir, Find(p.Path(dir)), want)
	}
	scratch.Equal(t, "main checkout", Find(p.Path("../linked")).MainCheckout(), p.Dir)
}
