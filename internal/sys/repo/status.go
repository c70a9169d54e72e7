package repo

import (
	"strings"

	"sentinela/internal/sys/text"
)

// StatusOptions selects what "git status" lists. The zero value lists the whole working tree as the user's
// configuration says, but without ignored files. A renamed file is always two entries.
type StatusOptions struct {
	Untracked     UntrackedMode
	Ignored       bool     // List ignored files too. A folder that matches a pattern is one entry.
	Pathspecs     []string // These are relative to the directory in which git runs.
	Branch        bool     // Fill in [Status.Head] and [Status.Branch].
	AllSubmodules bool     // List changed submodules even if the configuration says to ignore them.
}

// UntrackedMode is a value of git's --untracked-files. The empty mode follows the user's configuration.
type UntrackedMode string

// The ways to list untracked files.
const (
	UntrackedNo  UntrackedMode = "no"
	UntrackedAll UntrackedMode = "all" // Each file is an entry, but a nested repository is only one.
)

// Args returns the arguments for git whose output [ParseStatus] reads.
func (o StatusOptions) Args() []string {
	args := []string{"status", "--porcelain=v2", "-z", "--no-renames"}
	add := func(wanted bool, words ...string) {
		if wanted {
			args = append(args, words...)
		}
	}
	add(o.Branch, "--branch", "--no-ahead-behind")
	add(o.Untracked != "", "--untracked-files="+string(o.Untracked))
	add(o.Ignored, "--ignored=matching")
	add(o.AllSubmodules, "--ignore-submodules=none")
	return append(append(args, "--"), o.Pathspecs...)
}

// Status is what "git status" says about a working tree.
type Status struct {
	Head    string // The id of the current commit, or "" before the first commit.
	Branch  string // The short name of the current branch, or "" if HEAD is detached.
	Entries []StatusEntry
}

// EntryKind says why a path is listed in a [Status].
type EntryKind int

// The kinds of entry.
const (
	Changed  EntryKind = iota // HEAD, the index and the working tree do not all agree about a tracked path.
	Unmerged                  // The path has a merge conflict.
	Untracked
	Ignored
)

// StatusEntry is one path in a [Status]. An untracked or ignored entry has only a kind, a path and the two letters.
type StatusEntry struct {
	Kind EntryKind
	// Path is relative to the top of the working tree, with forward slashes. The path of an untracked or ignored
	// folder ends in "/".
	Path string

	// Staged and Unstaged are the two letters of "git status --short", such as 'M', 'A', 'D', '?' or [Unmodified].
	// Staged compares the index with HEAD, and Unstaged compares the working tree with the index.
	Staged, Unstaged byte

	Head         Object // In a conflict, this is our side.
	Index        Object // In a conflict, this is zero.
	WorktreeMode string // The mode of the file on disk, or "" if there is none.
	IsSubmodule  bool
}

// Unmodified is the letter of [StatusEntry.Staged] or [StatusEntry.Unstaged] that stands for no difference.
const Unmodified = '.'

// IsTracked reports whether HEAD or the index has the path.
func (e StatusEntry) IsTracked() bool { return e.Kind == Changed || e.Kind == Unmerged }

// Object is what a commit or the index holds at a path. The zero Object stands for a path that is absent.
type Object struct{ Mode, ID string }

// The modes that git records.
const (
	FileMode       = "100644"
	ExecutableMode = "100755"
	LinkMode       = "120000"
	SubmoduleMode  = "160000"
)

// NewObject returns the Object for a mode and an id as git prints them, with zeros for a path that is absent.
func NewObject(mode, id string) Object {
	if mode == "000000" {
		return Object{}
	}
	return Object{Mode: mode, ID: id}
}

// ReadStatus runs "git status" in dir. To run it in another way, such as through [Query] or with a different time
// limit, pass [StatusOptions.Args] to git and the output to [ParseStatus].
func ReadStatus(dir string, options StatusOptions) (Status, error) {
	out, err := Git(dir, options.Args()...).Output()
	return ParseStatus(out), err
}

// ParseStatus reads the output of "git status --porcelain=v2 -z". It skips a record that is unknown or lacks fields.
func ParseStatus(output string) (status Status) {
	for _, record := range text.Records(output) {
		kind, rest, _ := strings.Cut(record, " ")
		entry, ok := parseEntry(kind, rest)
		switch header, value, _ := strings.Cut(rest, " "); {
		case ok:
			status.Entries = append(status.Entries, entry)
		case header == "branch.oid" && value != "(initial)":
			status.Head = value
		case header == "branch.head" && value != "(detached)":
			status.Branch = value
		}
	}
	return status
}

// parseEntry reads the record of one path, which has one of these forms:
//
//	? path
//	! path
//	1 XY submodule modeHead modeIndex modeWorktree idHead idIndex path
//	u XY submodule modeBase modeOurs modeTheirs modeWorktree idBase idOurs idTheirs path
func parseEntry(kind, rest string) (entry StatusEntry, ok bool) {
	var count int
	switch kind {
	case "?":
		return StatusEntry{Kind: Untracked, Path: rest, Staged: '?', Unstaged: '?'}, true
	case "!":
		return StatusEntry{Kind: Ignored, Path: rest, Staged: '!', Unstaged: '!'}, true
	case "1":
		count = 8
	case "u":
		count = 10
	}
	f := strings.SplitN(rest, " ", count)
	if count == 0 || len(f) < count {
		return entry, false
	}

	entry = StatusEntry{Path: f[count-1], Staged: f[0][0], Unstaged: f[0][1], IsSubmodule: f[1][0] == 'S'}
	if kind == "u" {
		entry.Kind = Unmerged
		entry.Head = NewObject(f[3], f[7])
		entry.WorktreeMode = NewObject(f[5], "").Mode
	} else {
		entry.Head, entry.Index = NewObject(f[2], f[5]), NewObject(f[3], f[6])
		entry.WorktreeMode = NewObject(f[4], "").Mode
	}
	return entry, true
}

// FullStatus returns the options that list all that git could not give back. This is the slowest query in a large
// repository, so the checks of one call all use these options and share one answer.
func FullStatus() StatusOptions {
	return StatusOptions{Untracked: UntrackedAll, Ignored: true, Branch: true, AllSubmodules: true}
}
