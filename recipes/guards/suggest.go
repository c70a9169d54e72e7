package guards

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
	"sentinela/internal/toolchain"
)

// defaultBranches returns the branches that push-guard protects by default.
func defaultBranches() engine.NameList { return engine.NameList{"main", "master"} }

// defaultProtectFiles returns the default options of protect-files.
func defaultProtectFiles() *protectFiles {
	return &protectFiles{
		Paths:  engine.NameList{".env", ".env.*", "credentials.json", "config/production.yaml"},
		Except: engine.NameList{"*.{example,sample,template}", "*.{example,sample,template}.*"},
	}
}

// DefaultBranch returns the default branch of the repository at dir: that of origin, or else a local branch named main,
// master or trunk. It returns "" if there is neither.
func DefaultBranch(dir string) string {
	if ref, found := repo.Ask(dir, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"); found {
		return strings.TrimPrefix(ref, "refs/remotes/origin/")
	}

	current, _ := repo.Ask(dir, "symbolic-ref", "--quiet", "--short", "HEAD") // This branch may have no commit yet.
	for _, branch := range append(defaultBranches(), "trunk") {
		_, found := repo.Ask(dir, "rev-parse", "--quiet", "--verify", "refs/heads/"+branch)
		if found || branch == current {
			return branch
		}
	}
	return ""
}

// suggestPushGuard offers push-guard to a project that has a default branch, with that branch among the protected ones.
func suggestPushGuard(dir string) (string, engine.Values) {
	branch := DefaultBranch(dir)
	if branch == "" {
		return "", nil
	}

	branches := defaultBranches()
	if !slices.Contains(branches, branch) {
		branches = slices.Insert(branches, 0, branch)
	}
	return "the default branch is " + branch, engine.Values{"branches": branches}
}

// SecretFiles lists up to 20 files near the project's root that look as if they hold credentials. The paths are
// relative to that root.
func SecretFiles(dir string) (found []string) {
	const maxFiles = 20

	project := toolchain.Open(dir)
	protected := defaultProtectFiles().protectedFilter(project.Root)
	looksSecret := func(path string) bool { return (protected(path) || looksLikeKeyFile(path)) && paths.IsFile(path) }
	for _, path := range pathsIn(project.Folders(), looksSecret) {
		found = append(found, paths.Display(project.Root, path))
	}
	return found[:min(len(found), maxFiles)]
}

// looksLikeKeyFile reports whether a file holds a private key, or has a name such as secrets.yaml.
func looksLikeKeyFile(path string) bool {
	name := filepath.Base(path)
	switch cmp.Or(filepath.Ext(name), name) {
	case ".pem", ".key", "id_rsa", "id_ecdsa", "id_ed25519": // A certificate or a slide deck may have such a name.
		return strings.Contains(textfile.Read(path), "PRIVATE KEY-----")
	case ".json", ".yaml", ".yml", ".toml":
		return strings.TrimSuffix(name, filepath.Ext(name)) == "secrets"
	}
	return false
}

// suggestProtectFiles offers protect-files to a project that has secret files. It adds to the default paths each file
// that they do not cover, unless the file's name would be read as a pattern.
func suggestProtectFiles(dir string) (string, engine.Values) {
	found := SecretFiles(dir)
	if len(found) == 0 {
		return "", nil
	}

	guard := defaultProtectFiles()
	protected := guard.protectedFilter(dir)
	patterns := slices.Clone(guard.Paths)
	for _, name := range found {
		if !protected(filepath.Join(dir, name)) && !strings.ContainsAny(name, `*?[]{}\!,`) {
			patterns = append(patterns, "/"+name)
		}
	}
	return "found " + strings.Join(found, ", "), engine.Values{"paths": patterns}
}
