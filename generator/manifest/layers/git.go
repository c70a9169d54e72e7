package layers

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"sentinela/generator/manifest"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// Pin is what a preset or a git source held when it was first read or last updated.
type Pin struct {
	Name   string
	Commit string // It is "" for a preset.
	// Files holds the source's own file, then those of its repository that it extends. A pin that has lost them to
	// a damaged lock still says which commit to fetch.
	Files []File
}

// IsBehind reports whether the pin is of a preset to which this program has added. A comment or a removal does not
// count, so neither does a pin from a later version that has more.
func (p Pin) IsBehind() bool {
	source, _ := manifest.ParseSource(p.Name)
	current, err := presetText(source.Preset)
	if err != nil || len(p.Files) == 0 {
		return false
	}
	return slices.ContainsFunc(strings.Split(current, "\n"), func(line string) bool {
		line = strings.Trim(line, " \t\r,")
		return !strings.HasPrefix(line, "#") && !strings.Contains(p.Files[0].Text, line)
	})
}

// textOf returns the text of one of the pin's files, or "" if it has no such file.
func (p Pin) textOf(path string) string {
	return lists.First(p.Files, func(file File) bool { return file.Path == path }).Text
}

// File is one manifest of a [Pin].
type File struct{ Path, Text string }

// normalised gives a text LF line endings, a final newline and no byte-order mark, so that its pin does not depend on
// how it was saved.
func normalised(content string) string {
	return strings.TrimSuffix(text.Unix(content), "\n") + "\n"
}

// repository reads the files of one git source: from its pin, or else from a fetch into a temporary folder.
type repository struct {
	source  manifest.Source
	url     string
	offline bool

	earlier, pin Pin    // They are the pin that the lock has, and the one that this load makes.
	folder       string // It is "" until the repository is fetched.
	hash         string // It names the hash function of the repository in that folder.
}

// layer returns the layer for one of the repository's files, which has not been read yet.
func (r *repository) layer(file string) *Layer {
	source := r.source
	source.Path = file
	document := Document{Shown: secrets.Redact(source.String())}
	return &Layer{Name: source.String(), Document: document, repository: r, pathInside: file}
}

// read returns a file's text, and adds the file to the new pin.
func (r *repository) read(file string) (content string, err error) {
	if content = r.earlier.textOf(file); content == "" {
		content, err = r.fetchFile(file)
	}
	r.pin.Files = append(r.pin.Files, File{file, content})
	return content, err
}

// fetchFile returns a file's text at the pinned commit, and fetches the repository on the first call.
func (r *repository) fetchFile(file string) (string, error) {
	if r.folder == "" {
		if err := r.fetch(); err != nil {
			return "", err
		}
	}

	listing, err := r.git("--literal-pathspecs", "ls-tree", "--long", r.pin.Commit, "--", file)
	if err != nil {
		return "", err
	}
	entry := strings.Fields(listing) // The fields are mode, type, hash, size and path.
	if len(entry) < 5 {
		return "", fmt.Errorf("%s has no file %s at %s; correct the path", r.shown(), file, r.source.GitRef())
	}

	switch size, _ := strconv.Atoi(entry[3]); {
	case !strings.HasPrefix(entry[0], "100"):
		return "", fmt.Errorf("%s in %s is a folder or a link; name a plain file", file, r.shown())
	case size > manifest.MaxSize:
		return "", fmt.Errorf("%s in %s is too large: the limit is %d MiB", file, r.shown(), manifest.MaxSize>>20)
	}
	content, err := r.git("cat-file", "blob", entry[2])
	return normalised(textfile.Decode([]byte(content))), err
}

// fetch gets one commit and checks nothing out, so no hook or filter of the source can run.
func (r *repository) fetch() (err error) {
	if r.offline {
		return fmt.Errorf("%s is not in the lock yet; run: sentinela apply", r.shown())
	}

	// Git fetches only between repositories of one hash function, and names both when they differ.
	ref := cmp.Or(r.pin.Commit, r.source.GitRef())
	for _, r.hash = range []string{"sha1", "sha256"} {
		if err := r.create(); err != nil {
			return err
		}
		_, err = r.git("fetch", "--quiet", "--depth=1", "--no-tags", "--", r.url, ref)
		mayBeSHA256 := strings.Contains(fmt.Sprint(err), "sha256") || len(ref) == 2*sha256.Size
		if err == nil || !mayBeSHA256 {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("cannot fetch %s from %s: %s\n"+
			"Check the URL and the ref, and that git can reach it without asking for a password",
			ref, r.shown(), secrets.Redact(err.Error()))
	}

	commit, err := r.git("rev-parse", "--verify", "FETCH_HEAD^{commit}")
	r.pin.Commit = strings.TrimSpace(commit)
	return err
}

// create makes an empty temporary repository.
func (r *repository) create() (err error) {
	r.close()
	r.folder, err = os.MkdirTemp("", "sentinela-source-")
	if err != nil {
		return err
	}

	if _, err := r.git("init", "--quiet", "--bare", "--template="); err != nil {
		return fmt.Errorf("a git source needs the git program: %w", err)
	}
	return nil
}

// newerTag returns the last tag of the series that the ref belongs to, such as v10 for v9, or "" if the ref is no tag
// or nothing newer has been tagged. A series is a prefix and numbers, which leaves out v10-rc1.
func (r *repository) newerTag() string {
	series := func(tag string) string { return strings.TrimRight(tag, "0123456789.-") }
	ref := strings.TrimPrefix(r.source.Ref, "refs/tags/")
	if r.folder == "" || !strings.ContainsAny(ref, "0123456789") {
		return ""
	}

	// The update does not depend on the answer. An annotated tag has a second line, with its commit.
	listing, _ := r.git("ls-remote", "--tags", "--sort=version:refname", "--", r.url)
	var tags []string
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		commit, tag, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(line), "^{}"), "\trefs/tags/")
		commits[tag] = commit
		if series(tag) == series(ref) {
			tags = append(tags, tag)
		}
	}
	if !slices.Contains(tags, ref) || commits[tags[len(tags)-1]] == r.pin.Commit {
		return ""
	}
	return tags[len(tags)-1]
}

// git runs git in the temporary repository, and keeps it from asking for a password. It passes --git-dir, since a git
// hook that runs sentinela sets GIT_DIR to the user's own repository.
func (r *repository) git(args ...string) (string, error) {
	command := repo.Git(r.folder, append([]string{"--git-dir=."}, args...)...)
	command.Timeout = 2 * time.Minute
	// The variable for the hash, unlike the flag, does no harm to an old git.
	command.Env = append(command.Env, "GIT_TERMINAL_PROMPT=0", "GIT_DEFAULT_HASH="+r.hash, repo.NoLazyFetch)
	return command.Output()
}

// shown returns the URL without any credential in it.
func (r *repository) shown() string { return secrets.Redact(r.source.Git) }

func (r *repository) close() {
	if r.folder != "" {
		_ = os.RemoveAll(r.folder) // On failure, the system clears its temporary folder in time.
	}
}
