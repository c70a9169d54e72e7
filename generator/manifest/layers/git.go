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
	"sentinela/internal/sys/repo"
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

// File is one manifest of a [Pin].
type File struct{ Path, Text string }

// normalised gives a text LF line endings, a final newline and no byte-order mark, so that its pin does not depend on
// how it was saved.
func normalised(text string) string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	return strings.TrimSuffix(text, "\n") + "\n"
}

// repository reads the files of one git source: from its pin, or else from a fetch into a temporary folder.
type repository struct {
	source  manifest.Source
	url     string
	offline bool

	earlier, pin Pin    // They are the pin that the lock has, and the one that this load makes.
	folder       string // It is "" until the repository is fetched.
}

// layer returns the layer for one of the repository's files, which has not been read yet.
func (r *repository) layer(file string) *Layer {
	source := r.source
	source.Path = file
	return &Layer{Name: source.String(), repository: r, pathInside: file}
}

// read returns a file's text, and adds the file to the new pin.
func (r *repository) read(file string) (text string, err error) {
	for _, pinned := range r.earlier.Files {
		if pinned.Path == file {
			text = pinned.Text
		}
	}
	if text == "" {
		text, err = r.fetchFile(file)
	}

	r.pin.Files = append(r.pin.Files, File{file, text})
	return text, err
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
	text, err := r.git("cat-file", "blob", entry[2])
	return normalised(textfile.Decode([]byte(text))), err
}

// fetch gets one commit and checks nothing out, so no hook or filter of the source can run.
func (r *repository) fetch() (err error) {
	if r.offline {
		return fmt.Errorf("%s is not in the lock yet; run: sentinela apply", r.shown())
	}

	// Git fetches only between repositories of one hash function, and names both when they differ.
	ref := cmp.Or(r.pin.Commit, r.source.GitRef())
	for _, hash := range []string{"sha1", "sha256"} {
		if err := r.create(hash); err != nil {
			return err
		}
		_, err = r.askRemote("fetch", "--quiet", "--depth=1", "--no-tags", "--", r.url, ref)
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

// create makes an empty temporary repository. The variable, unlike the flag, does no harm to an old git.
func (r *repository) create(hash string) (err error) {
	r.close()
	r.folder, err = os.MkdirTemp("", "sentinela-source-")
	if err != nil {
		return err
	}

	create := repo.Git(r.folder, "--git-dir=.", "init", "--quiet", "--bare", "--template=")
	create.Env = append(create.Env, "GIT_DEFAULT_HASH="+hash)
	if _, err := create.Output(); err != nil {
		return fmt.Errorf("a git source needs the git program: %w", err)
	}
	return nil
}

// askRemote is [repository.git] for a command that reaches the source, and must not ask for a password.
func (r *repository) askRemote(args ...string) (string, error) {
	command := repo.Git(r.folder, append([]string{"--git-dir=."}, args...)...)
	command.Timeout = 2 * time.Minute
	command.Env = append(command.Env, "GIT_TERMINAL_PROMPT=0", repo.NoLazyFetch)
	return command.Output()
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
	listing, _ := r.askRemote("ls-remote", "--tags", "--sort=version:refname", "--", r.url)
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

// git runs git in the temporary repository. It passes --git-dir, since a git hook that runs sentinela sets GIT_DIR to
// the user's own repository.
func (r *repository) git(args ...string) (string, error) {
	return repo.Git(r.folder, append([]string{"--git-dir=."}, args...)...).Output()
}

// shown returns the URL without any credential in it.
func (r *repository) shown() string { return secrets.Redact(r.source.Git) }

func (r *repository) close() {
	if r.folder != "" {
		_ = os.RemoveAll(r.folder) // On failure, the system clears its temporary folder in time.
	}
}
