package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"sentinela/generator/edit/tree"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/paths"
)

const (
	presetPrefix = "preset:"
	defaultRef   = "HEAD"
	defaultPath  = "sentinela.toml"
)

// Source is a manifest that another extends: a preset, a file, or a file in a git repository.
type Source struct {
	Preset string
	Git    string
	Ref    string // It may be "" for the repository's default branch.
	Path   string // It is the file's path, which in a repository may be "" for sentinela.toml.

	Offset int // It is where the manifest names the source.
}

// IsFile reports whether the source is a file on this machine.
func (s Source) IsFile() bool { return s.Preset == "" && s.Git == "" }

// GitRef returns the ref to fetch.
func (s Source) GitRef() string { return cmp.Or(s.Ref, defaultRef) }

// GitPath returns the file's path in its repository.
func (s Source) GitPath() string { return path.Clean(cmp.Or(s.Path, defaultPath)) }

// IsSameFile reports whether two sources are one file of one repository, at whichever refs.
func (s Source) IsSameFile(other Source) bool {
	plain := func(s Source) string { return strings.TrimSuffix(strings.TrimRight(s.Public().Git, "/"), ".git") }
	return s.Git != "" && plain(s) == plain(other) && s.GitPath() == other.GitPath()
}

// isWrittenAs reports whether an item of extends names the source.
func (s Source) isWrittenAs(item *tree.Value) bool {
	written, _ := sourceOf(item) // Parse has already accepted the manifest.
	return written.String() == s.String()
}

// Public returns the source without a credential before the @ of its URL.
func (s Source) Public() Source {
	scheme, _, isURL := strings.Cut(s.Git, "://")
	for _, finding := range secrets.Find(s.Git) {
		if _, address, found := strings.Cut(s.Git[finding.End:], "@"); found && isURL {
			s.Git = scheme + "://" + address
			break
		}
	}
	return s
}

// String returns the public source as [ParseSource] reads it.
func (s Source) String() string {
	switch {
	case s.Preset != "":
		return presetPrefix + s.Preset
	case s.Git != "":
		return s.Public().Git + "#" + s.GitRef() + ":" + s.GitPath()
	}
	return s.Path
}

// Value returns the source as it is written in extends.
func (s Source) Value() *tree.Value {
	if s.Git == "" {
		return tree.NewString(s.String())
	}

	table := tree.NewTable(
		tree.NewString(s.Git).Named("git"),
		tree.NewString(s.Ref).Named("ref"),
		tree.NewString(s.Path).Named("path"),
	)
	return table.Filter(func(leaf tree.Leaf) bool { return leaf.Value.Text != "" })
}

// ParseSource reads preset:NAME, a file's path, or URL#REF:PATH, of which REF and PATH may be left out.
func ParseSource(text string) (source Source, err error) {
	url, fragment, _ := strings.Cut(text, "#")
	isURL := IsRemote(url) || strings.HasPrefix(url, "file://")
	isGitFolder := strings.HasSuffix(strings.TrimRight(url, "/"), ".git")
	isRepository := isURL || isGitFolder || strings.Contains(fragment, ":")

	switch name, isPreset := strings.CutPrefix(text, presetPrefix); {
	case isPreset:
		source.Preset = name
	case isRepository:
		source.Git = url
		source.Ref, source.Path, _ = strings.Cut(fragment, ":")
	default:
		source.Path = text
	}
	return source, source.check()
}

// IsRemote reports whether git reaches a repository through another machine: SCHEME://HOST/PATH, or HOST:PATH.
func IsRemote(url string) bool {
	return paths.IsRemote(url) && !strings.HasPrefix(url, "file:")
}

// sourceOf is the reverse of [Source.Value].
func sourceOf(value *tree.Value) (source Source, err error) {
	if value.Is(tree.String) {
		return ParseSource(value.Text)
	}

	known := map[string]*string{"git": &source.Git, "ref": &source.Ref, "path": &source.Path}
	for _, member := range value.Members() {
		switch {
		case known[member.Key] == nil:
			return source, engine.Unknown("key of a git source", member.Key, []string{"git", "ref", "path"})
		case !member.Is(tree.String):
			return source, errors.New(member.Key + " must be a string in quotes")
		}
		*known[member.Key] = member.Text
	}

	if source.Git == "" {
		return source, errors.New(`write a source as "preset:NAME", "PATH" ` +
			`or { git = "URL", ref = "REF", path = "PATH" }`)
	}
	return source, source.check()
}

// check refuses a source that git could take for more than a URL and a ref. Examples are the option --upload-pack=CMD,
// the transport ext::CMD, and the refspec +a:b.
func (s Source) check() error {
	transport, _, hasTransport := strings.Cut(s.Git, "::")
	switch {
	case strings.ContainsFunc(s.Preset+s.Git+s.Ref+s.Path, unicode.IsControl):
		return fmt.Errorf("%q has a control character in it; write a path with forward slashes", s)
	case strings.TrimSpace(s.String()) == "":
		return errors.New("a source must not be empty")
	case s.Git == "":
		return nil
	case strings.HasPrefix(s.Git, "-"), hasTransport && !strings.ContainsAny(transport, "/["):
		return fmt.Errorf("%q is not a repository; write a URL such as https://HOST/PATH.git, or a folder", s.Git)
	case strings.IndexAny(s.Ref, "-+") == 0, strings.ContainsAny(s.Ref, ` :*?[\~^`):
		return fmt.Errorf("%q is not a ref; write a branch, a tag or a commit's whole hash", s.Ref)
	case !InRepository(s.GitPath()):
		return fmt.Errorf("the path %q leaves the repository; start it at the top, with forward slashes", s.Path)
	}
	return nil
}

// InRepository reports whether a clean path stays inside a repository, on every system.
func InRepository(file string) bool {
	return fs.ValidPath(file) && !strings.ContainsAny(file, `\:`) && !strings.HasPrefix(file, "~/")
}
